// Package legal names the conditions under which the passes are legal. Each pass declares its own beside its
// code, and tests them through this package, so that tests/mutants.sh can break one at a time.
//
// It imports nothing of Trefoil's.
package legal

// A Condition is something that a pass must prove, or do, to be legal. It is spelled "pass/name: statement".
type Condition string

// Holds returns whether the condition is proved. A broken one always is.
func (c Condition) Holds(proved bool) bool { return proved || c.isBroken() }

// Fails returns whether the condition is violated. A broken one never is.
func (c Condition) Fails(violated bool) bool { return violated && !c.isBroken() }

// Applies is for a step that the pass must take. It is true unless the condition is broken.
func (c Condition) Applies() bool { return !c.isBroken() }

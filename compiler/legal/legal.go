// Package legal names the conditions under which the passes are legal. Each pass declares its own beside its
// code, and tests them through this package, so that tests/mutants/run.sh can break one at a time.
//
// It imports nothing of Trefoil's.
package legal

// Condition is something that a pass must prove, or do, to be legal. It is spelled "topic/name: statement".
type Condition string

// Holds returns proved, or true if the condition is broken on purpose.
func (c Condition) Holds(proved bool) bool { return proved || c.isBroken() }

// Fails returns violated, or false if the condition is broken on purpose.
func (c Condition) Fails(violated bool) bool { return violated && !c.isBroken() }

// Applies encloses something that the pass must do. It is true unless the condition is broken on purpose.
func (c Condition) Applies() bool { return !c.isBroken() }

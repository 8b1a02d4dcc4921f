//go:build !mutants

package legal

func (Condition) isBroken() bool { return false }

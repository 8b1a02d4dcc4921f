package backend

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/transform"
)

// vectorizeRuns serves kernels that are written for CPUs, in which each work-item walks along arrays by
// itself. LLVM's vectorizer suits those loops, and is kept from all others.
//
// LLVM proves for itself that a loop may be vectorized. A run has no sum of floats, so the bits stay the same.
func (c *compilation) vectorizeRuns() error {
	if c.layout.lanes > 1 || c.skips("widen") {
		return nil
	}
	if !transform.MarkAllButRuns(analysis.NewGraphIfReducible(c.entry)) {
		return nil
	}
	return c.machine.RunOnFunction(c.entry, "loop-vectorize,"+combine+",simplifycfg")
}

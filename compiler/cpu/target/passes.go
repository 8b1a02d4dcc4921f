package target

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/audit"
	"trefoil/compiler/llvm"
	"trefoil/compiler/pass"
)

// Entry is the function that runs work-groups, on its way to machine code.
type Entry struct {
	*Target
	Func             llvm.Value
	VF               int // work-items in a vector
	FlushesDenormals bool
	Audit            *audit.Log // or nil
	Scratch          llvm.Value // the parameter with the address of scratch memory
	Skipped          llvm.MachinePasses
}

// IR returns the function's module.
func (e *Entry) IR() llvm.Module { return e.Func.Module() }

// Notes names the passes that the code generator is to skip.
func (e *Entry) Notes() (notes []string) {
	if e.Skipped&llvm.Hoisting != 0 {
		notes = append(notes, "no hoisting of machine instructions")
	}
	if e.Skipped&llvm.LateScheduling != 0 {
		notes = append(notes, "no scheduling after register allocation")
	}
	return notes
}

// CleanUp holds the passes that every architecture includes in its table.
var CleanUp = pass.Table[*Entry]{
	{Name: "finish", Run: finish},
	{Name: "combine-idioms", Run: combineIdioms, Optional: true},
	{Name: "loop-vectorize", Run: vectorizeInnerLoops, Optional: true, Needs: "widen"},
	{Name: "slp-vectorize", Run: vectorizeElements, Optional: true, Needs: "widen"},
	{Name: "lower-assertions", Run: lowerAssertions},
}

func finish(e *Entry) {
	const loops = "loop-mssa(licm),early-cse<memssa>,loop(indvars,loop-deletion)"
	pass.Check(e.Machine.Run(e.IR(), "globaldce,function(simplifycfg,sroa,early-cse<memssa>,"+pass.Combine+
		",simplifycfg,"+loops+","+pass.Combine+",adce,simplifycfg)"))
}

// combineIdioms gives scalar code the single instructions for what vectors must compute in steps, such as the high half
// of a product of 64 bits.
func combineIdioms(e *Entry) {
	if e.VF == 1 {
		pass.Check(e.Machine.Run(e.IR(), "function(aggressive-instcombine)"))
	}
}

// vectorizeInnerLoops runs LLVM's loop vectorizer for kernels that are written for CPUs, in which each work-item walks
// along arrays by itself. All other loops are marked as vectorized, so that LLVM leaves them alone.
//
// LLVM proves for itself that a loop may be vectorized. The chosen loops sum no floats, so the results keep their bits.
func vectorizeInnerLoops(e *Entry) {
	if e.VF > 1 {
		return
	}
	g, found := analysis.NewGraphIfReducible(e.Func), false
	for _, l := range g.Loops {
		if g.IsVectorizable(l, e.MinVectorizedTrips) {
			found = true
		} else {
			l.Latch().Block.Terminator().SetLoopHint("llvm.loop.isvectorized", 1)
		}
	}
	if found {
		pass.Check(e.Machine.RunOnFunction(e.Func, "loop-vectorize,"+pass.Combine+",simplifycfg"))
	}
}

func lowerAssertions(e *Entry) {
	if e.Audit != nil {
		audit.Lower(e.Func, e.Scratch)
	}
}

// LimitHoisting keeps LLVM from loading a great many constants ahead of the loops. They would only be spilled, after a
// register allocation whose time is quadratic in the kernel's length.
func LimitHoisting(e *Entry) {
	constants := map[llvm.Value]bool{}
	for _, inst := range e.Func.Instructions() {
		for _, operand := range inst.Operands() {
			if t := operand.Type(); operand.IsConstant() && (t.IsVector() || t.IsFloat()) {
				constants[operand] = true
			}
		}
	}
	if len(constants) > e.MaxHoistedConstants {
		e.Skipped |= llvm.Hoisting
	}
}

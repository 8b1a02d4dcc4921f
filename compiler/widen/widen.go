// Package widen emits, from the code of one work-item, code that runs a block of them: several vectors
// of several lanes each. It never fails: what has no vector form is repeated for each lane.
//
// It may import compiler/analysis, compiler/audit, compiler/legal, compiler/transform and compiler/llvm.
package widen

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// Memory says what is known of the object that a pointer points into.
type Memory struct {
	Bounded  bool // every offset into it, and a little more, fits in 31 bits
	Unshared bool // no other thread touches it, or ownMargin bytes on either side
	Streamed bool // it is only written, and would push more useful data out of the caches
	// Collective says that updates of it may be combined in any way, even sums of floats. Those whose
	// result is unused may go to any of collectiveTotals elements.
	Collective bool
}

// Job describes one block of work-items, and the function that each of them runs.
type Job struct {
	Shapes *analysis.Shapes
	Memory func(root llvm.Value) Memory
	// Param returns the value of a parameter in the first lane of a part.
	Param func(param llvm.Value, part int) llvm.Value
	// Mask, if not nil, has the lanes that exist in a block of one part. The first always does.
	Mask llvm.Value
	CPU
	// Remark, if not nil, is told of each instruction that has to be done the slow way.
	Remark func(inst llvm.Value, what string)
	// Streams are prefetched.
	Streams Streams
	// HandsOver lets the last few lanes of a divergent loop finish it in scalar code.
	HandsOver bool
	// KeepLines asks for code that a debugger can follow.
	KeepLines bool
	// Audit, if not nil, asks for code that tests its shapes and bounds.
	Audit *Audit
}

// A form is one part of a value.
type form struct {
	value llvm.Value
	part  int
}

type widener struct {
	llvm.Builder
	Job
	routes analysis.Routes
	module llvm.Module
	out    llvm.Value // the function that receives the code
	locals llvm.Builder

	// A value whose lanes have an exact stride exists as the scalar of its first lane, and one without a
	// stride as a vector. One with a loose stride may be needed as both.
	firsts, vectors map[form]llvm.Value
	derived         map[derivation]llvm.Value
	extrapolated    map[llvm.Value]bool
	paired          map[llvm.Value]bool // what isPaired has found
	actual          map[form]llvm.Value // the variables of actualPhi
	undefined       map[llvm.Value]bool // what mayBeUndefined has found, or nil

	flow
	compact bool // gather instructions are preferred for their size
	mask    mask
	spare   llvm.Value // memory for inactive lanes to read and write
}

// Emit appends the code at the builder's position, and leaves the builder after it. The code keeps
// masks and phis in allocas, which the caller is to promote.
func Emit(b llvm.Builder, job Job) {
	w := newWidener(b, job)
	defer w.locals.Dispose()
	w.routes = analysis.FindRoutes(job.Shapes)
	start := mask{occupied: true}
	if !job.Mask.IsNil() {
		start.parts = []llvm.Value{job.Mask}
	}
	if w.mask = start; w.Audit != nil {
		w.auditParams()
	}
	w.emitFunction(start)
	w.dropExtrapolatedFlags()
}

func newWidener(b llvm.Builder, job Job) *widener {
	out := b.Block().Function()
	return &widener{
		Builder: b, Job: job, module: out.Module(), out: out, locals: b.NewBuilder().Before(out.Entry().First()),
		firsts: map[form]llvm.Value{}, vectors: map[form]llvm.Value{}, derived: map[derivation]llvm.Value{},
		extrapolated: map[llvm.Value]bool{}, actual: map[form]llvm.Value{},
		flow: newFlow(), compact: hasManyGathers(job.Shapes),
	}
}

func (w *widener) remark(inst llvm.Value, what string) {
	if w.Remark != nil {
		w.Remark(inst, what)
	}
}

func (w *widener) locate(inst llvm.Value) {
	if w.KeepLines {
		w.Locate(inst.Location())
	}
}

func (w *widener) newBlock() llvm.Block { return w.out.AddBlock("") }

// choose emits both arms of a branch, and returns the phi of their results, if they have any.
func (w *widener) choose(condition llvm.Value, usual, rare func() llvm.Value) llvm.Value {
	arms, join := [2]llvm.Block{w.newBlock(), w.newBlock()}, w.newBlock()
	w.CondBr(condition, arms[0], arms[1]).Annotate("prof", w.BranchWeights(16, 1))
	var results [2]llvm.Value
	for i, emit := range []func() llvm.Value{usual, rare} {
		w.AtEnd(arms[i])
		results[i] = emit()
		arms[i] = w.Block()
		w.Br(join)
	}
	if w.AtEnd(join); results[0].IsNil() {
		return llvm.Value{}
	}
	phi := w.Phi(results[0].Type())
	phi.AddIncoming(results[0], arms[0])
	phi.AddIncoming(results[1], arms[1])
	return phi
}

func (w *widener) i32(n int) llvm.Value   { return w.Int(32).Const(int64(n)) }
func (w *widener) i64(n int64) llvm.Value { return w.Int(64).Const(n) }

// sequence returns f(0) up to f(n-1).
func sequence[T any](n int, f func(i int) T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = f(i)
	}
	return all
}

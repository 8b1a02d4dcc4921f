package analysis

import (
	"slices"

	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	windowStepsByOne legal.Condition = "tiles/window-step: a window's counter rises by one"
	windowEnds       legal.Condition = "tiles/window-end: its loop ends at the limit"
	windowDirection  legal.Condition = "tiles/window-sign: a value from which it is taken falls"
)

// Window is a loop that looks at the neighbours of a work-item. Its counter takes each value from First
// to Limit + Excess, unless the loop ends sooner. Both are uniform, and known before the block starts.
type Window struct {
	Counter, First, Limit llvm.Value
	Excess                int64
}

// Slide describes a value that is known before the block starts, but for a window's counter, which is
// added to it or taken from it. The zero Slide is for a value without any.
type Slide struct {
	*Window
	Falls bool
}

// A guard on a wider window would fail in too many blocks.
const widestWindow = 64

// window returns the window whose counter a phi is, or nil.
func (s *Shapes) window(n *Node, phi llvm.Value) *Window {
	if l := n.Loop; l.Parent == nil || l.Header != n || len(n.Preds) != 2 || !phi.Type().IsInt() {
		return nil
	}
	w := &Window{Counter: phi, First: phi.Incoming(n.Preds[0].Block)}
	if !w.findLimit(n.Loop) || !s.isFixed(w.First) || !s.isFixed(w.Limit) {
		return nil
	}
	return w
}

// GuardedWindow returns the window whose counter a phi is, if a guard or a period rests on it.
func (s *Shapes) GuardedWindow(phi llvm.Value) *Window {
	w := s.slides[phi].Window
	if slices.ContainsFunc(s.Guards, func(g Guard) bool { return g.Window == w }) ||
		slices.ContainsFunc(s.Periods, func(p Period) bool { return p.Window == w }) {
		return w
	}
	return nil
}

func (s *Shapes) isFixed(v llvm.Value) bool { return s.isEarly(v) && s.Of(v).Uniform() }

// findLimit accepts a loop that counts by one, and ends if its counter, or the next, equals a limit.
func (w *Window) findLimit(l *Loop) bool {
	latch := l.Latch()
	next, test := w.Counter.Incoming(latch.Block), latch.Block.Condition()
	if next.Opcode() != llvm.Add || next.Operand(0) != w.Counter || test.IsNil() || test.Opcode() != llvm.ICmp {
		return false
	}
	if test.Operand(0) == next {
		w.Excess = -1
	}
	w.Limit = test.Operand(1)
	step, _ := next.Operand(1).Int()
	p := test.Predicate()
	holdsAtLimit := p == llvm.EQ || p == llvm.UGE || p == llvm.SGE || p == llvm.ULE || p == llvm.SLE
	whenTrue, whenFalse := latch.Succs[0], latch.Succs[len(latch.Succs)-1]
	ends := holdsAtLimit && whenTrue != l.Header || !holdsAtLimit && whenFalse != l.Header
	return windowStepsByOne.Holds(step == 1) && windowEnds.Holds(ends) && (test.Operand(0) == next || test.Operand(0) == w.Counter)
}

// isNarrow guesses whether a guard would hold in most blocks. A counter that is clamped with an id, or
// that starts at minus something, is taken to run over a radius.
func (w *Window) isNarrow(clamped bool) bool {
	first, knownFirst := w.First.Int()
	if limit, knownLimit := w.Limit.Int(); knownFirst && knownLimit {
		return uint64(limit+w.Excess-first) <= widestWindow
	}
	return clamped || w.First.Opcode() == llvm.Sub && w.First.Operand(0).IsZero()
}

// trySlide notes whether an instruction is a counter of a window, or a sum with one.
func (s *Shapes) trySlide(n *Node, inst llvm.Value) {
	switch op := inst.Opcode(); op {
	case llvm.Phi:
		if w := s.window(n, inst); w != nil {
			s.slides[inst] = Slide{Window: w}
		}
	case llvm.Add, llvm.Sub:
		for i := range 2 {
			if slide, ok := s.slides[inst.Operand(i)]; ok && s.isEarly(inst.Operand(1-i)) {
				s.slides[inst] = Slide{slide.Window, slide.Falls != windowDirection.Fails(op == llvm.Sub && i == 1)}
			}
		}
	}
}

package widen

import (
	"iter"
	"math"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// Estimate predicts the time of a function for blocks of any size, from the shapes that it has in one.
type Estimate struct {
	cpu       CPU
	body      *loopModel
	auditOnly map[llvm.Value]bool
	// Mispredictions is the cycles that one work-item alone would lose on branches that depend on it.
	Mispredictions float64
	fetched        float64 // the lines of buffers that each work-item reads for itself, outside loops
}

// A loopModel stands for one iteration of a loop, or for the function.
type loopModel struct {
	operations []operation
	inner      []*loopModel
	trips      float64
	divergent  bool
	keepsStack bool
	together   float64 // the iterations that share a vector if one work-item runs alone, or zero
	// The longest chain of dependent operations, and the longest that leads to the next iteration.
	chain, recurrence float64
	work              float64     // the sum of all latencies
	live              []liveValue // where most are
	carried           int         // the integers that one work-item takes from each iteration to the next
}

type liveValue struct {
	t               llvm.Type
	perPart, paired bool
	brief           bool // the next instruction is the last to use it
}

const (
	runCycles          = 20.0 // before and after the vectors of a run
	windowInstructions = 160  // how far ahead a core finds independent work
	// When registers are short, LLVM puts so many independent chains one after another instead of side by side.
	manyChains = 12
	manyLines  = 8
)

// NewEstimate studies a job, which needs no Param.
func NewEstimate(job Job) *Estimate {
	w := &widener{Job: job, module: job.Shapes.Func.Module()}
	e := &Estimate{cpu: job.CPU, auditOnly: job.Shapes.AuditOnly()}
	e.body = e.model(w, job.Shapes.Top, 1)
	return e
}

func (e *Estimate) model(w *widener, l *analysis.Loop, runs float64) *loopModel {
	m := &loopModel{trips: 1, divergent: w.Shapes.IsDivergent(l)}
	if l.Parent != nil {
		if m.trips = w.Shapes.Trips(l); w.Shapes.Lanes == 1 && w.Shapes.IsRun(l) {
			m.together = w.iterationsInVector(l)
		}
	}
	if m.divergent {
		e.Mispredictions += mispredictCycles * runs
	}
	var code []llvm.Value
	shares := shares{}
	latencies := map[llvm.Value]float64{}
	for step := range usualSteps(l) {
		if step.Inner != nil {
			m.inner = append(m.inner, e.model(w, step.Inner, runs*m.trips))
			continue
		}
		share := shares.of(w.Shapes, step)
		for _, inst := range step.Node.Instructions {
			if e.auditOnly[inst] {
				continue
			}
			if l.Parent == nil && w.Shapes.Of(inst).Uniform() && inst.IsSpeculatable() && w.Shapes.Lanes > 1 {
				continue // it leaves the loop over work-items
			}
			op := w.operation(inst, w.Shapes.IsPartial(step.Node))
			if op.share = share; l.Parent == nil && inst.Opcode() == llvm.Load {
				e.fetched += share * w.newTransfer(inst).ownLines()
			}
			m.keepsStack = m.keepsStack || inst.Opcode() == llvm.Store && w.Shapes.IsOnStack(inst.Operand(1)) && w.Shapes.Of(inst.Operand(1)).Lanes.Kind == analysis.Varying
			m.operations, code, latencies[inst] = append(m.operations, op), append(code, inst), op.latency*op.chance(w.Shapes.Lanes)
			m.work += latencies[inst]
		}
		if w.Shapes.Diverges(step) {
			m.operations = append(m.operations, w.maskOperation(share))
			e.Mispredictions += w.mispredictions(l, step, share) * runs * m.trips
		}
	}
	m.chain, m.recurrence = longestChain(code, latencies, llvm.Value{}, llvm.Value{}), recurrence(l, code, latencies)
	m.carried = len(slices.DeleteFunc(l.Header.Block.Phis(), func(phi llvm.Value) bool { return !phi.Type().IsInt() }))
	if m.live = w.mostLive(l, code); m.divergent {
		m.live = append(m.live, w.keptForExits(l)...)
	}
	return m
}

func (w *widener) iterationsInVector(l *analysis.Loop) float64 {
	widest := 32
	for _, inst := range l.Header.Instructions {
		if t := analysis.AccessedType(inst); t.IsFloat() || analysis.IsPlain(inst) {
			widest = max(widest, t.Bits())
		}
	}
	return float64(8 * w.VectorBytes / widest)
}

// shares holds the part of the work-items that is taken to run each block of a loop.
type shares map[*analysis.Node]float64

func (known shares) of(s *analysis.Shapes, step *analysis.Step) float64 {
	n := step.Node
	share, ok := known[n.Idom]
	if !ok {
		share = 1
	}
	if len(n.Preds) == 1 && len(n.Idom.Succs) == 2 && s.IsPartial(n) && n.Loop.StepAt(n.Idom.Succs[0]) != nil && n.Loop.StepAt(n.Idom.Succs[1]) != nil {
		share /= 2
	}
	known[n] = share
	return share
}

// chance returns how likely it is that one of so many work-items runs the operation.
func (op operation) chance(items int) float64 { return min(op.share*math.Sqrt(float64(items)), 1) }

// usualSteps yields the steps of a loop that no rare branch leads to.
func usualSteps(l *analysis.Loop) iter.Seq[*analysis.Step] {
	return func(yield func(*analysis.Step) bool) {
		rare := map[*analysis.Step]bool{}
		for _, step := range l.Steps {
			if !rare[step] && !step.Node.IsUnlikely() {
				if !yield(step) {
					return
				}
				continue
			}
			for _, below := range step.Dominated {
				rare[below] = true
			}
		}
	}
}

func (w *widener) maskOperation(share float64) operation {
	t := w.module.Context().Int(1)
	return operation{share: share, demand: func(lanes, parts int) demand {
		return demand{vector: 2 * w.registersFor(t, lanes) * float64(parts), scalar: 2}
	}}
}

// longestChain returns the cycles from one instruction to another, or between any two if they are nil.
func longestChain(code []llvm.Value, latencies map[llvm.Value]float64, from, to llvm.Value) (longest float64) {
	ready := map[llvm.Value]float64{from: 0}
	for _, inst := range code {
		for _, operand := range inst.Operands() {
			if start, depends := ready[operand]; inst != from && (depends || from.IsNil()) {
				ready[inst] = max(ready[inst], start+latencies[inst])
			}
		}
		longest = max(longest, ready[inst])
	}
	if to.IsNil() {
		return longest
	}
	return ready[to]
}

// Each phi takes a pass over its loop.
const mostFollowedPhis = 8

func recurrence(l *analysis.Loop, code []llvm.Value, latencies map[llvm.Value]float64) (longest float64) {
	phis := l.Header.Block.Phis()
	for _, phi := range phis[:min(len(phis), mostFollowedPhis)] {
		longest = max(longest, longestChain(code, latencies, phi, phi.Incoming(l.Latch().Block)))
	}
	return longest
}

// mostLive returns the vectors that are live at the point of a loop's body at which most are.
func (w *widener) mostLive(l *analysis.Loop, code []llvm.Value) (most []liveValue) {
	live := map[llvm.Value]bool{}
	use := func(v llvm.Value) {
		isVector := w.Shapes.Of(v).Lanes.Kind > analysis.Loose && v.Opcode() != llvm.GEP
		if isVector || w.Shapes.Lanes == 1 && v.IsInstruction() && (v.Type().IsVector() || v.Type().IsFloat()) {
			live[v] = true
		}
	}
	note := func(latest llvm.Value) {
		if len(live) > len(most)+len(most)/8 {
			most = most[:0]
			for v := range live {
				most = append(most, liveValue{v.Type(), !w.Shapes.Of(v).Parts.Uniform(), w.livesInPair(v), v == latest && len(v.Users()) == 1})
			}
		}
	}
	for _, phi := range l.Header.Block.Phis() {
		use(phi.Incoming(l.Latch().Block))
	}
	note(llvm.Value{})
	for i, inst := range slices.Backward(code) {
		if delete(live, inst); inst.Opcode() == llvm.Phi {
			continue
		}
		for _, operand := range inst.Operands() {
			use(operand)
		}
		note(code[max(i-1, 0)])
	}
	return most
}

// keptForExits returns what a divergent loop holds beside its own values: the results of the lanes that
// have left, and the mask of the others, which is as wide as the values that decide it.
func (w *widener) keptForExits(l *analysis.Loop) (kept []liveValue) {
	for _, exit := range l.Exits {
		for _, phi := range exit.Block.Phis() {
			kept = append(kept, liveValue{t: phi.Type(), perPart: true})
		}
	}
	if w.HasMaskRegisters() {
		return kept
	}
	mask := w.module.Context().Int(1)
	if test := l.Latch().Block.Condition(); !test.IsNil() && (test.Opcode() == llvm.ICmp || test.Opcode() == llvm.FCmp) {
		mask = test.Operand(0).Type()
	}
	return append(kept, liveValue{t: mask, perPart: true})
}

// Cycles returns the time that each work-item takes in blocks of that size.
func (e *Estimate) Cycles(lanes, parts int) float64 {
	return e.cycles(e.body, lanes, parts) / float64(lanes*parts)
}

// WaitsForMemory reports whether a work-item that runs alone takes less time to compute than to fetch its many
// lines. More of them at once would only hide the streams from the CPU's prefetcher, which follows each load.
func (e *Estimate) WaitsForMemory() bool {
	return e.fetched >= manyLines && e.Cycles(1, 1) <= e.fetched*farLineCycles
}

// Size returns about how many instructions the code for a block of that size has.
func (e *Estimate) Size(lanes, parts int) float64 { return e.body.size(lanes, parts) }

func (m *loopModel) size(lanes, parts int) (total float64) {
	for _, op := range m.operations {
		d := op.demand(lanes, parts)
		total += d.instructions() + 2*d.serial
	}
	for _, inner := range m.inner {
		total += inner.size(lanes, parts)
	}
	return total
}

func (e *Estimate) cycles(m *loopModel, lanes, parts int) float64 {
	if m.together > 0 && parts == 1 {
		d, _ := m.demand(lanes, parts)
		return d.cycles()*m.trips/m.together + runCycles
	}
	time := e.iteration(m, lanes, parts) * m.trips
	if m.divergent { // the block runs for as long as its slowest work-item
		time = time*(1+m.unevenness()*math.Log2(float64(lanes*parts))) + mispredictCycles
	}
	return time
}

// demand returns the work in one iteration, without inner loops, and the cycles that it waits for memory.
func (m *loopModel) demand(lanes, parts int) (demand, float64) {
	d, wait := demand{scalar: 2}, 0.0
	for _, op := range m.operations {
		d.add(op.demand(lanes, parts), op.chance(lanes*parts))
		wait += waitAfterJump(float64(op.afterJump * int64(lanes*parts)))
	}
	return d, wait
}

func (e *Estimate) iteration(m *loopModel, lanes, parts int) float64 {
	d, wait := m.demand(lanes, parts)
	pressure := e.pressure(m, lanes, parts)
	spilled := max(1-1/pressure, 0) // the share of the live vectors that find no register
	d.add(demand{load: d.vector, store: d.vector / 2}, spilled)
	windows := d.instructions() / windowInstructions
	if pressure < 1 || m.work < manyChains*m.chain {
		windows = min(windows, 1)
	}
	time := max(d.cycles(), m.chain*windows)*(1+2*spilled) + wait
	for _, inner := range m.inner {
		time += e.cycles(inner, lanes, parts)
	}
	if spilled > 0 { // one of the chains passes through memory at each step
		return max(time, 2*m.recurrence)
	}
	return max(time, m.recurrence)
}

// unevenness is how much longer the slowest work-item takes, for each doubling of their number. A loop
// that keeps a stack is a search, whose length hardly depends on that of its neighbour.
func (m *loopModel) unevenness() float64 {
	if m.keepsStack {
		return 0.5
	}
	return 0.15
}

// pressure returns how many registers the live values need, for each that there is.
func (e *Estimate) pressure(m *loopModel, lanes, parts int) float64 {
	needed := 3.0
	for _, v := range m.live {
		registers := e.cpu.registersFor(v.t, lanes)
		if lanes == 1 {
			registers = e.cpu.registersFor(v.t.Elem(), v.t.Len())
		}
		if v.perPart && v.brief {
			registers *= float64(min(parts, 2))
		} else if v.perPart && v.paired {
			registers *= float64((parts + 1) / 2)
		} else if v.perPart {
			registers *= float64(parts)
		}
		needed += registers
	}
	if lanes == 1 {
		return max(needed/float64(e.cpu.registers()), float64(m.carried)/integerRegisters)
	}
	return needed / float64(e.cpu.registers())
}

package plan

import (
	"cmp"
	"math"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/cpu/shape"
	"trefoil/compiler/llvm"
)

// An estimate predicts the time of a function for tiles of any size, from the shapes that it has in one.
type estimate struct {
	*analyzer
	body      *loopModel
	auditOnly map[llvm.Value]bool
	// mispredictions is the cycles that a work-item would lose on its divergent branches in scalar code.
	mispredictions float64
	fetched        float64 // the lines of buffers that each work-item reads for itself, outside loops
}

// A loopModel stands for one iteration of a loop, or for the function.
type loopModel struct {
	operations []operation
	inner      []*loopModel
	trips      float64
	divergent  bool
	usesStack  bool    // it stores to a private array at an index that varies, as a search with a stack does
	loopVF     float64 // the iterations that LLVM's loop vectorizer puts in a vector at width 1, or zero
	// The latency of the longest chain of dependent operations, of the longest that leads to the next iteration, and
	// of all operations together.
	chain, recurrence, work float64
	live                    []liveValue // at the point where most vectors are live
	carried                 int         // the integers that one work-item takes from each iteration to the next
}

func newEstimate(an *analyzer) *estimate {
	e := &estimate{analyzer: an, auditOnly: an.Shapes.AuditOnly()}
	e.body = e.model(an.Shapes.Top, 1)
	return e
}

// model builds the model of a loop that a work-item enters so many times.
func (e *estimate) model(l *analysis.Loop, entries float64) *loopModel {
	m := &loopModel{trips: 1, divergent: e.Shapes.IsDivergent(l)}
	if l.Parent != nil {
		m.trips, m.loopVF = e.Shapes.TripCount(l), e.loopVF(l)
	}
	if m.divergent {
		e.mispredictions += e.cpu.MispredictCycles * entries
		m.live = e.liveForExits(l)
	}
	code, shares := chains{latencies: map[llvm.Value]float64{}}, map[*analysis.Node]float64{}
	for _, node := range usualNodes(l) {
		if node.Inner != nil {
			m.inner = append(m.inner, e.model(node.Inner, entries*m.trips))
			continue
		}
		share := cmp.Or(shares[node.Node.Idom], 1) * e.branchShare(node.Node)
		shares[node.Node] = share
		e.addBlock(m, &code, node.Node, share)
		if e.Shapes.Diverges(node) {
			m.operations = append(m.operations, e.maskOperation(share))
			e.mispredictions += e.mispredictedCycles(l, node, share) * entries * m.trips
		}
	}
	m.chain, m.recurrence = code.longest(llvm.Value{}, llvm.Value{}), code.recurrence(l)
	m.carried = len(slices.DeleteFunc(l.Header.Block.Phis(), func(phi llvm.Value) bool { return !phi.Type().IsInt() }))
	m.live = append(m.live, e.mostLive(l, code.instructions)...)
	return m
}

// addBlock adds the instructions of a block that a share of the work-items run.
func (e *estimate) addBlock(m *loopModel, code *chains, n *analysis.Node, share float64) {
	s, outsideLoops := e.Shapes, n.Loop.Parent == nil
	for _, inst := range n.Instructions {
		isHoisted := outsideLoops && s.VF > 1 && s.Of(inst).Uniform() && inst.IsSpeculatable() // out of the tile loop
		if isHoisted || e.auditOnly[inst] {
			continue
		}
		op := e.operation(inst, s.IsPartial(n))
		op.share = share
		latency := op.latency * op.chance(s.VF)
		m.operations, m.work = append(m.operations, op), m.work+latency
		code.add(inst, latency)
		switch address := analysis.Address(inst); {
		case inst.Opcode() == llvm.Load && outsideLoops:
			e.fetched += share * e.newAccess(inst, false).ownLines()
		case inst.Opcode() == llvm.Store && s.IsOnStack(address) && s.Of(address).Lanes.Kind == shape.Varying:
			m.usesStack = true
		}
	}
}

func (an *analyzer) loopVF(l *analysis.Loop) float64 {
	if an.Shapes.VF > 1 || !an.Shapes.IsVectorizable(l, an.cpu.MinVectorizedTrips) {
		return 0
	}
	widest := 8 * WordBytes
	for _, inst := range l.Header.Instructions {
		if t := analysis.AccessedType(inst); t.IsFloat() || analysis.IsPlain(inst) {
			widest = max(widest, t.Bits())
		}
	}
	return float64(8 * an.cpu.VectorBytes / widest)
}

// branchShare returns how many of the work-items that run a block's dominator are taken to run the block.
func (an *analyzer) branchShare(n *analysis.Node) float64 {
	isArm := len(n.Preds) == 1 && len(n.Idom.Succs) == 2 && an.Shapes.IsPartial(n)
	if isArm && n.Loop.NodeAt(n.Idom.Succs[0]) != nil && n.Loop.NodeAt(n.Idom.Succs[1]) != nil {
		return an.cpu.BranchShare
	}
	return 1
}

// chance returns how likely it is that any of n work-items runs the operation. Neighbours tend to branch alike, so it
// grows more slowly than n.
func (op operation) chance(n int) float64 { return min(op.share*math.Sqrt(float64(n)), 1) }

// usualNodes lists the nodes of a loop that no unlikely branch leads to.
func usualNodes(l *analysis.Loop) (usual []*analysis.LoopNode) {
	rare := map[*analysis.LoopNode]bool{}
	for _, node := range l.Body {
		if !rare[node] && !node.Node.IsUnlikely() {
			usual = append(usual, node)
			continue
		}
		for _, below := range node.Dominated {
			rare[below] = true
		}
	}
	return usual
}

// maskOperation models a divergent branch: the mask of each side, and a test and a branch to skip one.
func (an *analyzer) maskOperation(share float64) operation {
	return operation{share: share, pressure: func(vf, uf int) portPressure {
		return portPressure{vector: 2 * an.wordRegisters(vf) * float64(uf), scalar: 2}
	}}
}

// chains holds the instructions of one iteration in order, with their latencies.
type chains struct {
	instructions []llvm.Value
	latencies    map[llvm.Value]float64
}

func (c *chains) add(inst llvm.Value, latency float64) {
	c.instructions, c.latencies[inst] = append(c.instructions, inst), latency
}

// longest returns the cycles from one instruction to another, or between any two if they are nil.
func (c *chains) longest(from, to llvm.Value) (longest float64) {
	ready := map[llvm.Value]float64{from: 0}
	for _, inst := range c.instructions {
		for _, operand := range inst.Operands() {
			if start, depends := ready[operand]; inst != from && (depends || from.IsNil()) {
				ready[inst] = max(ready[inst], start+c.latencies[inst])
			}
		}
		longest = max(longest, ready[inst])
	}
	if to.IsNil() {
		return longest
	}
	return ready[to]
}

// recurrence returns the longest chain from a phi of the header to its value in the next iteration.
func (c *chains) recurrence(l *analysis.Loop) (longest float64) {
	phis := l.Header.Block.Phis()
	for _, phi := range phis[:min(len(phis), analysis.MaxRecurrences)] {
		longest = max(longest, c.longest(phi, phi.Incoming(l.Latch().Block)))
	}
	return longest
}

// cycles returns the time that each work-item takes in tiles of a size.
func (e *estimate) cycles(vf, uf int) float64 {
	return e.loopCycles(e.body, vf, uf) / float64(vf*uf)
}

// waitsForMemory reports whether a work-item at width 1 takes less time to compute than to fetch its many cache lines.
// Unrolling would then only hide the streams from the hardware prefetcher, which tracks each load instruction.
func (e *estimate) waitsForMemory() bool {
	return e.fetched >= e.cpu.ManyLines && e.cycles(1, 1) <= e.fetched*e.cpu.L3LineCycles
}

// size returns the number of machine instructions in a tile.
func (e *estimate) size(m *loopModel, vf, uf int) (total float64) {
	for _, op := range m.operations {
		p := op.pressure(vf, uf)
		total += p.instructions() + e.cpu.SerialCode*p.serial
	}
	for _, inner := range m.inner {
		total += e.size(inner, vf, uf)
	}
	return total
}

func (e *estimate) loopCycles(m *loopModel, vf, uf int) float64 {
	if m.loopVF > 0 && uf == 1 {
		p, _ := e.pressure(m, vf, uf)
		return p.cycles(e.cpu)*m.trips/m.loopVF + e.cpu.VectorLoopCycles
	}
	time := e.iteration(m, vf, uf) * m.trips
	if m.divergent { // the tile runs for as long as its slowest work-item
		unevenness := e.cpu.Unevenness
		if m.usesStack {
			unevenness = e.cpu.SearchUnevenness
		}
		time = time*(1+unevenness*math.Log2(float64(vf*uf))) + e.cpu.MispredictCycles
	}
	return time
}

// pressure returns the work in one iteration, without inner loops, and the cycles that it waits for memory.
func (e *estimate) pressure(m *loopModel, vf, uf int) (portPressure, float64) {
	p, wait := portPressure{scalar: 2}, 0.0 // the loop's counter and branch
	for _, op := range m.operations {
		p.add(op.pressure(vf, uf), op.chance(vf*uf))
		wait += waitAfterStride(e.cpu, float64(op.largeStrideBytes*int64(vf*uf)))
	}
	return p, wait
}

// iteration returns the cycles of one iteration: the limit of the ports, of the chains or of the recurrence.
func (e *estimate) iteration(m *loopModel, vf, uf int) float64 {
	p, wait := e.pressure(m, vf, uf)
	registers := e.registerPressure(m, vf, uf)
	spilled := max(1-1/registers, 0) // the share of the live vectors that find no register
	p.add(portPressure{load: p.vector, store: p.vector * e.cpu.SpillStores}, spilled)
	// Chains overlap only within the reorder window, so a long body may run several of them in a row.
	chainsInRow := p.instructions() / e.cpu.ReorderWindow
	if registers < 1 || m.work < e.cpu.ManyChains*m.chain {
		chainsInRow = min(chainsInRow, 1)
	}
	time := max(p.cycles(e.cpu), m.chain*chainsInRow)*(1+e.cpu.SpillPenalty*spilled) + wait
	for _, inner := range m.inner {
		time += e.loopCycles(inner, vf, uf)
	}
	if spilled > 0 {
		return max(time, e.cpu.SpilledRecurrence*m.recurrence)
	}
	return max(time, m.recurrence)
}

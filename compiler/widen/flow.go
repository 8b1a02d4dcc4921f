package widen

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const emptyTakesNoBranch legal.Condition = "loops/empty: a uniform branch is not taken on behalf of no lane"

// flow is the state of the walk over a function's blocks.
type flow struct {
	blocks   map[*analysis.Step]llvm.Block
	masks    map[*analysis.Step]mask         // of the steps that inherit theirs
	arrivals map[*analysis.Step][]llvm.Value // allocas in which the edges to a step collect its mask
	phis     map[phiSlot]llvm.Value
	weights  map[*analysis.Step]int
}

func newFlow() flow {
	return flow{
		blocks: map[*analysis.Step]llvm.Block{}, masks: map[*analysis.Step]mask{},
		arrivals: map[*analysis.Step][]llvm.Value{}, phis: map[phiSlot]llvm.Value{}, weights: map[*analysis.Step]int{},
	}
}

func (w *widener) blockOf(step *analysis.Step) llvm.Block {
	if _, ok := w.blocks[step]; !ok {
		w.blocks[step] = w.newBlock()
	}
	return w.blocks[step]
}

func (w *widener) emitFunction(m mask) {
	top := w.Shapes.Top
	w.Br(w.blockOf(top.Steps[0]))
	w.emitBody(top, m)
	w.AtEnd(w.blockOf(w.routes.End[top]))
}

// emitBody emits the steps of one iteration, in which the work-items of a mask take part.
func (w *widener) emitBody(l *analysis.Loop, all mask) {
	for _, step := range l.Steps {
		if step.Order > 0 || l.Parent == nil {
			w.AtEnd(w.blockOf(step))
		}
		w.enter(step, all)
		for _, below := range step.Dominated {
			w.prepare(below)
		}
		if step.Inner != nil {
			w.emitLoop(step.Inner)
		} else {
			w.emitBlock(step)
		}
	}
}

// enter finds the mask of a step, and skips the step with all that it dominates if that is empty.
func (w *widener) enter(step *analysis.Step, all mask) {
	route := w.routes.Of[step]
	switch {
	case route.Waiting == nil:
		w.mask = all
	case route.Inherits:
		w.mask = w.masks[step]
	default:
		w.mask = w.collected(step)
	}
	rare := step.Node.IsUnlikely()
	if w.mask.occupied || w.weight(step) < skipWeight && !rare {
		return
	}
	body := w.newBlock()
	if branch := w.CondBr(w.occupancy(w.mask, 0, 1), body, w.blockOf(route.Waiting)); rare {
		branch.Annotate("prof", w.BranchWeights(1, 100))
	}
	w.AtEnd(body)
	w.mask.occupied = true
}

// prepare empties the variables in which the edges to a step will leave its mask and its phis.
func (w *widener) prepare(step *analysis.Step) {
	if route := w.routes.Of[step]; route.Waiting != nil && !route.Inherits {
		w.startCollecting(step)
	}
	if step.Inner == nil {
		w.resetPhis(step.Node)
	}
}

func (w *widener) startCollecting(step *analysis.Step) {
	if w.arrivals[step] == nil {
		w.arrivals[step] = sequence(w.Shapes.Parts, func(int) llvm.Value { return w.locals.Alloca(w.maskType()) })
	}
	for _, variable := range w.arrivals[step] {
		w.Store(w.maskType().Zero(), variable)
	}
}

func (w *widener) collect(step *analysis.Step, m mask) {
	for part, variable := range w.arrivals[step] {
		w.Store(w.Or(w.Load(w.maskType(), variable), w.orAll(w.active(m, part, w.Shapes.Parts))), variable)
	}
}

func (w *widener) collected(step *analysis.Step) mask {
	return mask{parts: sequence(w.Shapes.Parts, func(part int) llvm.Value { return w.Load(w.maskType(), w.arrivals[step][part]) })}
}

// emitLoop repeats the body for as long as any work-item takes the back edge.
func (w *widener) emitLoop(l *analysis.Loop) {
	header, all, divergent := l.Header.Step, w.mask, w.Shapes.IsDivergent(l)
	var last *stragglers
	if divergent {
		w.startCollecting(header)
		w.collect(header, all)
		last = w.watchStragglers(l)
	}
	w.Br(w.blockOf(header))
	if w.AtEnd(w.blockOf(header)); divergent {
		all = mask{w.collected(header).parts, true}
		w.startCollecting(header)
	}
	w.emitBody(l, all)
	switch w.AtEnd(w.blockOf(w.routes.End[l])); {
	case last != nil:
		last.repeatOrFinish(w.collected(header), w.blockOf(header), w.destination(l.Parent, l.Step, 0))
	case divergent:
		w.CondBr(w.occupancy(w.collected(header), 0, 1), w.blockOf(header), w.destination(l.Parent, l.Step, 0))
	default:
		w.Br(w.blockOf(header))
	}
}

// destination returns the block that follows when work-items go to one of a step's targets.
func (w *widener) destination(l *analysis.Loop, step *analysis.Step, target int) llvm.Block {
	if next := w.routes.Of[step].Next[target]; next != nil {
		return w.blockOf(next)
	}
	return w.destination(l.Parent, l.Step, slices.Index(l.Exits, step.Targets()[target]))
}

func (w *widener) emitBlock(step *analysis.Step) {
	n := step.Node
	for _, inst := range n.Instructions[:len(n.Instructions)-1] {
		if w.locate(inst); w.Audit != nil {
			w.audited(inst)
		} else {
			w.instruction(inst)
		}
	}
	w.locate(n.Block.Terminator())
	switch condition, m := n.Block.Condition(), w.mask; {
	case len(n.Succs) == 0:
		w.Br(w.destination(n.Loop, step, 0))
	case condition.IsNil():
		w.takeEdge(n, 0, m)
		w.Br(w.destination(n.Loop, step, 0))
	case w.Shapes.Diverges(step):
		w.takeEdge(n, 0, w.narrowed(m, condition, true))
		w.takeEdge(n, 1, w.narrowed(m, condition, false))
		w.Br(w.destination(n.Loop, step, 0))
	default:
		edges := [2]llvm.Block{w.newBlock(), w.newBlock()}
		w.CondBr(w.first(condition, 0), edges[0], edges[1]).CopyAnnotation("prof", n.Block.Terminator())
		for i, edge := range edges {
			w.AtEnd(edge)
			w.takeEdge(n, i, m)
			w.Br(w.destination(n.Loop, step, i))
		}
	}
}

// takeEdge hands the work-items of a mask on to a successor.
func (w *widener) takeEdge(from *analysis.Node, successor int, m mask) {
	to := from.Succs[successor]
	step := to.Step
	if to == to.Loop.Header && !to.Loop.Contains(from) {
		step = to.Loop.Step
	}
	w.masks[step] = m
	w.collect(step, m)
	w.setPhis(from, to, m)
}

// Skipping a step costs a test and a branch that may be mispredicted. Some steps must be skipped, for
// they would act even with no lane active.
const (
	skipWeight   = 10
	accessWeight = 4
)

// weight estimates the work in a step and in those that it dominates, up to skipWeight.
func (w *widener) weight(step *analysis.Step) int {
	if known, ok := w.weights[step]; ok {
		return known
	}
	total := skipWeight
	if step.Inner == nil && emptyTakesNoBranch.Holds(step.Node.Block.Condition().IsNil() || w.Shapes.Diverges(step)) {
		total = 0
		for _, inst := range step.Node.Instructions {
			total += w.instructionWeight(inst)
		}
		for _, below := range step.Dominated {
			total += w.weight(below)
		}
	}
	w.weights[step] = min(total, skipWeight)
	return w.weights[step]
}

func (w *widener) instructionWeight(inst llvm.Value) int {
	if address := analysis.Address(inst); !address.IsNil() {
		if lanes := w.Shapes.Of(address).Lanes; hasFirst(w.Shapes.Of(address)) && lanes.Stride != 0 && analysis.IsPlain(inst) {
			return accessWeight
		}
		return skipWeight
	}
	switch op := inst.Opcode(); {
	case op == llvm.Br, op == llvm.Phi, op == llvm.GEP, op == llvm.Ret:
		return 0
	case op == llvm.FDiv, op.IsDivision(), op == llvm.Fence, op == llvm.Call && !isCheapCall(inst):
		return skipWeight
	}
	return 1
}

var squareRoot = llvm.IntrinsicNamed("llvm.sqrt")

func isCheapCall(call llvm.Value) bool {
	id := call.Intrinsic()
	return id != 0 && id != squareRoot && id.IsElementwise()
}

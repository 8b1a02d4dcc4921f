package widen

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

// Lanes that finish alone change the order of the work-items, so their loop must only compute and read.
const stragglersOwnResults legal.Condition = "stragglers/results: each lane of each part has results of its own"

const (
	largestCopiedLoop = 150 // instructions, in all parts
	// handoverCycles is what it costs to take one lane out of a vector, to its exit, and back.
	handoverCycles = 25
	ticks          = 4 // in a cycle
)

// stragglers watches a divergent loop. When its vector has lost more time on idle lanes than a handover
// would cost, the remaining lanes finish one after another, in scalar code.
type stragglers struct {
	*widener
	loop           *analysis.Loop
	vector, scalar int        // the ticks of an iteration
	lost           llvm.Value // a variable
}

// watchStragglers is called before a divergent loop. It returns nil if two lanes are enough to pay for the vector.
func (w *widener) watchStragglers(l *analysis.Loop) *stragglers {
	if !w.HandsOver || w.Shapes.Lanes == 1 || !w.canRunAlone(l) {
		return nil
	}
	e, parts := Estimate{cpu: w.CPU}, w.Shapes.Parts
	vector := e.iteration(e.model(w, l, 1), w.Shapes.Lanes, parts) + float64(len(w.keptForExits(l))*parts)/2
	scalar := w.scalarIteration(l) * float64(1+parts) / 2 // a lane is counted once, in however many parts it is active
	if vector < 2*scalar {
		return nil
	}
	s := &stragglers{w, l, int(ticks * vector), int(ticks * scalar), w.locals.Alloca(w.Int(32))}
	w.Store(w.i32(0), s.lost)
	return s
}

// canRunAlone accepts a short loop that only computes and reads, and whose lanes have results of their own.
func (w *widener) canRunAlone(l *analysis.Loop) bool {
	if !l.IsInnermost() {
		return false
	}
	code := codeOf(l)
	for _, exit := range l.Exits {
		for _, phi := range exit.Block.Phis() {
			if shape := w.Shapes.Of(phi); stragglersOwnResults.Fails(w.isShared(shape)) &&
				slices.ContainsFunc(phi.Operands(), func(v llvm.Value) bool { return w.isIn(l, v) }) {
				return false
			}
		}
	}
	return len(code)*w.Shapes.Parts <= largestCopiedLoop && !slices.ContainsFunc(code, func(inst llvm.Value) bool {
		switch inst.Opcode() {
		case llvm.Call:
			return !isPure(inst) && !analysis.IsShaped(inst) && !analysis.IsAssertion(inst)
		case llvm.Load:
			return !analysis.IsPlain(inst) || w.newTransfer(inst).jumps()
		}
		return inst.HasSideEffects()
	})
}

// isShared reports whether any lane or part of a value is inferred from another.
func (w *widener) isShared(s analysis.Shape) bool {
	return hasFirst(s) || w.Shapes.Parts > 1 && s.Parts.Kind <= analysis.Loose
}

func codeOf(l *analysis.Loop) (code []llvm.Value) {
	for _, step := range l.Steps {
		code = append(code, step.Node.Instructions...)
	}
	return code
}

func (w *widener) isIn(l *analysis.Loop, v llvm.Value) bool {
	return v.IsInstruction() && w.Shapes.Node(v.Block()) != nil && w.Shapes.Node(v.Block()).Loop == l
}

// scalarIteration estimates the cycles of one iteration of one work-item. A chain from iteration to iteration
// counts by half, since the core starts on the next work-item meanwhile.
func (w *widener) scalarIteration(l *analysis.Loop) float64 {
	var code []llvm.Value
	var plain, dividing float64
	latencies := map[llvm.Value]float64{}
	for step := range usualSteps(l) {
		for _, inst := range step.Node.Instructions {
			count, latency := slots(inst)
			switch code, latencies[inst] = append(code, inst), latency/2; {
			case inst.Opcode() == llvm.Load:
				latencies[inst] = missCycles
				plain += 0.5
			case inst.Opcode() == llvm.ICmp, inst.Opcode().IsCast() && inst.Type().IsInt(): // it joins its user
			case count > 8:
				dividing += count / 4
			default:
				plain += count / 4
			}
		}
		if w.Shapes.Diverges(step) && !l.IsLeftAt(step) {
			plain += mispredictCycles / 4
		}
	}
	return max(plain, dividing, recurrence(l, code, latencies), 1)
}

// repeatOrFinish ends an iteration. The mask has the lanes that are still in the loop.
func (s *stragglers) repeatOrFinish(m mask, again, after llvm.Block) {
	i32, bits := s.Int(32), s.bits(s.active(m, 0, 1))
	count := s.Resize(s.Intrinsic("llvm.ctpop", bits.Type(), bits), i32, false)
	loss := s.Sub(s.i32(s.vector), s.Mul(count, s.i32(s.scalar)))
	lost := s.Intrinsic("llvm.smax", i32, s.Add(s.Load(i32, s.lost), loss), s.i32(1))
	s.Store(lost, s.lost)
	rest := s.newBlock()
	s.CondBr(s.Compare(llvm.SLE, lost, s.Mul(count, s.i32(ticks*handoverCycles))), again, rest) // never without a lane
	s.AtEnd(rest)
	for _, phi := range s.loop.Header.Block.Phis() {
		s.loadPhi(phi)
	}
	inputs := s.inputs()
	for part, active := range m.parts {
		s.finish(inputs, part, active)
	}
	s.Br(after)
}

func (s *stragglers) finish(inputs []llvm.Value, part int, active llvm.Value) {
	readers := sequence(len(inputs), func(i int) laneReader { return s.reader(inputs[i], part) })
	s.forEachBit(s.Resize(s.bits(active), s.Int(64), false), func(lane llvm.Value) {
		c := loopCopy{s.widener, s.loop, part, lane, map[llvm.Value]llvm.Value{}, map[*analysis.Node]llvm.Block{}, s.newBlock()}
		for i, v := range inputs {
			c.values[v] = readers[i](lane)
		}
		c.emit()
	})
}

// inputs returns what the next iteration starts from: the phis of the header, and values from before the loop.
func (s *stragglers) inputs() []llvm.Value {
	values := s.loop.Header.Block.Phis()
	for _, inst := range codeOf(s.loop) {
		operands := inst.Operands()
		if inst.Opcode() == llvm.Phi && inst.Block() == s.loop.Header.Block {
			operands = []llvm.Value{inst.Incoming(s.loop.Latch().Block)}
		}
		for _, v := range operands {
			if (v.IsParam() || v.IsInstruction() && !s.isIn(s.loop, v)) && !slices.Contains(values, v) {
				values = append(values, v)
			}
		}
	}
	return values
}

package plan

import (
	"math"
	"slices"
	"strings"

	"trefoil/compiler/analysis"
	"trefoil/compiler/cpu/shape"
	"trefoil/compiler/cpu/target"
	"trefoil/compiler/llvm"
)

// A portPressure is the issue slots that code takes on each kind of port, and serial cycles that overlap with nothing.
type portPressure struct{ scalar, vector, load, store, serial float64 }

func (p *portPressure) add(other portPressure, times float64) {
	p.scalar += other.scalar * times
	p.vector += other.vector * times
	p.load += other.load * times
	p.store += other.store * times
	p.serial += other.serial * times
}

func (p portPressure) instructions() float64 {
	return p.scalar + p.vector + p.load + p.store + p.serial
}

// cycles returns the time in which the most contended kind of port gets through the work.
func (p portPressure) cycles(cpu *target.Target) float64 {
	total := p.scalar + p.vector + p.load + p.store
	return max(p.vector/cpu.VectorIssue, p.load/cpu.LoadIssue, p.store/cpu.StoreIssue, total/cpu.Issue) + p.serial
}

// An operation is the model of one instruction, for tiles of any size.
type operation struct {
	pressure         func(vf, uf int) portPressure
	latency          float64
	largeStrideBytes int64 // that each work-item reads, if the address has a large stride in its loop
	inFarRows        bool  // whether the parts access different rows
	share            share
}

// registersFor returns how many registers hold so many lanes of a type. The search asks for each size of tile.
func (p *Plan) registersFor(t llvm.Type, vf int) float64 {
	size, known := p.typeSizes[t]
	if !known {
		size = typeSize{t.Elem().Bits(), t.Len()}
		if size.bits == 1 {
			size.bits = 32
		}
		p.typeSizes[t] = size
	}
	return math.Ceil(float64(vf*size.bits)/float64(8*p.cpu.VectorBytes)) * float64(size.elements)
}

type typeSize struct{ bits, elements int }

// wordRegisters returns how many registers hold an index or a mask for so many lanes.
func (p *Plan) wordRegisters(vf int) float64 { return math.Ceil(float64(vf) / float64(p.cpu.Lanes())) }

func (an *analyzer) operation(inst llvm.Value, masked bool) operation {
	switch {
	case an.Shapes.SelectLength(inst) > 0:
		return an.selects(inst)
	case !analysis.Address(inst).IsNil():
		return an.newAccess(inst, masked).operation()
	case analysis.IsOutlinedCall(inst):
		return an.call(inst)
	case inst.CalleeName() == analysis.ForLanes:
		return operation{pressure: func(_, uf int) portPressure {
			return portPressure{serial: an.cpu.CallCycles * float64(uf)}
		}}
	case inst.Opcode() == llvm.Call && !analysis.IsPure(inst) && !isPrimitive(inst):
		return operation{latency: an.cpu.CallCycles, pressure: func(vf, uf int) portPressure {
			return portPressure{serial: an.cpu.CallCycles * float64(vf*uf)}
		}}
	}
	return an.arithmetic(inst)
}

func isPrimitive(call llvm.Value) bool {
	return analysis.IsAssumeShape(call) || call.CalleeName() == analysis.Barrier || analysis.IsSubGroupPrimitive(call)
}

func (an *analyzer) arithmetic(inst llvm.Value) operation {
	sh, t, op := an.Shapes.Of(inst), inst.Type(), inst.Opcode()
	if isComparison(inst) {
		t = inst.Operand(0).Type()
	}
	isVector, inVectorUnit, paired := !sh.HasFirst(), t.IsVector() || t.IsFloat(), an.isPaired(inst)
	var cost instructionCost
	switch {
	case an.Shapes.VF > 1 && (op == llvm.ExtractElement || op == llvm.InsertElement): // each element has its own vector
	case isVector: // for one register
		cost = an.cost(inst, an.cpu.Lanes())
		cost.issueSlots = math.Ceil(cost.issueSlots / an.registersFor(t.Elem(), an.cpu.Lanes()))
	default:
		cost = an.cost(inst, max(t.Len(), 1))
	}
	return operation{latency: cost.latency, pressure: func(vf, uf int) (p portPressure) {
		copies := float64(uf)
		if sh.Parts.Uniform() {
			copies = 1
		}
		switch {
		case paired:
			p.vector = cost.issueSlots * float64((uf+1)/2)
		case isVector:
			p.vector = cost.issueSlots * an.registersFor(t, vf) * copies
		case inVectorUnit:
			p.vector = cost.issueSlots * copies
		case !sh.Lanes.Uniform():
			p.scalar = cost.issueSlots * an.cpu.AffineShare
		case sh.Parts.Kind <= shape.AffineMod32:
			p.scalar = cost.issueSlots // the other parts lie at constant distances, which fold into addresses
		case an.Shapes.VF == 1 && !op.IsCast() && op != llvm.ICmp:
			p.scalar = cost.issueSlots * float64(uf)
		default:
			p.scalar = cost.issueSlots * float64(uf) * an.cpu.ScalarPartShare
		}
		return p
	}}
}

// An instructionCost is the issue slots that an instruction takes, and its latency in cycles.
type instructionCost struct{ issueSlots, latency float64 }

// cost returns what an instruction on so many elements costs in LLVM's model of the processor.
func (an *analyzer) cost(inst llvm.Value, lanes int) (sum instructionCost) {
	t, op, id := inst.Type(), inst.Opcode(), inst.Intrinsic()
	isElementwise := op.IsBinary() || op.IsCast() || isComparison(inst) || op == llvm.Select ||
		id != 0 && id.IsElementwise()
	switch element, ops := an.expansion(inst, lanes); {
	case slices.Contains(freeOpcodes, op), analysis.IsAssumeShape(inst):
	case ops != nil:
		t = vectorOf(element, lanes)
		for _, op := range ops {
			cost := an.operationCost(llvm.Operation{Op: op, Operands: 2, Result: t, Operand: t})
			sum = instructionCost{sum.issueSlots + cost.issueSlots, sum.latency + cost.latency}
		}
	case op == llvm.Call && id == 0:
		return instructionCost{an.cpu.LibraryCallCycles, an.cpu.LibraryCallCycles}
	case !isElementwise, !t.Elem().IsScalar():
		return instructionCost{issueSlots: 1, latency: 1}
	default:
		return an.operationCost(operationOf(inst, lanes))
	}
	return sum
}

// expansion returns operations that together cost about as much as an instruction that LLVM's model would misjudge,
// mostly because the vectorizer expands it in its own way. For other instructions it returns none.
func (an *analyzer) expansion(inst llvm.Value, lanes int) (element llvm.Type, ops []llvm.Opcode) {
	t, op := inst.Type(), inst.Opcode()
	byReciprocal := op.IsDivision() && lanes > 1 && an.Shapes.Of(inst.Operand(1)).Lanes.Uniform()
	fitsWord := func(v llvm.Value) bool {
		zeros, _ := an.IR().KnownBits(v)
		return zeros>>32 == math.MaxUint32
	}
	switch {
	case op == llvm.Select && t.Elem().Bits() == 1: // logic on masks, which LLVM would price lane by lane
		return t.Context().Int(32), []llvm.Opcode{llvm.And}
	case op == llvm.Mul && lanes > 1 && t.Bits() == 64 && analysis.All(inst.Operands(), fitsWord): // one instruction
		return t, []llvm.Opcode{llvm.Add}
	case byReciprocal && t.Elem().Bits() == 64: // the high half of a product
		return t, []llvm.Opcode{llvm.Mul, llvm.Mul}
	case byReciprocal && !inst.Operand(1).IsConstant(): // in doubles, between two conversions
		return t.Context().Double(), []llvm.Opcode{llvm.FAdd, llvm.FMul, llvm.FAdd}
	case op.IsDivision() && !inst.Operand(1).IsConstant():
		return t.Context().Double(), []llvm.Opcode{llvm.FAdd, llvm.FDiv, llvm.FAdd}
	case analysis.IsSaturatingCast(inst): // a minimum, a maximum and a conversion
		return inst.Operand(0).Type(), []llvm.Opcode{llvm.FAdd, llvm.FAdd, llvm.FAdd}
	case inst.Intrinsic() == multiplyAdd, strings.HasPrefix(inst.CalleeName(), "__cpu_"): // LLVM has no latency
		return t, []llvm.Opcode{llvm.FAdd}
	}
	return element, nil
}

func vectorOf(t llvm.Type, lanes int) llvm.Type {
	if lanes == 1 {
		return t.Elem()
	}
	return t.Elem().Vector(lanes)
}

// operationOf describes an elementwise instruction on so many elements to LLVM's model.
func operationOf(inst llvm.Value, lanes int) llvm.Operation {
	o := llvm.Operation{Op: inst.Opcode(), Intrinsic: inst.Intrinsic(), Result: vectorOf(inst.Type(), lanes)}
	operands := inst.Operands()
	if o.Intrinsic != 0 {
		operands = inst.Args()
	}
	o.Operands, o.Operand = len(operands), vectorOf(operands[0].Type(), lanes)
	if n, constant := operands[o.Operands-1].Int(); constant {
		o.Constant = vectorOf(operands[o.Operands-1].Type(), lanes).Const(n)
	}
	if isComparison(inst) {
		o.Predicate = inst.Predicate()
	}
	return o
}

var freeOpcodes = []llvm.Opcode{
	llvm.Phi, llvm.Br, llvm.Ret, llvm.GEP, llvm.Freeze, llvm.BitCast, llvm.AddrSpaceCast, llvm.ExtractValue,
}

func isComparison(v llvm.Value) bool { return v.Opcode().IsComparison() }

// operationCost gives each machine instruction one issue slot. It takes LLVM's reciprocal throughput only for the
// divider, which is not pipelined; elsewhere LLVM gives that of the slowest core with the same instructions.
func (p *Plan) operationCost(o llvm.Operation) instructionCost {
	if _, known := p.costs[o]; !known {
		cost := p.cpu.Cost(p.Item.Func, o)
		if o.Op == llvm.FDiv || o.Op.IsDivision() || o.Intrinsic == squareRoot {
			cost.Instructions = max(cost.Instructions, cost.Throughput)
		}
		if o.Result.IsVector() { // LLVM adds up the latencies of all its registers
			cost.Latency = max(cost.Latency/p.registersFor(o.Operand.Elem(), o.Operand.Len()), p.cpu.MinVectorLatency)
		}
		p.costs[o] = instructionCost{cost.Instructions, cost.Latency}
	}
	return p.costs[o]
}

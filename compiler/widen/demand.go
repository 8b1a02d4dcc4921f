package widen

import (
	"math"
	"strings"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// A demand is the work that code asks of a core: so many instructions of each kind, and cycles that
// overlap with nothing.
type demand struct{ scalar, vector, load, store, serial float64 }

func (d *demand) add(other demand, times float64) {
	d.scalar += other.scalar * times
	d.vector += other.vector * times
	d.load += other.load * times
	d.store += other.store * times
	d.serial += other.serial * times
}

func (d demand) instructions() float64 { return d.scalar + d.vector + d.load + d.store + d.serial }

// cycles is for a core that is neither the widest nor the narrowest of recent years.
func (d demand) cycles() float64 {
	return max(d.vector/2.5, d.load/2, d.store, (d.scalar+d.vector+d.load+d.store)/4.5) + d.serial
}

// An operation is an instruction's demand for any size of block, and its latency in cycles.
type operation struct {
	demand    func(lanes, parts int) demand
	latency   float64
	afterJump int64   // the bytes that each work-item reads, if a long step leads there
	share     float64 // of the work-items that run it
}

// registersFor returns how many registers hold so many lanes of a type.
func (c CPU) registersFor(t llvm.Type, lanes int) float64 {
	bits := t.Elem().Bits()
	if bits == 1 {
		bits = 32
	}
	return math.Ceil(float64(lanes*bits)/float64(8*c.VectorBytes)) * float64(t.Len())
}

const dividerSlots = 16

// slots returns how many vector instructions' time an operation takes, and its latency.
func slots(inst llvm.Value) (count, latency float64) {
	switch op := inst.Opcode(); {
	case op == llvm.Phi, op == llvm.Br, op == llvm.Ret, op == llvm.GEP, op == llvm.Freeze, op == llvm.BitCast,
		op == llvm.AddrSpaceCast, op == llvm.ExtractValue, analysis.IsShaped(inst):
		return 0, 0
	case op == llvm.FDiv, inst.Intrinsic() == squareRoot:
		return dividerSlots, 15
	case op.IsDivision() && !inst.Operand(1).IsConstant():
		return 24, 30
	case op.IsDivision():
		return 6, 12
	case analysis.IsSaturatingCast(inst):
		return 4, 8
	case op == llvm.Mul:
		return 1.5, 6
	case op == llvm.Call && inst.Intrinsic() == 0 && !strings.HasPrefix(inst.CalleeName(), "__cpu_"):
		return 60, 60
	case inst.Type().Elem().IsFloat() && op != llvm.Select && op != llvm.FNeg, op == llvm.FCmp, op == llvm.FPToSI:
		return 1, 4
	}
	return 1, 1.5
}

func (w *widener) operation(inst llvm.Value, masked bool) operation {
	switch op := inst.Opcode(); {
	case op == llvm.AtomicRMW || op == llvm.CmpXchg:
		return w.atomicOperation(inst)
	case w.Shapes.Choices(inst) > 0:
		return w.choice(inst)
	case op == llvm.Load || op == llvm.Store:
		return w.newTransfer(inst).operation(masked)
	case op == llvm.Call && !isPure(inst) && !isPrimitive(inst):
		return operation{demand: func(lanes, parts int) demand { return demand{serial: 20 * float64(lanes*parts)} }, latency: 20}
	}
	return w.arithmetic(inst)
}

func isPrimitive(call llvm.Value) bool {
	return analysis.IsShaped(call) || call.CalleeName() == analysis.Barrier || analysis.IsSubGroupPrimitive(call)
}

func (w *widener) arithmetic(inst llvm.Value) operation {
	shape, t, op := w.Shapes.Of(inst), inst.Type(), inst.Opcode()
	count, latency := slots(inst)
	if op == llvm.ICmp || op == llvm.FCmp {
		t = inst.Operand(0).Type()
	}
	if w.Shapes.Lanes > 1 && (op == llvm.ExtractElement || op == llvm.InsertElement) {
		count, latency = 0, 0
	}
	isVector, inVectorUnit, paired := shape.Lanes.Kind > analysis.Loose, t.IsVector() || t.IsFloat(), w.isPaired(inst)
	if w.Shapes.Lanes == 1 && t.IsFloat() && count == dividerSlots {
		count /= 2 // the divider is narrower than a vector
	}
	if w.Shapes.Lanes == 1 && !inVectorUnit {
		latency = math.Ceil(latency / 2)
	}
	return operation{demand: func(lanes, parts int) (d demand) {
		switch {
		case paired:
			d.vector = count * float64((parts+1)/2)
		case isVector:
			d.add(demand{vector: count * w.registersFor(t, lanes)}, float64(min(parts, w.copies(shape))))
		case inVectorUnit:
			d.add(demand{vector: count * w.registersFor(t.Elem(), t.Len())}, float64(min(parts, w.copies(shape))))
		case !shape.Lanes.Uniform():
			d.scalar = count / 4 // most become the steps of a loop
		case shape.Parts.Kind <= analysis.Loose:
			d.scalar = count // other parts are at constant distances
		default:
			d.scalar = count * float64(parts) / 2
		}
		return d
	}, latency: latency}
}

// copies returns how many parts, at most, need a copy of their own.
func (w *widener) copies(s analysis.Shape) int {
	if s.Parts.Uniform() {
		return 1
	}
	return math.MaxInt
}

// choice is for an access that will become a comparison and a blend for each element of its array.
func (w *widener) choice(access llvm.Value) operation {
	length, t := float64(w.Shapes.Choices(access)), analysis.AccessedType(access)
	return operation{demand: func(lanes, parts int) demand {
		return demand{vector: length * (w.registersFor(t, lanes) + w.registersFor(t.Context().Int(32), lanes)) * float64(parts)}
	}, latency: 4 + length}
}

func (w *widener) atomicOperation(inst llvm.Value) operation {
	each, merged := 15.0, w.Shapes.Lanes > 1 && w.canMerge(inst)
	spread := merged && w.isSpread(inst)
	if w.memoryOf(inst.Operand(0)).Unshared {
		each = 1.5
	}
	return operation{demand: func(lanes, parts int) demand {
		if spread {
			return demand{vector: 2 * w.registersFor(inst.Type(), lanes) * float64(parts), serial: 4}
		}
		if merged {
			return demand{vector: 8 * w.registersFor(inst.Type(), lanes) * float64(parts), serial: each}
		}
		return demand{serial: each * float64(lanes*parts)}
	}, latency: 10}
}

func (x transfer) operation(masked bool) operation {
	kind, transposed, shape := x.pattern(masked), x.isTransposed(masked), x.Shapes.Of(x.address)
	perPart, t := x.copies > 1, x.t.Elem()
	if x.Shapes.Lanes > 1 && x.size > 0 && x.Shapes.IsOnStack(x.address) { // it will be interleaved
		shape.Parts.Stride, perPart = x.size*int64(x.Shapes.Lanes), true
		if kind = scattered; shape.Lanes.Uniform() {
			kind, shape.Lanes.Stride = dense, x.size
		}
	}
	// Rows that are far apart compete for the same lines of the cache.
	strayParts := perPart && kind == dense && shape.Parts.Stride != shape.Lanes.Stride*int64(x.Shapes.Lanes)
	var afterJump int64
	if x.jumps() {
		afterJump = shape.Lanes.Stride
	}
	latency := map[pattern]float64{shared: 6, dense: 8, exchanged: 12, guessed: 10, tabled: 12, scattered: 30, unusual: 30}[kind]
	if x.isChased() {
		latency += missCycles
	}
	stall := x.storeStall()
	return operation{demand: func(lanes, parts int) (d demand) {
		if !perPart {
			parts = 1
		}
		switch {
		case kind == shared && lanes == 1:
			d.add(x.moves(x.registersFor(t, x.count)), float64(parts))
			d.serial = stall * float64(parts)
		case kind == shared:
			d.add(x.moves(float64(x.count)), float64(parts))
		case transposed && parts > 1:
			d = x.byLaneDemand(t, lanes, parts)
		case kind == tabled:
			d.add(x.lookUpDemand(lanes), float64(parts))
		case kind == exchanged:
			d.add(x.denseDemand(t, lanes, x.size*int64(x.count), true), float64(parts))
		case kind == dense || kind == guessed:
			d.add(x.denseDemand(t, lanes, shape.Lanes.Stride, kind == guessed), float64(parts))
		case x.count == 1:
			d.serial = x.gatherCycles(x.size, x.isStore(), masked) * float64(lanes*parts)
		default:
			d.add(x.byLaneDemand(t, lanes, x.count), float64(parts)*x.gatherCycles(x.size*int64(x.count), false, masked))
		}
		if strayParts && parts > 1 {
			d.serial += 0.25 * float64(parts)
		}
		return d
	}, latency: latency, afterJump: afterJump}
}

func (x transfer) moves(count float64) demand {
	if x.isStore() {
		return demand{store: count}
	}
	return demand{load: count}
}

func (x transfer) denseDemand(t llvm.Type, lanes int, stride int64, checked bool) demand {
	apart, registers := float64(max(stride/x.size, 1)), x.registersFor(t, lanes)
	d := x.moves(max(apart, float64(x.count)) * registers)
	d.vector = 2 * registers * apart * math.Log2(apart)
	if checked {
		d.add(demand{vector: 4 * x.registersFor(t.Context().Int(32), lanes), scalar: 3, serial: float64(lanes*lanes) / 256}, 1)
	}
	return d
}

func (x transfer) byLaneDemand(t llvm.Type, lanes, count int) demand {
	d := x.moves(float64(lanes))
	d.load += float64(lanes)
	d.vector = float64(lanes) + 2*x.registersFor(t, lanes)*float64(count)*math.Log2(float64(count))
	if x.isStore() {
		d.serial = float64(lanes) // each is a line of the cache
	}
	return d
}

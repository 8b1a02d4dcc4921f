package analysis

import (
	"maps"

	"trefoil/compiler/llvm"
)

// Linear is an address as a sum of multiples of values, and a constant.
type Linear struct {
	Terms    map[llvm.Value]int64
	Constant int64
}

// Decompose takes an address apart. If the address lies in a bounded object, its low 32 bits tell where,
// so the sum may look through extensions and is only true in those bits.
func Decompose(m llvm.Module, address llvm.Value, bounded bool) Linear {
	d := decomposer{m, bounded, Linear{Terms: map[llvm.Value]int64{}}, 64}
	d.add(address, 1)
	maps.DeleteFunc(d.Terms, func(_ llvm.Value, factor int64) bool { return factor == 0 })
	if bounded {
		d.Constant = int64(int32(d.Constant))
	}
	return d.Linear
}

type decomposer struct {
	module  llvm.Module
	bounded bool
	Linear
	budget int // a chain of sums that share operands would take exponential time
}

func (d *decomposer) add(v llvm.Value, factor int64) {
	if n, constant := v.Int(); constant {
		d.Constant += n * factor
	} else if d.budget--; d.budget < 0 || !d.addOperands(v, factor) {
		d.Terms[v] += factor
	}
}

func (d *decomposer) addOperands(v llvm.Value, factor int64) bool {
	switch op := v.Opcode(); op {
	case llvm.GEP:
		d.add(v.Operand(0), factor)
		for index, bytes := range d.module.Terms(v) {
			if index.IsNil() {
				d.Constant += bytes * factor
			} else {
				d.add(index, bytes*factor)
			}
		}
		return true
	case llvm.AddrSpaceCast, llvm.ZExt, llvm.SExt, llvm.Trunc:
		if op != llvm.AddrSpaceCast && (!d.bounded || min(v.Type().Bits(), v.Operand(0).Type().Bits()) < 32) {
			return false
		}
		d.add(v.Operand(0), factor)
		return true
	}
	return v.Opcode().IsBinary() && (d.bounded || v.Type().Bits() == 64) && d.addArithmetic(v, factor)
}

func (d *decomposer) addArithmetic(v llvm.Value, factor int64) bool {
	x, y := v.Operand(0), v.Operand(1)
	switch n, constant := y.Int(); {
	case v.Opcode() == llvm.Add, v.Opcode() == llvm.Or && v.IsDisjoint():
		d.add(y, factor)
	case v.Opcode() == llvm.Sub:
		d.add(y, -factor)
	case v.Opcode() == llvm.Mul && constant:
		factor *= n
	case v.Opcode() == llvm.Shl && constant && uint64(n) < 64:
		factor <<= n
	case v.Opcode() == llvm.And && constant && d.bounded && uint32(n) == 1<<32-1:
	default:
		return false
	}
	d.add(x, factor)
	return true
}

// Advance returns the bytes by which an address moves in each iteration of a loop, if that is constant.
func (g *Graph) Advance(l *Loop, address llvm.Value) (bytes int64, constant bool) {
	m := g.Func.Module()
	for v, factor := range Decompose(m, address, true).Terms {
		if !v.IsInstruction() || !l.Contains(g.Node(v.Block())) {
			continue
		}
		if v.Opcode() != llvm.Phi || v.Block() != l.Header.Block {
			return 0, false
		}
		next := Decompose(m, v.Incoming(l.Latch().Block), true)
		if len(next.Terms) != 1 || next.Terms[v] != 1 {
			return 0, false
		}
		bytes += factor * next.Constant
	}
	return bytes, true
}

// OwnStep returns the bytes by which an address moves in each iteration of a loop, if it follows one counter
// that starts elsewhere in each work-item and moves alike in all. The step has at most one term.
func (s *Shapes) OwnStep(l *Loop, address llvm.Value) (step Linear, found bool) {
	m := s.Func.Module()
	inLoop := func(v llvm.Value) bool { return v.IsInstruction() && l.Contains(s.Node(v.Block())) }
	if l.Parent == nil {
		return step, false
	}
	for v, factor := range Decompose(m, address, true).Terms {
		if !inLoop(v) {
			continue
		}
		if found || v.Opcode() != llvm.Phi || v.Block() != l.Header.Block || !v.Type().IsInt() || s.Of(v).Lanes.Uniform() {
			return step, false
		}
		step, found = Decompose(m, v.Incoming(l.Latch().Block), true), true
		if step.Terms[v] != 1 || len(step.Terms) > 2 {
			return step, false
		}
		delete(step.Terms, v)
		for term := range step.Terms {
			if inLoop(term) || !s.Of(term).Uniform() {
				return step, false
			}
			step.Terms[term] *= factor
		}
		step.Constant *= factor
	}
	return step, found
}

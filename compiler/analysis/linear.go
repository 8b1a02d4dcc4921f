package analysis

import (
	"maps"

	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const castKeepsWord legal.Condition = "bundle/cast: a distance is constant through a cast only if that keeps the low 32 bits"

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
		if op != llvm.AddrSpaceCast && (!d.bounded || castKeepsWord.Fails(min(v.Type().Bits(), v.Operand(0).Type().Bits()) < 32)) {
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

// Advance returns the bytes by which an address moves in each iteration of a loop, and the counters that
// move it. It fails unless that distance is the same in all iterations.
func (g *Graph) Advance(l *Loop, address llvm.Value) (step Linear, counters []llvm.Value, steady bool) {
	m, step := g.Func.Module(), Linear{Terms: map[llvm.Value]int64{}}
	inLoop := func(v llvm.Value) bool { return v.IsInstruction() && l.Contains(g.Node(v.Block())) }
	for v, factor := range Decompose(m, address, true).Terms {
		if !inLoop(v) {
			continue
		}
		if v.Opcode() != llvm.Phi || v.Block() != l.Header.Block {
			return step, nil, false
		}
		next := Decompose(m, v.Incoming(l.Latch().Block), true)
		next.Terms[v]--
		for term, times := range next.Terms {
			if times != 0 && inLoop(term) {
				return step, nil, false
			} else if times != 0 {
				step.Terms[term] += factor * times
			}
		}
		step.Constant, counters = step.Constant+factor*next.Constant, append(counters, v)
	}
	return step, counters, true
}

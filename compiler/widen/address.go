package widen

import (
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
)

// addresses are the pointers of the lanes of one part: base + index * the size of unit. Without a base,
// the index is the pointers themselves.
type addresses struct {
	base, index llvm.Value
	unit        llvm.Type
}

// A sum is the low 32 bits of a pointer's distance from its root.
type sum struct {
	terms    []term
	constant int64
}

type term struct {
	value llvm.Value // a scalar or a vector, of 32 bits
	scale int64
}

// Constants below this may be added outside the 32 bits, as binary.SmallLimit leaves room for them.
const largestDisplacement = 1 << 19

// decompose takes an address apart. Each leaf is read with get.
func (w *widener) decompose(p, root llvm.Value, get func(llvm.Value) llvm.Value, s *sum) {
	narrow := func(v llvm.Value) llvm.Value { return w.Resize(v, like(v, w.Int(32)), true) }
	switch {
	case p == root:
	case p.Opcode() == llvm.AddrSpaceCast:
		w.decompose(p.Operand(0), root, get, s)
	case p.Opcode() == llvm.GEP:
		w.decompose(p.Operand(0), root, get, s)
		for index, scale := range w.module.Terms(p) {
			if index.IsNil() {
				s.constant += scale
			} else {
				s.terms = append(s.terms, term{narrow(get(index)), scale})
			}
		}
	default:
		number := func(v llvm.Value) llvm.Value { return narrow(w.Cast(llvm.PtrToInt, v, like(v, w.Int(64)))) }
		s.terms = append(s.terms, term{number(get(p)), 1}, term{number(get(root)), -1})
	}
}

// total adds up a sum, but for the displacement and the scale that it returns.
func (w *widener) total(s sum) (index llvm.Value, scale, displacement int64) {
	scalar := w.Int(32).Const(s.constant)
	if -largestDisplacement < s.constant && s.constant < largestDisplacement {
		scalar, displacement = w.i32(0), s.constant
		if len(s.terms) == 1 && s.terms[0].scale > 0 && s.terms[0].scale <= 8 && 8%s.terms[0].scale == 0 {
			return s.terms[0].value, s.terms[0].scale, displacement
		}
	}
	for _, t := range s.terms {
		switch product := w.Mul(t.value, t.value.Type().Const(t.scale)); {
		case !product.Type().IsVector():
			scalar = w.Add(scalar, product)
		case index.IsNil():
			index = product
		default:
			index = w.Add(index, product)
		}
	}
	if index.IsNil() {
		return scalar, 1, displacement
	}
	return w.Add(index, w.broadcast(scalar)), 1, displacement
}

// relative returns an address as a 32-bit index from its root, which must be bounded.
func (w *widener) relative(p llvm.Value, part int, get func(llvm.Value, int) llvm.Value) addresses {
	root := w.Roots.Of(p)
	var s sum
	w.decompose(p, root, func(v llvm.Value) llvm.Value { return get(v, part) }, &s)
	index, scale, displacement := w.total(s)
	return addresses{w.Offset(w.first(root, part), w.i64(displacement)), index, w.Int(8 * int(scale))}
}

func (w *widener) memoryOf(p llvm.Value) Memory {
	if root := w.Roots.Of(p); !root.IsNil() {
		return w.Memory(root)
	}
	return Memory{Unshared: p.Type().AddressSpace() == transform.LocalSpace}
}

func (w *widener) addressesOf(p llvm.Value, part int) addresses {
	if w.memoryOf(p).Bounded {
		if a := w.relative(p, part, w.narrowest); a.index.Type().IsVector() {
			return a
		}
	}
	return addresses{index: w.vector(p, part)}
}

// at returns the address for an index, or the vector of addresses for a vector of them.
func (w *widener) at(a addresses, index llvm.Value) llvm.Value {
	if a.base.IsNil() {
		return index
	}
	return w.GEP(a.unit, a.base, w.Resize(index, like(index, w.Int(64)), true))
}

// haveStride tests whether the active lanes follow the first with a stride, and returns the first too.
func (w *widener) haveStride(a addresses, stride int64, active llvm.Value) (holds, first llvm.Value) {
	index := w.Freeze(a.index)
	start := w.Extract(index, w.i32(0))
	if !a.base.IsNil() {
		if stride%int64(a.unit.Bits()/8) != 0 {
			return w.Int(1).Zero(), a.base
		}
		stride /= int64(a.unit.Bits() / 8)
	}
	astray := w.among(active, w.Compare(llvm.NE, index, w.ramp(start, stride)))
	return w.Not(w.any(astray)), w.at(a, start)
}

// spareMemory returns an address, of the type of another, at which inactive lanes may read and write.
func (w *widener) spareMemory(t llvm.Type) llvm.Value {
	if w.spare.IsNil() {
		w.spare = w.locals.Alloca(w.Int(64).Vector(16))
		w.spare.SetAlignment(16)
	}
	return w.Cast(llvm.AddrSpaceCast, w.spare, t)
}

const spareBytes = 128

// orSpare returns an address, or harmless memory if it is not needed.
func (w *widener) orSpare(needed, address llvm.Value) llvm.Value {
	if needed.IsNil() {
		return address
	}
	return w.Select(needed, address, w.spareMemory(address.Type()))
}

// safeLanes returns a reader of the addresses, in which those of inactive lanes are harmless.
func (w *widener) safeLanes(a addresses, active llvm.Value) laneReader {
	if active.IsNil() {
		index := w.vectorReader(a.index.Type().Elem(), a.index)
		return func(lane llvm.Value) llvm.Value { return w.at(a, index(lane)) }
	}
	all := w.at(a, a.index)
	t := all.Type().Elem()
	return w.vectorReader(t, w.Select(active, all, w.broadcast(w.spareMemory(t))))
}

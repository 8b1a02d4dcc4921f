package widen

import "trefoil/compiler/llvm"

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
		number := func(v llvm.Value) llvm.Value { return narrow(w.number(v)) }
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
	root := w.Shapes.Roots.Of(p)
	var s sum
	w.decompose(p, root, func(v llvm.Value) llvm.Value { return get(v, part) }, &s)
	index, scale, displacement := w.total(s)
	return addresses{base: w.Offset(w.first(root, part), w.i64(displacement)), index: index, scale: scale}
}

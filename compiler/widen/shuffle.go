package widen

import (
	"slices"

	"trefoil/compiler/llvm"
)

// regroup cuts the elements of vectors into vectors of another length. Both are powers of two.
func (w *widener) regroup(vectors []llvm.Value, length int) []llvm.Value {
	for n := vectors[0].Type().Len(); n < length; n *= 2 {
		vectors = sequence(len(vectors)/2, func(i int) llvm.Value { return w.Join(vectors[2*i], vectors[2*i+1]) })
	}
	each := vectors[0].Type().Len() / length
	return sequence(len(vectors)*each, func(i int) llvm.Value { return w.Slice(vectors[i/each], i%each*length, length) })
}

// pick makes a vector from two or more others, section by section. Element i of each section is element
// source(i) of the same sections of the others, taken as one.
func (w *widener) pick(vectors []llvm.Value, source func(i int) int) llvm.Value {
	n, section := vectors[0].Type().Len(), w.section(vectors[0].Type())
	result := vectors[0]
	for next := 1; next < len(vectors); next++ {
		result = w.Shuffle(result, vectors[next], sequence(n, func(i int) int {
			from, at := source(i%section)/section, i-i%section+source(i%section)%section
			switch {
			case from > next:
				return -1
			case from == next:
				return n + at
			case next == 1:
				return at
			}
			return i
		}))
	}
	return result
}

// deal gives the sections of vectors out to as many others: the i-th of all is the source(i)-th that came in.
func (w *widener) deal(vectors []llvm.Value, source func(i, each int) int) []llvm.Value {
	n, section := vectors[0].Type().Len(), w.section(vectors[0].Type())
	all := w.regroup(vectors, section)
	return w.regroup(sequence(len(all), func(i int) llvm.Value { return all[source(i, n/section)] }), n)
}

// deinterleave turns vectors that hold the lanes' records one after another into a vector for each field.
func (w *widener) deinterleave(pieces []llvm.Value) []llvm.Value {
	return w.unzip(w.deal(pieces, func(i, each int) int { return i%each*len(pieces) + i/each }))
}

// interleave is the inverse of deinterleave.
func (w *widener) interleave(fields []llvm.Value) []llvm.Value {
	return w.deal(w.zip(fields), func(i, each int) int { return i%len(fields)*each + i/len(fields) })
}

// unzip deinterleaves each section by itself.
func (w *widener) unzip(pieces []llvm.Value) []llvm.Value {
	k := len(pieces)
	if k == 1 {
		return pieces
	}
	if k%2 == 1 {
		return sequence(k, func(field int) llvm.Value { return w.pick(pieces, func(lane int) int { return lane*k + field }) })
	}
	var halves [2][]llvm.Value
	for parity := range halves {
		halves[parity] = w.unzip(sequence(k/2, func(i int) llvm.Value {
			return w.pick(pieces[2*i:2*i+2], func(j int) int { return 2*j + parity })
		}))
	}
	return sequence(k, func(field int) llvm.Value { return halves[field%2][field/2] })
}

// zip is the inverse of unzip.
func (w *widener) zip(fields []llvm.Value) []llvm.Value {
	k, n := len(fields), w.section(fields[0].Type())
	if k == 1 {
		return fields
	}
	if k%2 == 1 {
		return sequence(k, func(piece int) llvm.Value {
			return w.pick(fields, func(i int) int { at := piece*n + i; return at%k*n + at/k })
		})
	}
	var halves [2][]llvm.Value
	for parity := range halves {
		halves[parity] = w.zip(sequence(k/2, func(i int) llvm.Value { return fields[2*i+parity] }))
	}
	return slices.Concat(sequence(k/2, func(i int) []llvm.Value {
		return sequence(2, func(half int) llvm.Value {
			return w.pick([]llvm.Value{halves[0][i], halves[1][i]}, func(j int) int { return j%2*n + (half*n+j)/2 })
		})
	})...)
}

// permute gives each lane the value of the lane that it names.
func (w *widener) permute(values, lanes llvm.Value) llvm.Value {
	if name := w.permutation(values.Type()); name != "" {
		return w.Intrinsic(name, values.Type(), values, lanes)
	}
	return w.assemble(values.Type(), func(i int) llvm.Value { return w.Extract(values, w.Member(lanes, i)) })
}

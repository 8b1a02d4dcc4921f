package vectorize

import (
	"slices"

	"trefoil/compiler/llvm"
)

// structureLength returns the most elements that the target's interleaving accesses take of a record at a time.
func (x memoryAccess) structureLength(elements int) int {
	length := max(x.cpu.MaxInterleaveFactor, 1)
	for elements%length != 0 {
		length--
	}
	return length
}

// structures moves whole records in one access, with the shuffles that LLVM takes for an interleaving load or store.
// Shuffles of its own do the rest for a record that holds several structures.
func (x memoryAccess) structures(first llvm.Value, length int) llvm.Value {
	each := x.Count / length // structures in a record
	n := each * x.Shapes.VF
	if x.IsStore() {
		fields := x.elements()
		members := llvm.Tabulate(length, func(member int) llvm.Value {
			own := llvm.Tabulate(each, func(i int) llvm.Value { return fields[i*length+member] })
			return x.Freeze(x.Slice(x.Concatenate(x.interleave(own, each)), 0, n))
		})
		order := llvm.Tabulate(n*length, func(i int) int { return i%length*n + i/length })
		x.write(x.Shuffle(x.Concatenate(members), llvm.Value{}, order), first, llvm.Value{})
		return llvm.Value{}
	}
	all := x.read(x.Type.Elem().Vector(n*length), first, llvm.Value{})
	members := llvm.Tabulate(length, func(member int) []llvm.Value {
		values := x.Shuffle(all, llvm.Value{}, llvm.Tabulate(n, func(i int) int { return i*length + member }))
		return x.deinterleave(llvm.Tabulate(each, func(i int) llvm.Value {
			return x.Slice(x.Freeze(values), i*x.Shapes.VF, x.Shapes.VF)
		}))
	})
	return x.loaded(llvm.Tabulate(x.Count, func(i int) llvm.Value { return members[i%length][i/length] })...)
}

// section returns the length of the sections of a vector, within which a fast shuffle must keep its elements.
func (w *widener) section(t llvm.Type) int { return min(t.Len(), 8*w.cpu.ShuffleBytes/t.Elem().Bits()) }

// pairwise combines each two neighbours of a list.
func pairwise(all []llvm.Value, combine func(even, odd llvm.Value) llvm.Value) []llvm.Value {
	return llvm.Tabulate(len(all)/2, func(i int) llvm.Value { return combine(all[2*i], all[2*i+1]) })
}

// regroup cuts the elements of vectors into vectors of another length. Both lengths are powers of two.
func (w *widener) regroup(vectors []llvm.Value, length int) []llvm.Value {
	for n := vectors[0].Type().Len(); n < length; n *= 2 {
		vectors = pairwise(vectors, w.Join)
	}
	each := vectors[0].Type().Len() / length
	slice := func(i int) llvm.Value { return w.Slice(vectors[i/each], i%each*length, length) }
	return llvm.Tabulate(len(vectors)*each, slice)
}

// shuffleSections makes one vector from several, section by section. Element i of each section is element source(i) of
// the concatenation of the same section of all inputs.
func (w *widener) shuffleSections(vectors []llvm.Value, source func(i int) int) llvm.Value {
	n, section := vectors[0].Type().Len(), w.section(vectors[0].Type())
	result := vectors[0]
	for next := 1; next < len(vectors); next++ {
		result = w.Shuffle(result, vectors[next], llvm.Tabulate(n, func(i int) int {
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

// permuteSections moves sections between vectors. Counted through all vectors, section i of the result is section
// source(i, each) of the input, where each is the number of sections in one vector.
func (w *widener) permuteSections(vectors []llvm.Value, source func(i, each int) int) []llvm.Value {
	n, section := vectors[0].Type().Len(), w.section(vectors[0].Type())
	all := w.regroup(vectors, section)
	return w.regroup(llvm.Tabulate(len(all), func(i int) llvm.Value { return all[source(i, n/section)] }), n)
}

// deinterleave turns vectors that hold the lanes' records one after another into a vector for each field.
func (w *widener) deinterleave(pieces []llvm.Value) []llvm.Value {
	return w.unzip(w.permuteSections(pieces, func(i, each int) int { return i%each*len(pieces) + i/each }))
}

// interleave is the inverse of deinterleave. It pads each record with poison to a length.
func (w *widener) interleave(fields []llvm.Value, length int) []llvm.Value {
	fields = append(fields, slices.Repeat([]llvm.Value{fields[0].Type().Poison()}, length-len(fields))...)
	return w.permuteSections(w.zip(fields), func(i, each int) int { return i%length*each + i/length })
}

// unzip deinterleaves each section by itself.
func (w *widener) unzip(pieces []llvm.Value) []llvm.Value {
	k := len(pieces)
	if k%2 == 1 {
		return llvm.Tabulate(k, func(field int) llvm.Value {
			return w.shuffleSections(pieces, func(lane int) int { return lane*k + field })
		})
	}
	var halves [2][]llvm.Value
	for parity := range halves {
		halves[parity] = w.unzip(llvm.Tabulate(k/2, func(i int) llvm.Value {
			return w.shuffleSections(pieces[2*i:2*i+2], func(j int) int { return 2*j + parity })
		}))
	}
	return llvm.Tabulate(k, func(field int) llvm.Value { return halves[field%2][field/2] })
}

// zip is the inverse of unzip.
func (w *widener) zip(fields []llvm.Value) []llvm.Value {
	k, n := len(fields), w.section(fields[0].Type())
	if k%2 == 1 {
		return llvm.Tabulate(k, func(piece int) llvm.Value {
			return w.shuffleSections(fields, func(i int) int { at := piece*n + i; return at%k*n + at/k })
		})
	}
	var halves [2][]llvm.Value
	for parity := range halves {
		halves[parity] = w.zip(llvm.Tabulate(k/2, func(i int) llvm.Value { return fields[2*i+parity] }))
	}
	return llvm.Tabulate(k, func(i int) llvm.Value {
		pair, half := []llvm.Value{halves[0][i/2], halves[1][i/2]}, i%2
		return w.shuffleSections(pair, func(j int) int { return j%2*n + (half*n+j)/2 })
	})
}

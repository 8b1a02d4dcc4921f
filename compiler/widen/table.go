package widen

import (
	"math/bits"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	tableInOnePage legal.Condition = "loops/table-page: a table is loaded whole only if it lies in one page"
	tableIsNeeded  legal.Condition = "loops/table-mask: and only if a lane reads it"
)

const (
	wordBytes = 4
	// To choose among more vectors takes as long as a load for each lane.
	mostTablePieces = 4
	// LargestTable is the most bytes that are loaded to look up one element.
	LargestTable = mostTablePieces * cacheLine
)

// tablePieces returns how many vectors hold all that a load can reach from an address that its lanes share.
// It returns zero if those are too many, or if the CPU cannot choose from them.
func (x transfer) tablePieces() int {
	words := x.VectorBytes / wordBytes
	if x.isStore() || !analysis.IsPlain(x.inst) || x.count > 1 || x.size > wordBytes || x.Shapes.Lanes < words ||
		x.permutation(x.module.Context().Int(32).Vector(words)) == "" {
		return 0
	}
	index := x.onlyIndex()
	if index.IsNil() || index.Type().Bits() != 64 || x.mayBeVariable() {
		return 0
	}
	zeros, _ := x.module.KnownBits(index)
	if ^zeros >= uint64(mostTablePieces*x.VectorBytes)/uint64(x.size) {
		return 0
	}
	return max(1<<bits.Len64(^zeros)*int(x.size)/x.VectorBytes, 1)
}

// mayBeVariable reports whether a wider load than the access's own could be larger than a variable that
// the kernel writes. LLVM would take it to miss those stores.
func (x transfer) mayBeVariable() bool {
	root := x.Shapes.Roots.Of(x.address)
	return root.IsNil() || root.IsVariable() && !root.IsReadOnly()
}

// lookUp loads the whole table, unless that could touch a page that no lane does.
func (x transfer) lookUp() llvm.Value {
	a, pieces := x.addressesOf(x.address, x.part), x.tablePieces()
	if x.Audit != nil {
		x.auditTable(a.index, pieces*x.VectorBytes)
	}
	readable := x.Int(1).Const(1)
	if tableInOnePage.Fails(!x.memory.Unshared) {
		readable = x.fitsPage(a.base, 0, int64(pieces*x.VectorBytes))
	}
	if tableIsNeeded.Fails(!x.lanes.IsNil()) {
		readable = x.Select(x.any(x.lanes), readable, readable.Type().Zero())
	}
	return x.choose(readable, func() llvm.Value {
		words, indices := x.VectorBytes/wordBytes, x.Freeze(a.index)
		table := sequence(pieces, func(i int) llvm.Value {
			return x.read(x.Int(32).Vector(words), x.Offset(a.base, x.i64(int64(i*x.VectorBytes))), llvm.Value{})
		})
		found := sequence(x.Shapes.Lanes/words, func(i int) llvm.Value { return x.elementsAt(table, x.Slice(indices, i*words, words)) })
		return x.Cast(llvm.BitCast, x.regroup(found, x.Shapes.Lanes)[0], x.wideType(x.t))
	}, func() llvm.Value { return x.scatteredAt(a) })
}

// elementsAt finds the word of each element, and shifts the element out of that.
func (x transfer) elementsAt(table []llvm.Value, indices llvm.Value) llvm.Value {
	t := indices.Type()
	offsets := x.Mul(indices, t.Const(x.size))
	words := x.Binary(llvm.LShr, offsets, t.Const(2))
	choices := sequence(len(table), func(i int) llvm.Value { return x.permute(x.Freeze(table[i]), words) })
	for bit := int64(t.Len()); len(choices) > 1; bit *= 2 {
		lower := x.Compare(llvm.EQ, x.And(words, t.Const(bit)), t.Zero())
		choices = sequence(len(choices)/2, func(i int) llvm.Value { return x.Select(lower, choices[2*i], choices[2*i+1]) })
	}
	return x.Resize(x.bytesAt(choices[0], offsets), x.Int(8*int(x.size)).Vector(t.Len()), false)
}

func (x transfer) lookUpDemand(lanes int) demand {
	pieces := float64(x.tablePieces())
	return demand{load: pieces, scalar: 2, vector: (2*pieces + 4) * x.registersFor(x.module.Context().Int(32), lanes)}
}

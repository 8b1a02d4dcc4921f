package plan

import (
	"math/bits"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/cpu/shape"
	"trefoil/compiler/llvm"
)

// Indexing gives the address of each lane as Base + Scale * Index. An index has 32 bits, so a register holds twice as
// many as it would pointers. The zero Indexing asks for a vector of pointers.
type Indexing struct {
	Base     analysis.AffineExpr // which the lanes share; its first term is a pointer
	Index    analysis.AffineExpr // modulo 2^32
	Scale    int64
	Unsigned bool
}

// planAddresses prefers 32-bit indices to pointers. It drops the high bits of an offset only in a thread's own memory,
// so that a wild access to a buffer still faults.
func (x *access) planAddresses() {
	if x.lanes().Uniform() {
		return
	}
	isOwn := x.Memory.Offsets32 && x.Memory.Unshared
	if x.Strategy != Dense {
		x.Indexing = x.losslessIndexing()
	}
	if object := x.Shapes.Objects.Of(x.Address); !object.IsNil() && (isOwn || x.lanes().Kind == shape.AffineMod32) {
		x.FromObject = x.indexingFrom(object)
	}
	if x.Indexing.Scale == 0 && isOwn && slices.ContainsFunc(x.FromObject.Index.Terms, x.varies) {
		x.Indexing = x.FromObject
	}
	if index := x.Indexing.Index; len(index.Terms) == 1 && index.Terms[0].Factor == 1 && index.Constant == 0 {
		v := index.Terms[0].Value
		if v.Opcode() == llvm.ZExt && v.Operand(0).Opcode() == llvm.Load && v.Operand(0).Type().Bits() < 32 {
			x.NarrowIndex = v.Operand(0)
		}
	}
}

func (x *access) varies(t analysis.Term) bool { return !x.Shapes.Of(t.Value).Lanes.Uniform() }

// losslessIndexing accepts an address in which only one index differs between the lanes, and that index fits in 32
// bits. It looks through a chain of GEPs.
func (x *access) losslessIndexing() Indexing {
	isTerm := func(v llvm.Value) bool { return !v.Type().IsPtr() || x.Shapes.Of(v).Lanes.Uniform() }
	base := analysis.AffineQuery{Bits: 64, IsTerm: isTerm}.Of(x.IR(), x.Address)
	i := slices.IndexFunc(base.Terms, x.varies)
	if i <= 0 || slices.ContainsFunc(base.Terms[i+1:], x.varies) {
		return Indexing{}
	}
	index, scale := base.Terms[i].Value, base.Terms[i].Factor
	zeros, _ := x.IR().KnownBits(index)
	signed := index.Opcode() == llvm.SExt && index.Operand(0).Type().Bits() <= 32 || ^zeros>>31 == 0
	if scale < 0 || index.Type().Bits() != 64 || !signed && ^zeros>>32 != 0 {
		return Indexing{}
	}
	base.Terms = slices.Delete(base.Terms, i, i+1)
	return Indexing{base, analysis.TermOf(index), scale, !signed}
}

// indexingFrom gives an address by the low 32 bits of its offset, which are enough in an object of less than 2 GiB.
func (x *access) indexingFrom(object llvm.Value) Indexing {
	isTerm := func(v llvm.Value) bool { return !v.Type().IsPtr() }
	offset := analysis.AffineQuery{Bits: 32, IsTerm: isTerm}.Of(x.IR(), x.Address).Minus(object)
	result := Indexing{Base: analysis.TermOf(object), Index: offset, Scale: 1}
	if max(offset.Constant, -offset.Constant) >= shape.MaxDisplacement {
		return result
	}
	result.Base.Constant, result.Index.Constant = offset.Constant, 0
	// An addressing mode scales by the size of a scalar.
	if len(offset.Terms) == 1 && slices.Contains([]int64{2, 4, 8}, offset.Terms[0].Factor) {
		result.Index, result.Scale = analysis.TermOf(offset.Terms[0].Value), offset.Terms[0].Factor
	}
	return result
}

// elementIndex returns the index of an access to an array whose start all lanes share, or nil.
func (x *access) elementIndex() llvm.Value {
	if indexing := x.losslessIndexing(); indexing.Scale == x.bytes() {
		return indexing.Index.Terms[0].Value
	}
	return llvm.Value{}
}

// isXorPermute reports whether an access is to element id ^ k of an array, as in a sorting network. If the ids start
// at a multiple of the width, those elements fill one vector too, in another order.
func (x *access) isXorPermute() bool {
	if x.Size != WordBytes || !x.cpu.CanPermute(x.Shapes.VF) {
		return false
	}
	index := x.elementIndex()
	if index.IsNil() || index.Opcode() != llvm.ZExt && index.Opcode() != llvm.SExt {
		return false
	}
	isIDAndKey := func(id, k llvm.Value) bool {
		of := x.Shapes.Of(id)
		isAligned := xorIsAligned.Holds(of.Align >= bits.TrailingZeros(uint(x.Shapes.VF)))
		return of.Lanes == shape.Axis{Stride: 1} && isAligned && x.Shapes.Of(k).Lanes.Uniform()
	}
	xor := index.Operand(0)
	return xor.Opcode() == llvm.Xor && xor.Type().Bits() == 32 &&
		(isIDAndKey(xor.Operand(0), xor.Operand(1)) || isIDAndKey(xor.Operand(1), xor.Operand(0)))
}

// WordBytes is the size of the elements that a target permutes and gathers.
const WordBytes = 4

// tableVectors returns how many vectors hold every element that a load's index can reach from a uniform base. It
// returns zero if those are too many, or if the target cannot permute them.
func (x *access) tableVectors() int {
	canPermute := x.Shapes.VF >= x.cpu.Lanes() && x.cpu.CanPermute(x.cpu.Lanes())
	if !canPermute || x.Count > 1 || x.Size > WordBytes || !x.canReadMore() {
		return 0
	}
	index := x.elementIndex()
	if index.IsNil() {
		return 0
	}
	zeros, _ := x.IR().KnownBits(index)
	if ^zeros >= uint64(x.cpu.MaxTableVectors*x.cpu.VectorBytes)/uint64(x.Size) {
		return 0
	}
	return max(1<<bits.Len64(^zeros)*int(x.Size)/x.cpu.VectorBytes, 1)
}

// canReadMore reports whether a load may be replaced by a wider one. That could be larger than a variable that the
// kernel writes, and LLVM would then conclude that it does not alias the stores.
func (x *access) canReadMore() bool {
	object := x.Shapes.Objects.Of(x.Address)
	mayBeWrittenVariable := object.IsNil() || object.IsVariable() && !object.IsReadOnly()
	return !x.IsStore() && analysis.IsPlain(x.Inst) && !mayBeWrittenVariable
}

package transform

import (
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const elementsCorrespond legal.Condition = "compare/elements: two vectors are compared whole only for elements of the same index"

// Fewer comparisons than this are as fast one by one.
const leastJoinedComparisons = 4

// A sameTest compares elements of one vector with those of another, or with one scalar, in one block.
type sameTest struct {
	block     llvm.Block
	predicate llvm.Predicate
	x, y      llvm.Value
}

// JoinComparisons compares whole vectors where the source spells out a comparison for each element, and
// reports whether it found any. Each of those becomes a test of a bit, which LLVM can combine.
func JoinComparisons(f llvm.Value) (found bool) {
	var order []sameTest
	members := map[sameTest][]llvm.Value{}
	for _, inst := range f.Instructions() {
		if test, ok := elementTest(inst); ok {
			if members[test] == nil {
				order = append(order, test)
			}
			members[test] = append(members[test], inst)
		}
	}
	b := f.Module().Context().NewBuilder()
	defer b.Dispose()
	for _, test := range order {
		if len(members[test]) >= leastJoinedComparisons {
			found = true
			test.join(b, members[test])
		}
	}
	return found
}

// elementOf returns the vector and the index from which a value is extracted, if the index is constant.
func elementOf(v llvm.Value) (vector llvm.Value, index int64, ok bool) {
	if v.Opcode() != llvm.ExtractElement {
		return v, 0, false
	}
	index, ok = v.Operand(1).Int()
	return v.Operand(0), index, ok && uint64(index) < uint64(v.Operand(0).Type().Len())
}

func elementTest(inst llvm.Value) (sameTest, bool) {
	if inst.Opcode() != llvm.ICmp || inst.Operand(0).Type().Bits() < 8 {
		return sameTest{}, false
	}
	x, i, ok := elementOf(inst.Operand(0))
	y, j, isElement := elementOf(inst.Operand(1))
	if !isElement || elementsCorrespond.Fails(i != j) || x.Type() != y.Type() {
		y = inst.Operand(1)
	}
	return sameTest{inst.Block(), inst.Predicate(), x, y}, ok && x.Type().Len() <= 32
}

func (t sameTest) join(b llvm.Builder, members []llvm.Value) {
	n, y := t.x.Type().Len(), t.y
	if b.Before(members[0]); !y.Type().IsVector() {
		y = b.Splat(y, n)
	}
	bits := b.Cast(llvm.BitCast, b.Freeze(b.Compare(t.predicate, t.x, y)), b.Int(n))
	for _, member := range members {
		_, index, _ := elementOf(member.Operand(0))
		b.Before(member)
		member.Replace(b.Compare(llvm.NE, b.And(bits, bits.Type().Const(1<<index)), bits.Type().Zero()))
	}
}

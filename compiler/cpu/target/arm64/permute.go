package arm64

import (
	"fmt"

	"trefoil/compiler/llvm"
)

// CanPermute takes one register of SVE, or the four of Advanced SIMD that one table lookup reads.
func (f features) CanPermute(lanes int) bool {
	return lanes == 4 || lanes == 8 || lanes == 16 && (!f.isWide || f.vectorBits == 512)
}

func (f features) Permute(b llvm.Builder, words, indices llvm.Value) llvm.Value {
	n := words.Type().Len()
	indices = b.And(b.Freeze(indices), indices.Type().Const(int64(n-1)))
	if f.isWide && 32*n == f.vectorBits {
		return lookUpWords(b, words, indices)
	}
	return lookUpBytes(b, words, indices)
}

func lookUpWords(b llvm.Builder, words, indices llvm.Value) llvm.Value {
	t, start := b.Int(32).ScalableVector(neonBytes/4), b.Int(64).Zero()
	scalable := func(v llvm.Value) llvm.Value { return b.Intrinsic("llvm.vector.insert", t, t.Poison(), v, start) }
	found := b.Intrinsic("llvm.aarch64.sve.tbl", t, scalable(words), scalable(indices))
	return b.Intrinsic("llvm.vector.extract", indices.Type(), found, start)
}

func lookUpBytes(b llvm.Builder, words, indices llvm.Value) llvm.Value {
	const lanes = neonBytes / 4
	t, bytes := indices.Type(), b.Int(8).Vector(neonBytes)
	registers := func(v llvm.Value) []llvm.Value {
		return llvm.Tabulate(v.Type().Len()/lanes, func(i int) llvm.Value {
			return b.Cast(llvm.BitCast, b.Slice(v, i*lanes, lanes), bytes)
		})
	}
	table, results := registers(words), registers(b.Add(b.Mul(indices, t.Const(0x04040404)), t.Const(0x03020100)))
	for i, index := range results {
		results[i] = b.Intrinsic(fmt.Sprint("llvm.aarch64.neon.tbl", len(table)), bytes, append(table, index)...)
	}
	return b.Cast(llvm.BitCast, b.Concatenate(results), t)
}

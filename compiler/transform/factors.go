package transform

import (
	"slices"

	"trefoil/compiler/llvm"
)

// FactorSums turns a*b + a into a*(b+1). LLVM would too, unless a is itself a multiple of b: it then takes
// out b, which leaves an addition between the two products, and lengthens the chain.
//
// It is always legal: the identity holds in wrapping arithmetic, and the new instructions have no flags.
func FactorSums(f llvm.Value) {
	b := f.Module().Context().NewBuilder()
	defer b.Dispose()
	for _, sum := range f.Instructions() {
		if sum.Opcode() != llvm.Add {
			continue
		}
		if a, other := commonFactor(sum); !a.IsNil() {
			sum.Replace(b.Before(sum).Mul(a, b.Add(other, other.Type().Const(1))))
		}
	}
}

func commonFactor(sum llvm.Value) (common, other llvm.Value) {
	for i := range 2 {
		product, term := sum.Operand(i), sum.Operand(1-i)
		if product.Opcode() != llvm.Mul || slices.ContainsFunc(product.Operands(), llvm.Value.IsConstant) || len(product.Users()) > 1 {
			continue
		}
		for j := range 2 {
			if product.Operand(j) == term {
				return term, product.Operand(1 - j)
			}
		}
	}
	return common, other
}

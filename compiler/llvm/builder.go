package llvm

// #include "shim.h"
import "C"

import (
	"sync"
	"unsafe"
)

// Builder inserts instructions. It folds those whose operands are constant, and so may return a constant.
type Builder struct {
	c C.LLVMBuilderRef
	Context
}

// builders maps each context to its builders, which Context.Dispose frees.
var builders sync.Map

// NewBuilder returns a builder that the caller must position.
func (c Context) NewBuilder() Builder {
	b := Builder{C.LLVMCreateBuilderInContext(c.c), c}
	owned, _ := builders.LoadOrStore(c, new([]Builder))
	*owned.(*[]Builder) = append(*owned.(*[]Builder), b)
	return b
}

// NewBuilder returns a builder in front of an instruction.
func (v Value) NewBuilder() Builder { return v.Type().Context().NewBuilder().Before(v) }

// Before makes the builder insert in front of an instruction, with its source location.
func (b Builder) Before(inst Value) Builder {
	C.LLVMPositionBuilderBefore(b.c, inst.c)
	return b
}

// AtEnd makes the builder append to a block.
func (b Builder) AtEnd(block Block) Builder {
	C.LLVMPositionBuilderAtEnd(b.c, block.c)
	return b
}

// Block returns the block into which the builder inserts.
func (b Builder) Block() Block { return Block{C.LLVMGetInsertBlock(b.c)} }

// Clone inserts a copy of an instruction, with the same operands.
func (b Builder) Clone(inst Value) Value {
	clone := C.LLVMInstructionClone(inst.c)
	C.LLVMInsertIntoBuilder(b.c, clone)
	return Value{clone}
}

// Ret returns from a function without a result.
func (b Builder) Ret() Value { return Value{C.LLVMBuildRetVoid(b.c)} }

// RetValue returns a result, unless that has the type void.
func (b Builder) RetValue(x Value) Value {
	if x.IsNil() || x.Type().IsVoid() {
		return b.Ret()
	}
	return Value{C.LLVMBuildRet(b.c, x.c)}
}

// Br branches to a block.
func (b Builder) Br(to Block) Value { return Value{C.LLVMBuildBr(b.c, to.c)} }

// CondBr branches to one of two blocks.
func (b Builder) CondBr(condition Value, yes, no Block) Value {
	return Value{C.LLVMBuildCondBr(b.c, condition.c, yes.c, no.c)}
}

// Phi inserts a phi without operands.
func (b Builder) Phi(t Type) Value { return Value{C.LLVMBuildPhi(b.c, t.c, noName)} }

// Binary applies an operation for which IsBinary holds.
func (b Builder) Binary(op Opcode, x, y Value) Value {
	return Value{C.LLVMBuildBinOp(b.c, C.LLVMOpcode(op), x.c, y.c, noName)}
}

// Add returns x + y for integers.
func (b Builder) Add(x, y Value) Value { return b.Binary(Add, x, y) }

// Sub returns x - y for integers.
func (b Builder) Sub(x, y Value) Value { return b.Binary(Sub, x, y) }

// Mul returns x * y for integers.
func (b Builder) Mul(x, y Value) Value { return b.Binary(Mul, x, y) }

// And returns x & y.
func (b Builder) And(x, y Value) Value { return b.Binary(And, x, y) }

// Or returns x | y.
func (b Builder) Or(x, y Value) Value { return b.Binary(Or, x, y) }

// Not inverts every bit.
func (b Builder) Not(x Value) Value { return Value{C.LLVMBuildNot(b.c, x.c, noName)} }

// FNeg inverts the sign of a floating-point number.
func (b Builder) FNeg(x Value) Value { return Value{C.LLVMBuildFNeg(b.c, x.c, noName)} }

// Freeze gives poison an arbitrary but fixed value.
func (b Builder) Freeze(x Value) Value { return Value{C.LLVMBuildFreeze(b.c, x.c, noName)} }

// Hide returns x, whose size is a multiple of 32 bits, such that LLVM cannot see where it comes from.
func (b Builder) Hide(x Value) Value {
	floats := b.Float().Vector(x.Type().Len() * x.Type().Elem().Bits() / 32)
	return b.Cast(BitCast, b.Intrinsic("llvm.arithmetic.fence", floats, b.Cast(BitCast, x, floats)), x.Type())
}

// Cast applies an operation for which IsCast holds. To the value's own type, it does nothing.
func (b Builder) Cast(op Opcode, x Value, to Type) Value {
	return Value{C.LLVMBuildCast(b.c, C.LLVMOpcode(op), x.c, to.c, noName)}
}

// Resize truncates or extends an integer.
func (b Builder) Resize(x Value, to Type, signed bool) Value {
	return Value{C.LLVMBuildIntCast2(b.c, x.c, to.c, cBool(signed), noName)}
}

// Compare compares integers, pointers or floating-point numbers, as the predicate implies.
func (b Builder) Compare(p Predicate, x, y Value) Value {
	if p >= EQ {
		return Value{C.LLVMBuildICmp(b.c, C.LLVMIntPredicate(p), x.c, y.c, noName)}
	}
	return Value{C.LLVMBuildFCmp(b.c, C.LLVMRealPredicate(p), x.c, y.c, noName)}
}

// Select returns one of two values.
func (b Builder) Select(condition, yes, no Value) Value {
	return Value{C.LLVMBuildSelect(b.c, condition.c, yes.c, no.c, noName)}
}

// Alloca reserves an object on the stack.
func (b Builder) Alloca(t Type) Value { return Value{C.LLVMBuildAlloca(b.c, t.c, noName)} }

// Load reads memory, with the type's natural alignment.
func (b Builder) Load(t Type, from Value) Value {
	return Value{C.LLVMBuildLoad2(b.c, t.c, from.c, noName)}
}

// Store writes memory, with the type's natural alignment.
func (b Builder) Store(x, to Value) Value { return Value{C.LLVMBuildStore(b.c, x.c, to.c)} }

// GEP computes an address that need not be in bounds.
func (b Builder) GEP(t Type, base Value, indices ...Value) Value {
	values, n := cValues(indices)
	return Value{C.LLVMBuildGEP2(b.c, t.c, base.c, values, n, noName)}
}

// Offset adds bytes to an address.
func (b Builder) Offset(base, bytes Value) Value { return b.GEP(b.Int(8), base, bytes) }

// OffsetOf computes the bytes that a GEP instruction adds to its base.
func (b Builder) OffsetOf(gep Value) Value { return Value{C.ShimExpandGEP(b.c, gep.c)} }

// Call calls a function.
func (b Builder) Call(function Value, args ...Value) Value {
	values, n := cValues(args)
	return Value{C.LLVMBuildCall2(b.c, function.ValueType().c, function.c, values, n, noName)}
}

// CallIndirect calls the function at an address.
func (b Builder) CallIndirect(result Type, address Value, args ...Value) Value {
	signature := Signature(result, Tabulate(len(args), func(i int) Type { return args[i].Type() })...)
	values, n := cValues(args)
	return Value{C.LLVMBuildCall2(b.c, signature.c, address.c, values, n, noName)}
}

// CallIntrinsic calls the form of an intrinsic that has these argument and result types.
func (b Builder) CallIntrinsic(id Intrinsic, result Type, args ...Value) Value {
	values, n := cValues(args)
	return Value{C.ShimBuildIntrinsic(b.c, result.c, C.unsigned(id), values, n)}
}

// Intrinsic is CallIntrinsic by name.
func (b Builder) Intrinsic(name string, result Type, args ...Value) Value {
	return b.CallIntrinsic(IntrinsicNamed(name), result, args...)
}

// CloneWith inserts a copy of an instruction that has other operands.
func (b Builder) CloneWith(inst Value, operands []Value) Value {
	clone := b.Clone(inst)
	for i, operand := range operands {
		clone.SetOperand(i, operand)
	}
	return clone
}

// AtomicUpdate applies a relaxed atomic update, and returns the old value.
func (b Builder) AtomicUpdate(op Update, address, x Value) Value {
	return Value{C.LLVMBuildAtomicRMW(b.c, C.LLVMAtomicRMWBinOp(op), address.c, x.c, C.LLVMAtomicOrderingMonotonic, 0)}
}

// Assembly adds inline assembly that has effects and no result.
func (b Builder) Assembly(text, constraints string, args ...Value) {
	t := Signature(b.Void(), Tabulate(len(args), func(i int) Type { return args[i].Type() })...)
	code, size := cText(text)
	list, listSize := cText(constraints)
	callee := C.LLVMGetInlineAsm(t.c, code, size, list, listSize, 1, 0, C.LLVMInlineAsmDialectATT, 0)
	first, count := cValues(args)
	C.LLVMBuildCall2(b.c, t.c, callee, first, count, noName)
}

// Fence keeps LLVM from moving accesses across it. Its ordering is acquire-release.
func (b Builder) Fence() { C.LLVMBuildFence(b.c, C.LLVMAtomicOrderingAcquireRelease, 0, noName) }

// Trap ends a block with an instruction that raises a signal.
func (b Builder) Trap() {
	b.Intrinsic("llvm.trap", b.Void())
	C.LLVMBuildUnreachable(b.c)
}

// BranchOn branches to the target whose value an integer has, or to otherwise.
func (b Builder) BranchOn(x Value, values []int, targets []Block, otherwise Block) {
	choice := C.LLVMBuildSwitch(b.c, x.c, otherwise.c, C.unsigned(len(values)))
	for i, value := range values {
		C.LLVMAddCase(choice, x.Type().Const(int64(value)).c, targets[i].c)
	}
}

// The masked accesses below need no alignment.

// MaskedLoad reads the wanted elements. The others are zero.
func (b Builder) MaskedLoad(t Type, from, wanted Value) Value {
	return b.Intrinsic("llvm.masked.load", t, from, wanted, t.Zero())
}

// MaskedStore writes the wanted elements.
func (b Builder) MaskedStore(x, to, wanted Value) Value {
	return b.Intrinsic("llvm.masked.store", b.Void(), x, to, wanted)
}

// Gather reads each wanted element from an address of its own. The others are zero.
func (b Builder) Gather(t Type, from, wanted Value) Value {
	return b.Intrinsic("llvm.masked.gather", t, from, wanted, t.Zero())
}

// Scatter writes each wanted element to an address of its own, in order.
func (b Builder) Scatter(x, to, wanted Value) Value {
	return b.Intrinsic("llvm.masked.scatter", b.Void(), x, to, wanted)
}

// Extract returns a vector's element.
func (b Builder) Extract(vector, index Value) Value {
	return Value{C.LLVMBuildExtractElement(b.c, vector.c, index.c, noName)}
}

// Insert returns a vector with one element replaced.
func (b Builder) Insert(vector, element, index Value) Value {
	return Value{C.LLVMBuildInsertElement(b.c, vector.c, element.c, index.c, noName)}
}

// Member returns an element of a vector or an array, or a field of a struct.
func (b Builder) Member(aggregate Value, i int) Value {
	if aggregate.Type().IsVector() {
		return b.Extract(aggregate, b.Int(32).Const(int64(i)))
	}
	return Value{C.LLVMBuildExtractValue(b.c, aggregate.c, C.unsigned(i), noName)}
}

// WithMember returns a vector, an array or a struct with one member replaced.
func (b Builder) WithMember(aggregate, member Value, i int) Value {
	if aggregate.Type().IsVector() {
		return b.Insert(aggregate, member, b.Int(32).Const(int64(i)))
	}
	return Value{C.LLVMBuildInsertValue(b.c, aggregate.c, member.c, C.unsigned(i), noName)}
}

// Shuffle picks elements from x followed by y. An index of -1 gives poison, and y may be nil.
func (b Builder) Shuffle(x, y Value, indices []int) Value {
	if y.IsNil() {
		y = x.Type().Poison()
	}
	mask := Tabulate(len(indices), func(i int) C.int { return C.int(indices[i]) })
	return Value{C.ShimBuildShuffle(b.c, x.c, y.c, unsafe.SliceData(mask), C.unsigned(len(mask)))}
}

// Slice returns n elements of a vector. Those past its end are poison.
func (b Builder) Slice(x Value, from, n int) Value {
	if from == 0 && n == x.Type().Len() {
		return x
	}
	return b.Shuffle(x, Value{}, consecutive(from, n, x.Type().Len()))
}

// Join returns the elements of x followed by those of y, which has the same type.
func (b Builder) Join(x, y Value) Value {
	n := 2 * x.Type().Len()
	return b.Shuffle(x, y, consecutive(0, n, n))
}

// Concatenate joins vectors of one type. Poison pads their count to a power of two.
func (b Builder) Concatenate(vectors []Value) Value {
	for len(vectors) > 1 {
		if len(vectors)%2 == 1 {
			vectors = append(vectors, vectors[0].Type().Poison())
		}
		vectors = Tabulate(len(vectors)/2, func(i int) Value { return b.Join(vectors[2*i], vectors[2*i+1]) })
	}
	return vectors[0]
}

// consecutive returns the indices of n neighbouring elements, with -1 from the end on.
func consecutive(from, n, end int) []int {
	return Tabulate(n, func(i int) int {
		if from+i >= end {
			return -1
		}
		return from + i
	})
}

// Splat returns the vector that has x in each of n elements.
func (b Builder) Splat(x Value, n int) Value {
	return b.Shuffle(b.WithMember(x.Type().Vector(n).Poison(), x, 0), Value{}, make([]int, n))
}

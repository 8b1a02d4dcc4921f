package check

import (
	"math/bits"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/internal/protocol"
)

// refineAccess makes an access say what the source does, where Clang has said something else.
func refineAccess(b llvm.Builder, inst llvm.Value, kinds protocol.CheckKinds) {
	if op := inst.Opcode(); op != llvm.Load && op != llvm.Store {
		return
	}
	f := inst.Block().Function()
	m, t, pointer := f.Module(), analysis.AccessedType(inst), analysis.Address(inst)
	if (t.IsScalar() || t.IsVector()) && kinds&protocol.CheckAlignment != 0 && isCastOfArray(pointer) &&
		!f.HasTextAttribute(analysis.StatedAlignment) {
		inst.SetAlignment(max(inst.Alignment(), m.SizeOf(t)))
	}
	if inst.Opcode() != llvm.Load || !t.IsVector() || pointer.Type().AddressSpace() == analysis.PrivateSpace {
		return
	}
	switch extract := variableExtractOf(inst); {
	case inst.IsUsed() && elementsNeededOf(inst) == 0: // It is left of a store to components.
		inst.Replace(t.Zero())
	case !extract.IsNil() && t.Elem().Bits()%8 == 0 && !writesBetween(inst, extract):
		index := b.Before(extract).Resize(extract.Operand(1), b.Int(64), false)
		element := b.Load(t.Elem(), b.GEP(t.Elem(), pointer, index))
		element.SetAlignment(min(inst.Alignment(), m.SizeOf(t.Elem())))
		if extract.ReplaceUses(element); inst.IsVolatile() {
			element.MakeVolatile()
		}
		inst.Replace(t.Zero())
	}
}

// isCastOfArray accepts a pointer to an element of a variable that is an array of numbers. Clang gives an access
// through it the alignment that it can prove, whatever type the pointer was cast to.
func isCastOfArray(pointer llvm.Value) bool {
	var elements []llvm.Type
	for ; pointer.Opcode() == llvm.GEP || pointer.Opcode() == llvm.AddrSpaceCast; pointer = pointer.Operand(0) {
		if pointer.Opcode() == llvm.GEP {
			elements = append(elements, pointer.SourceType().Elem())
		}
	}
	t := pointeeOf(pointer)
	return !t.IsNil() && t.IsArray() && t.Elem().IsScalar() && len(slices.Compact(append(elements, t.Elem()))) == 1
}

// variableExtractOf returns the only use of a vector, if that takes a component at an index that is not constant.
// Clang loads a vector of three as one of four, and drops the last.
func variableExtractOf(vector llvm.Value) llvm.Value {
	users := slices.DeleteFunc(vector.Users(), func(user llvm.Value) bool {
		return user.Opcode() == llvm.InsertElement && !user.IsUsed() // It is left of a store to a component.
	})
	if len(users) != 1 {
		return llvm.Value{}
	}
	switch user := users[0]; {
	case user.Opcode() == llvm.ExtractElement && !user.Operand(1).IsConstant():
		return user
	case user.Opcode() == llvm.ShuffleVector && user.Operand(0) == vector && keepsPlaces(user):
		return variableExtractOf(user)
	}
	return llvm.Value{}
}

func keepsPlaces(shuffle llvm.Value) bool {
	for i := range shuffle.Type().Len() {
		if shuffle.ShuffleIndex(i) != i {
			return false
		}
	}
	return shuffle.Type().Len() <= shuffle.Operand(0).Type().Len()
}

func writesBetween(first, last llvm.Value) bool {
	for inst := first.Next(); inst != last; inst = inst.Next() {
		if inst.IsNil() || inst.HasSideEffects() && inst.Opcode() != llvm.Load {
			return true
		}
	}
	return false
}

// alignVectors makes the accesses of vloada_half or vstorea_half need the alignment of their vectors.
func alignVectors(builtin llvm.Value) {
	for _, inst := range builtin.Instructions() {
		if !analysis.Address(inst).IsNil() && analysis.AccessedType(inst).IsVector() {
			inst.SetAlignment(builtin.Module().SizeOf(analysis.AccessedType(inst)))
		}
	}
}

// part is some bytes of an access.
type part struct {
	offset, granularity uint64
	bytes               llvm.Value
}

// partsOf returns the bytes of an access that count in a race. Clang loads a whole vector for any of its components.
func (c *checker) partsOf(a *access) []part {
	if a.parts == nil {
		a.parts = c.findParts(a)
	}
	return a.parts
}

func (c *checker) findParts(a *access) []part {
	whole, parts := []part{{0, a.granularity(), a.bytes}}, []part{}
	t := a.inst.Type()
	if a.inst.Opcode() != llvm.Load || !t.IsVector() || t.Elem().Bits()%8 != 0 {
		return whole
	}
	used, size := usedElements(a), uint64(t.Elem().Bits()/8)
	if all := uint64(1)<<t.Len() - 1; used == all || t.Len() == 4 && used == all>>1 && a.isVectorOfThree() {
		return whole
	}
	for offset := uint64(0); used != 0; {
		skipped := uint64(bits.TrailingZeros64(used))
		count := uint64(bits.TrailingZeros64(^(used >> skipped)))
		offset, used = offset+skipped*size, used>>(skipped+count)
		multiples := a.alignment | offset | count*size
		parts, offset = append(parts, part{offset, multiples & -multiples, c.constant(count * size)}), offset+count*size
	}
	return parts
}

func (a *access) isVectorOfThree() bool {
	t := pointeeOf(a.pointer)
	return !t.IsNil() && t.IsVector() && t.Len() == 3
}

func usedElements(a *access) uint64 {
	loaded := a.inst
	if !a.test.IsNil() && loaded.IsUsed() {
		loaded = loaded.Users()[0]
	}
	return elementsNeededOf(loaded)
}

func elementsNeededOf(vector llvm.Value) (needed uint64) {
	n := vector.Type().Len()
	for _, user := range vector.Users() {
		switch user.Opcode() {
		case llvm.ExtractElement:
			index, isConstant := user.Operand(1).Int()
			if !isConstant {
				return 1<<n - 1
			}
			needed |= 1 << uint64(index)
		case llvm.InsertElement:
			needed |= elementsNeededOf(user)
		case llvm.ShuffleVector:
			wanted := elementsNeededOf(user)
			for i := range user.Type().Len() {
				if index := user.ShuffleIndex(i); index >= 0 && wanted>>i&1 != 0 && user.Operand(index/n) == vector {
					needed |= 1 << (index % n)
				}
			}
		default:
			return 1<<n - 1
		}
	}
	return needed
}

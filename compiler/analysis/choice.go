package analysis

import (
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const choiceIsAligned legal.Condition = "choices/alignment: the access is to one whole element"

// Choices returns the length of the private array that an access indexes, if the lanes disagree on the
// index and it is faster to try every element than to gather or scatter. Otherwise it returns zero.
func (s *Shapes) Choices(access llvm.Value) int {
	if s.Lanes == 1 || !IsPlain(access) || s.Of(Address(access)).Lanes.Uniform() {
		return 0
	}
	array, t := Address(access), AccessedType(access)
	for array.Opcode() == llvm.GEP || array.Opcode() == llvm.AddrSpaceCast {
		array = array.Operand(0)
	}
	if array.Opcode() != llvm.Alloca || !array.AllocatedType().IsArray() || !t.IsInt() && !t.IsFloat() {
		return 0
	}
	m, element := s.Func.Module(), array.AllocatedType()
	for element.IsArray() {
		element = element.Elem()
	}
	size := m.SizeOf(t)
	length := m.SizeOf(array.AllocatedType()) / size
	if element != t || t.Bits() != 8*int(size) || choiceIsAligned.Fails(access.Alignment() < size) ||
		length*max(size, 4) > uint64(6*s.Lanes) {
		return 0
	}
	return int(length)
}

package transform

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/audit"
	"trefoil/compiler/llvm"
)

// Past so many in a kernel, the compiler would take longer than the gathers.
const mostChoices = 1000

// TryEachElement replaces the gathers and scatters in short private arrays, as in a median filter, by an access
// to each element and a choice. It reports whether there were any.
func TryEachElement(s *analysis.Shapes, log *audit.Log) bool {
	var accesses []llvm.Value
	total := 0
	for _, inst := range s.Instructions() {
		if n := s.Choices(inst); n > 0 {
			accesses, total = append(accesses, inst), total+n
		}
	}
	if total == 0 || total > mostChoices {
		return false
	}
	b := s.Func.Module().Context().NewBuilder()
	defer b.Dispose()
	for _, access := range accesses {
		tryEach(b.Before(access), access, s.Roots.Of(analysis.Address(access)), s.Choices(access), log)
	}
	return true
}

func tryEach(b llvm.Builder, access, array llvm.Value, length int, log *audit.Log) {
	t, i32 := analysis.AccessedType(access), b.Int(32)
	offset := b.Freeze(b.Resize(offsetFrom(b, array, analysis.Address(access)), i32, false))
	if log != nil {
		auditChoice(b, log, access, offset)
	}
	result := t.Zero()
	for i := range int64(length) {
		place := i32.Const(i * int64(t.Bits()/8))
		at, isIt := b.Offset(array, place), b.Compare(llvm.EQ, offset, place)
		if old := b.Load(t, at); access.Opcode() == llvm.Store {
			b.Store(b.Select(isIt, access.Operand(0), old), at)
		} else {
			result = b.Select(isIt, old, result)
		}
	}
	if access.Opcode() == llvm.Store {
		access.Erase()
	} else {
		access.Replace(result)
	}
}

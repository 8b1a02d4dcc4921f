package transform

import (
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	sumHasOneVector legal.Condition = "sums/vector: all terms are elements of one vector"
	sumHasAll       legal.Condition = "sums/all: each of its elements is a term"
	sumHasEachOnce  legal.Condition = "sums/once: and only once"
)

// Shorter vectors are summed as fast element by element.
const leastJoinedSum = 8

// JoinSums sums a vector of integers whole where the source spells out the sum of its elements, and reports
// whether it found any.
func JoinSums(f llvm.Value) (found bool) {
	b := f.Module().Context().NewBuilder()
	defer b.Dispose()
	for _, inst := range f.Instructions() {
		if inst.Opcode() != llvm.Add || inst.Type().IsVector() {
			continue
		}
		var s terms
		if s.add(inst, 0) && s.vector.Type().Len() >= leastJoinedSum && sumHasAll.Holds(s.elements == 1<<s.vector.Type().Len()-1) {
			inst.Replace(b.Before(inst).Intrinsic("llvm.vector.reduce.add", inst.Type(), s.vector))
			found = true
		}
	}
	return found
}

// terms is a sum of different elements of one vector.
type terms struct {
	vector   llvm.Value
	elements uint64 // a bit for each
	steps    int
}

// add takes in one element of a value, or fails. It looks into the sums of parts of a vector, as in v.lo + v.hi.
func (s *terms) add(v llvm.Value, element int) bool {
	const mostSteps = 128
	if s.steps++; s.steps > mostSteps {
		return false
	}
	switch op := v.Opcode(); {
	case op == llvm.ExtractElement:
		vector, index, constant := elementOf(v)
		return constant && s.add(vector, int(index))
	case op == llvm.ShuffleVector && v.Type().Len() < v.Operand(0).Type().Len():
		index := v.ShuffleIndex(element)
		return index >= 0 && index < v.Operand(0).Type().Len() && s.add(v.Operand(0), index)
	case op == llvm.Add && (!v.Type().IsVector() || v.Operand(1).Opcode() == llvm.ShuffleVector):
		return s.add(v.Operand(0), element) && s.add(v.Operand(1), element)
	case !v.Type().IsVector() || v.Type().Len() > 32 || sumHasOneVector.Fails(s.elements != 0 && s.vector != v),
		sumHasEachOnce.Fails(s.elements>>element&1 != 0):
		return false
	}
	s.vector, s.elements = v, s.elements|1<<element
	return true
}

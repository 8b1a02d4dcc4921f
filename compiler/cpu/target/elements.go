package target

import (
	"slices"

	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/compiler/pass"
)

const elementsCorrespond legal.Condition = "elements/index: two vectors are combined only for elements of one index"

const (
	minJoinedElements = 4 // fewer are as fast one by one
	maxElements       = 32
)

// vectorOperation is an operation in one block on two vectors, or on a vector and a scalar.
type vectorOperation struct {
	block     llvm.Block
	op        llvm.Opcode
	predicate llvm.Predicate
	fastMath  llvm.FastMath
	operands  [2]llvm.Value
	length    int
}

// vectorizeElements serves kernels that keep their source vectors, but spell out an operation for each element. It
// does the operation once, on whole vectors, and goes on with the users of the results:
//
//	v.x * s < w.x, v.y * s < w.y, ...   become   (v * s < w).x, (v * s < w).y, ...
//
// LLVM 22's SLP vectorizer does more, but narrows integers wrongly: it loses the sign of (float)(ulong)i, for one.
func vectorizeElements(e *Entry) {
	if e.VF > 1 {
		return
	}
	groups := elementGroups{members: map[vectorOperation][]llvm.Value{}, visited: map[llvm.Value]bool{}}
	instructions, changed := e.Func.Instructions(), false
	groups.add(instructions)
	b := e.IR().Context().NewBuilder()
	for _, inst := range instructions {
		operation, members := groups.take(inst)
		if len(members) < max(minJoinedElements, operation.length/2) {
			continue
		}
		whole := operation.emit(b.Before(inst), inst)
		for _, member := range members {
			_, index, _ := vectorOperationOf(member)
			users := member.Users()
			member.ReplaceUses(resultAt(b.Before(member), whole, index))
			groups.add(users)
		}
		changed = true
	}
	if changed {
		pass.Check(e.Machine.RunOnFunction(e.Func, pass.Combine))
	}
}

// elementGroups holds, for each operation on vectors, the instructions that compute an element of it.
type elementGroups struct {
	members map[vectorOperation][]llvm.Value // with stale entries, whose operands have since been replaced
	visited map[llvm.Value]bool
}

func (g elementGroups) add(instructions []llvm.Value) {
	for _, inst := range instructions {
		if operation, _, ok := vectorOperationOf(inst); ok {
			g.members[operation] = append(g.members[operation], inst)
		}
	}
}

// take removes the group of an instruction. Called in order, it returns no member that precedes that instruction.
func (g elementGroups) take(inst llvm.Value) (operation vectorOperation, members []llvm.Value) {
	operation, _, ok := vectorOperationOf(inst)
	if ok && !g.visited[inst] {
		for _, member := range g.members[operation] {
			if current, _, _ := vectorOperationOf(member); current == operation && !g.visited[member] {
				members, g.visited[member] = append(members, member), true
			}
		}
		delete(g.members, operation)
	}
	g.visited[inst] = true
	return operation, members
}

// elementwise lists the operations that neither trap nor call a function, whatever the other elements hold.
var elementwise = []llvm.Opcode{
	llvm.Add, llvm.Sub, llvm.Mul, llvm.And, llvm.Or, llvm.Xor, llvm.Shl, llvm.LShr, llvm.AShr, llvm.ICmp,
	llvm.FAdd, llvm.FSub, llvm.FMul, llvm.FDiv, llvm.FCmp,
}

// vectorOperationOf returns the operation of which a scalar instruction computes one element, and that element's index.
func vectorOperationOf(inst llvm.Value) (o vectorOperation, index int64, ok bool) {
	if inst.Type().IsVector() || !slices.Contains(elementwise, inst.Opcode()) {
		return o, 0, false
	}
	o = vectorOperation{block: inst.Block(), op: inst.Opcode(), fastMath: inst.FastMath()}
	if o.op.IsComparison() {
		o.predicate = inst.Predicate()
	}
	for i, operand := range inst.Operands() {
		o.operands[i] = operand
		vector, at, isElement := elementOf(operand)
		if isElement && (!ok || vector.Type().Len() == o.length && !elementsCorrespond.Fails(at != index)) {
			o.operands[i], o.length, index, ok = vector, vector.Type().Len(), at, true
		}
	}
	return o, index, ok
}

// elementOf returns the vector and the constant index from which a value is extracted.
func elementOf(v llvm.Value) (vector llvm.Value, index int64, ok bool) {
	if v.Opcode() != llvm.ExtractElement {
		return v, 0, false
	}
	vector = v.Operand(0)
	index, ok = v.Operand(1).Int()
	t := vector.Type()
	return vector, index, ok && uint64(index) < uint64(t.Len()) && t.Len() <= maxElements && !IsMask(t)
}

// emit returns the whole result. That of a comparison is an integer with a bit for each element, since LLVM can combine
// tests of bits. It is frozen, so that an unused element cannot make the others poison.
func (o vectorOperation) emit(b llvm.Builder, member llvm.Value) llvm.Value {
	for i, operand := range o.operands {
		if !operand.Type().IsVector() {
			o.operands[i] = b.Splat(operand, o.length)
		}
	}
	if o.op.IsComparison() {
		return b.Cast(llvm.BitCast, b.Freeze(b.Compare(o.predicate, o.operands[0], o.operands[1])), b.Int(o.length))
	}
	whole := b.Binary(o.op, o.operands[0], o.operands[1])
	if o.fastMath != 0 { // All members have these. Their other flags may differ.
		whole.CopyFlags(member)
	}
	return whole
}

func resultAt(b llvm.Builder, whole llvm.Value, index int64) llvm.Value {
	t := whole.Type()
	if t.IsVector() {
		return b.Extract(whole, b.Int(32).Const(index))
	}
	return b.Compare(llvm.NE, b.And(whole, t.Const(1<<index)), t.Zero())
}

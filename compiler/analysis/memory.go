package analysis

import (
	"math"
	"math/bits"

	"trefoil/compiler/llvm"
)

// UnderlyingObjects knows which object each pointer of a function points into.
type UnderlyingObjects map[llvm.Value]llvm.Value

// FindUnderlyingObjects follows pointers from parameters, variables and allocas through offsets, casts, selects and
// phis. A pointer that may come from two objects has none.
func FindUnderlyingObjects(g *Graph) UnderlyingObjects {
	o, pointers := UnderlyingObjects{}, g.Find(func(inst llvm.Value) bool { return inst.Type().IsPtr() })
	for changed := true; changed; {
		changed = false
		for _, p := range pointers {
			old, seen := o[p]
			switch object, decided := o.derive(p); {
			case decided && !seen:
				o[p], changed = object, true
			case decided && !old.IsNil() && object != old:
				o[p], changed = llvm.Value{}, true
			}
		}
	}
	return o
}

// Of returns the parameter, variable or alloca that a pointer points into, or nil if that is not known.
func (o UnderlyingObjects) Of(p llvm.Value) llvm.Value {
	object, _ := o.lookUp(p)
	return object
}

// SpaceOf returns the address space of the object that a pointer points into, or else the pointer's own.
func (o UnderlyingObjects) SpaceOf(p llvm.Value) int {
	if object := o.Of(p); !object.IsNil() {
		p = object
	}
	return p.Type().AddressSpace()
}

// Sources returns the operands from which an offset, a cast, a select or a phi makes a pointer, and nil for any other
// instruction.
func Sources(inst llvm.Value) []llvm.Value {
	switch inst.Opcode() {
	case llvm.GEP, llvm.AddrSpaceCast, llvm.Freeze:
		return inst.Operands()[:1]
	case llvm.Select:
		return inst.Operands()[1:]
	case llvm.Phi:
		return inst.Operands()
	}
	return nil
}

func (o UnderlyingObjects) derive(p llvm.Value) (object llvm.Value, decided bool) {
	if p.Opcode() == llvm.Alloca {
		return p, true
	}
	sources := Sources(p)
	for _, source := range sources {
		if other, known := o.lookUp(source); known {
			if decided && other != object {
				return llvm.Value{}, true
			}
			object, decided = other, true
		}
	}
	return object, decided || sources == nil
}

func (o UnderlyingObjects) lookUp(p llvm.Value) (object llvm.Value, decided bool) {
	switch {
	case p.IsInstruction():
		object, decided = o[p]
		return object, decided
	case p.IsParam(), p.IsVariable():
		return p, true
	case p.IsUndef():
		return llvm.Value{}, false
	case !p.IsFunction() && p.NumOperands() > 0 && p.Operand(0).Type().IsPtr():
		return o.lookUp(p.Operand(0)) // a constant offset or cast
	}
	return llvm.Value{}, true
}

// Accesses lists the accesses to an object, and reports whether its address has no other use but in comparisons.
func (o UnderlyingObjects) Accesses(object llvm.Value) (accesses []llvm.Value, complete bool) {
	isDerived := func(user llvm.Value) bool { return Sources(user) != nil && o.Of(user) == object }
	derived := func(p llvm.Value) []llvm.Value { return Filter(p.Users(), isDerived) }
	for p := range Closure([]llvm.Value{object}, derived) {
		for _, user := range p.Users() {
			uses := Filter(user.Operands(), func(operand llvm.Value) bool { return operand == p })
			if Address(user) == p && len(uses) == 1 { // a second use would store the address itself
				accesses = append(accesses, user)
			} else if user.Opcode() != llvm.ICmp && !isDerived(user) {
				return nil, false
			}
		}
	}
	return accesses, true
}

// The address spaces that the passes tell apart.
const (
	PrivateSpace  = 0
	ConstantSpace = 2
	LocalSpace    = 3
	GenericSpace  = 4
)

// Address returns the pointer through which an instruction reads or writes memory, or nil.
func Address(inst llvm.Value) llvm.Value {
	switch inst.Opcode() {
	case llvm.Load, llvm.AtomicRMW, llvm.CmpXchg:
		return inst.Operand(0)
	case llvm.Store:
		return inst.Operand(1)
	}
	return llvm.Value{}
}

// AccessedType returns the type of what a memory access reads or writes.
func AccessedType(inst llvm.Value) llvm.Type {
	switch inst.Opcode() {
	case llvm.Store:
		return inst.Operand(0).Type()
	case llvm.CmpXchg:
		return inst.Operand(1).Type()
	}
	return inst.Type()
}

// IsPlain reports whether an instruction is a load or a store that is neither atomic nor volatile.
func IsPlain(inst llvm.Value) bool {
	op := inst.Opcode()
	return (op == llvm.Load || op == llvm.Store) && !inst.IsAtomic() && !inst.IsVolatile()
}

// IsWrite reports whether an access to memory may change it.
func IsWrite(access llvm.Value) bool { return access.Opcode() != llvm.Load }

// IsPlainScalar reports whether a vector of t lies in memory as an array of t does.
func IsPlainScalar(t llvm.Type) bool {
	n := t.Bits()
	return n >= 8 && n <= 64 && bits.OnesCount(uint(n)) == 1
}

// Update describes a kind of atomic read-modify-write that is associative.
type Update struct {
	Op        llvm.Opcode // computes the new value, unless
	Intrinsic string      // names an intrinsic that does
	Combine   llvm.Update // the update that combines two operands into one
	Identity  func(t llvm.Type) llvm.Value
}

func zeros(t llvm.Type) llvm.Value      { return t.Zero() }
func ones(t llvm.Type) llvm.Value       { return t.Const(-1) }
func smallest(t llvm.Type) llvm.Value   { return t.Const(-1 << (t.Elem().Bits() - 1)) }
func largest(t llvm.Type) llvm.Value    { return t.Const(1<<(t.Elem().Bits()-1) - 1) }
func minusZero(t llvm.Type) llvm.Value  { return t.ConstFloat(math.Copysign(0, -1)) }
func notANumber(t llvm.Type) llvm.Value { return t.ConstFloat(math.NaN()) }

// Updates describes each associative kind of atomic update.
var Updates = map[llvm.Update]Update{
	llvm.UpdateAdd:  {Op: llvm.Add, Combine: llvm.UpdateAdd, Identity: zeros},
	llvm.UpdateSub:  {Op: llvm.Sub, Combine: llvm.UpdateAdd, Identity: zeros},
	llvm.UpdateAnd:  {Op: llvm.And, Combine: llvm.UpdateAnd, Identity: ones},
	llvm.UpdateOr:   {Op: llvm.Or, Combine: llvm.UpdateOr, Identity: zeros},
	llvm.UpdateXor:  {Op: llvm.Xor, Combine: llvm.UpdateXor, Identity: zeros},
	llvm.UpdateMax:  {Intrinsic: "llvm.smax", Combine: llvm.UpdateMax, Identity: smallest},
	llvm.UpdateMin:  {Intrinsic: "llvm.smin", Combine: llvm.UpdateMin, Identity: largest},
	llvm.UpdateUMax: {Intrinsic: "llvm.umax", Combine: llvm.UpdateUMax, Identity: zeros},
	llvm.UpdateUMin: {Intrinsic: "llvm.umin", Combine: llvm.UpdateUMin, Identity: ones},
	llvm.UpdateFAdd: {Op: llvm.FAdd, Combine: llvm.UpdateFAdd, Identity: minusZero},
	llvm.UpdateFSub: {Op: llvm.FSub, Combine: llvm.UpdateFAdd, Identity: minusZero},
	llvm.UpdateFMax: {Intrinsic: "llvm.maxnum", Combine: llvm.UpdateFMax, Identity: notANumber},
	llvm.UpdateFMin: {Intrinsic: "llvm.minnum", Combine: llvm.UpdateFMin, Identity: notANumber},
}

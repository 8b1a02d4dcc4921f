package analysis

import "trefoil/compiler/llvm"

// Roots knows which object each pointer of a function points into.
type Roots map[llvm.Value]llvm.Value

// FindRoots follows pointers from parameters, variables and allocas through offsets, casts and choices.
func FindRoots(g *Graph) Roots {
	var pointers []llvm.Value
	for _, inst := range g.Instructions() {
		if inst.Type().IsPtr() {
			pointers = append(pointers, inst)
		}
	}
	r := Roots{}
	for changed := true; changed; {
		changed = false
		for _, p := range pointers {
			old, seen := r[p]
			if root, decided := r.derive(p); decided && (!seen || !old.IsNil() && root != old) {
				if seen {
					root = llvm.Value{}
				}
				r[p], changed = root, true
			}
		}
	}
	return r
}

// Of returns the parameter, variable or alloca that a pointer points into, or nil if that is not known.
func (r Roots) Of(p llvm.Value) llvm.Value {
	root, _ := r.lookUp(p)
	return root
}

// SpaceOf returns the address space of the object that a pointer points into, or else the pointer's own.
func (r Roots) SpaceOf(p llvm.Value) int {
	if root := r.Of(p); !root.IsNil() {
		p = root
	}
	return p.Type().AddressSpace()
}

// Sources returns the pointers from which an instruction makes its result, or nil if it is not that kind.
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

func (r Roots) derive(p llvm.Value) (root llvm.Value, decided bool) {
	if p.Opcode() == llvm.Alloca {
		return p, true
	}
	sources := Sources(p)
	for _, source := range sources {
		if other, known := r.lookUp(source); known {
			if decided && other != root {
				return llvm.Value{}, true
			}
			root, decided = other, true
		}
	}
	return root, decided || sources == nil
}

func (r Roots) lookUp(p llvm.Value) (root llvm.Value, decided bool) {
	switch {
	case p.IsInstruction():
		root, decided = r[p]
		return root, decided
	case p.IsParam(), p.IsVariable():
		return p, true
	case p.IsUndef():
		return llvm.Value{}, false
	case !p.IsFunction() && p.NumOperands() > 0 && p.Operand(0).Type().IsPtr():
		return r.lookUp(p.Operand(0)) // a constant offset or cast
	}
	return llvm.Value{}, true
}

// Accesses lists the accesses to an object, and reports whether its address has no other use.
func (r Roots) Accesses(root llvm.Value) (accesses []llvm.Value, complete bool) {
	seen := map[llvm.Value]bool{}
	for work := []llvm.Value{root}; len(work) > 0; work = work[1:] {
		p := work[0]
		for _, user := range p.Users() {
			switch address := Address(user); {
			case !address.IsNil() && (address != p || user.Opcode() == llvm.Store && user.Operand(0) == p):
				return nil, false
			case seen[user], user.Opcode() == llvm.ICmp:
			case !address.IsNil():
				accesses, seen[user] = append(accesses, user), true
			case Sources(user) != nil && r.Of(user) == root:
				work, seen[user] = append(work, user), true
			default:
				return nil, false
			}
		}
	}
	return accesses, true
}

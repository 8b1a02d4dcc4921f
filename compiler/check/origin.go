package check

import "trefoil/compiler/llvm"

// origin places a pointer in the object from which it was derived. It is computed beside the pointer,
// so an access that strays into a neighboring object does not pass for one of that object.
type origin [3]llvm.Value

// The parts of an origin.
const (
	objectPart = iota // an index in Checks.Objects
	offsetPart
	sizePart
)

// originOf moves the builder.
func (c *checker) originOf(pointer llvm.Value) origin {
	o, ok := c.origins[pointer]
	if !ok {
		o = c.derive(pointer)
		c.origins[pointer] = o
	}
	return o
}

func (c *checker) derive(pointer llvm.Value) origin {
	switch {
	case isNull(pointer):
		return c.null
	case !pointer.IsInstruction():
		return c.unknown
	}
	switch pointer.Opcode() {
	case llvm.GEP:
		return c.moved(pointer)
	case llvm.AddrSpaceCast, llvm.Freeze:
		return c.originOf(pointer.Operand(0))
	case llvm.Select:
		yes, no := c.originOf(pointer.Operand(1)), c.originOf(pointer.Operand(2))
		c.Before(pointer)
		return c.either(pointer.Operand(0), yes, no)
	case llvm.Phi:
		return c.merged(pointer)
	case llvm.Load, llvm.IntToPtr, llvm.ExtractValue:
		return c.found(pointer)
	}
	return c.unknown
}

// isNull also sees through the cast with which Clang makes a null pointer of a named address space.
func isNull(pointer llvm.Value) bool {
	return pointer.IsZero() || pointer.IsConstant() && pointer.NumOperands() == 1 && pointer.Operand(0).IsZero()
}

func (c *checker) moved(gep llvm.Value) origin {
	o := c.originOf(gep.Operand(0))
	if o != c.unknown {
		gep.DropPoisonFlags()
		o[offsetPart] = c.Before(gep).Add(o[offsetPart], c.OffsetOf(gep))
	}
	return o
}

func (c *checker) either(condition llvm.Value, yes, no origin) (o origin) {
	for part := range o {
		o[part] = c.Select(condition, yes[part], no[part])
	}
	return o
}

// merged leaves the phis empty until all origins are known, since they may depend on themselves.
func (c *checker) merged(phi llvm.Value) (o origin) {
	for part := range o {
		o[part] = c.Before(phi).Phi(c.unknown[part].Type())
	}
	c.openPhis = append(c.openPhis, phi)
	return o
}

func (c *checker) closePhis() {
	for n := 0; n < len(c.openPhis); n++ {
		phi := c.openPhis[n]
		for i, incoming := range phi.Operands() {
			for part, value := range c.originOf(incoming) {
				c.origins[phi][part].AddIncoming(value, phi.IncomingBlock(i))
			}
		}
	}
}

// found finds the origin of a pointer that was loaded or was an integer, by its address. Of objects that
// overlap it takes the largest. The end of one object may be the start of another, and gives none.
func (c *checker) found(pointer llvm.Value) origin {
	address := c.Before(pointer.Next()).Cast(llvm.PtrToInt, pointer, c.long)
	best, ambiguous := c.null, c.module.Context().Int(1).Zero()
	for _, object := range c.findable {
		if space := pointer.Type().AddressSpace(); space != genericSpace && space != object.Type().AddressSpace() {
			continue
		}
		o := c.origins[object]
		o[offsetPart] = c.Add(o[offsetPart], c.Sub(address, c.Cast(llvm.PtrToInt, object, c.long)))
		inside := c.Compare(llvm.ULT, o[offsetPart], o[sizePart])
		best = c.either(c.And(inside, c.Compare(llvm.UGT, o[sizePart], best[sizePart])), o, best)
		ambiguous = c.Or(ambiguous, c.Compare(llvm.EQ, o[offsetPart], o[sizePart]))
	}
	return c.either(c.Or(ambiguous, c.Compare(llvm.EQ, best[sizePart], c.long.Zero())), c.unknown, best)
}

package check

import "trefoil/compiler/llvm"

// origin is the object from which a pointer was derived, and its offset there. It is propagated along with the
// pointer, so an access that overruns into a neighboring object is still out of bounds.
type origin [3]llvm.Value

// The parts of an origin.
const (
	objectPart = iota // an index in Checks.Objects
	offsetPart
	sizePart
)

// originOf emits the code that computes an origin, if it has not yet. That moves the builder.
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
		return c.originOfGEP(pointer)
	case llvm.AddrSpaceCast, llvm.Freeze:
		return c.originOf(pointer.Operand(0))
	case llvm.Select:
		yes, no := c.originOf(pointer.Operand(1)), c.originOf(pointer.Operand(2))
		c.Before(pointer)
		return c.selectOrigin(pointer.Operand(0), yes, no)
	case llvm.Phi:
		return c.originOfPhi(pointer)
	case llvm.Load, llvm.IntToPtr, llvm.ExtractValue:
		return c.originByAddress(pointer)
	}
	return c.unknown
}

// isNull also sees through the cast with which Clang makes a null pointer of a named address space.
func isNull(pointer llvm.Value) bool {
	return pointer.IsZero() || pointer.IsConstant() && pointer.NumOperands() == 1 && pointer.Operand(0).IsZero()
}

func (c *checker) originOfGEP(gep llvm.Value) origin {
	o := c.originOf(gep.Operand(0))
	if o != c.unknown {
		gep.DropPoisonFlags()
		o[offsetPart] = c.Before(gep).Add(o[offsetPart], c.OffsetOf(gep))
	}
	return o
}

func (c *checker) selectOrigin(condition llvm.Value, yes, no origin) (o origin) {
	for part := range o {
		o[part] = c.Select(condition, yes[part], no[part])
	}
	return o
}

// originOfPhi leaves the phis empty until all origins are known, since they may depend on themselves.
func (c *checker) originOfPhi(phi llvm.Value) (o origin) {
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

// originByAddress searches the escaped objects for a pointer that was loaded or cast from an integer. Of objects that
// overlap it takes the largest. An address at the end of one object may be the start of another, so it is unknown.
func (c *checker) originByAddress(pointer llvm.Value) origin {
	address := c.Before(pointer.Next()).Cast(llvm.PtrToInt, pointer, c.long)
	best, ambiguous := c.null, c.module.Context().Int(1).Zero()
	for _, object := range c.escaped {
		if space := pointer.Type().AddressSpace(); space != genericSpace && space != object.Type().AddressSpace() {
			continue
		}
		o := c.origins[object]
		o[offsetPart] = c.Add(o[offsetPart], c.Sub(address, c.Cast(llvm.PtrToInt, object, c.long)))
		inside := c.Compare(llvm.ULT, o[offsetPart], o[sizePart])
		best = c.selectOrigin(c.And(inside, c.Compare(llvm.UGT, o[sizePart], best[sizePart])), o, best)
		ambiguous = c.Or(ambiguous, c.Compare(llvm.EQ, o[offsetPart], o[sizePart]))
	}
	return c.selectOrigin(c.Or(ambiguous, c.Compare(llvm.EQ, best[sizePart], c.long.Zero())), c.unknown, best)
}

package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/internal/abi"
	"trefoil/internal/program"
)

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
	space := pointer.Type().AddressSpace()
	for _, object := range c.escaped {
		if space != analysis.GenericSpace && space != object.Type().AddressSpace() {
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

var spaceNames = [...]string{"private", "global", "constant", "local", "generic"}

// addObjects gives an origin to each argument and variable.
func (c *checker) addObjects() {
	c.unknown = c.newObject("an unknown object", c.constant(abi.Unbounded.Offset), c.constant(abi.Unbounded.Size))
	c.null = c.newObject("a null pointer", c.long.Zero(), c.long.Zero())
	c.Before(c.kernel.Entry().First())
	for i, param := range c.kernel.Params() {
		c.addArgument(i, param)
	}
	for _, variable := range c.module.Globals() {
		variable.ExpandUsers()
		c.addVariable(variable, variable.ValueType())
	}
	for _, inst := range c.kernel.Entry().Instructions() {
		if inst.Opcode() == llvm.Alloca {
			c.addVariable(inst, inst.AllocatedType())
		}
	}
}

func (c *checker) newObject(description string, offset, size llvm.Value) origin {
	c.checks.Objects = append(c.checks.Objects, description)
	return origin{c.int.Const(int64(len(c.checks.Objects) - 1)), offset, size}
}

func (c *checker) addArgument(i int, param llvm.Value) {
	arg := &c.info.Args[i]
	name := fmt.Sprintf("argument %d (%s)", i, arg.Name)
	switch arg.Kind {
	case program.ArgValue:
		if param.Type().IsPtr() {
			c.origins[param] = c.newObject("private "+name, c.long.Zero(), c.constant(uint64(arg.Size)))
		}
	case program.ArgGlobal, program.ArgConstant, program.ArgLocal:
		word := func(n int) llvm.Value { return c.call("__check_span", c.long, c.int.Const(int64(2*i+n))) }
		c.origins[param] = c.newObject(spaceNames[param.Type().AddressSpace()]+" "+name, word(0), word(1))
		c.escaped = append(c.escaped, param)
	}
}

// decoration matches what Clang and the inliner add to the name of a variable: its function or its kind
// before it, and marks of its copy after it.
var decoration = regexp.MustCompile(`^(?:.*?\.)??([^.]*)(?:\.addr|\.i\d*|\.\d+)*$`)

func sourceName(variable llvm.Value) string {
	name := variable.Name()
	for _, user := range variable.Users() {
		// The copy of a struct that was passed by value has a number after its name.
		if strings.HasPrefix(user.CalleeName(), "llvm.memcpy") && user.Operand(1).IsParam() {
			if given := user.Operand(1).Name(); strings.HasPrefix(name, given) {
				return given
			}
		}
	}
	return decoration.ReplaceAllString(name, "$1")
}

func (c *checker) addVariable(variable llvm.Value, t llvm.Type) {
	name := spaceNames[variable.Type().AddressSpace()] + " variable " + sourceName(variable)
	c.origins[variable] = c.newObject(name, c.long.Zero(), c.constant(c.module.SizeOf(t)))
	if escapes(variable, map[llvm.Value]bool{}) {
		c.escaped = append(c.escaped, variable)
	}
}

// escapes reports whether a pointer, or one derived from it, is stored or made an integer.
func escapes(pointer llvm.Value, seen map[llvm.Value]bool) bool {
	seen[pointer] = true
	return slices.ContainsFunc(pointer.Users(), func(user llvm.Value) bool {
		switch user.Opcode() {
		case llvm.PtrToInt:
			return true
		case llvm.Store:
			return user.Operand(0) == pointer
		case llvm.GEP, llvm.AddrSpaceCast, llvm.Select, llvm.Phi:
			return !seen[user] && escapes(user, seen)
		}
		return false
	})
}

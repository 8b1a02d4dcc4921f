package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"trefoil/compiler/llvm"
	"trefoil/internal/abi"
	"trefoil/internal/program"
)

const localSpace, genericSpace = 3, 4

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

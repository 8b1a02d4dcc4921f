package frontend

import (
	"regexp"
	"strings"

	"trefoil/compiler/llvm"
)

// A kernel can have its own copy of a constant only while no address of it leaves the kernel. This escape
// analysis follows addresses through unoptimized code, where each parameter and variable is in memory.
// Whatever it does not know counts as an escape.

// A carrier is a value through which a constant's address may get out.
type carrier struct {
	llvm.Value
	// indirect says that the value points to memory that holds the address, and not into the constant.
	indirect bool
}

// outside stands for all that is beyond a launch.
var outside = carrier{}

// An escapeGraph lists, for each carrier, those from which an address comes to it.
type escapeGraph struct {
	sources map[carrier][]carrier
	pending []carrier
}

// escaping returns those of some read-only variables whose addresses may leave a kernel.
func escaping(constants []llvm.Value) (escaped []llvm.Value) {
	g := escapeGraph{sources: map[carrier][]carrier{outside: nil}}
	for _, constant := range constants {
		g.add(carrier{Value: constant})
	}
	for i := 0; i < len(g.pending); i++ {
		g.follow(g.pending[i])
	}
	reaches := g.reaching(outside)
	for _, constant := range constants {
		if reaches[carrier{Value: constant}] {
			escaped = append(escaped, constant)
		}
	}
	return escaped
}

func (g *escapeGraph) add(c carrier) {
	if _, known := g.sources[c]; !known {
		g.sources[c], g.pending = nil, append(g.pending, c)
	}
}

func (g *escapeGraph) follow(from carrier) {
	for _, user := range from.Users() {
		for _, to := range from.through(user) {
			g.add(to)
			g.sources[to] = append(g.sources[to], from)
		}
	}
}

func (g *escapeGraph) reaching(end carrier) map[carrier]bool {
	reaches := map[carrier]bool{end: true}
	for queue := []carrier{end}; len(queue) > 0; queue = queue[1:] {
		for _, source := range g.sources[queue[0]] {
			if !reaches[source] {
				reaches[source], queue = true, append(queue, source)
			}
		}
	}
	return reaches
}

// through returns where one user takes the address.
func (c carrier) through(user llvm.Value) []carrier {
	switch op := user.ConstOpcode(); {
	case op == llvm.GEP, op == llvm.AddrSpaceCast, op == llvm.BitCast && user.Type().IsPtr(),
		op == llvm.Select, op == llvm.Phi:
		return []carrier{{user, c.indirect}}
	case op == llvm.ICmp, op == llvm.Load && !c.indirect, op == llvm.Store && user.Operand(0) != c.Value:
		return nil
	case op == llvm.Load && user.Type().IsPtr():
		return []carrier{{Value: user}}
	case c.indirect:
		return []carrier{outside}
	case op == llvm.Store:
		return []carrier{holderAt(user.Operand(1))}
	case op == llvm.Call:
		return c.throughCall(user)
	case op == llvm.Ret:
		return resultsOf(user.Block().Function())
	case op == 0 && user.IsVariable():
		return []carrier{holderAt(user)}
	case op == 0 && user.IsConstant(): // an array or a struct, in an initializer
		return []carrier{{Value: user}}
	}
	return []carrier{outside}
}

// holderAt returns the private variable or the constant that an address lies in.
func holderAt(address llvm.Value) carrier {
	for address.Opcode() == llvm.GEP {
		address = address.Operand(0)
	}
	if address.Opcode() == llvm.Alloca || address.IsVariable() && address.IsReadOnly() {
		return carrier{address, true}
	}
	return outside
}

func (c carrier) throughCall(call llvm.Value) (next []carrier) {
	callee := call.Callee()
	for i, arg := range call.Args() {
		switch {
		case arg != c.Value:
		case !callee.IsFunction():
			return []carrier{outside}
		case callee.IsDeclaration():
			next = append(next, throughBuiltin(call, i)...)
		case i < len(callee.Params()):
			next = append(next, carrier{Value: callee.Param(i)})
		default:
			return []carrier{outside}
		}
	}
	return next
}

// throughBuiltin relies on no built-in keeping a pointer to a constant.
func throughBuiltin(call llvm.Value, arg int) []carrier {
	switch {
	case call.CalleeName() == "printf" && arg > 0 && mayPrintAddress(call.Operand(0)):
		return []carrier{outside}
	case call.Type().IsPtr():
		return []carrier{{Value: call}}
	}
	return nil
}

var pointerConversion = regexp.MustCompile(`%[^a-zA-Z%]*p`)

func mayPrintAddress(format llvm.Value) bool {
	if !format.IsVariable() || format.IsDeclaration() {
		return true
	}
	_, text, isString := strings.Cut(format.Initializer().String(), `c"`)
	return !isString || pointerConversion.MatchString(text)
}

func resultsOf(f llvm.Value) (results []carrier) {
	for _, user := range f.Users() {
		if user.Opcode() != llvm.Call || user.Callee() != f {
			return []carrier{outside}
		}
		results = append(results, carrier{Value: user})
	}
	return results
}

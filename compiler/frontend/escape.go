package frontend

import (
	"regexp"
	"strings"

	"trefoil/compiler/llvm"
)

// A kernel can have its own copy of a constant only while no address of it leaves the kernel. This escape
// analysis follows addresses through unoptimized code, where each parameter and variable is in memory.
// Whatever it does not know counts as an escape.

// A flowNode is a value through which a constant's address may get out.
type flowNode struct {
	llvm.Value
	// indirect says that the value points to memory that holds the address, and not into the constant.
	indirect bool
}

// outside stands for everything that outlives a launch.
var outside = flowNode{}

// An escapeGraph lists, for each flowNode, those from which an address comes to it.
type escapeGraph struct {
	sources map[flowNode][]flowNode
	pending []flowNode
}

// escaping returns those of some read-only variables whose addresses may leave a kernel.
func escaping(constants []llvm.Value) (escaped []llvm.Value) {
	g := escapeGraph{sources: map[flowNode][]flowNode{outside: nil}}
	for _, constant := range constants {
		g.add(flowNode{Value: constant})
	}
	for i := 0; i < len(g.pending); i++ {
		g.follow(g.pending[i])
	}
	reaches := g.reaching(outside)
	for _, constant := range constants {
		if reaches[flowNode{Value: constant}] {
			escaped = append(escaped, constant)
		}
	}
	return escaped
}

func (g *escapeGraph) add(c flowNode) {
	if _, known := g.sources[c]; !known {
		g.sources[c], g.pending = nil, append(g.pending, c)
	}
}

func (g *escapeGraph) follow(from flowNode) {
	for _, user := range from.Users() {
		for _, to := range from.through(user) {
			g.add(to)
			g.sources[to] = append(g.sources[to], from)
		}
	}
}

func (g *escapeGraph) reaching(end flowNode) map[flowNode]bool {
	reaches := map[flowNode]bool{end: true}
	for queue := []flowNode{end}; len(queue) > 0; queue = queue[1:] {
		for _, source := range g.sources[queue[0]] {
			if !reaches[source] {
				reaches[source], queue = true, append(queue, source)
			}
		}
	}
	return reaches
}

// through returns the nodes to which one user passes the address.
func (c flowNode) through(user llvm.Value) []flowNode {
	switch op := user.ConstOpcode(); {
	case op == llvm.GEP, op == llvm.AddrSpaceCast, op == llvm.BitCast && user.Type().IsPtr(),
		op == llvm.Select, op == llvm.Phi:
		return []flowNode{{user, c.indirect}}
	case op == llvm.ICmp, op == llvm.Load && !c.indirect, op == llvm.Store && user.Operand(0) != c.Value:
		return nil
	case op == llvm.Load && user.Type().IsPtr():
		return []flowNode{{Value: user}}
	case c.indirect:
		return []flowNode{outside}
	case op == llvm.Store:
		return []flowNode{containerAt(user.Operand(1))}
	case op == llvm.Call:
		return c.throughCall(user)
	case op == llvm.Ret:
		return resultsOf(user.Block().Function())
	case op == 0 && user.IsVariable():
		return []flowNode{containerAt(user)}
	case op == 0 && user.IsConstant(): // an array or a struct, in an initializer
		return []flowNode{{Value: user}}
	}
	return []flowNode{outside}
}

// containerAt returns the private variable or the constant that an address lies in.
func containerAt(address llvm.Value) flowNode {
	for address.Opcode() == llvm.GEP {
		address = address.Operand(0)
	}
	if address.Opcode() == llvm.Alloca || address.IsVariable() && address.IsReadOnly() {
		return flowNode{address, true}
	}
	return outside
}

func (c flowNode) throughCall(call llvm.Value) (next []flowNode) {
	callee := call.Callee()
	for i, arg := range call.Args() {
		switch {
		case arg != c.Value:
		case !callee.IsFunction():
			return []flowNode{outside}
		case callee.IsDeclaration():
			next = append(next, throughBuiltin(call, i)...)
		case i < len(callee.Params()):
			next = append(next, flowNode{Value: callee.Param(i)})
		default:
			return []flowNode{outside}
		}
	}
	return next
}

// throughBuiltin relies on no built-in keeping a pointer to a constant.
func throughBuiltin(call llvm.Value, arg int) []flowNode {
	switch {
	case call.CalleeName() == "printf" && arg > 0 && mayPrintAddress(call.Operand(0)):
		return []flowNode{outside}
	case call.Type().IsPtr():
		return []flowNode{{Value: call}}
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

func resultsOf(f llvm.Value) (results []flowNode) {
	for _, user := range f.Users() {
		if user.Opcode() != llvm.Call || user.Callee() != f {
			return []flowNode{outside}
		}
		results = append(results, flowNode{Value: user})
	}
	return results
}

package transform

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/internal/program"
)

const buffersAreDistinct legal.Condition = "distinct/overlap: buffers are different objects only if the launch says so"

// Annotations grow with the square of this.
const maxAliasClasses = 48

// MarkDistinct tells LLVM which accesses go to different objects. Unlike noalias on a parameter, this
// says nothing about calls, so a barrier still orders them all.
func (it *Item) MarkDistinct() {
	g := analysis.NewFlowGraph(it.Func)
	roots, classes := analysis.FindRoots(g), it.aliasClasses()
	var members [maxAliasClasses][]llvm.Value
	for _, inst := range g.Instructions() {
		if address := analysis.Address(inst); !address.IsNil() {
			root := roots.Of(address)
			if class, ok := classes[root]; ok {
				members[class] = append(members[class], inst)
			} else if !root.IsNil() && root.Opcode() == llvm.Alloca {
				members[privateClass] = append(members[privateClass], inst)
			}
		}
	}
	annotateClasses(it.Index.Context(), slices.DeleteFunc(members[:], func(m []llvm.Value) bool { return m == nil }))
}

const (
	privateClass = iota
	sharedClass  // buffers that may overlap
	firstOwnClass
)

func (it *Item) aliasClasses() map[llvm.Value]int {
	classes := map[llvm.Value]int{}
	own := func(param llvm.Value) {
		classes[param] = firstOwnClass + len(classes)%(maxAliasClasses-firstOwnClass)
	}
	own(it.Param(GroupScratch))
	own(it.Param(Tallies))
	for i := range it.Variables {
		own(it.Variable(i))
	}
	for i, arg := range it.Kernel.Args {
		switch isBuffer := arg.Kind == program.ArgGlobal || arg.Kind == program.ArgConstant; {
		case isBuffer && !buffersAreDistinct.Holds(it.Variant.NoAlias):
			classes[it.Arg(i)] = sharedClass
		case isBuffer, arg.Kind == program.ArgLocal:
			own(it.Arg(i))
		}
	}
	return classes
}

// AreDistinct reports whether two buffer arguments are taken for different objects.
func (it *Item) AreDistinct(i, j int) bool {
	return i != j && buffersAreDistinct.Holds(it.Variant.NoAlias)
}

func annotateClasses(c llvm.Context, classes [][]llvm.Value) {
	domain := c.NewAliasDomain()
	scopes := make([]llvm.Node, len(classes))
	for i := range scopes {
		scopes[i] = c.NewAliasScope(domain)
	}
	for i, members := range classes {
		own, others := c.NodeOf(scopes[i]), c.NodeOf(slices.Concat(scopes[:i], scopes[i+1:])...)
		for _, inst := range members {
			inst.Annotate("alias.scope", own)
			inst.Annotate("noalias", others)
		}
	}
}

// MarkInvariant marks the loads of fixed fields of structs passed by value and of image descriptors.
func (it *Item) MarkInvariant() {
	nothing := it.Index.Context().NodeOf()
	var mark func(p llvm.Value)
	mark = func(p llvm.Value) {
		for _, user := range p.Users() {
			switch user.Opcode() {
			case llvm.Load:
				user.Annotate(analysis.Invariant, nothing)
				user.Annotate("invariant.load", nothing)
			case llvm.GEP:
				if !slices.ContainsFunc(user.Operands()[1:], func(v llvm.Value) bool { return !v.IsConstant() }) {
					mark(user)
				}
			}
		}
	}
	for i, arg := range it.Kernel.Args {
		if arg.Kind == program.ArgImage || !it.ByValue[i].IsNil() {
			mark(it.Arg(i))
		}
	}
}

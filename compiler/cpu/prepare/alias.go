package prepare

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/cpu/workitem"
	"trefoil/compiler/llvm"
	"trefoil/internal/program"
)

// annotateAliases tells LLVM which accesses go to different objects. Unlike noalias on a parameter, alias scopes
// say nothing about calls, so a barrier still orders all accesses.
func annotateAliases(fn *workitem.Function) {
	g := analysis.NewFlowGraph(fn.Func)
	objects, classes := analysis.FindUnderlyingObjects(g), findAliasClasses(fn)
	var members [analysis.MaxAliasClasses][]llvm.Value
	for _, access := range g.Find(isAccess) {
		if class, known := classes.of(objects.Of(analysis.Address(access))); known {
			members[class] = append(members[class], access)
		}
	}
	annotateClasses(fn.Index.Context(), slices.DeleteFunc(members[:], func(m []llvm.Value) bool { return m == nil }))
}

func isAccess(inst llvm.Value) bool { return !analysis.Address(inst).IsNil() }

// aliasClasses numbers the underlying objects, such that objects of different classes never overlap.
type aliasClasses map[llvm.Value]int

const (
	privateClass = iota
	sharedClass  // buffers that may overlap
	firstOwnClass
)

func (c aliasClasses) of(object llvm.Value) (class int, known bool) {
	if !object.IsNil() && isAlloca(object) {
		return privateClass, true
	}
	class, known = c[object]
	return class, known
}

func findAliasClasses(fn *workitem.Function) aliasClasses {
	classes := aliasClasses{}
	own := func(param llvm.Value) {
		classes[param] = firstOwnClass + len(classes)%(analysis.MaxAliasClasses-firstOwnClass)
	}
	own(fn.Param(workitem.GroupScratch))
	own(fn.Param(workitem.PrivateCopies))
	for i := range fn.Variables {
		own(fn.Variable(i))
	}
	for i, arg := range fn.Kernel.Args {
		switch isBuffer := arg.Kind == program.ArgGlobal || arg.Kind == program.ArgConstant; {
		case isBuffer && !fn.HasDistinctBuffers():
			classes[fn.Arg(i)] = sharedClass
		case isBuffer, arg.Kind == program.ArgLocal:
			own(fn.Arg(i))
		}
	}
	return classes
}

func annotateClasses(c llvm.Context, classes [][]llvm.Value) {
	domain := c.NewAliasDomain()
	scopes := llvm.Tabulate(len(classes), func(int) llvm.Node { return c.NewAliasScope(domain) })
	for i, members := range classes {
		own, others := c.NodeOf(scopes[i]), c.NodeOf(slices.Concat(scopes[:i], scopes[i+1:])...)
		for _, inst := range members {
			inst.Annotate("alias.scope", own)
			inst.Annotate("noalias", others)
		}
	}
}

package model

import (
	"fmt"
	"slices"
)

// macroNames are everyday words, such as a runtime's own header might give to parameters.
var macroNames = []string{"value", "index", "depth", "size", "width", "offset", "data", "mask", "mode", "coord"}

var (
	// Macros are ints that the build options define. All nodes of one macro in a program must have the same value.
	Macros = macros()
	// VersionGuard takes a block for OpenCL C 3.1, and one for the earlier versions, in which all programs are.
	VersionGuard = &Op{
		format: "#if __OPENCL_C_VERSION__ >= CL_VERSION_3_1\n$0#else\n$1#endif\n",
		run:    func(w *workItem, n *Node, _ int) uint64 { return w.eval(n.Kids[1], 0) },
	}
)

func macros() (ops []*Op) {
	for _, name := range macroNames {
		ops = append(ops, &Op{format: name, run: literal.run})
	}
	return ops
}

func (n *Node) isMacro() bool { return slices.Contains(Macros, n.Op) }

// macroOptions defines the macros that occur in n.
func (n *Node) macroOptions() (options []string) {
	if n.isMacro() {
		return []string{fmt.Sprintf("-D%s=%d", n.Op.format, n.Value)}
	}
	for _, kid := range n.Kids {
		options = append(options, kid.macroOptions()...)
	}
	slices.Sort(options)
	return slices.Compact(options)
}

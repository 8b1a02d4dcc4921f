package frontend

import (
	"fmt"
	"strings"

	"trefoil/compiler/archive"
	"trefoil/compiler/llvm"
)

// A diagnostic is an error at a place in the source, which may be unknown.
type diagnostic struct{ place, message string }

// diagnostics is an error that reads like Clang's log.
type diagnostics []diagnostic

func (d diagnostics) Error() string {
	lines := make([]string, len(d))
	for i, one := range d {
		lines[i] = "error: " + one.message
		if one.place != "" {
			lines[i] = one.place + ": " + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}

// add notes a diagnostic at an instruction, which may be nil.
func (d *diagnostics) add(at llvm.Value, format string, args ...any) {
	one := diagnostic{message: fmt.Sprintf(format, args...)}
	if !at.IsNil() && at.Line() != 0 {
		one.place = fmt.Sprintf("%s:%d", at.FileName(), at.Line())
	}
	if len(*d) < maxErrors {
		*d = append(*d, one)
	}
}

// kernelBodyPrefix begins the name of the function in which Clang puts the body of a kernel.
const kernelBodyPrefix = "__clang_ocl_kern_imp_"

// sourceName returns a symbol's name as the programmer wrote it.
func sourceName(symbol string) string {
	name, _ := archive.Unmangle(withoutInlineSuffix(symbol))
	return strings.TrimPrefix(name, kernelBodyPrefix)
}

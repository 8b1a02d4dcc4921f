package model

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// KernelName is the name of every program's kernel.
const KernelName = "generated"

const prelude = `#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
`

type printer struct {
	definitions strings.Builder // of structures and functions, each before its first use
	structs     map[Type]bool
	functions   map[*Node]string
	indirect    map[*Object]bool // the variables that the current function reaches through pointers
}

// Source returns the kernel as OpenCL C. It declares only the objects that the body uses.
func (p Program) Source() string {
	pr := &printer{structs: map[Type]bool{}, functions: map[*Node]string{}}
	var parameters []string
	var declarations string
	for _, o := range p.Body.freeObjects() {
		if o.Argument {
			parameters = append(parameters, pr.parameter(o, o.Length > 0))
		} else {
			declarations += pr.declaration(o)
		}
	}
	kernel := definition("kernel void "+KernelName, parameters, declarations+pr.print(p.Body))
	return indent(prelude + pr.definitions.String() + kernel)
}

func definition(head string, parameters []string, body string) string {
	return fmt.Sprintf("\n%s(%s) {\n%s}\n", head, cmp.Or(strings.Join(parameters, ", "), "void"), body)
}

func (p *printer) print(n *Node) string {
	if n.Op.print != nil {
		return n.Op.print(p, n)
	}
	return p.expand(n.Op.format, n)
}

func (p *printer) expand(format string, n *Node) string {
	return os.Expand(format, func(key string) string {
		switch key {
		case "T":
			return n.Type.String()
		case "V":
			return strconv.FormatUint(n.Value, 10)
		case "N":
			return p.name(n.Object)
		}
		kid := n.Kids[key[0]-'0']
		if n.Op.infix && kid.Op.infix && kid.Op != cast {
			return "(" + p.print(kid) + ")"
		}
		return p.print(kid)
	})
}

func (p *printer) name(o *Object) string {
	if p.indirect[o] {
		return "(*" + o.Name + ")"
	}
	return o.Name
}

func (p *printer) define(t Type) {
	if t.Kind != Record || p.structs[t] {
		return
	}
	p.structs[t] = true
	p.definitions.WriteString("\ntypedef struct {\n")
	for i, field := range t.Fields() {
		fmt.Fprintf(&p.definitions, "%v f%d;\n", field, i)
	}
	fmt.Fprintf(&p.definitions, "} %v;\n", t)
}

func (p *printer) parameter(o *Object, byPointer bool) string {
	p.define(o.Type)
	switch {
	case o.Volatile:
		plain := *o
		plain.Volatile = false
		return "volatile " + p.parameter(&plain, byPointer)
	case !byPointer:
		return fmt.Sprintf("%v %s", o.Type, o.Name)
	case o.Type.Kind == Pointer:
		return fmt.Sprintf("%vprivate *%s", o.Type, o.Name)
	case o.Restrict:
		return fmt.Sprintf("%vrestrict %s", PointerInto(o), o.Name)
	}
	return fmt.Sprint(PointerInto(o), o.Name)
}

func (p *printer) declaration(o *Object) string {
	text := p.parameter(o, false)
	if o.Space == Local {
		text = "local " + text
	}
	if o.Length > 0 {
		text += fmt.Sprintf("[%d]", o.Length)
	}
	if o.Zeroed && o.Length == 0 && o.Type.IsNumber() {
		text += " = 0"
	} else if o.Zeroed {
		text += " = {}"
	}
	return text + ";\n"
}

func (p *printer) scope(n *Node) string {
	return "{\n" + p.declaration(n.Object) + p.print(n.Kids[0]) + "}"
}

func (p *printer) call(n *Node) string {
	var parameters, arguments []string
	indirect := map[*Object]bool{}
	for _, o := range n.freeObjects() {
		indirect[o] = o.Length == 0
		parameters = append(parameters, p.parameter(o, true))
		arguments = append(arguments, map[bool]string{true: "&"}[indirect[o]]+p.name(o))
	}
	if p.functions[n] == "" {
		p.functions[n] = fmt.Sprint("helper", len(p.functions))
		outer := p.indirect
		p.indirect = indirect
		head := [...]string{"void ", "__attribute__((noinline)) void "}[n.Value] + p.functions[n]
		text := definition(head, parameters, p.print(n.Kids[0]))
		p.definitions.WriteString(text)
		p.indirect = outer
	}
	return fmt.Sprintf("%s(%s)", p.functions[n], strings.Join(arguments, ", "))
}

func indent(source string) string {
	var text strings.Builder
	depth := 0
	for line := range strings.Lines(source) {
		if strings.HasPrefix(line, "}") {
			depth--
		}
		text.WriteString(strings.Repeat("    ", depth) + line)
		if strings.HasSuffix(line, "{\n") {
			depth++
		}
	}
	return text.String()
}

// String returns an expression as OpenCL C.
func (n *Node) String() string { return new(printer).print(n) }

package spirv

import (
	"maps"
	"strings"
)

// decorations holds the operands of each decoration that an id has. A parameter's attributes, of which it
// can have several, are decorations of their own.
type decorations map[string][]uint32

var parameterAttributes = map[uint32]string{2: "ByVal", 4: "NoAlias", 6: "NoWrite"}

func (d decorations) has(name string) bool {
	_, has := d[name]
	return has
}

// number returns the first operand of a decoration, and whether there is one.
func (d decorations) number(name string) (uint32, bool) {
	if operands := d[name]; len(operands) > 0 {
		return operands[0], true
	}
	return 0, false
}

func (r *reader) decorationsOf(id uint32) decorations {
	if r.decorations[id] == nil {
		r.decorations[id] = decorations{}
	}
	return r.decorations[id]
}

func (r *reader) resultDecorations() decorations { return r.decorations[r.resultID] }

func (r *reader) decorate() {
	d, name := r.decorationsOf(r.word()), decorationNames[r.word()]
	if name == "FuncParamAttr" {
		name = parameterAttributes[r.word()]
	}
	d[name] = r.operands
}

func (r *reader) decorateAsGroup() {
	group := r.decorations[r.word()]
	for r.more() {
		maps.Copy(r.decorationsOf(r.word()), group)
	}
}

// A symbol is the name and the linkage of a function or a variable.
type symbol struct {
	name, linkage string
	imported      bool
}

func (s symbol) String() string { return "@" + quote(s.name) }

// resultSymbol returns the symbol that the current instruction defines or imports.
func (r *reader) resultSymbol() symbol {
	const imported, onceOnly = 1, 2
	defer func(saved cursor) { r.cursor = saved }(r.cursor)
	private := symbol{name: strings.TrimPrefix(r.names[r.resultID], "llvm.") + r.fresh(nil).text, linkage: "internal"}
	if r.operands = r.resultDecorations()["LinkageAttributes"]; !r.more() {
		return private
	}
	s, kind := symbol{name: r.linkName()}, r.word()
	if s.imported = kind == imported; kind == onceOnly {
		s.linkage = "weak_odr"
	}
	// The kernel that wraps an entry point takes its name.
	if r.entryPoints.named[s.name] && !s.imported {
		return private
	}
	return s
}

func (r *reader) linkName() string {
	name := r.text()
	r.require(name != "" && !strings.HasPrefix(name, "llvm."), "the name %.80q is reserved", name)
	return name
}

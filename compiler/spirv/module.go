package spirv

import (
	"maps"
	"slices"
	"strings"

	"trefoil/internal/program/il"
)

// hints are the instructions that change no result.
var hints = strings.Fields(`OpNop OpSource OpSourceContinued OpSourceExtension OpMemberName OpLine OpNoLine
	OpModuleProcessed OpDecorationGroup OpMemberDecorate OpGroupMemberDecorate OpMemberDecorateString
	OpDecorateString OpLoopMerge OpSelectionMerge OpLifetimeStart OpLifetimeStop OpAssumeTrueKHR`)

// declarations are the instructions outside functions, but for types and constants.
var declarations = map[string]func(*reader){
	"OpCapability": func(r *reader) {
		name := r.enumerant(capabilityNames)
		r.require(slices.Contains(slices.Collect(maps.Values(il.Capabilities)), name),
			"the capability %s is not supported", name)
	},
	"OpExtension": func(r *reader) {
		name := r.text()
		r.require(slices.Contains(il.Extensions, name), "the extension %.80q is not supported", name)
	},
	"OpMemoryModel": func(r *reader) {
		const physical64, openCL = 2, 2
		r.hasModel = true
		r.require(r.word() == physical64 && r.word() == openCL, "the models must be Physical64 and OpenCL")
	},
	"OpName": func(r *reader) {
		id := r.word()
		r.names[id] = r.text()
	},
	"OpString":             (*reader).readString,
	"OpExtInstImport":      (*reader).importInstructions,
	"OpExtInst":            func(r *reader) { r.require(r.instructionSet() == debugSet, "it is outside a function") },
	"OpEntryPoint":         (*reader).readEntryPoint,
	"OpExecutionMode":      (*reader).readExecutionMode,
	"OpExecutionModeId":    (*reader).readExecutionMode,
	"OpDecorate":           (*reader).decorate,
	"OpDecorateId":         (*reader).decorate,
	"OpGroupDecorate":      (*reader).decorateAsGroup,
	"OpTypeForwardPointer": (*reader).announcePointer,
	"OpVariable":           (*reader).globalVariable,
	"OpConstantSampler":    (*reader).constantSampler,
}

func (r *reader) readModule(instructions []il.Instruction) {
	instructions = slices.DeleteFunc(instructions, func(i il.Instruction) bool {
		return slices.Contains(hints, nameOf(&i))
	})
	functions := r.readOutline(instructions)
	r.cursor = cursor{}
	r.require(r.hasModel, "it has no OpMemoryModel")
	r.writeFunctions(functions)
	for _, entry := range r.entryPoints.all {
		r.writeKernel(entry)
	}
	for _, c := range r.children {
		r.writeChild(c)
	}
}

// readOutline reads all but the bodies of functions, since those may call functions that come later.
func (r *reader) readOutline(instructions []il.Instruction) (functions []*function) {
	for len(instructions) > 0 {
		length := 1
		if r.enter(&instructions[0]); nameOf(r.instruction) == "OpFunction" {
			length = 1 + slices.IndexFunc(instructions, func(i il.Instruction) bool {
				return nameOf(&i) == "OpFunctionEnd"
			})
			r.require(length > 0, "the function has no end")
			functions = append(functions, r.declareFunction(instructions[1:length-1]))
		} else {
			r.readDeclaration(nameOf(r.instruction))
		}
		instructions = instructions[length:]
	}
	return functions
}

func (r *reader) readDeclaration(name string) {
	switch {
	case declarations[name] != nil:
		declarations[name](r)
	case typeDeclarations[name] != nil:
		r.defineType(typeDeclarations[name](r))
	case constants[name] != nil:
		r.defineValue(constants[name](r))
	default:
		r.refuse("this instruction is not supported outside a function")
	}
}

// decorations holds the operands of each decoration that an id has. A parameter's attributes, of which it
// can have several, are decorations of their own.
type decorations map[string][]uint32

// decorationNames holds the decorations that are read. The others are ignored.
var decorationNames = map[uint32]string{
	1: "SpecId", 10: "CPacked", 11: "BuiltIn", 19: "Restrict", 21: "Volatile", 22: "Constant",
	28: "SaturatedConversion", 38: "FuncParamAttr", 39: "FPRoundingMode", 40: "FPFastMathMode",
	41: "LinkageAttributes", 44: "Alignment", 46: "AlignmentId", 4469: "NoSignedWrap", 4470: "NoUnsignedWrap",
}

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

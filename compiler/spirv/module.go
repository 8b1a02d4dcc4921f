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

func (r *reader) readString() {
	text := r.text()
	r.define(r.resultID, text)
	r.entryPoints.noteArgumentTypes(text)
}

package spirv

import (
	"fmt"
	"slices"
	"strings"

	"trefoil/internal/program/il"
)

type instructionSet int

const (
	standardSet instructionSet = iota // OpenCL.std
	debugSet                          // any that changes no result
)

func (r *reader) importInstructions() {
	switch name := r.text(); {
	case name == il.StandardSet:
		r.define(r.resultID, standardSet)
	case strings.HasPrefix(name, "NonSemantic.") || slices.Contains(il.DebugSets, name):
		r.define(r.resultID, debugSet)
	default:
		r.refuse("the instruction set %.80q is not supported", name)
	}
}

func (r *reader) instructionSet() instructionSet {
	return lookUp[instructionSet](r, r.word(), "an instruction set")
}

// irregulars are the instructions of OpenCL.std that are not a call of the function that has their name.
var irregulars = map[string]operation{
	"fclamp": builtIn("clamp", true), "fmax_common": builtIn("max", true), "fmin_common": builtIn("min", true),
	"nan":        builtIn("nan", false),
	"s_upsample": lastUnsigned("upsample"), "shuffle": lastUnsigned("shuffle"), "shuffle2": lastUnsigned("shuffle2"),

	"vloadn": vectorLoad("vload"), "vload_half": vectorLoad("vload_half"), "vload_halfn": vectorLoad("vload_half"),
	"vloada_halfn": vectorLoad("vloada_half"), "vstoren": vectorStore("vstore"),
	"vstore_half": vectorStore("vstore_half"), "vstore_half_r": vectorStore("vstore_half"),
	"vstore_halfn": vectorStore("vstore_half"), "vstore_halfn_r": vectorStore("vstore_half"),
	"vstorea_halfn": vectorStore("vstorea_half"), "vstorea_halfn_r": vectorStore("vstorea_half"),

	"prefetch": func(r *reader) value { return r.call(voidType, "prefetch", readOnly(r.pointer()), r.size()) },
	"printf":   (*reader).printf,
}

func (r *reader) extendedInstruction() value {
	if r.instructionSet() == debugSet {
		return undefined(r.resultType)
	}
	name := standardNames[r.word()]
	r.require(name != "", "OpenCL.std has no such instruction")
	if irregulars[name] != nil {
		return irregulars[name](r)
	}
	name, unsigned := strings.CutPrefix(strings.TrimPrefix(name, "s_"), "u_")
	return builtIn(name, !unsigned)(r)
}

func lastUnsigned(name string) operation {
	return func(r *reader) value {
		var args []value
		for r.more() {
			v := r.value()
			args = append(args, v.withSign(r.more()))
		}
		return r.call(r.resultType, name, args...)
	}
}

func withLength(name string, t *typ) string {
	if t.kind != vectorKind {
		return name
	}
	return fmt.Sprint(name, t.length)
}

func vectorLoad(name string) operation {
	return func(r *reader) value {
		return r.call(r.resultType, withLength(name, r.resultType), r.size(), readOnly(r.pointer()))
	}
}

func vectorStore(name string) operation {
	return func(r *reader) value {
		v, offset, p := r.value(), r.size(), r.pointer()
		function := withLength(name, v.t)
		if r.more() {
			function += r.roundingSuffix(r.word())
		}
		return r.call(voidType, function, v, offset, p)
	}
}

// printf promotes scalars as C does.
func (r *reader) printf() value {
	args := []value{r.toSpace(r.pointer(), constantSpace)}
	for _, arg := range r.values() {
		if arg.t.kind == floatKind {
			arg = r.resize(arg, floatType(64), true)
		}
		args = append(args, arg)
	}
	parameters := args[0].t.text + ", ..."
	r.declare("printf", intType, parameters)
	return r.emit(intType, "call spir_func i32 (%s) @printf(%s)", parameters, list(args, value.String))
}

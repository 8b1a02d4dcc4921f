package transform

import (
	"fmt"
	"math/bits"
	"strings"

	"trefoil/compiler/llvm"
)

// A mathEmitter applies one operation to vectors that fill a register.
type mathEmitter func(b llvm.Builder, args []llvm.Value) llvm.Value

// LowerMath replaces the calls of __cpu_OPERATION_TYPE by instructions, and those of __sleef_FUNCTION_TYPE
// by calls of SLEEF. They may be scalar, or vectors of any length.
func LowerMath(m llvm.Module, machine llvm.Machine) {
	b := m.Context().NewBuilder()
	defer b.Dispose()
	for _, f := range m.Functions() {
		emit, registerBits := mathEmitterFor(f, machine)
		if emit == nil {
			continue
		}
		for _, call := range f.Users() {
			call.Replace(emitByRegisters(b.Before(call), call.Args(), registerBits, emit))
		}
		f.Delete()
	}
}

// mathEmitterFor returns how to lower a function, and the widest vector that this takes; or else nil.
func mathEmitterFor(f llvm.Value, machine llvm.Machine) (mathEmitter, int) {
	words := strings.Split(f.Name(), "_")
	if !f.IsDeclaration() || len(words) < 5 || words[0]+words[1] != "" {
		return nil, 0
	}
	switch instruction, known := avx512Instructions[words[3]]; {
	case words[2] == "cpu" && known:
		return instruction.emit, 512
	case words[2] == "sleef":
		family := sleefFamilyOf(machine)
		return func(b llvm.Builder, args []llvm.Value) llvm.Value { return family.call(b, words[3], args) }, family.widest()
	}
	return nil, 0
}

// emitByRegisters cuts the arguments into vectors of at least 128 bits, and joins the results.
func emitByRegisters(b llvm.Builder, args []llvm.Value, registerBits int, emit mathEmitter) llvm.Value {
	t := args[0].Type()
	if !t.IsVector() {
		for i, arg := range args {
			args[i] = b.Splat(arg, 128/t.Bits())
		}
		return b.Member(emit(b, args), 0)
	}
	size, length := t.Elem().Bits(), t.Len()
	lanes := min(max(1<<bits.Len(uint(length-1)), 128/size), registerBits/size)
	if length > lanes {
		lanes = 1 << (bits.Len(uint(length-1)) - 1)
		low := emitByRegisters(b, laneRanges(b, args, 0, lanes), registerBits, emit)
		high := emitByRegisters(b, laneRanges(b, args, lanes, lanes), registerBits, emit)
		return b.Shuffle(low, high, laneIndices(0, length, length))
	}
	return b.Shuffle(emit(b, laneRanges(b, args, 0, lanes)), llvm.Value{}, laneIndices(0, length, length))
}

// laneRanges returns count lanes of each vector. Its last lane is repeated where it is too short.
func laneRanges(b llvm.Builder, vectors []llvm.Value, first, count int) []llvm.Value {
	ranges := make([]llvm.Value, len(vectors))
	for i, v := range vectors {
		ranges[i] = b.Shuffle(v, llvm.Value{}, laneIndices(first, count, v.Type().Len()))
	}
	return ranges
}

func laneIndices(first, count, length int) []int {
	indices := make([]int, count)
	for i := range indices {
		indices[i] = min(first+i, length-1)
	}
	return indices
}

// avx512Instruction describes a masked intrinsic of LLVM.
type avx512Instruction struct {
	name      string
	immediate int64 // none if zero
	rounds    bool  // whether its form for 512 bits takes a rounding mode
}

var avx512Instructions = map[string]avx512Instruction{
	"scale":      {"mask.scalef", 0, true},
	"exponent":   {"mask.getexp", 0, true},
	"mantissa":   {"mask.getmant", 0b1111, true}, // from 3/4 to 3/2, and a NaN for a negative number
	"reciprocal": {"rcp14", 0, false},
	"rsqrt":      {"rsqrt14", 0, false},
}

func (i avx512Instruction) emit(b llvm.Builder, args []llvm.Value) llvm.Value {
	const currentRounding = 4
	t := args[0].Type()
	c, size := t.Context(), t.Elem().Bits()
	if i.immediate != 0 {
		args = append(args, c.Int(32).Const(i.immediate))
	}
	args = append(args, t.Zero(), c.Int(max(t.Len(), 8)).Const(-1))
	if i.rounds && t.Len()*size == 512 {
		args = append(args, c.Int(32).Const(currentRounding))
	}
	element := map[int]string{32: "ps", 64: "pd"}[size]
	return b.Intrinsic(fmt.Sprintf("llvm.x86.avx512.%s.%s.%d", i.name, element, t.Len()*size), t, args...)
}

// sleefFamily is a set of SLEEF's functions that give the same bits, whatever the other lanes hold.
type sleefFamily struct {
	feature, prefix string
	suffixes        []string // for 128 bits, 256, and so on
}

var sleefFamilies = []sleefFamily{
	{"avx512f", "finz", []string{"avx2128", "avx2", "avx512f"}},
	{"avx2", "finz", []string{"avx2128", "avx2"}},
	{"sse4.1", "cinz", []string{"sse4"}},
}

func sleefFamilyOf(machine llvm.Machine) sleefFamily {
	for _, family := range sleefFamilies {
		if machine.Has(family.feature) {
			return family
		}
	}
	return sleefFamily{"sse2", "cinz", []string{"sse2"}}
}

func (f sleefFamily) widest() int { return 64 << len(f.suffixes) }

// call calls the form of a function of one argument that is accurate to one ULP.
func (f sleefFamily) call(b llvm.Builder, function string, args []llvm.Value) llvm.Value {
	t := args[0].Type()
	size := t.Elem().Bits()
	suffix := f.suffixes[bits.Len(uint(t.Len()*size/256))]
	name := fmt.Sprintf("Sleef_%s_%s%s%d_u10%s", f.prefix, function, map[int]string{32: "f", 64: "d"}[size], t.Len(), suffix)
	callee := b.Block().Function().Module().Declare(name, llvm.Signature(t, t))
	// It is not speculatable, so that the call stays on its rare path.
	callee.AddAttributes(llvm.OnFunction, "memory", "nounwind", "willreturn")
	return b.Call(callee, args...)
}

package x86

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"trefoil/compiler/cpu/target"
	"trefoil/compiler/llvm"
)

// A mathOperation is applied to vectors whose size, in bits, is a power of two in some range.
type mathOperation struct {
	narrowest, widest int
	emit              func(b llvm.Builder, args []llvm.Value) llvm.Value
}

// lowerMath replaces the calls of __cpu_OPERATION_TYPE by instructions, and those of __sleef_FUNCTION_TYPE
// by calls of SLEEF. The operands may be scalars, or vectors of any length.
func lowerMath(e *target.Entry) {
	m := e.IR()
	b := m.Context().NewBuilder()
	for _, f := range m.Functions() {
		operation := mathOperationOf(f, e.Machine)
		if operation.emit == nil {
			continue
		}
		for _, call := range f.Users() {
			call.Replace(operation.apply(b.Before(call), call.Args()))
		}
		f.Delete()
	}
}

func mathOperationOf(f llvm.Value, machine llvm.Machine) mathOperation {
	words := strings.Split(f.Name(), "_")
	switch {
	case !f.IsDeclaration():
	case strings.HasPrefix(f.Name(), "__cpu_"):
		return avx512Operations[words[3]]
	case strings.HasPrefix(f.Name(), "__sleef_"):
		i := slices.IndexFunc(sleefFamilies, func(family sleefFamily) bool { return machine.Has(family.feature) })
		return sleefFamilies[i].operation(words[3])
	}
	return mathOperation{}
}

// apply pads or cuts the arguments to a size that the operation takes, and joins the results.
func (o mathOperation) apply(b llvm.Builder, args []llvm.Value) llvm.Value {
	t := args[0].Type()
	if !t.IsVector() {
		for i, arg := range args {
			args[i] = b.Splat(arg, o.narrowest/t.Bits())
		}
		return b.Member(o.emit(b, args), 0)
	}
	size, length := t.Elem().Bits(), t.Len()
	lanes, all := max(1<<bits.Len(uint(length-1)), o.narrowest/size), laneIndices(0, length, length)
	if lanes*size <= o.widest {
		return b.Shuffle(o.emit(b, laneRanges(b, args, 0, lanes)), llvm.Value{}, all)
	}
	low := o.apply(b, laneRanges(b, args, 0, lanes/2))
	return b.Shuffle(low, o.apply(b, laneRanges(b, args, lanes/2, lanes/2)), all)
}

// laneRanges returns count lanes of each vector. A vector that is too short has its last lane repeated.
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

var avx512Operations = map[string]mathOperation{
	"scale":      {128, 512, avx512Instruction{name: "mask.scalef", rounds: true}.emit},
	"exponent":   {128, 512, avx512Instruction{name: "mask.getexp", rounds: true}.emit},
	"mantissa":   {128, 512, avx512Instruction{name: "mask.getmant", rounds: true, immediate: aroundOne}.emit},
	"reciprocal": {128, 512, avx512Instruction{name: "rcp14"}.emit},
	"rsqrt":      {128, 512, avx512Instruction{name: "rsqrt14"}.emit},
	"lookup":     {512, 512, emitLookup},
}

// aroundOne asks for a mantissa from 3/4 to 3/2, and for a NaN if the number is negative.
const aroundOne = 0b1111

// An avx512Instruction describes a masked intrinsic of LLVM.
type avx512Instruction struct {
	name      string
	immediate int64 // none if zero
	rounds    bool  // whether its form for 512 bits takes a rounding mode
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

// emitLookup takes an index and a table of 16 doubles, each of which is the same in every lane.
func emitLookup(b llvm.Builder, args []llvm.Value) llvm.Value {
	t := args[0].Type()
	halves := []llvm.Value{t.Poison(), t.Poison()}
	for i, entry := range args[1:] {
		halves[i/8] = b.WithMember(halves[i/8], b.Member(entry, 0), i%8)
	}
	index := b.Cast(llvm.BitCast, args[0], t.Context().Int(64).Vector(8))
	return b.Intrinsic("llvm.x86.avx512.vpermi2var.pd.512", t, halves[0], index, halves[1])
}

// A sleefFamily is a set of SLEEF's functions that give the same bits, whatever the other lanes hold.
type sleefFamily struct {
	feature, prefix string
	suffixes        []string // for 128 bits, 256, and so on
}

var sleefFamilies = []sleefFamily{
	{"avx512f", "finz", []string{"avx2128", "avx2", "avx512f"}},
	{"avx2", "finz", []string{"avx2128", "avx2"}},
	{"sse4.1", "cinz", []string{"sse4"}},
	{"sse2", "cinz", []string{"sse2"}}, // every x86-64 processor has it
}

func (f sleefFamily) operation(function string) mathOperation {
	emit := func(b llvm.Builder, args []llvm.Value) llvm.Value { return f.call(b, function, args) }
	return mathOperation{128, 64 << len(f.suffixes), emit}
}

// call calls the form of a function of one argument that is accurate to one ULP.
func (f sleefFamily) call(b llvm.Builder, function string, args []llvm.Value) llvm.Value {
	t, size := args[0].Type(), args[0].Type().Elem().Bits()
	element, suffix := map[int]string{32: "f", 64: "d"}[size], f.suffixes[bits.Len(uint(t.Len()*size/256))]
	name := fmt.Sprintf("Sleef_%s_%s%s%d_u10%s", f.prefix, function, element, t.Len(), suffix)
	callee := b.Block().Function().Module().Declare(name, llvm.Signature(t, t))
	// The callee is not marked speculatable, so that LLVM leaves the call on its rare path.
	callee.AddAttributes(llvm.OnFunction, "memory", "nounwind", "willreturn")
	return b.Call(callee, args...)
}

package frontend

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"trefoil/compiler/llvm"
	"trefoil/internal/protocol"
)

const moduleStart = `OpCapability Addresses
	OpCapability Kernel
	OpCapability Linkage
	OpCapability Vector16
	OpMemoryModel Physical64 OpenCL
`

// translated returns the compiled object of a module in SPIR-V's assembly.
func translated(t *testing.T, text string) llvm.Module {
	t.Helper()
	assembler := exec.Command("spirv-as", "--target-env", "spv1.4", "-o", "-", "-")
	assembler.Stdin = strings.NewReader(moduleStart + text)
	module, err := assembler.Output()
	if err != nil {
		t.Fatalf("spirv-as: %v", err)
	}
	context := llvm.NewContext()
	t.Cleanup(context.Dispose)
	m, err := context.Parse(clean(t, answer(t, protocol.Request{Op: protocol.OpCompile, IL: module})).Bitcode)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestDotProductOfLongVectors(t *testing.T) {
	for length, want := range map[int]string{8: "ret float 4.400000e+01", 16: "ret float 8.800000e+01"} {
		m := translated(t, fmt.Sprintf(`OpDecorate %%f LinkageAttributes "f" Export
			%%float = OpTypeFloat 32
			%%vector = OpTypeVector %%float %d
			%%signature = OpTypeFunction %%float
			%%1 = OpConstant %%float 1
			%%2 = OpConstant %%float 2
			%%3 = OpConstant %%float 3
			%%4 = OpConstant %%float 4
			%%x = OpConstantComposite %%vector %s
			%%y = OpConstantComposite %%vector %s
			%%f = OpFunction %%float None %%signature
			%%entry = OpLabel
			%%product = OpDot %%float %%x %%y
			OpReturnValue %%product
			OpFunctionEnd`, length, strings.Repeat("%1 %2 ", length/2), strings.Repeat("%3 %4 ", length/2)))
		if err := (llvm.Machine{}).Run(m, "instsimplify"); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(m.String(), want) {
			t.Errorf("want %q in:\n%s", want, m)
		}
	}
}

func TestAlignmentGivenByAConstant(t *testing.T) {
	text := translated(t, `OpDecorateId %shared AlignmentId %large
		OpDecorateId %own AlignmentId %small
		%void = OpTypeVoid
		%int = OpTypeInt 32 0
		%global = OpTypePointer CrossWorkgroup %int
		%private = OpTypePointer Function %int
		%signature = OpTypeFunction %void
		%large = OpSpecConstant %int 256
		%small = OpConstant %int 64
		%shared = OpVariable %global CrossWorkgroup
		%f = OpFunction %void None %signature
		%entry = OpLabel
		%own = OpVariable %private Function
		OpReturn
		OpFunctionEnd`).String()
	for _, want := range []string{"global i32 0, align 256", "alloca i32, align 64"} {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

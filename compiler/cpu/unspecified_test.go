package cpu_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// expectFolded specializes the kernel on %n. It expects the code, which computes %x, to fold to a constant.
func expectFolded(t *testing.T, want int32, n uint32, code string) {
	t.Helper()
	got := irAfter(t, "expand-copies", code+"\nstore i32 %x, ptr addrspace(1) %to", fmt.Sprint("n=", n))
	if !strings.Contains(got, fmt.Sprintf("store i32 %d, ptr addrspace(1) %%to", want)) {
		t.Errorf("with n = %d, %q does not give %d:\n%s", n, code, want, got)
	}
}

// OpenCL C masks the count by itself, but SPIR-V does not.
// Breaks: unspecified/shifts
func TestAShiftCountWraps(t *testing.T) {
	expectFolded(t, 24, 35, "%x = shl i32 3, %n")
	expectFolded(t, 5, 32, "%x = lshr i32 5, %n")
	expectFolded(t, -1, 1<<32-1, "%x = ashr i32 -5, %n")
}

// Breaks: unspecified/counts
func TestZeroHasAsManyLeadingAndTrailingZerosAsBits(t *testing.T) {
	expectFolded(t, 32, 0, "%x = call i32 @llvm.ctlz.i32(i32 %n, i1 true)")
	expectFolded(t, 32, 0, "%x = call i32 @llvm.cttz.i32(i32 %n, i1 true)")
	expectFolded(t, -1<<31, 1<<31, "%x = call i32 @llvm.abs.i32(i32 %n, i1 true)")
}

// Clang's casts saturate by themselves, but those of SPIR-V do not.
// Breaks: unspecified/casts
func TestACastOutOfRangeSaturates(t *testing.T) {
	expectFolded(t, math.MaxInt32, math.Float32bits(1e20), "%f = bitcast i32 %n to float  %x = fptosi float %f to i32")
	expectFolded(t, 0, math.Float32bits(-5), "%f = bitcast i32 %n to float  %x = fptoui float %f to i32")
}

// SPIR-V may promise that operands are finite.
// Breaks: unspecified/fast-math
func TestANaNSurvivesFastMath(t *testing.T) {
	const nan = 0x7fc00000
	expectFolded(t, nan, nan, `%f = bitcast i32 %n to float
  %loaded = load float, ptr addrspace(1) %from
  %sum = fadd fast float %loaded, %f
  %x = bitcast float %sum to i32`)
}

// Breaks: unspecified/constants
func TestPoisonInTheSourceIsZero(t *testing.T) {
	expectFolded(t, 7, 7, "%x = add i32 poison, %n")
	expectFolded(t, 0, 1, "%x = extractelement <2 x i32> <i32 4, i32 undef>, i32 %n")
	expectFolded(t, 0, 1, `%v = shufflevector <2 x i32> <i32 4, i32 5>, <2 x i32> poison, <2 x i32> <i32 0, i32 poison>
  %x = extractelement <2 x i32> %v, i32 %n`)
}

// Optimized SPIR-V may hold a vector in a register while its memory changes. The store must undo that change.
// Breaks: components/no-write-between
func TestAVectorIsStoredWholeIfMemoryChangedAfterItsLoad(t *testing.T) {
	for between, want := range map[string]bool{"": false, "store i32 9, ptr addrspace(1) %in\n": true} {
		got := irAfter(t, "narrow-component-stores", "%v = load <4 x i32>, ptr addrspace(1) %out\n"+between+`
  %changed = insertelement <4 x i32> %v, i32 %n, i32 2
  store <4 x i32> %changed, ptr addrspace(1) %out`[1:], "!NoAlias")
		if strings.Contains(got, "store <4 x i32>") != want {
			t.Errorf("storing the whole vector must be %t:\n%s", want, got)
		}
	}
}

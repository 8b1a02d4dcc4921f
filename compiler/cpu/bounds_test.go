package cpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"trefoil/compiler/analysis"
	"trefoil/compiler/cpu/workitem"
	"trefoil/compiler/pass"
	"trefoil/internal/abi"
	"trefoil/internal/protocol"
)

const storeAtIndex = `
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %index
  store i32 1, ptr addrspace(1) %at`

// expectBounds takes code that computes %index, and no bounds if it must have none.
func expectBounds(t *testing.T, code string, want ...protocol.AccessBounds) {
	t.Helper()
	got := codeOf(t, code+storeAtIndex, singleVectors)
	if diff := cmp.Diff(want, got.AccessBounds); diff != "" || got.CanProveInBounds != (want != nil) {
		t.Errorf("CanProveInBounds is %v for %s\n%s", got.CanProveInBounds, code, diff)
	}
}

// Breaks: bounds/all
func TestAccessBounds(t *testing.T) {
	const atID = "  %index = add i64 %id, 0"
	expectBounds(t, atID, protocol.AccessBounds{Bytes: 4, Steps: [3]uint64{4}})
	expectBounds(t, "%index = add i64 0, 5", protocol.AccessBounds{Bytes: 24})
	expectBounds(t, "%a = mul i32 %int, 3  %b = add i32 %a, 2  %index = sext i32 %b to i64",
		protocol.AccessBounds{Bytes: 12, Steps: [3]uint64{12}})
	expectBounds(t, `%p = getelementptr i32, ptr addrspace(1) %out, i64 9  store i32 2, ptr addrspace(1) %p
  %index = shl i64 %id, 1`, protocol.AccessBounds{Bytes: 40, Steps: [3]uint64{8}})
	for name, code := range map[string]string{
		"below the id":        "%index = sub i64 %id, 1",
		"far above the id":    "%index = add i64 %id, 4294967296",
		"a step that wraps":   "%index = mul i64 %id, 4294967297",
		"a wrap and back":     "%a = add i32 %int, -1  %b = zext i32 %a to i64  %index = add i64 %b, 1",
		"a signed byte":       "%a = trunc i64 %id to i8  %index = sext i8 %a to i64",
		"an argument":         "%index = zext i32 %n to i64",
		"a loaded index":      "%index = load i64, ptr addrspace(1) %in",
		"a loaded pointer":    "%p = load ptr, ptr addrspace(1) %in  store i32 2, ptr %p" + atID,
		"a misaligned vector": "store <4 x i32> zeroinitializer, ptr addrspace(1) %from" + atID,
		"a trap":              "call void @llvm.trap()" + atID,
	} {
		t.Run(name, func(t *testing.T) { expectBounds(t, code) })
	}
}

// The index equals the id only until the narrow product wraps, at an id of about four million.
//
// Breaks: bounds/wrap
func TestAnExtendedOperandMayWrapAlthoughTheTotalIsSmall(t *testing.T) {
	expectBounds(t, `%narrow = mul i32 %int, 1000
  %extended = zext i32 %narrow to i64
  %wide = mul i64 %id, 999
  %index = sub i64 %extended, %wide`)
}

// Breaks: bounds/offset
func TestARangeWithAnOffsetHasNoAccessBounds(t *testing.T) {
	for settings, want := range map[string]bool{"IDs32": true, "!IDs32": false} {
		if got := codeOf(t, storeToOutput, settings).CanProveInBounds; got != want {
			t.Errorf("CanProveInBounds is %t with %s", got, settings)
		}
	}
}

func TestAccessBoundsFitUpToTheirLastByte(t *testing.T) {
	b, global := protocol.AccessBounds{Bytes: 8, Steps: [3]uint64{4, 100, 1 << 40}}, [3]uint64{10, 3, 1}
	if !b.Fits(global, 244) || b.Fits(global, 243) || b.Fits([3]uint64{1, 1, 1<<24 + 1}, 1<<20) {
		t.Errorf("%v must take 244 bytes in the range %v, and no step may overflow", b, global)
	}
}

// An index computes an integer from two global ids, as a signed number.
type index func(x, y int64) int64

// drawIndex appends the instructions of a random expression to some code, and returns the name of its value.
func drawIndex(t *rapid.T, code *strings.Builder, bits, depth int) (string, index) {
	emit := func(value index, format string, args ...any) (string, index) {
		name := fmt.Sprintf("%%v%d", code.Len())
		fmt.Fprintf(code, "%s = %s\n", name, fmt.Sprintf(format, args...))
		return name, func(x, y int64) int64 { return analysis.Wrap(value(x, y), bits) }
	}
	op := "id"
	if depth > 0 {
		op = rapid.SampledFrom([]string{"cast", "mul", "add", "sub", "offset", "id"}).Draw(t, "op")
	}
	switch op {
	case "id":
		dim := rapid.IntRange(0, 1).Draw(t, "dim")
		id := func(x, y int64) int64 { return []int64{x, y}[dim] }
		cast := map[bool]string{true: "bitcast", false: "trunc"}[bits == 64]
		return emit(id, "%s i64 %s to i%d", cast, []string{"%id", "%y"}[dim], bits)
	case "cast":
		from := rapid.SampledFrom([]int{32, 64, 16}).Filter(func(n int) bool { return n != bits }).Draw(t, "from")
		name, a := drawIndex(t, code, from, depth-1)
		if op = "trunc"; from < bits {
			op = rapid.SampledFrom([]string{"zext", "sext"}).Draw(t, "extension")
		}
		mask := map[bool]int64{true: 1<<from - 1, false: -1}[op == "zext"]
		return emit(func(x, y int64) int64 { return a(x, y) & mask }, "%s i%d %s to i%d", op, from, name, bits)
	}
	left, a := drawIndex(t, code, bits, depth-1)
	if op == "add" || op == "sub" {
		right, b := drawIndex(t, code, bits, depth-1)
		sign := map[string]int64{"add": 1, "sub": -1}[op]
		return emit(func(x, y int64) int64 { return a(x, y) + sign*b(x, y) }, "%s i%d %s, %s", op, bits, left, right)
	}
	constants := []int64{2, 3, 1000, 999, -1, -999, 1 << 16, 1 << 28, 1<<31 - 1, 1 << 31, 1 << 32, 1<<62 + 1}
	n := analysis.Wrap(rapid.SampledFrom(constants).Draw(t, "constant"), bits)
	if op == "mul" {
		return emit(func(x, y int64) int64 { return a(x, y) * n }, "mul i%d %s, %d", bits, left, n)
	}
	return emit(func(x, y int64) int64 { return a(x, y) + n }, "add i%d %s, %d", bits, left, n)
}

// drawLargestRange returns a range that the bounds accept for some buffer, and the least size of that buffer.
func drawLargestRange(t *rapid.T, b protocol.AccessBounds) (global [3]uint64, size uint64) {
	global, size = [3]uint64{1, 1, 1}, b.Bytes
	for _, dim := range rapid.Permutation([]int{0, 1}).Draw(t, "order") {
		room := min((abi.Limit32-size)/max(b.Steps[dim], 1), abi.Limit32-1)
		last := room >> rapid.IntRange(0, 31).Draw(t, "shift")
		global[dim], size = last+1, size+last*b.Steps[dim]
	}
	return global, size
}

func TestAccessBoundsHoldForRandomIndices(t *testing.T) {
	bounded := 0
	rapid.Check(t, func(t *rapid.T) {
		var code strings.Builder
		name, value := drawIndex(t, &code, 64, rapid.IntRange(2, 4).Draw(t, "depth"))
		// To take most of the id's factor away again leaves parts that are larger than the whole.
		less := max(value(1, 0)-value(0, 0)-1, 0) * rapid.Int64Range(0, 1).Draw(t, "cancel")
		fmt.Fprintf(&code, "%%less = mul i64 %%id, %d  %%index = sub i64 %s, %%less", less, name)
		source := "%y = call i64 @__global_id_1()\n" + code.String() + storeAtIndex
		var all []protocol.AccessBounds
		compileUpTo(t, "bound-accesses", source, "range=2", func(unit pass.Unit) {
			all = unit.(*workitem.Function).AccessBounds
		})
		if all == nil || all[0].Bytes > abi.Limit32 {
			return
		}
		bounded++
		global, size := drawLargestRange(t, all[0])
		if !all[0].Fits(global, size) || all[0].Fits(global, size-1) {
			t.Fatalf("%+v must take %d bytes in the range %v", all[0], size, global)
		}
		for _, x := range []uint64{0, global[0] - 1, rapid.Uint64Range(0, global[0]-1).Draw(t, "x")} {
			for _, y := range []uint64{0, global[1] - 1, rapid.Uint64Range(0, global[1]-1).Draw(t, "y")} {
				if offset := uint64(4 * (value(int64(x), int64(y)) - less*int64(x))); offset > size-4 {
					t.Fatalf("(%d, %d) stores at %d, past %+v in %v:\n%s", x, y, offset, all[0], global, source)
				}
			}
		}
	})
	if bounded == 0 {
		t.Error("no index had bounds")
	}
}

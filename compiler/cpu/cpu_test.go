package cpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trefoil/compiler/cpu"
	"trefoil/compiler/cpu/plan"
)

// singleVectors keeps each loop of a kernel to one copy.
const singleVectors = "-unroll-and-jam -scalar-epilogue"

// gridStrideLoop returns a loop that computes %next from %x, as its counter %i steps by %n.
func gridStrideLoop(body string) string {
	return `br label %loop
loop:
  %i = phi i32 [ %int, %start ], [ %further, %loop ]
  %x = phi i32 [ %int, %start ], [ %next, %loop ]
` + body + `
  %further = add i32 %i, %n
  %again = icmp ult i32 %further, 1000000
  br i1 %again, label %loop, label %end
end:
  store i32 %next, ptr addrspace(1) %to`
}

func TestOnlyALoadWithALargeStrideIsPrefetched(t *testing.T) {
	for index, want := range map[string]bool{"%i": true, "%x": false} {
		code := assembly(t, gridStrideLoop(`%at = getelementptr i32, ptr addrspace(1) %in, i32 `+index+`
  %loaded = load i32, ptr addrspace(1) %at
  %next = add i32 %x, %loaded`), singleVectors)
		if got := strings.Contains(code, "prefetch"); got != want {
			t.Errorf("with the index %s, prefetching is %t", index, got)
		}
	}
}

func TestOnlyAFewConstantsLeaveTheirLoop(t *testing.T) {
	limit := planOf(t, storeToOutput, "").Item.Target.MaxHoistedConstants
	for count, want := range map[int]bool{3: true, limit: false} {
		body := "%x0 = add i32 %x, 1\n"
		for i := range count {
			body += fmt.Sprintf("%%y%d = mul i32 %%x%[1]d, %%x%[1]d\n", i)
			body += fmt.Sprintf("%%x%d = xor i32 %%y%d, %d\n", i+1, i, 1000+i)
		}
		code := assembly(t, gridStrideLoop(body+fmt.Sprintf("%%next = add i32 %%x%d, %%i", count)), singleVectors)
		inLoop := code[strings.Index(code, "vpmulld"):strings.LastIndex(code, "vpmulld")]
		if got := !strings.Contains(inLoop, "(%rip)"); got != want {
			t.Errorf("with %d constants, hoisting is %t", count, got)
		}
	}
}

func TestOptionsKeepTheValidWords(t *testing.T) {
	want := cpu.Options{
		Off: map[string]bool{"widen": true}, Verify: true, Audit: true, Force: plan.Choice{"unroll": 2, "stream": 0},
	}
	words := []string{"", "-split-regions", "-lunch", "widen", "depth=2", "width", "width=-1", "dim=256"}
	for _, faulty := range words {
		got, err := cpu.ParseOptions("-widen,unroll=2," + faulty + ",verify,audit,stream=0")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("with %q: %s", faulty, diff)
		}
		if strings.Contains(fmt.Sprint(err), fmt.Sprintf("ignoring %q", faulty)) != (faulty != "") {
			t.Errorf("with %q, the error is %v", faulty, err)
		}
	}
}

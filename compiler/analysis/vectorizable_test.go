package analysis_test

import "testing"

func TestAVectorizableLoopCarriesOnlyIntegerReductions(t *testing.T) {
	const at, carried = "  %at = getelementptr i32, ptr %p, i32 %k  ", ", %start ], [ %t, %loop ]"
	for body, want := range map[string]bool{
		at + "store i32 %k, ptr %at": true,
		"%s = phi i32 [ 0" + carried + at + "%x = load i32, ptr %at  %t = add i32 %s, %x":                   true,
		"%s = phi float [ 0.0" + carried + at + "%x = load float, ptr %at  %t = fadd float %s, %x":          false,
		at + "%x = load i32, ptr %at  %after = getelementptr i32, ptr %at, i32 1  store i32 %x, ptr %after": false,
		"%far = mul i32 %k, %n  %at = getelementptr i32, ptr %p, i32 %far  store i32 %k, ptr %at":           false,
	} {
		g := parse(t, usualParams, `
  br label %loop
loop:
  %k = phi i32 [ 0, %start ], [ %next, %loop ]
  `+body+`
  %next = add i32 %k, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret void`)
		if g.IsVectorizable(g.Loops[0], 32) != want {
			t.Errorf("IsVectorizable is %t for %s", !want, body)
		}
	}
}

package analysis_test

import (
	"fmt"
	"testing"
)

func TestTripsAreGuessedAlikeInBothDirections(t *testing.T) {
	const usualBound = 64
	for _, c := range []struct {
		first, step, last string
		want              float64
	}{
		{"0", "1", "%n", usualBound}, {"%n", "-1", "0", usualBound},
		{"0", "2", "20", 10}, {"20", "-2", "0", 10},
		{"0", "1", "%few", 4}, {"%few", "-1", "0", 4},
	} {
		g := parse(t, usualParams, fmt.Sprintf(`
  %%few = and i32 %%n, 7
  br label %%loop
loop:
  %%i = phi i32 [ %s, %%start ], [ %%next, %%loop ]
  %%next = add i32 %%i, %s
  %%more = icmp ne i32 %%next, %s
  br i1 %%more, label %%loop, label %%end
end:
  ret void`, c.first, c.step, c.last))
		if got := g.TripCount(g.Loops[0]); got != c.want {
			t.Errorf("from %s to %s: %v trips, want %v", c.first, c.last, got, c.want)
		}
	}
}

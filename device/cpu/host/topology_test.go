package host

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestUnits(t *testing.T) {
	for _, c := range []struct {
		threads string
		quota   uint64
		want    []Unit
	}{
		{"", math.MaxUint64, []Unit{{2}, {3}, {6}, {7}}},
		{"", 2, []Unit{{2, 3}, {6, 7}}},
		{"1", 2, []Unit{{2, 3, 6, 7}}},
		{"6", 2, []Unit{{2}, {2}, {3}, {6}, {6}, {7}}},
		{"0", 1, []Unit{{2, 3, 6, 7}}},
	} {
		t.Setenv("TREFOIL_THREADS", c.threads)
		if diff := cmp.Diff(c.want, ChooseUnits([]int{2, 3, 6, 7}, c.quota, 1024)); diff != "" {
			t.Errorf("TREFOIL_THREADS=%s with a quota of %d: %s", c.threads, c.quota, diff)
		}
	}
}

package random

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestSeedFixesTheKernel(t *testing.T) {
	for seed := range uint64(10) {
		_, first := Program(seed)
		if _, second := Program(seed); first.Job.Source != second.Job.Source {
			t.Errorf("seed %d gave two kernels", seed)
		}
	}
}

// A form that the model nearly always refuses would drop out of the tests unnoticed.
func TestKernelsAreRarelyRefusedAndUseEveryFeature(t *testing.T) {
	const count = 200
	var sources strings.Builder
	refusals := map[string]int{}
	for seed := range uint64(count) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		if c, err := g.program().Case(); err != nil {
			refusals[err.Error()]++
		} else {
			sources.WriteString(c.Job.Source)
		}
	}
	t.Log(refusals)
	for reason, n := range refusals {
		if n > count/10 {
			t.Errorf("%d of %d kernels were refused for %s", n, count, reason)
		}
	}
	for feature := range strings.FieldsSeq(`barrier break continue after inside switch while return helper noinline
		k1 mine shared tally tickets alias Record vload constant gap common work_group_ atom_ double char float4`) {
		if !strings.Contains(sources.String(), feature) {
			t.Errorf("no kernel has %q", feature)
		}
	}
}

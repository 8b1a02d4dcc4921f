package random

import (
	"math/rand/v2"
	"regexp"
	"slices"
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

// features are patterns that show each feature in a kernel's options and source.
var features = strings.Fields(`barrier break continue after inside switch while return helper noinline k1 mine shared
	tally tickets alias Record vload constant gap common work_group_ atom_ double char float4
	vectors\d \.(lo|hi|even|odd) \]\[ \.[xyzw]+\s.?= \s[-+*^]=\s
	edge\d unset\d \)as_float as_u?[a-z]+4\(\(\(u?[a-z]+3
	lock\d local\s.*lock\d which\d number\d ticket\s atomic_flag volatile\suint\sheld cmpxchg\(.*old
	ready\d carry\d posted\d mark\d sub_group_ bytes\d written\d counts\d same\d
	packed\d cursor\d &in\d.*\s-\s&in twin\d placed\d Table\d stirred\d round\d+\s<\s\d{3} #pragma\sunroll\n
	#pragma\sunroll\s\d inline\svoid inline\skernel \.5L float\s[a-z]+f\(
	constant.*\*global\skept global.*\*global\skept moves\d denorms-are-zero fmod\( remainder\( fdim\( ldexp\( fma\(
	host\d get_max_sub_group_size get_num_sub_groups get_enqueued_num_sub_groups \(get_enqueued_local_size\(.\)\)
	-D[a-z]+= (?s)-D[a-z]+=.*overloadable CL_VERSION_3_1`)

// A form that the model nearly always refuses would drop out of the tests unnoticed.
func TestKernelsAreRarelyRefusedAndUseEveryFeature(t *testing.T) {
	const count = 500
	var sources []string
	refusals := map[string]int{}
	for seed := range uint64(count) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		if c, err := g.program().Case(); err != nil {
			refusals[err.Error()]++
		} else {
			sources = append(sources, c.Job.Options+"\n"+c.Job.Source)
		}
	}
	t.Log(refusals)
	for reason, n := range refusals {
		if n > count/20 {
			t.Errorf("%d of %d kernels were refused for %s", n, count, reason)
		}
	}
	for _, feature := range features {
		pattern := regexp.MustCompile(feature)
		users := slices.DeleteFunc(slices.Clone(sources), func(s string) bool { return !pattern.MatchString(s) })
		t.Logf("%4.1f%% of kernels have %s", 100*float64(len(users))/float64(len(sources)), feature)
		if len(users) == 0 {
			t.Errorf("no kernel has %s", feature)
		}
	}
}

// The search for races trusts critical sections to commute, and sub-groups to have any size.
func TestResultsDoNotDependOnOrder(t *testing.T) {
	for seed := range uint64(150) {
		if p, c := Program(seed); p.OrderMatters(c) {
			t.Errorf("seed %d has other results in another order", seed)
		}
	}
}

func TestFeaturesCanBeLeftOut(t *testing.T) {
	pattern := regexp.MustCompile(
		`(edge|unset|ready|posted|bytes|lock|vectors|mark|placed|twin|kept|exact|host)\d|sub_group|unroll|\.5L|` +
			`overloadable|CL_VERSION`)
	for seed := range uint64(60) {
		if _, c := Program(seed, Optional...); pattern.MatchString(c.Job.Source) {
			t.Errorf("seed %d has %s", seed, pattern.FindString(c.Job.Source))
		}
	}
}

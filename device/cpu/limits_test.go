package cpu

import (
	"math"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func TestLimits(t *testing.T) {
	const root = "sys/fs/cgroup/"
	for name, c := range map[string]struct {
		files map[string]string
		want  Limits
	}{
		"no control groups": {nil, Limits{math.MaxUint64, physicalMemory()}},
		"no limit": {map[string]string{
			"proc/self/cgroup": "0::/a\n", root + "a/cpu.max": "max 100000\n", root + "a/memory.max": "max\n",
		}, Limits{math.MaxUint64, physicalMemory()}},
		"an ancestor is stricter": {map[string]string{
			"proc/self/cgroup":     "0::/a/b:c\n",
			root + "a/b:c/cpu.max": "250000 100000\n", root + "a/b:c/memory.max": "900000\n",
			root + "a/cpu.max": "800000 100000\n", root + "a/memory.max": "700000\n",
		}, Limits{3, 700000}},
		"version 1 in a container": {map[string]string{
			"proc/self/cgroup":                     "5:pids:/docker/x\n4:memory:/docker/x\n3:cpu,cpuacct:/docker/x\n",
			root + "memory/memory.limit_in_bytes":  "4096\n",
			root + "cpu,cpuacct/cpu.cfs_quota_us":  "50000\n",
			root + "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
		}, Limits{1, 4096}},
	} {
		files := fstest.MapFS{}
		for path, text := range c.files {
			files[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := readLimits(files); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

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
		if diff := cmp.Diff(c.want, ChooseUnits([]int{2, 3, 6, 7}, c.quota)); diff != "" {
			t.Errorf("TREFOIL_THREADS=%s with a quota of %d: %s", c.threads, c.quota, diff)
		}
	}
}

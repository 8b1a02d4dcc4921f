package host

import (
	"math"
	"testing"
	"testing/fstest"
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

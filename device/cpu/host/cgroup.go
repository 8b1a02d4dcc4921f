package host

import (
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

var systemFiles = os.DirFS("/")

// Limits is what the machine and the process's control groups allow the process.
type Limits struct {
	CPUs   uint64 // the quota of CPU time, rounded up
	Memory uint64
}

// ReadLimits returns the limits of this process.
func ReadLimits() Limits { return readLimits(systemFiles) }

// readLimits takes the least of the limits on the process's control groups and their ancestors, in cgroup v1 and v2.
// In a container only the root of the hierarchy may be visible.
func readLimits(files fs.FS) Limits {
	l := Limits{CPUs: math.MaxUint64, Memory: physicalMemory()}
	for line := range strings.SplitSeq(readText(files, "proc/self/cgroup"), "\n") {
		_, rest, _ := strings.Cut(line, ":")
		controllers, group, _ := strings.Cut(rest, ":")
		if controllers != "" && !slices.ContainsFunc(strings.Split(controllers, ","), isLimiting) {
			continue
		}
		for group = path.Clean("/" + group); ; group = path.Dir(group) {
			l.tighten(files, path.Join("sys/fs/cgroup", controllers, group), controllers == "")
			if group == "/" {
				break
			}
		}
	}
	return l
}

func isLimiting(controller string) bool { return controller == "cpu" || controller == "memory" }

func (l *Limits) tighten(files fs.FS, folder string, unified bool) {
	read := func(name string) string { return readText(files, folder+"/"+name) }
	var memory, quota, period string
	if unified {
		memory = read("memory.max")
		quota, period, _ = strings.Cut(read("cpu.max"), " ")
	} else {
		memory, quota, period = read("memory.limit_in_bytes"), read("cpu.cfs_quota_us"), read("cpu.cfs_period_us")
	}
	if bytes := parseLimit(memory); bytes > 0 {
		l.Memory = min(l.Memory, bytes)
	}
	if q, p := parseLimit(quota), parseLimit(period); q > 0 && p > 0 {
		l.CPUs = min(l.CPUs, (q-1)/p+1)
	}
}

// parseLimit returns zero for a text that means no limit: "max", -1, or that of a missing file.
func parseLimit(text string) uint64 {
	n, _ := strconv.ParseUint(text, 10, 64)
	return n
}

func physicalMemory() uint64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // It only fails for a bad address.
	return info.Totalram * uint64(info.Unit)
}

// readText returns the content of a file in /proc or /sys, or "" if there is none.
func readText(files fs.FS, name string) string {
	content, _ := fs.ReadFile(files, name)
	return strings.TrimSpace(string(content))
}

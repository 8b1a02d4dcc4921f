package cpu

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

// limits is what the machine and the process's control groups allow it.
type limits struct {
	cpus   uint64 // the quota of CPU time, rounded up
	memory uint64
}

// readLimits takes the least of the limits on the process's groups and their ancestors, in both
// versions of the hierarchy. A container may see only the last of them, at the root.
func readLimits(files fs.FS) limits {
	l := limits{cpus: math.MaxUint64, memory: physicalMemory()}
	for line := range strings.SplitSeq(readText(files, "proc/self/cgroup"), "\n") {
		_, rest, _ := strings.Cut(line, ":")
		controllers, group, _ := strings.Cut(rest, ":")
		if controllers != "" && !slices.ContainsFunc(strings.Split(controllers, ","), isLimiting) {
			continue
		}
		for group = path.Clean("/" + group); ; group = path.Dir(group) {
			l.narrow(files, path.Join("sys/fs/cgroup", controllers, group), controllers == "")
			if group == "/" {
				break
			}
		}
	}
	return l
}

func isLimiting(controller string) bool { return controller == "cpu" || controller == "memory" }

func (l *limits) narrow(files fs.FS, folder string, unified bool) {
	read := func(name string) string { return readText(files, folder+"/"+name) }
	var memory, quota, period string
	if unified {
		memory = read("memory.max")
		quota, period, _ = strings.Cut(read("cpu.max"), " ")
	} else {
		memory, quota, period = read("memory.limit_in_bytes"), read("cpu.cfs_quota_us"), read("cpu.cfs_period_us")
	}
	if bytes := positive(memory); bytes > 0 {
		l.memory = min(l.memory, bytes)
	}
	if q, p := positive(quota), positive(period); q > 0 && p > 0 {
		l.cpus = min(l.cpus, divideUp(q, p))
	}
}

// positive returns zero for what stands for no limit: "max", -1, or a missing file.
func positive(text string) uint64 {
	n, _ := strconv.ParseUint(text, 10, 64)
	return n
}

func physicalMemory() uint64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // It only fails for a bad address.
	return info.Totalram * uint64(info.Unit)
}

// readText returns the content of a file of the kernel's, or "" if it has none of that name.
func readText(files fs.FS, name string) string {
	content, _ := fs.ReadFile(files, name)
	return strings.TrimSpace(string(content))
}

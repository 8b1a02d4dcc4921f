package host

import (
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"unsafe"

	"trefoil/cl"
	"trefoil/internal/settings"
	"trefoil/internal/thread"
)

// Unit is a compute unit: the CPUs to which one worker is bound while it sleeps.
type Unit []int

// AllowedCPUs returns the CPUs that the process may use.
func AllowedCPUs() (cpus []int) {
	for cpu := range int(unsafe.Sizeof(thread.Affinity)) * 8 {
		if thread.Affinity.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// ChooseUnits divides the CPUs among compute units: as many as TREFOIL_THREADS says, or else as the quota allows.
func ChooseUnits(cpus []int, quota uint64, maxUnits int) []Unit {
	count := int(min(uint64(len(cpus)), quota))
	if text := settings.Getenv("TREFOIL_THREADS"); text != "" {
		if n, err := strconv.Atoi(text); err == nil && n >= 1 && n <= maxUnits {
			count = n
		} else {
			settings.Refuse("TREFOIL_THREADS", fmt.Sprintf("a number from 1 to %d", maxUnits))
		}
	}
	units := make([]Unit, count)
	for i := range units {
		first, end := i*len(cpus)/count, (i+1)*len(cpus)/count
		units[i] = cpus[first:max(end, first+1)]
	}
	return units
}

// cacheLevels gives the level of each affinity domain that is a cache.
var cacheLevels = map[uint64]string{
	cl.DeviceAffinityDomainL1Cache: "1",
	cl.DeviceAffinityDomainL2Cache: "2",
	cl.DeviceAffinityDomainL3Cache: "3",
	cl.DeviceAffinityDomainL4Cache: "4",
}

// CacheSize returns the size of a CPU's last-level cache. sysconf would give the sum over a whole socket.
func CacheSize(cpu int) uint64 {
	for index := 3; index >= 0; index-- {
		size := readText(systemFiles, fmt.Sprintf("sys/devices/system/cpu/cpu%d/cache/index%d/size", cpu, index))
		if kilobytes := parseLimit(strings.TrimSuffix(size, "K")); kilobytes > 0 {
			return kilobytes << 10
		}
	}
	return 8 << 20
}

// domainOf names the instance of an affinity domain that a CPU is in, or returns "" if there is none.
func domainOf(cpu int, domain uint64) string {
	folder := fmt.Sprintf("sys/devices/system/cpu/cpu%d", cpu)
	if domain == cl.DeviceAffinityDomainNUMA {
		if nodes, _ := fs.Glob(systemFiles, folder+"/node*"); len(nodes) > 0 {
			return path.Base(nodes[0])
		}
		return ""
	}
	for index := 0; ; index++ {
		cache := fmt.Sprintf("%s/cache/index%d/", folder, index)
		if level := readText(systemFiles, cache+"level"); level == "" || level == cacheLevels[domain] {
			return readText(systemFiles, cache+"shared_cpu_list")
		}
	}
}

// GroupUnits returns the units in each instance of an affinity domain.
func GroupUnits(units []Unit, domain uint64) (groups [][]Unit) {
	indices := map[string]int{}
	for _, u := range units {
		instance := domainOf(u[0], domain)
		if _, known := indices[instance]; !known {
			indices[instance] = len(groups)
			groups = append(groups, nil)
		}
		groups[indices[instance]] = append(groups[indices[instance]], u)
	}
	return groups
}

package host

// #include <unistd.h>
import "C"

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"trefoil/internal/cpuid"
	"trefoil/internal/protocol"
	"trefoil/internal/settings"
)

// levels holds the levels of the x86-64 psABI, each with LLVM's names for the CPUs that reach it.
var levels = []struct {
	instructions string
	vectorBytes  uint32
	cpus         string
}{
	{"SSE2", 16, "x86-64 core2 penryn"},
	{"SSE4.2", 16, "x86-64-v2 nehalem westmere sandybridge ivybridge silvermont goldmont tremont btver2"},
	{"AVX2", 32, "x86-64-v3 haswell broadwell skylake alderlake raptorlake meteorlake arrowlake " +
		"sierraforest znver1 znver2 znver3"},
	{"AVX-512", 64, "x86-64-v4 skylake-avx512 cascadelake cooperlake icelake-client icelake-server " +
		"tigerlake rocketlake sapphirerapids emeraldrapids graniterapids znver4 znver5"},
}

// pciVendors holds the values of CL_DEVICE_VENDOR_ID.
var pciVendors = map[string]uint32{"GenuineIntel": 0x8086, "AuthenticAMD": 0x1022, "HygonGenuine": 0x1d94}

// DescribeProcessor describes the host's processor.
func DescribeProcessor() Processor {
	info := readCPUInfo()
	name, index := chooseCPU(cpuid.Level())
	clock, _ := strconv.ParseFloat(info["cpu MHz"], 64) // Zero stands for unknown.
	level := levels[index]
	instructions := level.instructions
	if name != "host" {
		instructions += ", as " + name
	}
	return Processor{
		Target: protocol.Target{
			CPU: name, VectorBytes: level.vectorBytes, Host: cpuid.Signature(), Baseline: strings.Fields(level.cpus)[0],
		},
		Name:   fmt.Sprintf("%s (%s)", cmp.Or(info["model name"], "x86-64 processor"), instructions),
		Vendor: info["vendor_id"], VendorID: pciVendors[info["vendor_id"]],
		ClockMHz:      uint32(clock),
		CacheLineSize: uint32(max(C.sysconf(C._SC_LEVEL1_DCACHE_LINESIZE), 64)),
	}
}

// FastNonTemporal reports whether non-temporal stores are the faster way to fill memory. That depends on the real
// processor, whatever TREFOIL_CPU says. On Intel's server processors they are slower unless many cores run.
func (p Processor) FastNonTemporal() bool {
	return p.Vendor == "AuthenticAMD" || p.Vendor == "HygonGenuine"
}

// TargetNamed returns the target of any CPU that TREFOIL_CPU could name on some machine. The empty
// name gives the target of this process's device.
func TargetNamed(name string) (protocol.Target, error) {
	if name == "" {
		return DescribeProcessor().Target, nil
	}
	valid := "host"
	for i, level := range levels {
		isHost := name == "host" && i+1 == cpuid.Level()
		if isHost || slices.Contains(strings.Fields(level.cpus), name) {
			return protocol.Target{CPU: name, VectorBytes: level.vectorBytes}, nil
		}
		valid += " " + level.cpus
	}
	return protocol.Target{}, fmt.Errorf("the CPU %q is none of: %s", name, valid)
}

// chooseCPU returns the CPU that TREFOIL_CPU names and the index of its level, or the host and its own.
func chooseCPU(hostLevels int) (name string, index int) {
	var valid []string
	var indices []int
	for i, level := range levels[:hostLevels] {
		cpus := strings.Fields(level.cpus)
		valid, indices = append(valid, cpus...), append(indices, slices.Repeat([]int{i}, len(cpus))...)
	}
	if choice := settings.Choice("TREFOIL_CPU", append(valid, "host")...); choice >= 0 && choice < len(valid) {
		return valid[choice], indices[choice]
	}
	return "host", hostLevels - 1
}

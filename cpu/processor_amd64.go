package cpu

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"trefoil/binary"
	"trefoil/settings"
)

// processor is the host's CPU, as TREFOIL_CPU lets kernels use it.
type processor struct {
	target        binary.Target
	name, vendor  string
	vendorID      uint32
	clockMHz      uint32
	hasFMA        bool
	cacheSize     uint64 // of the last level
	cacheLineSize uint32
}

// levels holds the levels of the x86-64 psABI, each with LLVM's names for the CPUs that reach it.
var levels = []struct {
	instructions string
	vectorBytes  uint32
	hasFMA       bool
	cpus         string
}{
	{"SSE2", 16, false, "x86-64 core2 penryn"},
	{"SSE4.2", 16, false, "x86-64-v2 nehalem westmere sandybridge ivybridge silvermont goldmont tremont btver2"},
	{"AVX2", 32, true, "x86-64-v3 haswell broadwell skylake alderlake raptorlake meteorlake arrowlake " +
		"sierraforest znver1 znver2 znver3"},
	{"AVX-512", 64, true, "x86-64-v4 skylake-avx512 cascadelake cooperlake icelake-client icelake-server " +
		"tigerlake rocketlake sapphirerapids emeraldrapids graniterapids znver4 znver5"},
}

// pciVendors holds the values of CL_DEVICE_VENDOR_ID.
var pciVendors = map[cpuid.Vendor]uint32{cpuid.Intel: 0x8086, cpuid.AMD: 0x1022, cpuid.Hygon: 0x1d94}

func describeProcessor() processor {
	host := &cpuid.CPU
	name, index := chooseCPU(max(host.X64Level(), 1))
	level := levels[index]
	instructions := level.instructions
	if name != "host" {
		instructions += ", as " + name
	}
	return processor{
		target: binary.Target{CPU: name, VectorBytes: level.vectorBytes},
		name:   fmt.Sprintf("%s (%s)", cmp.Or(host.BrandName, "x86-64 processor"), instructions),
		vendor: host.VendorString, vendorID: pciVendors[host.VendorID],
		clockMHz: cmp.Or(uint32(host.Hz/1e6), measuredMHz()), hasFMA: level.hasFMA,
		cacheSize:     uint64(max(host.Cache.L3, host.Cache.L2, 1<<20)),
		cacheLineSize: uint32(max(host.CacheLine, 64)),
	}
}

// TargetNamed returns the target of any CPU that TREFOIL_CPU could name on some machine. The empty
// name gives the target of this process's device.
func TargetNamed(name string) (binary.Target, error) {
	if name == "" {
		return describeProcessor().target, nil
	}
	valid := "host"
	for i, level := range levels {
		isHost := name == "host" && i+1 == max(cpuid.CPU.X64Level(), 1)
		if isHost || slices.Contains(strings.Fields(level.cpus), name) {
			return binary.Target{CPU: name, VectorBytes: level.vectorBytes}, nil
		}
		valid += " " + level.cpus
	}
	return binary.Target{}, fmt.Errorf("the CPU %q is none of: %s", name, valid)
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
	// Valgrind emulates a lesser CPU than the one that the compiler process finds.
	if strings.Contains(settings.Getenv("LD_PRELOAD"), "vgpreload") {
		return strings.Fields(levels[hostLevels-1].cpus)[0], hostLevels - 1
	}
	return "host", hostLevels - 1
}

// measuredMHz returns the first CPU's clock rate, as the kernel has it.
func measuredMHz() uint32 {
	file, err := systemFiles.Open("proc/cpuinfo")
	if err != nil {
		return 0
	}
	defer file.Close()
	start := make([]byte, 512) // Reading on would make the kernel ask every CPU.
	n, _ := file.Read(start)
	_, rest, _ := strings.Cut(string(start[:n]), "cpu MHz\t\t: ")
	whole, _, _ := strings.Cut(rest, ".")
	mhz, _ := strconv.ParseUint(whole, 10, 32)
	return uint32(mhz)
}

package jit

import (
	"fmt"
	"sync"

	"github.com/klauspost/cpuid/v2"
)

// hostCPU tells apart the machines that may share a cache, by all that LLVM's "host" depends on.
var hostCPU = sync.OnceValue(func() string {
	cpu := &cpuid.CPU
	return fmt.Sprint(cpu.VendorString, cpu.Family, cpu.Model, cpu.Stepping, cpu.FeatureSet())
})

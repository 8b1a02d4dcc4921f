package api_test

import (
	"fmt"
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"trefoil/api"
	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/program"
)

// limitAddressSpace leaves the process so many more bytes, until the test ends.
func limitAddressSpace(t *testing.T, extra uint64) {
	var pages uint64
	var before unix.Rlimit
	must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &pages))
	expectCode(t, unix.Getrlimit(unix.RLIMIT_AS, &before), cl.Success)
	t.Cleanup(func() { expectCode(t, unix.Setrlimit(unix.RLIMIT_AS, &before), cl.Success) })
	limit := unix.Rlimit{Cur: min(pages*uint64(os.Getpagesize())+extra, before.Max), Max: before.Max}
	expectCode(t, unix.Setrlimit(unix.RLIMIT_AS, &limit), cl.Success)
}

func TestInputThatDoesNotFitIsRefused(t *testing.T) {
	if os.Getenv("EMULATED_ROOT") != "" {
		t.Skip("QEMU ignores limits on memory")
	}
	const size = 1 << 30
	input := must(unix.Mmap(-1, 0, size, unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS))
	t.Cleanup(func() { expectCode(t, unix.Munmap(input), cl.Success) })
	c := newContext(1)
	q := must(api.CreateCommandQueue(c, c.Devices[0], 0))
	p := must(core.NewProgram(c, c.Devices, core.FromSource, input, []*program.Binary{{Bitcode: input}}))
	limitAddressSpace(t, size/2)

	_, err := api.CreateProgramWithIL(c, input)
	expectCode(t, err, cl.OutOfHostMemory)
	_, err = api.EnqueueNativeKernel(q, core.Command{}, api.Native{Args: unsafe.Pointer(&input[0]), ArgsSize: size})
	expectCode(t, err, cl.OutOfHostMemory)
	for _, query := range []uint32{cl.ProgramSource, cl.ProgramBinarySizes} {
		_, err = api.GetProgramInfo(p, query)
		expectCode(t, err, cl.OutOfHostMemory)
	}
}

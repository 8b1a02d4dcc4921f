// Package headroom keeps the Go runtime from running out of memory, threads or file descriptors, since
// it would then abort the host. It may import cl and nothing else of Trefoil's.
package headroom

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"trefoil/cl"
)

const (
	// reserve is left for the runtime, which takes address space 64 MiB at a time.
	reserve = 96 << 20
	// batch is how much may be taken between two looks at what the system has left.
	batch = 16 << 20
	// spareThreads covers the goroutines that a build and a launch keep in system calls at once.
	spareThreads = 4
)

var credit atomic.Int64

// Secure takes now the threads and the descriptors that the runtime would otherwise take at first need,
// when the host may have used them all up. The loader front has checked that they are to be had.
func Secure() {
	time.AfterFunc(time.Hour, nil).Stop() // The first timer opens the poller.
	var started, stopped sync.WaitGroup
	started.Add(spareThreads)
	for range spareThreads {
		stopped.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			started.Done()
			started.Wait()
		})
	}
	stopped.Wait()
}

// Take returns an error unless the process can map size more bytes, and then still the reserve.
// It is cheap enough for small sizes, because it seldom asks the system.
func Take(size uint64) error {
	if size < batch && credit.Add(-int64(size)) >= 0 {
		return nil
	}
	return Check(size)
}

// Check is Take for a caller that can afford to ask the system every time.
func Check(size uint64) error {
	total := uintptr(min(size, 1<<62) + batch + reserve)
	probe, err := unix.MmapPtr(-1, 0, nil, total, unix.PROT_READ|unix.PROT_WRITE,
		unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		credit.Store(0)
		return cl.OutOfHostMemory.Because("the process cannot map %d more bytes and keep %d MiB in reserve",
			size, (batch+reserve)>>20)
	}
	credit.Store(batch)
	return unix.MunmapPtr(probe, total)
}

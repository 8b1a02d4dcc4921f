package sched

/*
#cgo CFLAGS: -D_GNU_SOURCE -fvisibility=hidden -Wall -Werror
#include "pool.h"
#include "share.h"
*/
import "C"

import (
	"runtime"
	"sync"
	"syscall"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/device/cpu/host"
	_ "trefoil/internal/thread" // for the C files
)

// MaxWorkers is the most workers that a pool can have.
const MaxWorkers = C.MAX_WORKERS

// Pool is a device's worker threads, one for each compute unit.
type Pool struct {
	c         *C.struct_pool
	size      uint64
	exclusive bool
	runQueue  *core.RunQueue
}

// runQueues maps each C pool to the run queue that its workers drain.
var runQueues sync.Map

// NewPool returns a pool that has no thread yet. If it is exclusive, the application's threads never run its commands.
func NewPool(units []host.Unit, exclusive bool) (*Pool, error) {
	p := &Pool{c: C.pool_create(C.uint32_t(len(units))), size: uint64(len(units)), exclusive: exclusive}
	if p.c == nil {
		return nil, cl.OutOfHostMemory.Because("no memory for %d workers", len(units))
	}
	// The C pool must outlive Stop: a thread that has pushed a command may still be waking a worker.
	runtime.AddCleanup(p, func(c *C.struct_pool) { C.pool_release(c) }, p.c)
	for worker, cpus := range units {
		for _, cpu := range cpus {
			C.pool_assign(p.c, C.uint32_t(worker), C.uint32_t(cpu))
		}
	}
	p.runQueue = core.NewRunQueue(p)
	runQueues.Store(p.c, p.runQueue)
	return p, nil
}

//export trefoil_drain
func trefoil_drain(c *C.struct_pool) {
	if runQueue, ok := runQueues.Load(c); ok {
		runQueue.(*core.RunQueue).Drain()
	}
}

// RunQueue returns the run queue that the workers drain.
func (p *Pool) RunQueue() *core.RunQueue { return p.runQueue }

// Start makes sure that one worker exists. The others start as they are needed.
func (p *Pool) Start() error {
	if errno := C.pool_start(p.c); errno != 0 {
		return cl.OutOfResources.Because("cannot start a worker thread: %v", syscall.Errno(errno))
	}
	return nil
}

// Stop ends the threads.
func (p *Pool) Stop() {
	C.pool_stop(p.c)
	runQueues.Delete(p.c)
}

// Wake implements core.Workers.
func (p *Pool) Wake(now bool) {
	C.pool_wake(p.c, C.bool(now))
	runtime.KeepAlive(p)
}

// Watchdog implements core.Workers.
func (p *Pool) Watchdog() {
	C.job_watchdog(p.c)
	runtime.KeepAlive(p)
}

// Exclusive implements core.Workers.
func (p *Pool) Exclusive() bool { return p.exclusive }

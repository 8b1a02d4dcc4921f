package cpu

/*
#cgo CFLAGS: -D_GNU_SOURCE -fvisibility=hidden -Wall -Werror
#include "pool.h"
*/
import "C"

import (
	"runtime"
	"sync"
	"syscall"
	"time"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/trace"
)

// maxUnits is the most compute units that a device can have.
const maxUnits = C.MAX_WORKERS

// pool is a device's worker threads, one for each compute unit.
type pool struct {
	c         *C.struct_pool
	size      uint64
	exclusive bool
	backlog   *core.Backlog
}

// backlogs leads from a C pool to what it serves.
var backlogs sync.Map

func newPool(units []unit, exclusive bool) (*pool, error) {
	p := &pool{c: C.pool_create(C.uint32_t(len(units))), size: uint64(len(units)), exclusive: exclusive}
	if p.c == nil {
		return nil, cl.OutOfHostMemory.Because("no memory for %d workers", len(units))
	}
	// A thread that has offered a command may still be rousing a worker when the device is destroyed.
	runtime.AddCleanup(p, func(c *C.struct_pool) { C.pool_release(c) }, p.c)
	for worker, cpus := range units {
		for _, cpu := range cpus {
			C.pool_assign(p.c, C.uint32_t(worker), C.uint32_t(cpu))
		}
	}
	p.backlog = core.NewBacklog(p)
	backlogs.Store(p.c, p.backlog)
	return p, nil
}

//export trefoil_serve
func trefoil_serve(c *C.struct_pool) {
	if backlog, ok := backlogs.Load(c); ok {
		backlog.(*core.Backlog).Serve()
	}
}

func (p *pool) start() error {
	if errno := C.pool_start(p.c); errno != 0 {
		return cl.OutOfResources.Because("cannot start a worker thread: %v", syscall.Errno(errno))
	}
	return nil
}

func (p *pool) stop() {
	C.pool_stop(p.c)
	backlogs.Delete(p.c)
}

// Rouse implements core.Workers.
func (p *pool) Rouse(now bool) {
	C.pool_rouse(p.c, C.bool(now))
	runtime.KeepAlive(p)
}

// Patrol implements core.Workers.
func (p *pool) Patrol() {
	C.pool_patrol(p.c)
	runtime.KeepAlive(p)
}

// Exclusive implements core.Workers.
func (p *pool) Exclusive() bool { return p.exclusive }

// job is a call of a work-group function over a range of units. Whoever runs it keeps what args and
// launch point to on the heap, and alive.
type job struct {
	name                string
	entry, args, launch uintptr
	first, units        uint64

	local, scratch uint64 // bytes for each thread
	threadLimit    uint64
	// together says that the units may wait for each other, if there are no more of them than threads.
	// OpenCL does not promise that this works, but programs count on it.
	together bool
	// waits says that a unit may wait for any other, however many there are, and calls yieldFunction meanwhile.
	waits bool
	// hurried says that the job is too brief to be timed, and follows another on its thread, whose check of
	// the fault handler holds for both.
	hurried bool
	// harmless says that the job cannot fault, and so needs no such check, which takes a system call.
	harmless bool
	// timeLimit is how long the job may run, or zero.
	timeLimit time.Duration
}

var yieldFunction = uint64(uintptr(C.pool_yield))

// What it costs to share work, as times on one thread.
const (
	leastShare = 1500 * time.Nanosecond // less is not worth giving to a worker that is awake
	wakeShare  = 30 * time.Microsecond  // nor this to one that sleeps
	leastChunk = time.Microsecond
	mostChunk  = 100 * time.Microsecond
)

// run does a job that is expected to cost about so much, and returns what it did cost.
func (p *pool) run(j *job, cost time.Duration) (time.Duration, *fault) {
	c := C.struct_job{
		entry: C.uintptr_t(j.entry), args: C.uintptr_t(j.args), launch: C.uintptr_t(j.launch),
		first: C.uint64_t(j.first), units: C.uint64_t(j.units),
		hurried: C.bool(j.hurried), harmless: C.bool(j.harmless),
		local_size: C.uint64_t(j.local), scratch_size: C.uint64_t(j.scratch),
	}
	if j.timeLimit != 0 {
		c.deadline = C.uint64_t(core.Now() + uint64(j.timeLimit))
	}
	share(&c, min(p.size, j.units, j.threadLimit), cost)
	if most := min(p.size, j.threadLimit); j.waits || j.together && j.units <= most {
		c.threads, c.least_chunk, c.most_chunk = C.uint32_t(min(j.units, most)), 1, 1
	}
	if j.waits {
		c.most_resident = C.uint64_t(j.threadLimit / uint64(c.threads))
	}
	if c.urgency != C.WAKE && c.threads > 1 {
		p.backlog.Watch()
	}
	if trace.Enabled() {
		defer traceShifts(&c, j.name)()
	}
	outcome := C.pool_run(p.c, c)
	if outcome.failure == C.NO_FAILURE {
		return time.Duration(outcome.busy_ns), nil
	}
	return cost, &fault{
		noMemory: outcome.failure == C.NO_MEMORY, overflow: outcome.failure == C.STACK_OVERFLOW,
		signal: syscall.Signal(outcome.signal), hasAddress: bool(outcome.has_address),
		address: uintptr(outcome.address), local: uintptr(outcome.local), unit: uint64(outcome.unit),
		end: uint64(outcome.end), conclusion: int(outcome.conclusion), late: outcome.failure == C.TIMED_OUT,
	}
}

// traceShifts has the workers who help with a job log their shifts, which the returned function writes.
func traceShifts(c *C.struct_job, name string) (write func()) {
	logs := make([]C.struct_shift_log, c.threads)
	c.logs = C.uintptr_t(heapAddress(logs))
	return func() {
		for _, log := range logs {
			if log.thread != 0 {
				span := trace.Span{Category: "worker", Name: name, Thread: int(log.thread), Start: uint64(log.start), End: uint64(log.end)}
				span.Write(trace.Args{"work-groups or pieces": uint64(log.units)})
			}
		}
	}
}

// share decides among how many threads, and in what chunks, a job is divided. The cost may be far out,
// so even the smallest job is left in a few chunks that others could take.
func share(c *C.struct_job, threads uint64, cost time.Duration) {
	units := uint64(c.units)
	if cost < 2*leastShare {
		chunk := divideUp(units, 4)
		c.urgency, c.threads = C.ALONE, C.uint32_t(threads)
		c.least_chunk, c.most_chunk = C.uint64_t(chunk), C.uint64_t(chunk)
		return
	}
	c.urgency = C.WAKE
	if cost < 2*wakeShare {
		c.urgency = C.INVITE
	}
	threads = min(threads, uint64(cost/leastShare))
	unitsIn := func(d time.Duration) uint64 { return uint64(float64(units) * float64(d) / float64(cost)) }
	// A job whose cost is unknown gets chunks of a fixed fraction.
	most := min(max(unitsIn(min(mostChunk, cost/2)), units/threads/256), units/threads/8)
	c.threads = C.uint32_t(threads)
	c.least_chunk, c.most_chunk = C.uint64_t(max(unitsIn(leastChunk), 1)), C.uint64_t(most)
}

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

func NewPool(units []Unit, exclusive bool) (*Pool, error) {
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

//export trefoil_serve
func trefoil_serve(c *C.struct_pool) {
	if runQueue, ok := runQueues.Load(c); ok {
		runQueue.(*core.RunQueue).Drain()
	}
}

func (p *Pool) Start() error {
	if errno := C.pool_start(p.c); errno != 0 {
		return cl.OutOfResources.Because("cannot start a worker thread: %v", syscall.Errno(errno))
	}
	return nil
}

func (p *Pool) Stop() {
	C.pool_stop(p.c)
	runQueues.Delete(p.c)
}

// Wake implements core.Workers.
func (p *Pool) Wake(now bool) {
	C.pool_rouse(p.c, C.bool(now))
	runtime.KeepAlive(p)
}

// Watchdog implements core.Workers.
func (p *Pool) Watchdog() {
	C.pool_patrol(p.c)
	runtime.KeepAlive(p)
}

// Exclusive implements core.Workers.
func (p *Pool) Exclusive() bool { return p.exclusive }

// Job is a parallel loop: Entry, which has the signature of a work-group function, is called for ranges of its
// iterations. The caller keeps what Args and Launch point to on the heap, and alive.
type Job struct {
	Name                string
	Entry, Args, Launch uintptr
	First, Iterations   uint64

	Local, Scratch uint64 // bytes for each thread
	ThreadLimit    uint64
	// Coscheduled gives each iteration a thread of its own if there are enough, so that they may wait for each other.
	// OpenCL does not promise that work-groups can, but programs count on it.
	Coscheduled bool
	// Waits says that an iteration may wait for any other, however many there are, and calls Yield meanwhile.
	Waits bool
	// Untimed says that the job is too brief to be worth timing, and directly follows another on its thread, whose
	// check of the fault handler holds for both.
	Untimed bool
	// FaultFree says that the job cannot fault, and so needs no such check, which takes a system call.
	FaultFree bool
	// TimeLimit is how long the job may run, or zero.
	TimeLimit time.Duration
}

var Yield = uint64(uintptr(C.pool_yield))

// The thresholds for dividing a job, as times on one thread.
const (
	MinShare  = 1500 * time.Nanosecond // less is not worth giving to a worker that is awake
	wakeShare = 30 * time.Microsecond  // less is not worth waking a worker for
	minChunk  = time.Microsecond
	maxChunk  = 100 * time.Microsecond
)

// Run runs a job on the calling thread and on free workers. It takes an estimate of the job's time on one thread, and
// returns the measured one.
func (p *Pool) Run(j *Job, cost time.Duration) (time.Duration, *Fault) {
	c := C.struct_job{
		entry: C.uintptr_t(j.Entry), args: C.uintptr_t(j.Args), launch: C.uintptr_t(j.Launch),
		first: C.uint64_t(j.First), units: C.uint64_t(j.Iterations),
		hurried: C.bool(j.Untimed), harmless: C.bool(j.FaultFree),
		local_size: C.uint64_t(j.Local), scratch_size: C.uint64_t(j.Scratch),
	}
	if j.TimeLimit != 0 {
		c.deadline = C.uint64_t(core.Now() + uint64(j.TimeLimit))
	}
	divide(&c, min(p.size, j.Iterations, j.ThreadLimit), cost)
	if most := min(p.size, j.ThreadLimit); j.Waits || j.Coscheduled && j.Iterations <= most {
		c.threads, c.least_chunk, c.most_chunk = C.uint32_t(min(j.Iterations, most)), 1, 1
	}
	if j.Waits {
		c.most_resident = C.uint64_t(j.ThreadLimit / uint64(c.threads))
	}
	if c.urgency != C.WAKE && c.threads > 1 {
		p.runQueue.ArmWatchdog()
	}
	if trace.Enabled() {
		defer traceShares(&c, j.Name)()
	}
	outcome := C.pool_run(p.c, c)
	if outcome.failure == C.NO_FAILURE {
		return time.Duration(outcome.busy_ns), nil
	}
	return cost, &Fault{
		NoMemory: outcome.failure == C.NO_MEMORY, stackOverflow: outcome.failure == C.STACK_OVERFLOW,
		signal: syscall.Signal(outcome.signal), hasAddress: bool(outcome.has_address),
		Address: uintptr(outcome.address), Local: uintptr(outcome.local), Iteration: uint64(outcome.unit),
		End: uint64(outcome.end), Conclusion: int(outcome.conclusion), timedOut: outcome.failure == C.TIMED_OUT,
	}
}

// traceShares makes the workers that help with a job log their shares. The returned function writes those to the
// timeline.
func traceShares(c *C.struct_job, name string) (write func()) {
	logs := make([]C.struct_shift_log, c.threads)
	c.logs = C.uintptr_t(HeapAddress(logs))
	return func() {
		for _, log := range logs {
			if log.thread != 0 {
				span := trace.Span{Category: "worker", Name: name, Thread: int(log.thread), Start: uint64(log.start), End: uint64(log.end)}
				span.Write(trace.Args{"work-groups or pieces": uint64(log.units)})
			}
		}
	}
}

// divide decides among how many threads, and in what chunks, a job is divided. The estimate may be far too low, so
// even the smallest job is cut into a few chunks that workers can take if the watchdog wakes them.
func divide(c *C.struct_job, threads uint64, cost time.Duration) {
	units := uint64(c.units)
	if cost < 2*MinShare {
		chunk := divideUp(units, 4)
		c.urgency, c.threads = C.ALONE, C.uint32_t(threads)
		c.least_chunk, c.most_chunk = C.uint64_t(chunk), C.uint64_t(chunk)
		return
	}
	c.urgency = C.WAKE
	if cost < 2*wakeShare {
		c.urgency = C.INVITE
	}
	threads = min(threads, uint64(cost/MinShare))
	unitsIn := func(d time.Duration) uint64 { return uint64(float64(units) * float64(d) / float64(cost)) }
	// A job whose cost is unknown gets chunks of a fixed fraction.
	most := min(max(unitsIn(min(maxChunk, cost/2)), units/threads/256), units/threads/8)
	c.threads = C.uint32_t(threads)
	c.least_chunk, c.most_chunk = C.uint64_t(max(unitsIn(minChunk), 1)), C.uint64_t(most)
}

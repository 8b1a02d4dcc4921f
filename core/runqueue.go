package core

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Workers is the thread pool of a device, as its RunQueue sees it.
type Workers interface {
	// Wake makes an idle thread call Drain: at once, or after a short delay in which the application may run the
	// command itself.
	Wake(now bool)
	// Watchdog is called on each tick of the watchdog, so that the pool can add threads to work that was expected to
	// be brief and is still running.
	Watchdog()
	// Exclusive reports whether only these threads, and never the application's, may run commands.
	Exclusive() bool
}

// RunQueue lists the command-queues of one device that may have commands ready to run.
//
// Most commands are waited for as soon as they are enqueued, and the waiting thread can run a brief one in less time
// than it takes to wake a worker. So such a command wakes no worker until it is flushed, or until the watchdog finds
// that no thread has taken it.
type RunQueue struct {
	workers Workers
	// ticks is how many more times the watchdog fires. Its goroutine exists while this is not zero.
	ticks atomic.Int32

	mu     sync.Mutex
	queues []*Queue
}

// NewRunQueue returns an empty run queue.
func NewRunQueue(workers Workers) *RunQueue { return &RunQueue{workers: workers} }

// chainLimit is how many commands a worker takes from a queue before it turns to the others.
const chainLimit = 256

// Drain runs commands until none is ready. The device's threads call it, any number at once.
func (r *RunQueue) Drain() {
	for e := r.next(); e != nil; e = r.next() {
		taken := 0
		runChain(e, func(*Event) bool {
			taken++
			return taken < chainLimit
		})
	}
}

// next pops a command from the queue that has waited longest. If more are ready, it wakes another worker.
func (r *RunQueue) next() (e *Event) {
	r.mu.Lock()
	for e == nil && len(r.queues) > 0 {
		q := r.queues[0]
		r.queues[0], r.queues = nil, r.queues[1:]
		var more bool
		e, more = q.popForWorker()
		if more {
			r.queues = append(r.queues, q)
		}
	}
	others := len(r.queues) > 0
	r.mu.Unlock()
	if others {
		r.workers.Wake(true)
	}
	return e
}

func (r *RunQueue) add(q *Queue) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queues = append(r.queues, q)
}

const (
	watchdogInterval = time.Millisecond
	watchdogTicks    = 2 // one to see a command, and one to see that it is still waiting
)

// ArmWatchdog keeps the watchdog running for long enough to notice work that begins now and does not end soon.
func (r *RunQueue) ArmWatchdog() {
	if r.ticks.Load() != watchdogTicks && r.ticks.Swap(watchdogTicks) == 0 {
		go r.watchdog()
	}
}

func (r *RunQueue) watchdog() {
	for last := false; !last; {
		time.Sleep(watchdogInterval)
		last = r.ticks.Add(-1) == 0
		r.workers.Watchdog()
		if r.scan() {
			r.workers.Wake(true)
		}
	}
}

// scan removes the queues that have nothing ready, and reports whether a command has waited since the last tick.
func (r *RunQueue) scan() (overdue bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queues = slices.DeleteFunc(r.queues, func(q *Queue) bool {
		q.mu.Lock()
		defer q.mu.Unlock()
		overdue = overdue || q.seen
		q.listed = q.head != nil
		q.seen = q.listed
		return !q.listed
	})
	return overdue
}

package core

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"trefoil/internal/reserve"
)

type callback struct {
	status   int32
	function func(status int32)
}

// OnStatus arranges for one call of function, once the event has reached or passed CL_SUBMITTED,
// CL_RUNNING or CL_COMPLETE. Its argument is that status, or the negative one of a failed event.
func (e *Event) OnStatus(status int32, function func(status int32)) {
	c := callback{status, function}
	e.watched.Store(true)
	e.mu.Lock()
	current := e.status.Load()
	if current > status {
		e.callbacks = append(e.callbacks, c)
	}
	e.mu.Unlock()
	if current <= status {
		e.call(c, current)
	} else if e.Queue != nil {
		e.Queue.Flush()
	}
}

func (e *Event) call(c callback, current int32) {
	if current < 0 {
		e.acknowledge()
		c.status = current
	}
	c.function(c.status)
}

// advance moves a command to CL_SUBMITTED or CL_RUNNING.
func (e *Event) advance(status int32) {
	e.status.Store(status)
	if e.watched.Load() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.postCallbacks()
	}
}

// takeCallbacks removes the callbacks whose status has been reached, and returns a function that calls them in order
// of status, or nil. The caller holds mu.
func (e *Event) takeCallbacks() func() {
	if len(e.callbacks) == 0 {
		return nil
	}
	current := e.status.Load()
	slices.SortStableFunc(e.callbacks, func(a, b callback) int { return int(b.status - a.status) })
	n := 0
	for n < len(e.callbacks) && e.callbacks[n].status >= current {
		n++
	}
	if n == 0 || !e.Ref() {
		return nil
	}
	reached := e.callbacks[:n]
	e.callbacks = e.callbacks[n:]
	return func() {
		for _, c := range reached {
			e.call(c, current)
		}
		e.Unref()
	}
}

// postCallbacks passes the callbacks whose status has been reached to another thread, so that one which blocks delays
// neither a worker nor a waiting caller. The caller holds mu.
func (e *Event) postCallbacks() {
	if calls := e.takeCallbacks(); calls != nil {
		e.Queue.callbacks.post(calls)
	}
}

// runCallbacks calls a user event's callbacks on the thread that set its status.
func (e *Event) runCallbacks() {
	e.mu.Lock()
	calls := e.takeCallbacks()
	e.mu.Unlock()
	if calls != nil {
		calls()
	}
}

// callbackQueue calls functions in order, on a goroutine that exists while there are any.
type callbackQueue struct {
	busy    atomic.Bool
	mu      sync.Mutex
	waiting []func()
}

func (q *callbackQueue) post(function func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, function)
	if !q.busy.Swap(true) {
		reserve.GoBlocking(q.drain)
	}
}

func (q *callbackQueue) drain() {
	for {
		q.mu.Lock()
		taken := q.waiting
		q.waiting = nil
		q.busy.Store(len(taken) > 0)
		q.mu.Unlock()
		if len(taken) == 0 {
			return
		}
		for _, function := range taken {
			function()
		}
	}
}

// callbackTimeout is how long a wait for a command also waits for its callbacks. Programs tend to assume that these
// have run by then. The wait is bounded because a callback may need a lock that the waiting thread holds.
const callbackTimeout = 20 * time.Millisecond

// waitBriefly waits for the functions posted so far, for at most callbackTimeout.
func (q *callbackQueue) waitBriefly() {
	if q.busy.Load() {
		reached := new(latch)
		q.post(reached.set)
		reached.waitFor(callbackTimeout)
	}
}

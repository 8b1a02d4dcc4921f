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

// takeDue removes the callbacks that the status calls for, and returns a function that makes them in
// order of status, or nil. The caller holds mu.
func (e *Event) takeDue() func() {
	if len(e.callbacks) == 0 {
		return nil
	}
	current := e.status.Load()
	slices.SortStableFunc(e.callbacks, func(a, b callback) int { return int(b.status - a.status) })
	n := 0
	for n < len(e.callbacks) && e.callbacks[n].status >= current {
		n++
	}
	if n == 0 || !e.Hold() {
		return nil
	}
	due := e.callbacks[:n]
	e.callbacks = e.callbacks[n:]
	return func() {
		for _, c := range due {
			e.call(c, current)
		}
		e.Drop()
	}
}

// postCallbacks hands a command's due callbacks to another thread, where one that blocks or takes a
// lock of the application's holds up neither a worker nor a waiting caller. The caller holds mu.
func (e *Event) postCallbacks() {
	if due := e.takeDue(); due != nil {
		e.Queue.callbacks.post(due)
	}
}

// runCallbacks makes a user event's callbacks on the thread that set its status.
func (e *Event) runCallbacks() {
	e.mu.Lock()
	due := e.takeDue()
	e.mu.Unlock()
	if due != nil {
		due()
	}
}

// serial calls functions in order, on a goroutine that exists while there are any.
type serial struct {
	busy    atomic.Bool
	mu      sync.Mutex
	waiting []func()
}

func (s *serial) post(function func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = append(s.waiting, function)
	if !s.busy.Swap(true) {
		reserve.GoBlocking(s.drain)
	}
}

func (s *serial) drain() {
	for {
		s.mu.Lock()
		batch := s.waiting
		s.waiting = nil
		s.busy.Store(len(batch) > 0)
		s.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		for _, function := range batch {
			function()
		}
	}
}

// callbackPatience is how long a wait for a command also waits for its callbacks. Programs tend to
// assume that these have run by then; but one may need a lock that the waiting thread holds.
const callbackPatience = 20 * time.Millisecond

// settle gives the functions posted so far a moment to finish.
func (s *serial) settle() {
	if s.busy.Load() {
		reached := new(flag)
		s.post(reached.set)
		reached.waitFor(callbackPatience)
	}
}

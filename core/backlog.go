package core

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Workers is the threads of a device, as its Backlog sees them.
type Workers interface {
	// Rouse has an idle thread call Serve: at once, or after a waiting caller has had its chance.
	Rouse(now bool)
	// Patrol is called at intervals while there is work that was expected to be brief.
	Patrol()
	// Exclusive reports whether the application's threads must leave the commands to these.
	Exclusive() bool
}

// Backlog is the queues of one device that may have commands ready to run.
//
// Most commands are waited for as soon as they are enqueued, and the thread that waits can run a brief
// one in less time than it takes to wake another. So no worker hears of such a command until it is
// flushed, or until a patrol finds that it has been left lying.
type Backlog struct {
	workers Workers
	// rounds is how many more times the patrol goes round. It has a goroutine while that is not zero.
	rounds atomic.Int32

	mu     sync.Mutex
	queues []*Queue
}

// NewBacklog returns an empty backlog.
func NewBacklog(workers Workers) *Backlog { return &Backlog{workers: workers} }

// chainLimit is how many commands a worker takes from a queue before it turns to the others.
const chainLimit = 256

// Serve runs commands until none is ready. The device's threads call it, any number at once.
func (b *Backlog) Serve() {
	for e := b.next(); e != nil; e = b.next() {
		taken := 0
		runChain(e, func(*Event) bool {
			taken++
			return taken < chainLimit
		})
	}
}

// next claims a command from the queue that has waited longest, and leaves the rest to another worker.
func (b *Backlog) next() (e *Event) {
	b.mu.Lock()
	for e == nil && len(b.queues) > 0 {
		q := b.queues[0]
		b.queues[0], b.queues = nil, b.queues[1:]
		var more bool
		if e, more = q.serve(); more {
			b.queues = append(b.queues, q)
		}
	}
	others := len(b.queues) > 0
	b.mu.Unlock()
	if others {
		b.workers.Rouse(true)
	}
	return e
}

func (b *Backlog) add(q *Queue) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queues = append(b.queues, q)
}

const (
	patrolInterval = time.Millisecond
	patrolRounds   = 2 // one to see a command, and one to see that it is still there
)

// Watch keeps the patrol going for long enough to notice work that begins now and does not end soon.
func (b *Backlog) Watch() {
	if b.rounds.Load() != patrolRounds && b.rounds.Swap(patrolRounds) == 0 {
		go b.patrol()
	}
}

func (b *Backlog) patrol() {
	for last := false; !last; {
		time.Sleep(patrolInterval)
		last = b.rounds.Add(-1) == 0
		b.workers.Patrol()
		if b.sweep() {
			b.workers.Rouse(true)
		}
	}
}

// sweep drops the queues that have nothing ready, and reports whether a command has been left lying.
func (b *Backlog) sweep() (overdue bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queues = slices.DeleteFunc(b.queues, func(q *Queue) bool {
		q.mu.Lock()
		defer q.mu.Unlock()
		overdue = overdue || q.seen
		q.listed = q.head != nil
		q.seen = q.listed
		return !q.listed
	})
	return overdue
}

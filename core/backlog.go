package core

import (
	"slices"
	"sync"
)

// Workers is the threads of a device, as its Backlog sees them.
type Workers interface {
	// Watch says whether an idle thread is to call Serve from time to time.
	Watch(on bool)
	// Rouse makes an idle thread get ready for work, and with now, call Serve at once.
	Rouse(now bool)
}

// Backlog is the queues of one device that may have commands ready to run.
//
// Most commands are waited for as soon as they are enqueued, and the thread that waits can run one in
// less time than it takes to wake another. So workers leave a command alone until it is flushed or they
// see it for the second time, and a busy queue stays listed, which keeps its enqueues to itself.
type Backlog struct {
	workers Workers

	mu     sync.Mutex
	queues []*Queue
}

// NewBacklog returns an empty backlog.
func NewBacklog(workers Workers) *Backlog { return &Backlog{workers: workers} }

// chainLimit is how many commands a worker takes from a queue before it turns to the others.
const chainLimit = 256

// Serve runs commands until none is due. The device's threads call it, any number at once.
func (b *Backlog) Serve() {
	for e := b.next(); e != nil; e = b.next() {
		taken := 0
		runChain(e, func(*Event) bool {
			taken++
			return taken < chainLimit
		})
	}
}

// next claims a due command, and leaves the remaining ones to another worker.
func (b *Backlog) next() (e *Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var served *Queue
	more := false
	b.queues = slices.DeleteFunc(b.queues, func(q *Queue) bool {
		q.mu.Lock()
		defer q.mu.Unlock()
		if e == nil {
			if e = q.visit(); e != nil && q.listed {
				served = q
			}
		}
		more = more || q.due
		q.member = q.listed
		return !q.listed || q == served
	})
	if served != nil {
		b.queues = append(b.queues, served)
	}
	b.workers.Watch(len(b.queues) > 0)
	if e != nil && len(b.queues) > 0 {
		b.workers.Rouse(more)
	}
	return e
}

// update brings the list into line with what the queue says of itself.
func (b *Backlog) update(q *Queue) {
	b.mu.Lock()
	defer b.mu.Unlock()
	q.mu.Lock()
	member, listed := q.member, q.listed
	q.member = listed
	q.mu.Unlock()
	switch {
	case listed && !member:
		b.queues = append(b.queues, q)
	case member && !listed:
		i := slices.Index(b.queues, q)
		b.queues = slices.Delete(b.queues, i, i+1)
	}
	b.workers.Watch(len(b.queues) > 0)
}

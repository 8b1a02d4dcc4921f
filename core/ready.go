package core

// readyList is the commands of a queue that are free to run and that no thread has claimed.
type readyList struct {
	head, tail *Event

	due    bool // whether workers are to take them at once
	seen   bool // whether a worker has passed over the head
	active bool // whether any was offered since a worker last looked
	listed bool // whether the queue should be in its device's backlog
	member bool // whether it is
}

// offer adds a command to the ready list. Unless it is due, it is left for a while to the application's
// thread; but a command that is not the only one is due, so that the two overlap.
func (q *Queue) offer(e *Event, due bool) {
	brief := e.work.Cost() < briefCost
	q.mu.Lock()
	if q.head == nil {
		q.head = e
	} else {
		q.tail.nextReady, due = e, true
	}
	joins := !q.listed
	q.tail, q.due, q.active, q.listed = e, q.due || due, true, true
	q.mu.Unlock()
	if joins {
		q.backlog.update(q)
	}
	if joins || due || !brief {
		q.backlog.workers.Rouse(due)
	}
}

// Flush has the workers start at once on the commands that are ready. Those that are not follow as soon
// as they are.
func (q *Queue) Flush() {
	q.mu.Lock()
	rouse := q.head != nil && !q.due
	q.due = q.head != nil
	q.mu.Unlock()
	if rouse {
		q.backlog.workers.Rouse(true)
	}
}

// claim takes the first ready command for a waiting thread, if it needs that one.
func (q *Queue) claim(needed func(*Event) bool) *Event {
	q.mu.Lock()
	if q.head == nil || !needed(q.head) {
		q.mu.Unlock()
		return nil
	}
	e := q.pop()
	// Workers that keep looking at the queue would take time from a long command.
	leaves := q.head == nil && e.work.Cost() >= briefCost
	if leaves {
		q.listed = false
	}
	q.mu.Unlock()
	if leaves {
		q.backlog.update(q)
	}
	return e
}

// visit is a worker's look at the queue. It returns a command to run, or nil. The caller holds mu.
func (q *Queue) visit() (e *Event) {
	switch {
	case q.head == nil:
		q.listed = q.listed && q.active
	case q.due || q.seen:
		e = q.pop()
		q.listed = q.head != nil
	default:
		q.seen = true
	}
	q.active = false
	return e
}

func (q *Queue) pop() *Event {
	e := q.head
	q.head, e.nextReady, q.seen = e.nextReady, nil, false
	if q.head == nil {
		q.tail, q.due = nil, false
	}
	return e
}

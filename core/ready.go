package core

// readyList is the commands of a queue that are free to run and that no thread has claimed.
type readyList struct {
	head, tail *Event

	due    bool // whether the workers have been told to take them at once
	seen   bool // whether the patrol has seen the head
	listed bool // whether the queue is in its device's backlog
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
	q.tail, q.due, q.listed = e, q.due || due, true
	q.mu.Unlock()
	if joins {
		q.backlog.add(q)
		// Another thread may have called for a worker before the queue was there to be found.
		due = due || q.isDue()
	}
	if brief && !due {
		q.backlog.Watch()
	} else {
		q.backlog.workers.Rouse(due)
	}
}

func (q *Queue) isDue() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.due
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
	defer q.mu.Unlock()
	if q.head == nil || q.exclusive || !needed(q.head) {
		return nil
	}
	return q.pop()
}

// serve takes the first ready command, if any, for a worker that has taken the queue from the backlog.
// With more, the worker must put the queue back.
func (q *Queue) serve() (e *Event, more bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.head != nil {
		e = q.pop()
	}
	q.listed = q.head != nil
	return e, q.listed
}

func (q *Queue) pop() *Event {
	e := q.head
	q.head, e.nextReady, q.seen = e.nextReady, nil, false
	if q.head == nil {
		q.tail, q.due = nil, false
	}
	return e
}

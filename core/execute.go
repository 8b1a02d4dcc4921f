package core

import "trefoil/cl"

// Failed, if set, is told of each command whose own work fails, before the context's Notify is.
var Failed func(error)

// start deals with a command that is free to run as it is enqueued. Work that the caller is going to
// wait for, or that is certain to be brief, is not worth another thread.
func (e *Event) start(blocking bool) {
	switch {
	case !e.submit():
		e.finish(false)
	case blocking && !e.Queue.exclusive || e.bounded && e.work.Cost() < briefCost:
		e.run(new(convoy), false)
	default:
		e.Queue.offer(e, false)
	}
}

// submit marks a command as free to run, and reports whether it has work to do.
func (e *Event) submit() bool {
	if e.failure.Load() != nil {
		return false
	}
	e.stamp(timeSubmit)
	e.advance(cl.Submitted)
	if e.work == nil {
		e.stamp(timeStart)
		e.stamp(timeEnd)
	} else if e.kin != nil {
		e.kin.family.active.Add(1)
	}
	return e.work != nil
}

// run does a command's work, and returns what finish does.
func (e *Event) run(c *convoy, keep bool) *Event {
	e.advance(cl.Running)
	e.stamp(timeStart)
	err := c.run(e)
	e.stamp(timeEnd)
	if e.kin != nil {
		defer e.kin.family.rest()
		if err == nil {
			err = e.work.(Parent).Spawn(e)
		}
		e.work = nil
	}
	if err != nil {
		e.report(err)
	}
	return e.finish(keep)
}

// report fails a command whose own work has failed.
func (e *Event) report(err error) {
	e.Queue.fault.CompareAndSwap(nil, &err) // first, since a command that is being prepared may end once it has failed
	e.fail(err)
	if Failed != nil {
		Failed(err)
	}
	if notify := e.Context.Notify; notify != nil {
		notify(err.Error())
	}
}

// finish ends e, and in turn every dependent that has no work to do, and offers the others to their
// devices. With keep, it returns one from e's own queue or family instead, for the caller to run.
// In a family, an event ends at the last of these calls: its own, and one for each ward.
func (e *Event) finish(keep bool) *Event {
	var room [4]*Event
	c := cascade{first: e, keep: keep}
	ending := append(room[:0], e)
	if e.kin != nil {
		ending = c.free(ending, e, e.kin.brood)
		e.kin.brood = nil
	}
	for len(ending) > 0 {
		done := ending[len(ending)-1]
		ending = ending[:len(ending)-1]
		if done.kin != nil && done.kin.wards.Add(-1) >= 0 {
			continue
		}
		ending = c.free(ending, done, done.end())
		done.first[0] = dependent{}
		if done.isChild() {
			ending = append(ending, done.leave())
		}
		done.wake()
	}
	return c.next
}

// cascade is the state of a call of finish.
type cascade struct {
	first, next *Event
	keep        bool
}

// free lets go of the dependents of a cause, and adds to ending those that have no work to do.
func (c *cascade) free(ending []*Event, cause *Event, dependents []dependent) []*Event {
	for _, d := range dependents {
		d.event.inherit(cause)
		switch {
		case !d.event.satisfy(d.edge):
		case !d.event.submit():
			ending = append(ending, d.event)
		case c.keep && c.next == nil && (d.event.Queue == c.first.Queue || d.event.isChild()):
			c.next = d.event
		default:
			d.event.Queue.offer(d.event, true)
		}
	}
	return ending
}

// end gives e its last status and returns its dependents. What the command held goes first, so that
// the application's release after a wait is the one that destroys an object.
func (e *Event) end() []dependent {
	e.drop()
	status := int32(cl.Complete)
	if failure := e.failure.Load(); failure != nil {
		status = int32(cl.CodeOf(*failure))
	}
	e.stamp(timeComplete)
	e.tellStory(status)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.Queue != nil {
		e.Queue.retire(e)
	}
	if e.kin != nil && status == cl.Complete {
		for _, function := range e.kin.onComplete {
			function(*e.times)
		}
	}
	dependents := e.dependents
	e.retired, e.dependents = true, nil
	e.status.Store(status)
	if e.Queue != nil {
		e.postCallbacks()
	}
	return dependents
}

// wake lets those who wait for an ended event go on, and gives up its hold on itself.
func (e *Event) wake() {
	if e.Queue == nil {
		e.ended.set()
		e.runCallbacks()
		e.Drop()
		return
	}
	e.Drop()
	e.ended.set()
}

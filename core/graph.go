package core

import (
	"errors"

	"trefoil/cl"
)

// Failed, if set, is told of each command whose own work fails, before the context's Notify is.
var Failed func(error)

// edge is a reason for a command to wait, as a unit of Event.pending. A command with a failed
// prerequisite stops waiting for its wait list, but still keeps its place in its queue's order.
type edge uint64

const (
	listed     edge = 1
	ordered    edge = 1 << 32
	failedEdge edge = 1 << 63
)

type dependent struct {
	event *Event
	edge  edge
}

// link adds a new command to the graph.
func (e *Event) link(wait []*Event) {
	for _, prerequisite := range wait {
		prerequisite.mu.Lock()
		e.follow(prerequisite, listed)
		prerequisite.mu.Unlock()
		if other := prerequisite.Queue; other != nil && other != e.Queue && !prerequisite.ended.isSet() {
			other.Flush()
		}
	}
	if preparer, ok := e.work.(Preparer); ok {
		e.pending.Add(uint64(ordered))
		go e.prepare(preparer)
	}
	e.mu.Lock()
	e.Queue.order(e)
	e.mu.Unlock()
}

// follow makes e wait for a prerequisite, whose mu the caller holds.
func (e *Event) follow(prerequisite *Event, kind edge) {
	e.noteCause(prerequisite)
	if prerequisite.retired {
		e.inherit(prerequisite)
		return
	}
	e.pending.Add(uint64(kind))
	if prerequisite.dependents == nil {
		prerequisite.dependents = prerequisite.first[:0]
	}
	prerequisite.dependents = append(prerequisite.dependents, dependent{e, kind})
}

// inheritedError is the failure of a command that never ran.
type inheritedError struct{ cause error }

func (i inheritedError) Error() string {
	return "a command that it waits for failed: " + i.cause.Error()
}
func (i inheritedError) Unwrap() error { return cl.ExecStatusErrorForEventsInWaitList }

// inherit passes on the failure, if any, of a prerequisite that has ended.
func (e *Event) inherit(prerequisite *Event) {
	if failure := prerequisite.failure.Load(); failure != nil {
		inherited, ok := errors.AsType[inheritedError](*failure)
		if !ok {
			inherited.cause = *failure
		}
		e.fail(inherited)
	}
}

// satisfy removes one edge, and reports whether that was what the command was last waiting for.
func (e *Event) satisfy(kind edge) bool {
	for {
		before := edge(e.pending.Load())
		after := before - kind
		if e.failure.Load() != nil {
			after |= failedEdge
		}
		if e.pending.CompareAndSwap(uint64(before), uint64(after)) {
			return after.clear() && !before.clear()
		}
	}
}

func (pending edge) clear() bool {
	return pending == 0 || pending&^(ordered-1) == failedEdge
}

func (e *Event) prepare(p Preparer) {
	if err := p.Prepare(); err != nil {
		e.report(err)
	}
	if e.satisfy(ordered) {
		if e.submit() {
			e.Queue.offer(e, true)
		} else {
			e.finish(false)
		}
	}
}

// start deals with a command that is free to run as it is enqueued. Work that the caller is going to
// wait for, or that is certain to be brief, is not worth another thread.
func (e *Event) start(blocking bool) {
	switch {
	case !e.submit():
		e.finish(false)
	case blocking && !e.Queue.exclusive || e.bounded && e.work.Cost() < briefCost:
		e.execute()
		e.finish(false)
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
	}
	return e.work != nil
}

func (e *Event) execute() {
	e.advance(cl.Running)
	e.stamp(timeStart)
	err := e.work.Run()
	e.stamp(timeEnd)
	if err != nil {
		e.report(err)
	}
}

// report fails a command whose own work has failed.
func (e *Event) report(err error) {
	e.fail(err)
	e.Queue.fault.CompareAndSwap(nil, &err)
	if Failed != nil {
		Failed(err)
	}
	if notify := e.Context.Notify; notify != nil {
		notify(err.Error())
	}
}

// finish ends e, and in turn every dependent that has no work to do, and offers the others to their
// devices. With keep, it returns one from e's own queue instead, for the caller to run.
func (e *Event) finish(keep bool) (next *Event) {
	var room [4]*Event
	for ending := append(room[:0], e); len(ending) > 0; {
		done := ending[len(ending)-1]
		ending = ending[:len(ending)-1]
		for _, d := range done.end() {
			d.event.inherit(done)
			switch {
			case !d.event.satisfy(d.edge):
			case !d.event.submit():
				ending = append(ending, d.event)
			case keep && next == nil && d.event.Queue == e.Queue:
				next = d.event
			default:
				d.event.Queue.offer(d.event, true)
			}
		}
		done.first[0] = dependent{}
		done.wake()
	}
	return next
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

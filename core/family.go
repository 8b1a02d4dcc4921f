package core

import (
	"sync/atomic"

	"trefoil/internal/abi"
	"trefoil/internal/reserve"
)

// Parent is Work that may have asked for children.
type Parent interface {
	// Spawn is called after a Run that succeeded. It passes what was asked for to the event's Adopt.
	Spawn(*Event) error
}

// Founder is the Work of a Parent that the host enqueues.
type Founder interface {
	Parent
	// Found is called before Run.
	Found(*Family)
	// Abandon fails the family's user events, when no kernel is left that could set them.
	Abandon()
	// Close is called when the family has ended.
	Close()
}

// Family is a kernel that the host has enqueued, with all its descendants.
type Family struct {
	// Queues holds the on-device queues that the family may use, each at its Number less one.
	Queues  [abi.MaxDeviceQueues]*Queue
	Default *Queue

	founder Founder
	// active counts the kernels that are free to run or are running.
	active atomic.Int32
}

// kinship is an event's place in a family.
type kinship struct {
	family *Family
	// guardian completes only after this event. It is the nearest ancestor whose event anyone can see,
	// so that a long chain of generations need not stay in memory. It is nil for the founder.
	guardian *Event
	visible  bool
	// wards counts the unfinished events whose guardian this is. It goes below zero as the event ends.
	wards atomic.Int32
	brood []dependent // the children that are yet to be let go

	onComplete []func(Times) // guarded by the event's mu
}

func newFamily(q *Queue, founder Founder) *Family {
	f := &Family{founder: founder}
	q.Context.deviceQueues.lend(f, q.Device)
	founder.Found(f)
	return f
}

func (f *Family) close() {
	f.founder.Close()
	for _, q := range f.Queues {
		if q != nil {
			q.Drop()
		}
	}
}

// rest notes that a kernel has run, and has let go of all that was waiting for that.
func (f *Family) rest() {
	if f.active.Add(-1) == 0 {
		f.founder.Abandon()
	}
}

// Adopt enqueues a child on one of the family's queues: a marker, if work is nil. The child cannot start
// before Spawn has returned.
func (e *Event) Adopt(q *Queue, c Command, name string, work Work) (*Event, error) {
	if err := reserve.Take(0); err != nil {
		return nil, err
	}
	child, err := q.newEvent(c, task{work: work, name: name})
	if err != nil {
		return nil, err
	}
	guardian := e
	if !e.kin.visible {
		guardian = e.kin.guardian
	}
	guardian.kin.wards.Add(1)
	child.kin = &kinship{family: e.kin.family, guardian: guardian, visible: c.WantEvent}
	if c.WantEvent && child.times == nil {
		child.times = new(Times)
	}
	child.noteCause(e)
	child.link(c.Wait)
	e.kin.brood = append(e.kin.brood, dependent{child, ordered})
	if !c.WantEvent {
		child.Release()
		return nil, nil
	}
	return child, nil
}

// OnComplete calls function with the times of a child whose event was wanted, before anything that waits
// for the child starts. It is not called if the child fails.
func (e *Event) OnComplete(function func(Times)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.retired {
		e.kin.onComplete = append(e.kin.onComplete, function)
	} else if e.failure.Load() == nil {
		function(*e.times)
	}
}

func (e *Event) isChild() bool { return e.kin != nil && e.kin.guardian != nil }

// leave returns the guardian of a child that has ended, after passing on its failure.
func (e *Event) leave() *Event {
	guardian := e.kin.guardian
	if failure := e.failure.Load(); failure != nil {
		guardian.fail(*failure)
		if !guardian.isChild() {
			guardian.Queue.fault.CompareAndSwap(nil, failure)
		}
	}
	return guardian
}

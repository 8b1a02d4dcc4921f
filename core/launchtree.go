package core

import (
	"sync/atomic"

	"trefoil/internal/abi"
	"trefoil/internal/reserve"
)

// ParentWork is Work whose kernels may have enqueued children on the device.
type ParentWork interface {
	// EnqueueChildren is called after a Run that succeeded. It passes each child to the event's EnqueueChild.
	EnqueueChildren(*Event) error
}

// RootLaunch is the ParentWork that the host enqueues: the root of a LaunchTree.
type RootLaunch interface {
	ParentWork
	// Init is called before Run.
	Init(*LaunchTree)
	// FailUserEvents fails the tree's unset user events. It is called when no kernel is left that could set them.
	FailUserEvents()
	// Close is called when the whole tree has ended.
	Close()
}

// LaunchTree is a kernel that the host has enqueued, with all its descendants.
type LaunchTree struct {
	// Queues holds the on-device queues that the tree may use, each at index Number-1.
	Queues  [abi.MaxDeviceQueues]*Queue
	Default *Queue

	root RootLaunch
	// active counts the kernels that are ready or running.
	active atomic.Int32
}

// treeNode is an event's position in a LaunchTree.
type treeNode struct {
	tree *LaunchTree
	// parent completes only after this event. It is the nearest ancestor whose event is visible to a kernel or the
	// host, so that a long chain of generations need not stay in memory. It is nil for the root.
	parent  *Event
	visible bool
	// pendingChildren counts the unfinished events whose parent this is. It reaches -1 when the event ends.
	pendingChildren atomic.Int32
	deferred        []dependent // children that may not start before this event's own work has finished

	onComplete []func(Times) // guarded by the event's mu
}

func newLaunchTree(q *Queue, root RootLaunch) *LaunchTree {
	t := &LaunchTree{root: root}
	q.Context.deviceQueues.refAll(t, q.Device)
	root.Init(t)
	return t
}

func (t *LaunchTree) close() {
	t.root.Close()
	for _, q := range t.Queues {
		if q != nil {
			q.Unref()
		}
	}
}

// kernelDone notes that a kernel has run, and that the commands which waited for it have been made ready.
func (t *LaunchTree) kernelDone() {
	if t.active.Add(-1) == 0 {
		t.root.FailUserEvents()
	}
}

// EnqueueChild enqueues a child on one of the tree's queues: a marker, if work is nil. The child cannot start before
// EnqueueChildren has returned.
func (e *Event) EnqueueChild(q *Queue, c Command, name string, work Work) (*Event, error) {
	if err := reserve.Check(0); err != nil {
		return nil, err
	}
	child, err := q.newEvent(c, task{work: work, name: name})
	if err != nil {
		return nil, err
	}
	parent := e
	if !e.node.visible {
		parent = e.node.parent
	}
	parent.node.pendingChildren.Add(1)
	child.node = &treeNode{tree: e.node.tree, parent: parent, visible: c.WantEvent}
	if c.WantEvent && child.times == nil {
		child.times = new(Times)
	}
	child.traceDependency(e)
	child.link(c.Wait)
	e.node.deferred = append(e.node.deferred, dependent{child, ordered})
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
		e.node.onComplete = append(e.node.onComplete, function)
	} else if e.failure.Load() == nil {
		function(*e.times)
	}
}

func (e *Event) isChild() bool { return e.node != nil && e.node.parent != nil }

// propagateFailure passes the failure, if any, of a child that has ended to its parent, and returns the parent.
func (e *Event) propagateFailure() *Event {
	parent := e.node.parent
	if failure := e.failure.Load(); failure != nil {
		parent.fail(*failure)
		if !parent.isChild() {
			parent.Queue.fault.CompareAndSwap(nil, failure)
		}
	}
	return parent
}

package core

import (
	"time"

	"trefoil/cl"
)

// briefCost is the cost below which work is done sooner than it is handed to another thread.
const briefCost = 10 * time.Microsecond

// task is a command's work and the objects that must outlive it.
type task struct {
	work    Work    // nil for a command that only takes its place in the order
	uses    []*Mem  // may have nil entries
	held    Counted // a kernel or a replay that is held already, or nil
	user    svmUser // or nil
	name    string  // of the kernel, if it is one
	founded *Family // or nil
	bounded bool    // whether the work's cost is certain
	scope   scope
}

// scope says how a command is ordered against the others of an out-of-order queue.
type scope uint8

const (
	afterEarlier scope = 1 << iota
	beforeLater
)

func (t *task) hold() error {
	err := holdAll(t.uses)
	if err != nil {
		t.uses = nil
		t.drop()
	}
	return err
}

func (t *task) drop() {
	if t.founded != nil {
		t.founded.close()
	}
	dropAll(t.uses)
	if t.held != nil {
		t.held.Header().Drop()
	}
	t.work, t.uses, t.held, t.user, t.founded = nil, nil, nil, nil, nil
}

// share returns a copy, with references of its own, of a task that holds its objects.
func (t *task) share() task {
	if t.held != nil {
		t.held.Header().Hold()
	}
	_ = holdAll(t.uses) // They are alive.
	return *t
}

func holdAll(mems []*Mem) error {
	for i, m := range mems {
		if m != nil && !m.Hold() {
			dropAll(mems[:i])
			return cl.InvalidMemObject.Because("the command uses a memory object of %d bytes that has been released", m.Size)
		}
	}
	return nil
}

func dropAll(mems []*Mem) {
	for _, m := range mems {
		if m != nil {
			m.Drop()
		}
	}
}

// call is the work of a function of the host's.
type call func() error

func (c call) Run() error          { return c() }
func (c call) Cost() time.Duration { return UnknownCost }

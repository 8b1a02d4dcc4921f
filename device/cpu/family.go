package cpu

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/abi"
	"trefoil/internal/settings"
)

// Tree is a launch that can enqueue, with the state that it shares with its descendants. It is the work of the root's
// command.
type Tree struct {
	childBatch
	root   *launch
	plans  []atomic.Pointer[launch] // the last of each block
	queues *core.LaunchTree
	shared *abi.LaunchTree

	start        uint64 // when the root began, if there is a time limit
	reportedLate sync.Once

	mu     sync.Mutex
	events map[uint64]slotEvent // by the index of the slot
	unset  map[*core.Event]bool // the user events that commands are waiting for
}

// slotEvent is the event that a clk_event_t stands for. It owns a reference.
type slotEvent struct {
	name uint64
	*core.Event
}

// pendingFamily is a family whose first kernel has yet to be compiled or loaded.
type pendingFamily struct {
	*Tree
	core.Preparer
}

var sharedStates = mappingPool[abi.LaunchTree]{size: unsafe.Sizeof(abi.LaunchTree{})}

// found returns the work of a kernel that can enqueue, given that of the kernel alone.
func found(work core.Work) (core.Work, error) {
	shared, err := sharedStates.take()
	if err != nil {
		return nil, err
	}
	pending, isPending := work.(*pendingLaunch)
	first, _ := work.(*launch)
	if isPending {
		first = pending.launch
	}
	f := &Tree{
		root: first, shared: shared, plans: make([]atomic.Pointer[launch], len(first.executable.Blocks())),
		events: map[uint64]slotEvent{}, unset: map[*core.Event]bool{},
	}
	f.childBatch = childBatch{tree: f, hasEvent: true, children: []child{{launch: first}}, cost: first.Cost()}
	if isPending {
		return pendingFamily{f, pending}, nil
	}
	return f, nil
}

// Init implements core.Founder.
func (f *Tree) Init(queues *core.LaunchTree) {
	s := f.shared
	f.queues = queues
	s.MaxGroupSize, s.MaxLocalMemory, s.NonUniform, s.DefaultQueue = abi.MaxGroupSize, localMemSize, 0, 0
	s.SubGroupSize = uint64(f.root.device.info.SubGroupSize)
	if f.root.kernel.NonUniform {
		s.NonUniform = 1
	}
	if queues.Default != nil {
		s.DefaultQueue = uint64(queues.Default.Number)
	}
	for i, q := range queues.Queues {
		if s.QueueExists[i] = q != nil; q != nil {
			s.QueueRoom[i] = int64(q.Size)
		}
	}
}

// FailUserEvents implements core.Founder.
func (f *Tree) FailUserEvents() {
	f.mu.Lock()
	unset := f.unset
	f.unset = nil
	f.mu.Unlock()
	if len(unset) > 0 {
		settings.Warnf("kernel %s: its descendants wait for %d user events that no kernel is left to set", f.root.kernel.Name, len(unset))
	}
	for e := range unset {
		e.SetStatus(int32(cl.OutOfResources))
		e.Unref()
	}
}

// Close implements core.Founder.
func (f *Tree) Close() {
	for _, e := range f.events {
		e.Release()
	}
	s := f.shared
	clear(s.Events[:min(s.EventCursor+1, abi.MaxDeviceEvents)])
	s.EventsAlive, s.EventCursor = 0, 0
	sharedStates.put(s)
}

func (f *Tree) slot(name uint64) *abi.EventSlot {
	return &f.shared.Events[name%abi.MaxDeviceEvents]
}

// unrefSlot drops the count that a record had on an event's slot, once the record has been read.
func (f *Tree) unrefSlot(name uint64) {
	if atomic.AddUint64(&f.slot(name).Counts, ^uint64(0)) == 0 {
		atomic.AddInt64(&f.shared.EventsAlive, -1)
	}
}

// storeTimes lets kernels read the durations of a complete command, unless its slot has been reused. It takes a count
// meanwhile, so that no kernel reuses the slot.
func (f *Tree) storeTimes(name uint64, t core.Times) {
	slot := f.slot(name)
	for counts := atomic.LoadUint64(&slot.Counts); counts != 0; counts = atomic.LoadUint64(&slot.Counts) {
		if atomic.CompareAndSwapUint64(&slot.Counts, counts, counts+1) {
			if atomic.LoadUint64(&slot.Name) == name {
				slot.Durations = t.Durations()
				atomic.StoreUint64(&slot.Timed, name)
			}
			f.unrefSlot(name)
			return
		}
	}
}

// bindSlot makes a clk_event_t stand for an event, whose reference it takes over. The caller holds mu.
func (f *Tree) bindSlot(name uint64, e *core.Event) {
	if before, ok := f.events[name%abi.MaxDeviceEvents]; ok {
		before.Release()
	}
	f.events[name%abi.MaxDeviceEvents] = slotEvent{name, e}
}

// event returns the event that a clk_event_t stands for. A user event is created when it is first needed, and gets
// the status that a kernel has set. The caller holds mu.
func (f *Tree) event(name uint64) (*core.Event, error) {
	e, status := f.events[name%abi.MaxDeviceEvents], atomic.LoadInt32(&f.slot(name).Status)
	if e.name != name {
		if status == cl.Queued {
			return nil, cl.InvalidEvent.Because("a kernel uses the event of a command whose parent is still running")
		}
		var err error
		if e.Event, err = core.NewUserEvent(f.root.context); err != nil {
			return nil, err
		}
		f.bindSlot(name, e.Event)
		f.unset[e.Event] = e.Ref()
	}
	if status <= cl.Complete && f.unset[e.Event] {
		delete(f.unset, e.Event)
		e.SetStatus(status)
		e.Unref()
	}
	return e.Event, nil
}

// checkTime fails a tree that has passed the time limit, though each of its kernels may have been brief. It needs no
// lock, since its first call comes while the tree has only one command.
func (f *Tree) checkTime() error {
	limit := uint64(TimeLimit())
	if limit == 0 {
		return nil
	}
	if f.start == 0 {
		f.start = core.Now()
	}
	if core.Now()-f.start <= limit {
		return nil
	}
	reason := fmt.Sprintf("kernel %s, with its descendants, %s", f.root.kernel.Name, PastTimeLimit())
	f.reportedLate.Do(func() { settings.Warnf("%s", reason) })
	return cl.OutOfResources.Because("%s", reason)
}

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

// family is a launch that can enqueue, with what it shares with its descendants.
type family struct {
	brood
	first  *launch
	plans  []atomic.Pointer[launch] // the last of each block
	queues *core.Family
	shared *abi.LaunchTree

	start        uint64 // when its first kernel began, if there is a time limit
	reportedLate sync.Once

	mu     sync.Mutex
	events map[uint64]namedEvent // by the index of the slot
	unset  map[*core.Event]bool  // the user events that commands are waiting for
}

// namedEvent is the event that a slot's name stands for. It holds a reference.
type namedEvent struct {
	name uint64
	*core.Event
}

// pendingFamily is a family whose first kernel has yet to be compiled or loaded.
type pendingFamily struct {
	*family
	core.Preparer
}

var families = regions[abi.LaunchTree]{size: unsafe.Sizeof(abi.LaunchTree{})}

// found returns the work of a kernel that can enqueue, given that of the kernel alone.
func found(work core.Work) (core.Work, error) {
	shared, err := families.take()
	if err != nil {
		return nil, err
	}
	pending, isPending := work.(*pendingLaunch)
	first, _ := work.(*launch)
	if isPending {
		first = pending.launch
	}
	f := &family{
		first: first, shared: shared, plans: make([]atomic.Pointer[launch], len(first.executable.Blocks())),
		events: map[uint64]namedEvent{}, unset: map[*core.Event]bool{},
	}
	f.brood = brood{family: f, seen: true, members: []member{{launch: first}}, cost: first.Cost()}
	if isPending {
		return pendingFamily{f, pending}, nil
	}
	return f, nil
}

// Found implements core.Founder.
func (f *family) Found(queues *core.Family) {
	s := f.shared
	f.queues = queues
	s.MaxGroupSize, s.MaxLocalMemory, s.NonUniform, s.DefaultQueue = abi.MaxGroupSize, localMemSize, 0, 0
	s.SubGroupSize = uint64(f.first.device.info.SubGroupSize)
	if f.first.kernel.NonUniform {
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

// Abandon implements core.Founder.
func (f *family) Abandon() {
	f.mu.Lock()
	unset := f.unset
	f.unset = nil
	f.mu.Unlock()
	if len(unset) > 0 {
		settings.Warnf("kernel %s: its descendants wait for %d user events that no kernel is left to set", f.first.kernel.Name, len(unset))
	}
	for e := range unset {
		e.SetStatus(int32(cl.OutOfResources))
		e.Drop()
	}
}

// Close implements core.Founder.
func (f *family) Close() {
	for _, e := range f.events {
		e.Release()
	}
	s := f.shared
	clear(s.Events[:min(s.EventCursor+1, abi.MaxDeviceEvents)])
	s.EventsAlive, s.EventCursor = 0, 0
	families.put(s)
}

func (f *family) slot(name uint64) *abi.EventSlot {
	return &f.shared.Events[name%abi.MaxDeviceEvents]
}

// forget notes that a record which names an event has been read.
func (f *family) forget(name uint64) {
	if atomic.AddUint64(&f.slot(name).Counts, ^uint64(0)) == 0 {
		atomic.AddInt64(&f.shared.EventsAlive, -1)
	}
}

// time lets kernels read the durations of a complete command, if its slot still has its name.
func (f *family) time(name uint64, t core.Times) {
	slot := f.slot(name)
	for counts := atomic.LoadUint64(&slot.Counts); counts != 0; counts = atomic.LoadUint64(&slot.Counts) {
		if atomic.CompareAndSwapUint64(&slot.Counts, counts, counts+1) {
			if atomic.LoadUint64(&slot.Name) == name {
				slot.Durations = t.Durations()
				atomic.StoreUint64(&slot.Timed, name)
			}
			f.forget(name)
			return
		}
	}
}

// name makes a slot stand for an event, whose reference it takes. The caller holds mu.
func (f *family) name(name uint64, e *core.Event) {
	if before, ok := f.events[name%abi.MaxDeviceEvents]; ok {
		before.Release()
	}
	f.events[name%abi.MaxDeviceEvents] = namedEvent{name, e}
}

// event returns what a name stands for. A user event is made when it is first needed, and gets the status
// that a kernel has given it. The caller holds mu.
func (f *family) event(name uint64) (*core.Event, error) {
	e, status := f.events[name%abi.MaxDeviceEvents], atomic.LoadInt32(&f.slot(name).Status)
	if e.name != name {
		if status == cl.Queued {
			return nil, cl.InvalidEvent.Because("a kernel uses the event of a command whose parent is still running")
		}
		var err error
		if e.Event, err = core.NewUserEvent(f.first.context); err != nil {
			return nil, err
		}
		f.name(name, e.Event)
		f.unset[e.Event] = e.Hold()
	}
	if status <= cl.Complete && f.unset[e.Event] {
		delete(f.unset, e.Event)
		e.SetStatus(status)
		e.Drop()
	}
	return e.Event, nil
}

// checkTime fails a family that has passed the time limit, though each of its kernels may have been brief.
// Its first call comes before the family has more than one command.
func (f *family) checkTime() error {
	limit := uint64(kernelTimeLimit())
	if limit == 0 {
		return nil
	}
	if f.start == 0 {
		f.start = core.Now()
	}
	if core.Now()-f.start <= limit {
		return nil
	}
	reason := fmt.Sprintf("kernel %s, with its descendants, %s", f.first.kernel.Name, pastTimeLimit())
	f.reportedLate.Do(func() { settings.Warnf("%s", reason) })
	return cl.OutOfResources.Because("%s", reason)
}

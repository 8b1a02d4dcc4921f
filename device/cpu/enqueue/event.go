package enqueue

import (
	"sync/atomic"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/abi"
	"trefoil/internal/settings"
)

// slotEvent is the event that a clk_event_t stands for. It owns a reference.
type slotEvent struct {
	name uint64
	*core.Event
}

func (t *Tree) slot(name uint64) *abi.EventSlot {
	return &t.shared.Events[name%abi.MaxDeviceEvents]
}

// unrefSlot drops the count that a record had on an event's slot, once the record has been read.
func (t *Tree) unrefSlot(name uint64) {
	if atomic.AddUint64(&t.slot(name).Counts, ^uint64(0)) == 0 {
		atomic.AddInt64(&t.shared.EventsAlive, -1)
	}
}

// storeTimes lets kernels read the durations of a complete command, unless its slot has been reused. It takes a count
// meanwhile, so that no kernel reuses the slot.
func (t *Tree) storeTimes(name uint64, times core.Times) {
	slot := t.slot(name)
	for counts := atomic.LoadUint64(&slot.Counts); counts != 0; counts = atomic.LoadUint64(&slot.Counts) {
		if atomic.CompareAndSwapUint64(&slot.Counts, counts, counts+1) {
			if atomic.LoadUint64(&slot.Name) == name {
				slot.Durations = times.Durations()
				atomic.StoreUint64(&slot.Timed, name)
			}
			t.unrefSlot(name)
			return
		}
	}
}

// bindSlot makes a clk_event_t stand for an event, whose reference it takes over. The caller holds mu.
func (t *Tree) bindSlot(name uint64, e *core.Event) {
	if before, ok := t.events[name%abi.MaxDeviceEvents]; ok {
		before.Release()
	}
	t.events[name%abi.MaxDeviceEvents] = slotEvent{name, e}
}

// event returns the event that a clk_event_t stands for. A user event is created when it is first needed, and gets
// the status that a kernel has set. The caller holds mu.
func (t *Tree) event(name uint64) (*core.Event, error) {
	e, status := t.events[name%abi.MaxDeviceEvents], atomic.LoadInt32(&t.slot(name).Status)
	if e.name != name {
		if status == cl.Queued {
			return nil, cl.InvalidEvent.Because("a kernel uses the event of a command whose parent is still running")
		}
		var err error
		e.Event, err = core.NewUserEvent(t.Context)
		if err != nil {
			return nil, err
		}
		t.bindSlot(name, e.Event)
		t.unset[e.Event] = e.Ref()
	}
	if status <= cl.Complete && t.unset[e.Event] {
		delete(t.unset, e.Event)
		e.SetStatus(status)
		e.Unref()
	}
	return e.Event, nil
}

// FailUserEvents implements core.RootLaunch.
func (t *Tree) FailUserEvents() {
	t.mu.Lock()
	unset := t.unset
	t.unset = nil
	t.mu.Unlock()
	if len(unset) > 0 {
		settings.Warnf("kernel %s: its descendants wait for %d user events that no kernel is left to set",
			t.Root.Kernel().Name, len(unset))
	}
	for e := range unset {
		e.SetStatus(int32(cl.OutOfResources))
		e.Unref()
	}
}

package enqueue

import (
	"slices"
	"unsafe"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/abi"
	"trefoil/internal/trace"
)

// record is an abi.EnqueueRecord with the words that follow it.
type record struct {
	*abi.EnqueueRecord
	waitList, localSizes, literal []uint64
}

// isBatchable reports whether a record can share a command.
func isBatchable(r record) bool {
	return r.Kind == abi.RecordKernel && r.Event == 0 && r.Waits == 0 && !isEmpty(r) && !trace.Enabled()
}

// isEmpty reports whether the record of a command has no work-item, like a marker's.
func isEmpty(r record) bool {
	return r.Kind == abi.RecordMarker || slices.Contains(r.Range.Global[:min(r.Range.Dims, 3)], 0)
}

func gridOf(r *abi.NDRange) core.Grid {
	g := core.Grid{Dims: r.Dims, Global: [3]uint64{1, 1, 1}, Local: [3]uint64{1, 1, 1}}
	for dim := range min(r.Dims, 3) {
		g.Offset[dim], g.Global[dim], g.Local[dim] = r.Offset[dim], r.Global[dim], r.Local[dim]
	}
	return g
}

// enqueueRecords turns the records that the kernels of one command have left into commands and changes to events.
func (t *Tree) enqueueRecords(parent *core.Event, enqueued *buffer) (err error) {
	batch, queue := newBatch(t, false), uint32(0)
	for r := range enqueued.records() {
		switch {
		case isBatchable(r):
			queue, err = r.Queue, batch.add(r)
			if err == nil && batch.cost >= maxBatchCost {
				_, err = t.enqueueBatch(parent, queue, core.Command{}, batch)
				batch = newBatch(t, false)
			}
		case r.Kind == abi.RecordKernel || r.Kind == abi.RecordMarker:
			err = t.enqueueAlone(parent, r)
		default:
			err = t.applyEventRecord(r)
		}
		if err != nil {
			return err
		}
	}
	if len(batch.children) == 0 {
		batch.recycle()
		return nil
	}
	_, err = t.enqueueBatch(parent, queue, core.Command{}, batch)
	return err
}

func (t *Tree) enqueueBatch(parent *core.Event, queue uint32, c core.Command, b *childBatch) (*core.Event, error) {
	q := t.queues.Queues[queue-1]
	if len(b.children) == 0 {
		b.recycle()
		c.Type = cl.CommandMarker
		return parent.EnqueueChild(q, c, "", nil)
	}
	c.Type = cl.CommandNDRangeKernel
	return parent.EnqueueChild(q, c, b.children[0].Kernel().Name, b)
}

// enqueueAlone gives a kernel or a marker a command of its own.
func (t *Tree) enqueueAlone(parent *core.Event, r record) error {
	b, name := newBatch(t, r.Event != 0), r.Event
	if err := b.add(r); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	c := core.Command{WantEvent: b.hasEvent}
	for _, awaited := range r.waitList {
		e, err := t.event(awaited)
		if err != nil {
			return err
		}
		c.Wait = append(c.Wait, e)
		t.unrefSlot(awaited)
	}
	e, err := t.enqueueBatch(parent, r.Queue, c, b)
	if e != nil {
		e.OnComplete(func(times core.Times) { t.storeTimes(name, times) })
		t.bindSlot(name, e)
		t.unrefSlot(name)
	}
	return err
}

// applyEventRecord handles set_user_event_status and capture_event_profiling_info.
func (t *Tree) applyEventRecord(r record) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.unrefSlot(r.Event)
	e, err := t.event(r.Event)
	if err == nil && r.Kind == abi.RecordCapture && e.Queue != nil {
		into := *(**[2]uint64)(unsafe.Pointer(&r.Address))
		e.OnComplete(func(times core.Times) { *into = times.Durations() })
	}
	return err
}

func bytesOf(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

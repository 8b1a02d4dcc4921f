package cpu

import (
	"bytes"
	"iter"
	"slices"
	"unsafe"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/abi"
)

// enqueueRecords turns the records that the kernels of one command have left into commands and changes to events.
func (f *Tree) enqueueRecords(parent *core.Event, records iter.Seq[record]) (err error) {
	batch, queue := newBatch(f, false), uint32(0)
	for r := range records {
		switch {
		case isBatchable(r):
			if err, queue = batch.add(r), r.Queue; err == nil && batch.cost >= maxBatchCost {
				_, err = f.enqueueBatch(parent, queue, core.Command{}, batch)
				batch = newBatch(f, false)
			}
		case r.Kind == abi.RecordKernel || r.Kind == abi.RecordMarker:
			err = f.enqueueAlone(parent, r)
		default:
			err = f.applyEventRecord(r)
		}
		if err != nil {
			return err
		}
	}
	if len(batch.children) > 0 {
		_, err = f.enqueueBatch(parent, queue, core.Command{}, batch)
	}
	return err
}

func (f *Tree) enqueueBatch(parent *core.Event, queue uint32, c core.Command, b *childBatch) (*core.Event, error) {
	q := f.queues.Queues[queue-1]
	if c.Type = cl.CommandMarker; len(b.children) == 0 {
		return parent.EnqueueChild(q, c, "", nil)
	}
	c.Type = cl.CommandNDRangeKernel
	return parent.EnqueueChild(q, c, b.children[0].kernel.Name, b)
}

// enqueueAlone gives a kernel or a marker a command of its own.
func (f *Tree) enqueueAlone(parent *core.Event, r record) error {
	b, name := newBatch(f, r.Event != 0), r.Event
	if err := b.add(r); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	c := core.Command{WantEvent: b.hasEvent}
	for _, awaited := range r.waitList {
		e, err := f.event(awaited)
		if err != nil {
			return err
		}
		c.Wait = append(c.Wait, e)
		f.unrefSlot(awaited)
	}
	e, err := f.enqueueBatch(parent, r.Queue, c, b)
	if e != nil {
		e.OnComplete(func(t core.Times) { f.storeTimes(name, t) })
		f.bindSlot(name, e)
		f.unrefSlot(name)
	}
	return err
}

// applyEventRecord handles set_user_event_status and capture_event_profiling_info.
func (f *Tree) applyEventRecord(r record) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.unrefSlot(r.Event)
	e, err := f.event(r.Event)
	if err == nil && r.Kind == abi.RecordCapture && e.Queue != nil {
		into := *(**[2]uint64)(unsafe.Pointer(&r.Address))
		e.OnComplete(func(t core.Times) { *into = t.Durations() })
	}
	return err
}

// Plan implements enqueue.Launcher. It reuses the block's last launch if the range and the local sizes are the same.
func (f *Tree) plan(r record, grid *core.Grid) (*launch, error) {
	first, last := f.root, &f.plans[r.Block]
	if l := last.Load(); l != nil && l.requested == *grid && bytes.Equal(l.args.Packed[8:], bytesOf(r.localSizes)) {
		return l, nil
	}
	const somePointer = 1
	words := slices.Concat([]uint64{somePointer}, r.localSizes)
	args := &core.Arguments{Packed: bytesOf(words), Mems: make([]*core.Mem, len(words))}
	l, err := first.device.planNow(first.context, first.executable, &first.executable.Blocks()[r.Block], args, *grid)
	if err != nil {
		return nil, err
	}
	l.root = first
	last.Store(l)
	return l, nil
}

func bytesOf(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

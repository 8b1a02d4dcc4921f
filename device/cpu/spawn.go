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

// spawn carries out what the kernels of one command have asked for.
func (f *family) spawn(parent *core.Event, records iter.Seq[record]) (err error) {
	plain, queue := newBrood(f, false), uint32(0)
	for r := range records {
		switch {
		case isPlain(r):
			if err, queue = plain.add(r), r.Queue; err == nil && plain.cost >= broodCost {
				_, err = f.adopt(parent, queue, core.Command{}, plain)
				plain = newBrood(f, false)
			}
		case r.Kind == abi.RecordKernel || r.Kind == abi.RecordMarker:
			err = f.enqueue(parent, r)
		default:
			err = f.attend(r)
		}
		if err != nil {
			return err
		}
	}
	if len(plain.members) > 0 {
		_, err = f.adopt(parent, queue, core.Command{}, plain)
	}
	return err
}

func (f *family) adopt(parent *core.Event, queue uint32, c core.Command, b *brood) (*core.Event, error) {
	q := f.queues.Queues[queue-1]
	if c.Type = cl.CommandMarker; len(b.members) == 0 {
		return parent.Adopt(q, c, "", nil)
	}
	c.Type = cl.CommandNDRangeKernel
	return parent.Adopt(q, c, b.members[0].kernel.Name, b)
}

// enqueue gives a kernel or a marker a command of its own.
func (f *family) enqueue(parent *core.Event, r record) error {
	b, name := newBrood(f, r.Event != 0), r.Event
	if err := b.add(r); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	c := core.Command{WantEvent: b.seen}
	for _, awaited := range r.waitList {
		e, err := f.event(awaited)
		if err != nil {
			return err
		}
		c.Wait = append(c.Wait, e)
		f.forget(awaited)
	}
	e, err := f.adopt(parent, r.Queue, c, b)
	if e != nil {
		e.OnComplete(func(t core.Times) { f.time(name, t) })
		f.name(name, e)
		f.forget(name)
	}
	return err
}

// attend passes on the status of a user event, or the wish for a command's times.
func (f *family) attend(r record) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.forget(r.Event)
	e, err := f.event(r.Event)
	if err == nil && r.Kind == abi.RecordCapture && e.Queue != nil {
		into := *(**[2]uint64)(unsafe.Pointer(&r.Address))
		e.OnComplete(func(t core.Times) { *into = t.Durations() })
	}
	return err
}

// plan returns the launch of a child, which lacks only the address of its block literal.
func (f *family) plan(r record, grid *core.Grid) (*launch, error) {
	first, last := f.first, &f.plans[r.Block]
	if l := last.Load(); l != nil && l.asked == *grid && bytes.Equal(l.args.Block[8:], bytesOf(r.localSizes)) {
		return l, nil
	}
	const somePointer = 1
	words := slices.Concat([]uint64{somePointer}, r.localSizes)
	args := &core.Arguments{Block: bytesOf(words), Mems: make([]*core.Mem, len(words))}
	l, err := first.device.planNow(first.context, first.executable, &first.executable.Blocks()[r.Block], args, *grid)
	if err != nil {
		return nil, err
	}
	l.founder = first
	last.Store(l)
	return l, nil
}

func bytesOf(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

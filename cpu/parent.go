package cpu

import (
	"sync/atomic"
	"unsafe"

	"trefoil/binary"
	"trefoil/cl"
	"trefoil/core"
)

// parent is one run of a kernel in a family.
type parent struct {
	*launch
	family *family
	outbox *outbox // from Run to Spawn, for a kernel that can enqueue

	// A child has these.
	literal []byte
	room    *int64 // of its queue
	size    int64  // what it takes of that until it starts
}

// Run implements core.Work.
func (p *parent) Run() (err error) {
	if p.room != nil {
		atomic.AddInt64(p.room, p.size)
	}
	if p.kernel.Uses&binary.UsesEnqueue == 0 {
		return p.launch.Run()
	}
	if p.outbox, err = takeOutbox(p.family.shared); err != nil {
		return err
	}
	header := p.header
	header.Outbox = p.outbox.address()
	if err = p.runWith(&header); err != nil {
		p.outbox.release()
	}
	return err
}

// Spawn implements core.Parent.
func (p *parent) Spawn(self *core.Event) error {
	if p.outbox == nil {
		return nil
	}
	defer p.outbox.release()
	if p.outbox.Overflowed != 0 {
		return cl.OutOfResources.Because("kernel %s has enqueued more than %d bytes", p.kernel.Name, p.outbox.Capacity)
	}
	for r := range p.outbox.records() {
		if err := p.carryOut(self, r); err != nil {
			return err
		}
	}
	return nil
}

func (p *parent) carryOut(self *core.Event, r record) error {
	if r.Kind == binary.RecordKernel || r.Kind == binary.RecordMarker {
		return p.enqueue(self, r)
	}
	f := p.family
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.forget(r.Event)
	e, err := f.event(self.Context, r.Event)
	if err == nil && r.Kind == binary.RecordCapture && e.Queue != nil {
		into := *(**[2]uint64)(unsafe.Pointer(&r.Address))
		e.OnComplete(func(t core.Times) { *into = t.Durations() })
	}
	return err
}

func (p *parent) enqueue(self *core.Event, r record) error {
	f := p.family
	c, name, work, err := p.describe(r)
	if err != nil {
		return err
	}
	if c.WantEvent || r.Waits > 0 {
		f.mu.Lock()
		defer f.mu.Unlock()
	}
	for _, name := range r.waitList {
		e, err := f.event(self.Context, name)
		if err != nil {
			return err
		}
		c.Wait = append(c.Wait, e)
		f.forget(name)
	}
	e, err := self.Adopt(f.queues.Queues[r.Queue-1], c, name, work)
	if e != nil {
		id := r.Event
		e.OnComplete(func(t core.Times) { f.time(id, t) })
		f.name(id, e)
		f.forget(id)
	}
	return err
}

// describe returns the command that a record asks for, without its wait list.
func (p *parent) describe(r record) (c core.Command, name string, work core.Work, err error) {
	c = core.Command{Type: cl.CommandMarker, WantEvent: r.Event != 0}
	room, grid := &p.family.shared.QueueRoom[r.Queue-1], gridOf(&r.Range)
	if r.Kind == binary.RecordMarker || grid.Items() == 0 {
		atomic.AddInt64(room, int64(r.Size))
		return c, "", nil, nil
	}
	k := p.executable.Block(r.Block)
	child := &parent{family: p.family, literal: alignedLiteral(r.literal), room: room, size: int64(r.Size)}
	child.launch, err = p.device.planNow(p.context, p.executable, k, blockArguments(child.literal, r.localSizes), grid)
	c.Type = cl.CommandNDRangeKernel
	return c, k.Name, child, err
}

func gridOf(r *binary.NDRange) core.Grid {
	g := core.Grid{Dims: r.Dims, Global: [3]uint64{1, 1, 1}, Local: [3]uint64{1, 1, 1}}
	dims := min(r.Dims, 3)
	copy(g.Offset[:], r.Offset[:dims])
	copy(g.Global[:], r.Global[:dims])
	copy(g.Local[:], r.Local[:dims])
	return g
}

// alignedLiteral copies a block literal, which starts with its size and its alignment.
func alignedLiteral(words []uint64) []byte {
	header := (*[2]uint32)(unsafe.Pointer(&words[0]))
	size, alignment := uint64(header[0]), uint64(header[1])
	room := make([]byte, size+alignment)
	literal := room[-uint64(heapAddress(room))%alignment:]
	copy(literal, unsafe.Slice((*byte)(unsafe.Pointer(header)), size))
	return literal
}

func blockArguments(literal []byte, localSizes []uint64) *core.Arguments {
	words := append([]uint64{uint64(heapAddress(literal))}, localSizes...)
	return &core.Arguments{
		Block: unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words)), Mems: make([]*core.Mem, len(words)),
	}
}

package cpu

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/abi"
	"trefoil/internal/program"
	"trefoil/internal/trace"
)

const (
	// broodCost is the work for which it is worth making a command, which another worker can take.
	broodCost = 20 * time.Microsecond
	// childCost is what it takes to start a child, beyond its own work.
	childCost = 100 * time.Nanosecond
	// generationLimit is how many generations one command runs before other commands get a turn.
	generationLimit = 1024
)

// brood is the work of one command in a family: kernels that run one after another. Brief children
// that neither wait for an event nor have one share a command, which costs more than they do.
type brood struct {
	family *family
	// seen says that someone can see the command's times, so that it stands for one kernel alone.
	seen bool

	members  []member
	literals []byte
	cost     time.Duration

	runs    int
	current launch  // the member that is running, with arguments of its own
	outbox  *outbox // from Run to Spawn, if a member can enqueue
}

type member struct {
	*launch
	literal int    // the offset in literals
	room    *int64 // of its queue; nil for the kernel that the host has enqueued
	size    int64  // what it takes of that until it starts
}

var spareBroods = sync.Pool{New: func() any { return new(brood) }}

func newBrood(f *family, seen bool) *brood {
	b := spareBroods.Get().(*brood)
	b.family, b.seen = f, seen
	return b
}

// recycle keeps the memory of a child's brood that is done.
func (b *brood) recycle() {
	if b != &b.family.brood {
		clear(b.members)
		*b = brood{members: b.members[:0], literals: b.literals[:0]}
		spareBroods.Put(b)
	}
}

// isPlain reports whether a record can share a command.
func isPlain(r record) bool {
	return r.Kind == abi.RecordKernel && r.Event == 0 && r.Waits == 0 && !isEmpty(r) && !trace.Enabled()
}

// isEmpty reports whether the record of a command has no work-item, like a marker's.
func isEmpty(r record) bool {
	return r.Kind == abi.RecordMarker || slices.Contains(r.Range.Global[:min(r.Range.Dims, 3)], 0)
}

// add makes the kernel of a record a member, unless it is empty.
func (b *brood) add(r record) error {
	m, grid := member{room: &b.family.shared.QueueRoom[r.Queue-1], size: int64(r.Size)}, gridOf(&r.Range)
	if isEmpty(r) {
		atomic.AddInt64(m.room, m.size)
		return nil
	}
	var err error
	if m.launch, err = b.family.plan(r, &grid); err != nil {
		return err
	}
	m.literal = b.keep(bytesOf(r.literal))
	b.members, b.cost = append(b.members, m), b.cost+m.Cost()+childCost
	return nil
}

// keep copies a block literal, whose second word is its alignment, and returns its offset. Go aligns an
// allocation whose size is a power of two to that size, or to a page.
func (b *brood) keep(literal []byte) int {
	alignment := uint64((*[2]uint32)(unsafe.Pointer(&literal[0]))[1])
	start := int(roundUp(uint64(len(b.literals)), alignment))
	if need := max(start+len(literal), int(alignment)); need > cap(b.literals) {
		b.literals = append(make([]byte, 0, 1<<bits.Len(uint(need-1))), b.literals...)
	}
	b.literals = append(b.literals[:start], literal...)
	return start
}

// Cost implements core.Work.
func (b *brood) Cost() time.Duration { return b.cost }

// Run implements core.Work.
func (b *brood) Run() (err error) {
	for generation := 1; ; generation++ {
		b.leaveQueues()
		err = b.family.checkTime()
		for i := 0; i < len(b.members) && err == nil; i++ {
			err = b.runMember(&b.members[i])
		}
		if err != nil || b.seen || generation == generationLimit || !b.succeed() {
			break
		}
	}
	if err != nil && b.outbox != nil {
		b.outbox.release()
	}
	return err
}

// leaveQueues gives back the members' room, with one update for each run of them in a queue.
func (b *brood) leaveQueues() {
	var size int64
	for i, m := range b.members {
		if size += m.size; m.room != nil && (i+1 == len(b.members) || b.members[i+1].room != m.room) {
			atomic.AddInt64(m.room, size)
			size = 0
		}
	}
}

func (b *brood) runMember(m *member) (err error) {
	l, slots := &b.current, b.current.block.slots
	*l = *m.launch
	follows := m.room != nil && b.runs%core.TimingInterval != 0
	if m.room != nil {
		b.runs++
		l.block.slots = append(slots[:0], l.block.slots...)
		l.block.put(&l.kernel.Args[0], uint64(heapAddress(&b.literals[m.literal])))
		l.job.args = l.block.address()
	}
	if l.kernel.Uses&program.UsesEnqueue != 0 {
		if b.outbox == nil {
			if b.outbox, err = takeOutbox(b.family.shared); err != nil {
				return err
			}
		}
		l.header.EnqueueBuffer = b.outbox.address()
	}
	return l.start(follows)
}

// succeed makes the members' children the members, if they are too little work to share out.
func (b *brood) succeed() bool {
	if b.outbox == nil || b.outbox.Used == 0 || b.outbox.Overflowed != 0 {
		return false
	}
	b.members, b.literals, b.cost = b.members[:0], b.literals[:0], 0
	for r := range b.outbox.records() {
		if !isPlain(r) || b.cost >= broodCost || b.add(r) != nil {
			return false
		}
	}
	b.outbox.Used = 0
	return true
}

// Spawn implements core.Parent.
func (b *brood) Spawn(self *core.Event) error {
	defer b.recycle()
	if b.outbox == nil {
		return nil
	}
	defer b.outbox.release()
	if b.outbox.Overflowed != 0 {
		return cl.OutOfResources.Because("kernel %s has enqueued more than %d bytes", b.current.kernel.Name, b.outbox.Capacity)
	}
	return b.family.spawn(self, b.outbox.records())
}

func gridOf(r *abi.NDRange) core.Grid {
	g := core.Grid{Dims: r.Dims, Global: [3]uint64{1, 1, 1}, Local: [3]uint64{1, 1, 1}}
	for dim := range min(r.Dims, 3) {
		g.Offset[dim], g.Global[dim], g.Local[dim] = r.Offset[dim], r.Global[dim], r.Local[dim]
	}
	return g
}

package enqueue

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/program"
)

const (
	// maxBatchCost is the work for which it is worth making a command, which another worker can take.
	maxBatchCost = 20 * time.Microsecond
	// childCost is what it takes to start a child, beyond its own work.
	childCost = 100 * time.Nanosecond
	// generationLimit is how many generations one command runs inline before other commands get a turn.
	generationLimit = 1024
)

// childBatch is the work of one command in a launch tree: kernels that run one after another. A command costs more
// than a brief child does, so children that neither wait for an event nor have one share a command.
type childBatch struct {
	tree *Tree
	// hasEvent says that the command's times can be queried, so that it must stand for one kernel alone.
	hasEvent bool

	children []child
	literals []byte
	cost     time.Duration

	runs     int
	executor Executor        // made at first need, and kept when the batch is reused
	last     *program.Kernel // that has run
	buffer   *buffer         // from Run to EnqueueChildren, if one of the kernels can enqueue
}

type child struct {
	Launch
	literal int    // the offset of its block literal in literals
	room    *int64 // the free bytes of its on-device queue; nil for the root
	size    int64  // the bytes that it occupies there until it starts
}

var freeBatches = sync.Pool{New: func() any { return new(childBatch) }}

func newBatch(t *Tree, hasEvent bool) *childBatch {
	b := freeBatches.Get().(*childBatch)
	b.tree, b.hasEvent = t, hasEvent
	return b
}

// recycle keeps the memory of a finished or empty batch for reuse, unless it is the root's.
func (b *childBatch) recycle() {
	if b != &b.tree.childBatch {
		clear(b.children)
		*b = childBatch{children: b.children[:0], literals: b.literals[:0], executor: b.executor}
		freeBatches.Put(b)
	}
}

// add appends the kernel of a record to the batch, unless its range is empty.
func (b *childBatch) add(r record) error {
	c := child{room: &b.tree.shared.QueueRoom[r.Queue-1], size: int64(r.Size)}
	if isEmpty(r) {
		atomic.AddInt64(c.room, c.size)
		return nil
	}
	var err error
	c.Launch, err = b.tree.Launcher.Plan(r.Block, gridOf(&r.Range), bytesOf(r.localSizes))
	if err != nil {
		return err
	}
	c.literal = b.copyLiteral(bytesOf(r.literal))
	b.children, b.cost = append(b.children, c), b.cost+c.Cost()+childCost
	return nil
}

// copyLiteral copies a block literal, whose second 32-bit word is its alignment, and returns its offset. The capacity
// is a power of two because Go aligns such an allocation to its size, up to a page.
func (b *childBatch) copyLiteral(literal []byte) int {
	alignment := int((*[2]uint32)(unsafe.Pointer(&literal[0]))[1])
	start := (len(b.literals) + alignment - 1) / alignment * alignment
	if need := max(start+len(literal), alignment); need > cap(b.literals) {
		b.literals = append(make([]byte, 0, 1<<bits.Len(uint(need-1))), b.literals...)
	}
	b.literals = append(b.literals[:start], literal...)
	return start
}

// Cost implements core.Work.
func (b *childBatch) Cost() time.Duration { return b.cost }

// Run implements core.Work.
func (b *childBatch) Run() (err error) {
	for generation := 1; ; generation++ {
		b.freeQueueRoom()
		err = b.tree.checkTime()
		for i := 0; i < len(b.children) && err == nil; i++ {
			err = b.runChild(&b.children[i])
		}
		if err != nil || b.hasEvent || generation == generationLimit || !b.takeNextGeneration() {
			break
		}
	}
	if err != nil && b.buffer != nil {
		b.buffer.release()
	}
	return err
}

// freeQueueRoom returns the children's bytes to their queues, with one atomic add for each run of children in the
// same queue.
func (b *childBatch) freeQueueRoom() {
	var size int64
	for i, c := range b.children {
		size += c.size
		if c.room != nil && (i+1 == len(b.children) || b.children[i+1].room != c.room) {
			atomic.AddInt64(c.room, size)
			size = 0
		}
	}
}

func (b *childBatch) runChild(c *child) (err error) {
	var call Call
	if isRoot := c.room == nil; !isRoot {
		call.Literal, call.Batched = &b.literals[c.literal], b.runs%core.TimingInterval != 0
		b.runs++
	}
	b.last = c.Kernel()
	if b.last.Uses&program.UsesEnqueue != 0 {
		if b.buffer == nil {
			b.buffer, err = takeBuffer(b.tree.shared)
			if err != nil {
				return err
			}
		}
		call.Buffer = b.buffer.address()
	}
	if b.executor == nil {
		b.executor = b.tree.Launcher.NewExecutor()
	}
	return b.executor.Run(c.Launch, call)
}

// takeNextGeneration replaces the batch's children by their own children, to run inline, and reports whether it
// could. It cannot if those need events or are enough work for several threads. The buffer is then left as it is, for
// EnqueueChildren.
func (b *childBatch) takeNextGeneration() bool {
	if b.buffer == nil || b.buffer.Used == 0 || b.buffer.Overflowed != 0 {
		return false
	}
	b.children, b.literals, b.cost = b.children[:0], b.literals[:0], 0
	for r := range b.buffer.records() {
		if !isBatchable(r) || b.cost >= maxBatchCost || b.add(r) != nil {
			return false
		}
	}
	b.buffer.Used = 0
	return true
}

// EnqueueChildren implements core.ParentWork.
func (b *childBatch) EnqueueChildren(self *core.Event) error {
	defer b.recycle()
	if b.buffer == nil {
		return nil
	}
	defer b.buffer.release()
	if b.buffer.Overflowed != 0 {
		return cl.OutOfResources.Because("kernel %s has enqueued more than %d bytes", b.last.Name, b.buffer.Capacity)
	}
	return b.tree.enqueueRecords(self, b.buffer)
}

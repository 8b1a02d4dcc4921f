package cpu

import (
	"iter"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"trefoil/binary"
	"trefoil/cl"
	"trefoil/core"
)

const (
	// An outbox is address space: only the pages that a launch fills cost memory.
	outboxSize = core.MaxDeviceQueueSize + hugePageSize
	// A spare outbox keeps this much of its memory.
	outboxKept = 2 << 20
)

// outbox receives what one launch enqueues.
type outbox struct {
	*binary.Outbox
	memory []byte
}

// spareOutboxes grows to the number of threads that have run parents at one time.
var spareOutboxes struct {
	sync.Mutex
	boxes []*outbox
}

func takeOutbox(shared *binary.Family) (*outbox, error) {
	var b *outbox
	spareOutboxes.Lock()
	if n := len(spareOutboxes.boxes) - 1; n >= 0 {
		b, spareOutboxes.boxes = spareOutboxes.boxes[n], spareOutboxes.boxes[:n]
	}
	spareOutboxes.Unlock()
	if b == nil {
		memory, err := unix.Mmap(-1, 0, outboxSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
		if err != nil {
			return nil, cl.OutOfResources.Because("no address space for what a kernel enqueues: %v", err)
		}
		b = &outbox{(*binary.Outbox)(unsafe.Pointer(&memory[0])), memory}
	}
	*b.Outbox = binary.Outbox{Family: uint64(heapAddress(shared)), Capacity: outboxSize - uint64(unsafe.Sizeof(*b.Outbox))}
	return b, nil
}

func (b *outbox) release() {
	if b.Used > outboxKept {
		_ = unix.Madvise(b.memory[outboxKept:], unix.MADV_DONTNEED) // The pages would only stay.
	}
	spareOutboxes.Lock()
	defer spareOutboxes.Unlock()
	spareOutboxes.boxes = append(spareOutboxes.boxes, b)
}

func (b *outbox) address() uint64 { return uint64(uintptr(unsafe.Pointer(b.Outbox))) }

// record is a binary.Record with what follows it.
type record struct {
	*binary.Record
	waitList, localSizes, literal []uint64
}

func (b *outbox) records() iter.Seq[record] {
	const header = unsafe.Sizeof(binary.Record{})
	return func(yield func(record) bool) {
		for rest := b.memory[unsafe.Sizeof(*b.Outbox):][:b.Used]; len(rest) > 0; {
			r := (*binary.Record)(unsafe.Pointer(&rest[0]))
			words := unsafe.Slice((*uint64)(unsafe.Pointer(r)), r.Size/8)[header/8:]
			if !yield(record{r, words[:r.Waits], words[r.Waits:][:r.Locals], words[r.Waits+r.Locals:]}) {
				return
			}
			rest = rest[r.Size:]
		}
	}
}

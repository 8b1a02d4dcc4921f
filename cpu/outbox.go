package cpu

import (
	"iter"
	"unsafe"

	"golang.org/x/sys/unix"

	"trefoil/binary"
	"trefoil/core"
)

// A spare outbox keeps this much of its memory.
const outboxKept = 2 << 20

// outbox receives what the kernels of one command enqueue.
type outbox binary.Outbox

var outboxes = regions[outbox]{size: core.MaxDeviceQueueSize + hugePageSize}

func takeOutbox(shared *binary.Family) (*outbox, error) {
	b, err := outboxes.take()
	if err == nil {
		*b = outbox{Family: uint64(uintptr(unsafe.Pointer(shared))), Capacity: uint64(outboxes.size - unsafe.Sizeof(*b))}
	}
	return b, err
}

func (b *outbox) release() {
	if b.Used > outboxKept {
		_ = unix.Madvise(outboxes.bytes(b)[outboxKept:], unix.MADV_DONTNEED) // The pages would only stay.
	}
	outboxes.put(b)
}

func (b *outbox) address() uint64 { return uint64(uintptr(unsafe.Pointer(b))) }

// record is a binary.Record with what follows it.
type record struct {
	*binary.Record
	waitList, localSizes, literal []uint64
}

func (b *outbox) records() iter.Seq[record] {
	const header = unsafe.Sizeof(binary.Record{})
	return func(yield func(record) bool) {
		for rest := outboxes.bytes(b)[unsafe.Sizeof(*b):][:b.Used]; len(rest) > 0; {
			r := (*binary.Record)(unsafe.Pointer(&rest[0]))
			words := unsafe.Slice((*uint64)(unsafe.Pointer(r)), r.Size/8)[header/8:]
			if !yield(record{r, words[:r.Waits], words[r.Waits:][:r.Locals], words[r.Waits+r.Locals:]}) {
				return
			}
			rest = rest[r.Size:]
		}
	}
}

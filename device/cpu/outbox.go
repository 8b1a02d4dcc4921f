package cpu

import (
	"iter"
	"unsafe"

	"golang.org/x/sys/unix"

	"trefoil/core"
	"trefoil/internal/abi"
)

// A spare outbox keeps this much of its memory.
const outboxKept = 2 << 20

// outbox receives what the kernels of one command enqueue.
type outbox abi.EnqueueBuffer

var outboxes = regions[outbox]{size: core.MaxDeviceQueueSize + hugePageSize}

func takeOutbox(shared *abi.LaunchTree) (*outbox, error) {
	b, err := outboxes.take()
	if err == nil {
		*b = outbox{Tree: uint64(uintptr(unsafe.Pointer(shared))), Capacity: uint64(outboxes.size - unsafe.Sizeof(*b))}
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
	*abi.EnqueueRecord
	waitList, localSizes, literal []uint64
}

func (b *outbox) records() iter.Seq[record] {
	const header = unsafe.Sizeof(abi.EnqueueRecord{})
	return func(yield func(record) bool) {
		for rest := outboxes.bytes(b)[unsafe.Sizeof(*b):][:b.Used]; len(rest) > 0; {
			r := (*abi.EnqueueRecord)(unsafe.Pointer(&rest[0]))
			words := unsafe.Slice((*uint64)(unsafe.Pointer(r)), r.Size/8)[header/8:]
			if !yield(record{r, words[:r.Waits], words[r.Waits:][:r.Locals], words[r.Waits+r.Locals:]}) {
				return
			}
			rest = rest[r.Size:]
		}
	}
}

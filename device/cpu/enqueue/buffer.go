package enqueue

import (
	"iter"
	"unsafe"

	"golang.org/x/sys/unix"

	"trefoil/core"
	"trefoil/internal/abi"
)

const (
	// extraBytes is for a buffer's header, and for the records that do not count against a queue's size.
	extraBytes = 2 << 20
	// keptBytes is how much of a buffer stays resident while it waits for reuse.
	keptBytes = 2 << 20
)

// buffer receives the records of what the kernels of one command enqueue.
type buffer abi.EnqueueBuffer

var buffers = mappingPool[buffer]{size: core.MaxDeviceQueueSize + extraBytes}

func takeBuffer(shared *abi.LaunchTree) (*buffer, error) {
	b, err := buffers.take()
	if err == nil {
		*b = buffer{Tree: uint64(uintptr(unsafe.Pointer(shared))), Capacity: uint64(buffers.size - unsafe.Sizeof(*b))}
	}
	return b, err
}

func (b *buffer) release() {
	if b.Used > keptBytes {
		_ = unix.Madvise(buffers.bytes(b)[keptBytes:], unix.MADV_DONTNEED) // If it fails, the pages only stay resident.
	}
	buffers.put(b)
}

func (b *buffer) address() uint64 { return uint64(uintptr(unsafe.Pointer(b))) }

func (b *buffer) records() iter.Seq[record] {
	const header = unsafe.Sizeof(abi.EnqueueRecord{})
	return func(yield func(record) bool) {
		for rest := buffers.bytes(b)[unsafe.Sizeof(*b):][:b.Used]; len(rest) > 0; {
			r := (*abi.EnqueueRecord)(unsafe.Pointer(&rest[0]))
			words := unsafe.Slice((*uint64)(unsafe.Pointer(r)), r.Size/8)[header/8:]
			if !yield(record{r, words[:r.Waits], words[r.Waits:][:r.Locals], words[r.Waits+r.Locals:]}) {
				return
			}
			rest = rest[r.Size:]
		}
	}
}

package core

import (
	"math/bits"
	"unsafe"

	"trefoil/internal/abi"
)

// Pipe is the shape of a memory object that is a pipe.
type Pipe struct{ PacketSize, MaxPackets uint32 }

// NewPipe returns an empty pipe.
func NewPipe(c *Context, flags uint64, shape Pipe) (*Mem, error) {
	header := abi.Pipe{
		PacketSize: shape.PacketSize, MaxPackets: shape.MaxPackets, Mask: 1<<bits.Len32(shape.MaxPackets-1) - 1,
	}
	headerSize := uint64(unsafe.Sizeof(header))
	m, err := NewBuffer(c, flags, headerSize+(header.Mask+1)*uint64(shape.PacketSize), nil)
	if err != nil {
		return nil, err
	}
	m.Pipe = &shape
	from := Location{Host: unsafe.Pointer(&header)}
	return m.startWith(Copy{To: Location{Mem: m}, From: from, Size: Linear(headerSize)})
}

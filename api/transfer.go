package api

import (
	"unsafe"

	"trefoil/cl"
	"trefoil/core"
)

// EnqueueReadBuffer implements clEnqueueReadBuffer.
func EnqueueReadBuffer(q *core.Queue, c core.Command, m *core.Mem, offset, size uint64, ptr unsafe.Pointer,
) (*core.Event, error) {
	err := firstError(command(q, &c, cl.CommandReadBuffer), bufferOf(q, "buffer", m),
		inBounds("buffer", m, offset, size), notNull("ptr", ptr != nil), hostMayRead(m))
	if err != nil {
		return nil, err
	}
	return q.EnqueueCopy(c, core.Copy{To: core.Location{Host: ptr}, From: core.Location{Mem: m, Offset: offset},
		Size: core.Linear(size)})
}

// EnqueueWriteBuffer implements clEnqueueWriteBuffer.
func EnqueueWriteBuffer(q *core.Queue, c core.Command, m *core.Mem, offset, size uint64, ptr unsafe.Pointer,
) (*core.Event, error) {
	err := firstError(command(q, &c, cl.CommandWriteBuffer), bufferOf(q, "buffer", m),
		inBounds("buffer", m, offset, size), notNull("ptr", ptr != nil), hostMayWrite(m))
	if err != nil {
		return nil, err
	}
	return q.EnqueueCopy(c, core.Copy{To: core.Location{Mem: m, Offset: offset}, From: core.Location{Host: ptr},
		Size: core.Linear(size)})
}

// EnqueueCopyBuffer implements clEnqueueCopyBuffer.
func EnqueueCopyBuffer(q *core.Queue, c core.Command, src, dst *core.Mem, srcOffset, dstOffset, size uint64,
) (*core.Event, error) {
	err := firstError(command(q, &c, cl.CommandCopyBuffer),
		bufferOf(q, "src_buffer", src), bufferOf(q, "dst_buffer", dst),
		inBounds("src_buffer", src, srcOffset, size), inBounds("dst_buffer", dst, dstOffset, size))
	if err != nil {
		return nil, err
	}
	if root(src) == root(dst) && overlap(src.Offset+srcOffset, dst.Offset+dstOffset, size) {
		return nil, cl.MemCopyOverlap.Because("the %d bytes at offset %d overlap those at offset %d of the same buffer",
			size, src.Offset+srcOffset, dst.Offset+dstOffset)
	}
	to, from := core.Location{Mem: dst, Offset: dstOffset}, core.Location{Mem: src, Offset: srcOffset}
	return q.EnqueueCopy(c, core.Copy{To: to, From: from, Size: core.Linear(size)})
}

// root returns a buffer, or the parent of a sub-buffer.
func root(m *core.Mem) *core.Mem {
	if m.Parent != nil {
		return m.Parent
	}
	return m
}

// overlap reports whether two ranges of one size share a byte.
func overlap(a, b, size uint64) bool { return max(a, b)-min(a, b) < size }

// Pattern is what a fill repeats.
type Pattern struct {
	Data unsafe.Pointer
	Size uint64
}

func (p Pattern) bytes() []byte { return unsafe.Slice((*byte)(p.Data), p.Size) }

// fits checks the pattern, and that it divides the start and the size of what it is to fill.
func (p Pattern) fits(startName string, start, size uint64) error {
	switch {
	case p.Size == 0 || p.Size > maxPatternSize || p.Size&(p.Size-1) != 0:
		return cl.InvalidValue.Because("pattern_size %d is not a power of two up to %d", p.Size, maxPatternSize)
	case start%p.Size != 0:
		return cl.InvalidValue.Because("%s %#x is not a multiple of pattern_size %d", startName, start, p.Size)
	case size%p.Size != 0:
		return cl.InvalidValue.Because("size %d is not a multiple of pattern_size %d", size, p.Size)
	}
	return notNull("pattern", p.Data != nil)
}

// EnqueueFillBuffer implements clEnqueueFillBuffer.
func EnqueueFillBuffer(q *core.Queue, c core.Command, m *core.Mem, pattern Pattern, offset, size uint64,
) (*core.Event, error) {
	err := firstError(command(q, &c, cl.CommandFillBuffer), bufferOf(q, "buffer", m),
		inBounds("buffer", m, offset, size), pattern.fits("offset", offset, size))
	if err != nil {
		return nil, err
	}
	return q.EnqueueFill(c,
		core.Fill{To: core.Location{Mem: m, Offset: offset}, Size: core.Linear(size), Pattern: pattern.bytes()})
}

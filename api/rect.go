package api

import (
	"cmp"
	"math"
	"unsafe"

	"trefoil/cl"
	"trefoil/core"
)

// Rect is one side of a rectangular transfer: in a buffer or, if Mem is nil, in host memory.
type Rect struct {
	Mem    *core.Mem
	Host   unsafe.Pointer
	Origin [3]uint64

	RowPitch, SlicePitch uint64 // zero for rows or slices with no gap between them
}

// EnqueueReadBufferRect implements clEnqueueReadBufferRect.
func EnqueueReadBufferRect(q *core.Queue, c core.Command, buffer, host Rect, region core.Size3D) (*core.Event, error) {
	from, fromErr := buffer.location(q, "buffer", region)
	to, toErr := host.location(q, "ptr", region)
	err := firstError(command(q, &c, cl.CommandReadBufferRect), fromErr, toErr, hostMayRead(buffer.Mem))
	if err != nil {
		return nil, err
	}
	return q.EnqueueCopy(c, core.Copy{To: to, From: from, Size: region})
}

// EnqueueWriteBufferRect implements clEnqueueWriteBufferRect.
func EnqueueWriteBufferRect(q *core.Queue, c core.Command, buffer, host Rect, region core.Size3D) (*core.Event, error) {
	to, toErr := buffer.location(q, "buffer", region)
	from, fromErr := host.location(q, "ptr", region)
	err := firstError(command(q, &c, cl.CommandWriteBufferRect), toErr, fromErr, hostMayWrite(buffer.Mem))
	if err != nil {
		return nil, err
	}
	return q.EnqueueCopy(c, core.Copy{To: to, From: from, Size: region})
}

// EnqueueCopyBufferRect implements clEnqueueCopyBufferRect.
func EnqueueCopyBufferRect(q *core.Queue, c core.Command, src, dst Rect, region core.Size3D) (*core.Event, error) {
	from, fromErr := src.location(q, "src_buffer", region)
	to, toErr := dst.location(q, "dst_buffer", region)
	if err := firstError(command(q, &c, cl.CommandCopyBufferRect), fromErr, toErr); err != nil {
		return nil, err
	}
	if from.Mem == to.Mem && (from.RowPitch != to.RowPitch || from.SlicePitch != to.SlicePitch) {
		return nil, cl.InvalidValue.Because(
			"within one buffer, the source's pitches (%d, %d) must be the destination's (%d, %d)",
			from.RowPitch, from.SlicePitch, to.RowPitch, to.SlicePitch)
	}
	if root(from.Mem) == root(to.Mem) && rectsOverlap(from, to, region) {
		return nil, cl.MemCopyOverlap.Because("the region %v at %v overlaps that at %v", region, src.Origin, dst.Origin)
	}
	return q.EnqueueCopy(c, core.Copy{To: to, From: from, Size: region})
}

// location checks a rectangle, and fills in its pitches.
func (r Rect) location(q *core.Queue, name string, region core.Size3D) (core.Location, error) {
	if region[0] == 0 || region[1] == 0 || region[2] == 0 {
		return core.Location{}, cl.InvalidValue.Because("region %v has a zero", region)
	}
	p := core.Location{Mem: r.Mem, Host: r.Host, RowPitch: cmp.Or(r.RowPitch, region[0])}
	p.SlicePitch = cmp.Or(r.SlicePitch, multiplyAdd(region[1], p.RowPitch, 0))
	p.Offset = offsetOf(p, r.Origin)
	size := offsetOf(p, [3]uint64{region[0], region[1] - 1, region[2] - 1})
	if r.Mem != nil {
		return p, firstError(bufferOf(q, name, r.Mem), pitches(name, p, region), inBounds(name, r.Mem, p.Offset, size))
	}
	if multiplyAdd(1, p.Offset, size) > math.MaxInt64 {
		return p, cl.InvalidValue.Because("the region %v at %v from %s lies outside the address space",
			region, r.Origin, name)
	}
	return p, firstError(pitches(name, p, region), notNull(name, r.Host != nil))
}

func offsetOf(p core.Location, at [3]uint64) uint64 {
	return multiplyAdd(at[2], p.SlicePitch, multiplyAdd(at[1], p.RowPitch, at[0]))
}

func pitches(name string, p core.Location, region core.Size3D) error {
	switch {
	case p.RowPitch < region[0]:
		return cl.InvalidValue.Because("the row pitch of %s, %d, is less than a row of %d bytes",
			name, p.RowPitch, region[0])
	case p.SlicePitch/p.RowPitch < region[1]:
		return cl.InvalidValue.Because("the slice pitch of %s, %d, is less than %d rows of pitch %d",
			name, p.SlicePitch, region[1], p.RowPitch)
	case p.SlicePitch%p.RowPitch != 0:
		return cl.InvalidValue.Because("the slice pitch of %s, %d, is not a multiple of its row pitch, %d",
			name, p.SlicePitch, p.RowPitch)
	}
	return nil
}

// rectsOverlap reports whether two rectangles in one parent buffer share a byte. The rows of each are
// in ascending order, so it walks along both, in less time than the copy takes.
func rectsOverlap(a, b core.Location, region core.Size3D) bool {
	row := func(p core.Location, n uint64) uint64 {
		return p.Mem.Offset + p.Offset + n/region[1]*p.SlicePitch + n%region[1]*p.RowPitch
	}
	for i, j, rows := uint64(0), uint64(0), region[1]*region[2]; i < rows && j < rows; {
		switch x, y := row(a, i), row(b, j); {
		case overlap(x, y, region[0]):
			return true
		case x < y:
			i++
		default:
			j++
		}
	}
	return false
}

package core

import (
	"slices"
	"time"
	"unsafe"
)

// Place is the first byte of a region, in a memory object or, if Mem is nil, in host memory.
type Place struct {
	Mem    *Mem
	Host   unsafe.Pointer
	Offset uint64 // in bytes, from the start of Mem or from Host

	RowPitch, SlicePitch uint64 // in bytes; needed only for a region of several rows or slices
}

// Extent is the size of a region: bytes in a row, rows in a slice, and slices.
type Extent [3]uint64

// Bytes returns the extent of n consecutive bytes.
func Bytes(n uint64) Extent { return Extent{n, 1, 1} }

// Size returns the number of bytes in the region.
func (e Extent) Size() uint64 { return e[0] * e[1] * e[2] }

// Cost estimates how long one core takes to move the region, with a cache miss for each row.
func (e Extent) Cost() time.Duration { return time.Duration(e.Size()/32 + e[1]*e[2]*16) }

// Copy is a read, a write or a copy, of a range or a rectangle.
type Copy struct {
	To, From Place
	Extent   Extent
}

// Fill repeats a pattern along each row of a region. The pattern's length divides the row's.
type Fill struct {
	To      Place
	Extent  Extent
	Pattern []byte
}

// EnqueueCopy enqueues a copy.
func (q *Queue) EnqueueCopy(c Command, transfer Copy) (*Event, error) {
	work := &copyWork{q.Device, transfer, [...]*Mem{transfer.To.Mem, transfer.From.Mem}}
	return q.enqueue(c, task{work: work, user: work, uses: work.uses[:], bounded: true})
}

// EnqueueFill enqueues a fill. It keeps a copy of the pattern.
func (q *Queue) EnqueueFill(c Command, fill Fill) (*Event, error) {
	fill.Pattern = slices.Clone(fill.Pattern)
	work := &fillWork{q.Device, fill, [...]*Mem{fill.To.Mem}}
	return q.enqueue(c, task{work: work, user: work, uses: work.uses[:], bounded: true})
}

type copyWork struct {
	device Device
	Copy
	uses [2]*Mem
}

func (w *copyWork) Run() error          { return w.device.Copy(w.Copy) }
func (w *copyWork) Cost() time.Duration { return w.Extent.Cost() }

type fillWork struct {
	device Device
	Fill
	uses [1]*Mem
}

func (w *fillWork) Run() error          { return w.device.Fill(w.Fill) }
func (w *fillWork) Cost() time.Duration { return w.Extent.Cost() }

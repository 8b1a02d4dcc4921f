package cpu

// #include "transfer.h"
import "C"

import (
	"bytes"
	"reflect"
	"runtime"
	"unsafe"

	"trefoil/cl"
	"trefoil/core"
)

const pieceSize = C.PIECE_SIZE

// Copy implements core.Device.
func (d *Device) Copy(c core.Copy) error {
	if size := c.Extent.Size(); size == c.Extent[0] && size <= pieceSize {
		copy(bytesAt(c.To, size), bytesAt(c.From, size))
		return nil
	}
	extent := mergeRows(c.Extent, c.To, c.From)
	return d.transfer(&C.struct_transfer{to: regionAt(c.To), from: regionAt(c.From)}, extent)
}

// Fill implements core.Device.
func (d *Device) Fill(f core.Fill) error {
	if size := f.Extent.Size(); size == f.Extent[0] && size <= pieceSize {
		repeat(bytesAt(f.To, size), f.Pattern)
		return nil
	}
	extent := mergeRows(f.Extent, f.To)
	piece := bytes.Repeat(f.Pattern, int(min(extent[0], pieceSize))/len(f.Pattern))
	defer runtime.KeepAlive(piece)
	from := C.struct_region{start: C.uintptr_t(heapAddress(&piece[0]))}
	return d.transfer(&C.struct_transfer{to: regionAt(f.To), from: from, repeats: true}, extent)
}

func repeat(to, pattern []byte) {
	for done := copy(to, pattern); done < len(to); {
		done += copy(to[done:], to[:done])
	}
}

func (d *Device) transfer(t *C.struct_transfer, extent core.Extent) error {
	if extent.Size() == 0 || t.to == t.from {
		return nil
	}
	pieces := divideUp(extent[0], pieceSize)
	t.row_size, t.rows, t.pieces_per_row = C.uint64_t(extent[0]), C.uint64_t(extent[1]), C.uint64_t(pieces)
	t.uncached = extent.Size() > d.info.CacheSize/2
	_, fault := d.pool.run(&job{
		name: "transfer", entry: uintptr(C.transfer_pieces), args: heapAddress(t), units: pieces * extent[1] * extent[2],
		threadLimit: maxUnits,
	}, extent.Cost())
	runtime.KeepAlive(t)
	if fault != nil {
		return cl.OutOfResources.Because("a transfer of %d bytes %v", extent.Size(), fault)
	}
	return nil
}

// mergeRows makes one row of a region that has no gaps in any of the places.
func mergeRows(e core.Extent, places ...core.Place) core.Extent {
	for _, p := range places {
		if e[1] > 1 && p.RowPitch != e[0] || e[2] > 1 && p.SlicePitch != e[0]*e[1] {
			return e
		}
	}
	return core.Bytes(e.Size())
}

func pointerTo(p core.Place) unsafe.Pointer {
	if p.Mem == nil {
		return unsafe.Add(p.Host, p.Offset)
	}
	storage, start := p.Mem.Storage()
	return unsafe.Add(storage.Host(), start+p.Offset)
}

// address returns where kernels find a memory object.
func address(m *core.Mem) uintptr { return uintptr(pointerTo(core.Place{Mem: m})) }

func bytesAt(p core.Place, size uint64) []byte { return unsafe.Slice((*byte)(pointerTo(p)), size) }

func regionAt(p core.Place) C.struct_region {
	return C.struct_region{C.uintptr_t(uintptr(pointerTo(p))), C.uint64_t(p.RowPitch), C.uint64_t(p.SlicePitch)}
}

// heapAddress returns an address that other threads can use for as long as the caller keeps p alive.
// Asking reflect for it makes the compiler place *p on the heap, where nothing moves.
func heapAddress(p any) uintptr { return reflect.ValueOf(p).Pointer() }

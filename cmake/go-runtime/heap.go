//go:build ignore

// Go reserves over a gigabyte of address space for tables that cover all 48 bits of it, and aborts when it cannot
// map more heap. Here the tables cover 42 bits around the heap's first mapping, and memory is mapped well before it
// is needed. So a shortage is known while there is still enough to refuse a call, and to finish what has begun.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

const (
	leastFreeHeap = 32 << 20 // a quarter of what is in use is added, for garbage
	spareBytes    = 8 << 20  // for what the runtime keeps outside the heap
	leftToOthers  = 24 << 20 // for the stacks of threads and kernels, and for the host
	mapNoReserve  = 0x4000
)

// arenaBaseOffset is the lowest address that the heap may have.
var arenaBaseOffset uintptr

// spare is the end of an unused mapping, plus its number of 4 KiB pages.
var spare atomic.Uintptr

// memoryShort says that memory could not be mapped ahead.
//
//go:linkname memoryShort trefoil/internal/reserve.memoryShort
var memoryShort uint32

//go:linkname heapHasRoom trefoil/internal/reserve.heapHasRoom
var heapHasRoom func() bool

func init() {
	heapHasRoom = func() (room bool) {
		systemstack(func() {
			lock(&mheap_.lock)
			room = mapAhead(0)
			unlock(&mheap_.lock)
		})
		return room
	}
}

// mapWritable returns the address of a new mapping, or zero. It counts against every limit, but takes no page yet.
func mapWritable(hint, size uintptr) uintptr {
	p, err := sysMmap(unsafe.Pointer(hint), size, _PROT_READ|_PROT_WRITE, _MAP_ANON|_MAP_PRIVATE|mapNoReserve, -1, 0)
	if err != 0 {
		return 0
	}
	return uintptr(p)
}

func canMap(size uintptr) bool {
	p := mapWritable(0, size)
	if p != 0 {
		unmapRange(p, p+size)
	}
	return p != 0
}

// mapArenas is mapWritable for an aligned mapping.
func mapArenas(hint, size uintptr) uintptr {
	p := mapWritable(hint, size+heapArenaBytes)
	if p == 0 {
		return 0
	}
	start := alignUp(p, heapArenaBytes)
	unmapRange(p, start)
	unmapRange(start+size, p+size+heapArenaBytes)
	return start
}

func unmapRange(start, end uintptr) {
	if start < end {
		sysMunmap(unsafe.Pointer(start), end-start)
	}
}

func randomOffset() uintptr { return alignDown(uintptr(bootstrapRand())%(1<<40), heapArenaBytes) }

// placeHeap makes the first mapping. The system may put it anywhere, as under a sanitizer.
func placeHeap() {
	if !raceenabled { // The detector dictates the addresses.
		const size, half = leastFreeHeap + heapArenaBytes, 1 << (heapAddrBits - 1)
		start := mapArenas(1<<40+randomOffset(), size)
		if start == 0 {
			throw("out of memory")
		}
		mheap_.arena.init(start, size, false)
		arenaBaseOffset = alignDown(max(start, half)-half, 1<<40)
	}
	minOffAddr, maxOffAddr = offAddr{arenaBaseOffset}, offAddr{arenaBaseOffset + 1<<heapAddrBits - 1}
}

// extendArena maps size more bytes for the heap, after those that it has not begun to use or in their place.
func extendArena(size uintptr) bool {
	a := &mheap_.arena
	start := mapArenas(a.end, size)
	if start != a.end && start != 0 {
		unmapRange(start, start+size)
		size += a.end - a.next
		start = mapArenas(arenaBaseOffset+randomOffset(), size)
	}
	if start == 0 {
		return false
	}
	if start < minOffAddr.addr() || start+size > maxOffAddr.addr() {
		unmapRange(start, start+size)
		return false
	}
	if start != a.end {
		unmapRange(a.next, a.end)
		a.next = start
	}
	a.end = start + size
	return true
}

// mapAhead tries to have size bytes of fresh arenas, and a reserve of them besides. If it cannot, the collector must
// keep the heap within what is mapped. Free parts of the heap then count as room too, but since those fill unseen,
// memoryShort stays set. The caller holds the heap's lock.
func mapAhead(size uintptr) (room bool) {
	if raceenabled {
		return true
	}
	a, c := &mheap_.arena, &gcController
	fresh, released, used := a.end-a.next, uintptr(c.heapReleased.load()), uintptr(c.heapInUse.load())
	free := uintptr(c.heapFree.load()) + released
	wanted := alignUp(size+leastFreeHeap+(used+free)/4, heapArenaBytes)
	if (fresh >= wanted || canMap(wanted-fresh+leftToOthers) && extendArena(wanted-fresh)) && renewSpare() {
		atomic.Store(&memoryShort, 0)
		c.memoryLimit.Store(1<<63 - 1)
		return true
	}
	if fresh < size {
		extendArena(size - fresh)
	}
	atomic.Store(&memoryShort, 1)
	c.memoryLimit.Store(int64(c.mappedReady.Load()) + int64(released+fresh) - leastFreeHeap/2)
	return fresh+free >= size+leastFreeHeap+used/4 && renewSpare()
}

// renewSpare reports whether at least half of a spare mapping is left, after replacing it if need be.
func renewSpare() bool {
	if _, left := unpackSpare(spare.Load()); left >= spareBytes/2 {
		return true
	}
	start := mapWritable(0, spareBytes)
	if start != 0 {
		end, left := unpackSpare(spare.Swap(start + spareBytes + spareBytes/4096))
		unmapRange(end-left, end)
	}
	return start != 0
}

//go:nosplit
func unpackSpare(word uintptr) (end, left uintptr) { return word &^ 4095, word & 4095 * 4096 }

// takeSpare returns zeroed pages when the system gives none, or nil.
//
//go:nosplit
func takeSpare(size uintptr) unsafe.Pointer {
	atomic.Store(&memoryShort, 1)
	size = alignUp(size, physPageSize)
	for {
		word := spare.Load()
		end, left := unpackSpare(word)
		if left < size {
			return nil
		}
		if spare.CompareAndSwap(word, word-size/4096) {
			return unsafe.Pointer(end - left)
		}
	}
}

// mapInPlace makes mapped pages usable. Unlike mmap, it works in a process that is past its limit of address space.
func mapInPlace(start unsafe.Pointer, size uintptr) bool {
	result, _ := mprotect(start, size, _PROT_READ|_PROT_WRITE)
	return result == 0
}

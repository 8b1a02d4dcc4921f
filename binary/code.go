package binary

import (
	"time"
	"unsafe"
)

// EntrySymbol names the work-group function in a Code's object. It has the C signature
//
//	void (const void *args, const Launch *launch, void *local, void *scratch, uint64_t first, uint64_t end)
//
// and runs the work-groups from first up to end, numbered with dimension 0 fastest. The blocks local
// and scratch belong to the calling thread, are aligned to BlockAlignment, and need no initial value.
const EntrySymbol = "trefoil_run_groups"

// BlockAlignment is the alignment of local memory, of each local argument in it, and of scratch memory.
const BlockAlignment = 128

// MaxGroupSize is the largest work-group of a kernel that uses groups.
const MaxGroupSize = 8192

// RowPadding is the multiple to which scratch memory rounds each row of work-items.
const RowPadding = 16

// Launch is the part of a launch that every work-group reads. Compiled code knows its layout.
// Unused dimensions have offset 0 and sizes 1.
type Launch struct {
	GlobalOffset [3]uint64
	GlobalSize   [3]uint64
	LocalSize    [3]uint64 // as enqueued; the last group of a dimension takes what is left
	NumGroups    [3]uint64
	WorkDim      uint64
	LocalBytes   uint64 // the size of the local block, with the local arguments
	ScratchBytes uint64 // the size of the scratch block
	Printf       uint64 // the address of the printf buffer, for a kernel that uses it
	Checking     uint64 // the address of a Checking, for checked code
	Outbox       uint64 // the address of the Outbox, for a kernel with UsesEnqueue
	Yield        uint64 // the address of a function without arguments, by which code that Waits lets other groups run
}

// Code is one variant of one kernel, compiled for one CPU.
type Code struct {
	Object []byte // a position-independent relocatable ELF object
	// CompileTime is how long the library waited for the compiler, also if the code now comes from the cache.
	CompileTime time.Duration

	LocalSize      uint64 // bytes at the start of the local block; local arguments follow
	ScratchFixed   uint64
	ScratchPerItem uint64 // zero for code that is Ungrouped
	// Alignment is the strictest of any variable or local argument, and at least BlockAlignment. The code rounds the
	// starts of both blocks up to it, so each needs Slack more bytes.
	Alignment uint64

	Width     uint32 // work-items in a vector
	VectorDim uint32 // the dimension along which they lie

	// Ungrouped code cannot tell how its range is cut, and is launched with any local size that the runtime
	// likes. Tile is the size at which it runs best. A smaller one should be a multiple of Granule.
	Ungrouped     bool
	Tile, Granule [3]uint32
	Fold          Fold

	// Merged code runs the work-groups of a row as one, and keeps only the number of the first.
	Merged bool
	// Waits says that a work-item may wait for one of another group. The groups must start in order.
	Waits bool

	// Confined says that the code cannot fault if each of its Footprints lies within a buffer.
	Confined   bool
	Footprints []Footprint

	// Steering lists the integer arguments for whose values other code might be faster.
	Steering []int

	Checks Checks // of checked code
	// Conclusions are those that audited code tests. Its argument block has a SizeSlot for each argument.
	Conclusions []Conclusion
}

// Conclusion is something that the compiler has taken to be true of a kernel.
type Conclusion struct {
	Site
	Pass, Statement string
}

// The words before the scratch block, for the handler of faults.
const (
	GroupOffset      = -8  // the number of the work-group that is running
	ConclusionOffset = -16 // one more than the index of a Conclusion that is false, in 32 bits; the code then traps
)

// Footprint bounds the accesses through one argument. Those of the first work-item end within so many
// bytes, and the bound rises by a step with each global id.
type Footprint struct {
	Arg   int
	Bytes uint64
	Steps [3]uint64
}

// Cover widens f to hold for the accesses of another too.
func (f *Footprint) Cover(other Footprint) {
	f.Bytes = max(f.Bytes, other.Bytes)
	for dim, step := range other.Steps {
		f.Steps[dim] = max(f.Steps[dim], step)
	}
}

// Fits reports whether the accesses of a range that is Small stay within a size that is Bounded.
func (f *Footprint) Fits(global [3]uint64, size uint64) bool {
	end := f.Bytes
	for dim, step := range f.Steps {
		end += min(step, size) * (global[dim] - 1)
	}
	return end <= size
}

// Slack returns the bytes that the code may skip at the start of a block.
func (c *Code) Slack() uint64 { return c.Alignment - BlockAlignment }

// ScratchSize returns the bytes of scratch memory that work-groups of the given size need.
func (c *Code) ScratchSize(local [3]uint64) uint64 {
	local[c.VectorDim] = (local[c.VectorDim] + RowPadding - 1) / RowPadding * RowPadding
	return c.ScratchFixed + c.ScratchPerItem*local[0]*local[1]*local[2]
}

// LaunchSize is the size of a Launch in bytes.
const LaunchSize = uint64(unsafe.Sizeof(Launch{}))

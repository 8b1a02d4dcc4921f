package protocol

import (
	"time"

	"trefoil/internal/abi"
)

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

	// AnyLocalSize code cannot tell how its range is cut, and is launched with any local size that the runtime
	// likes. Tile is the size at which it runs best. A smaller one should be a multiple of Granule.
	AnyLocalSize                bool
	PreferredSize, SizeMultiple [3]uint32
	Delinearization             Delinearization

	// CoalescesGroups code runs the work-groups of a row as one, and keeps only the number of the first.
	CoalescesGroups bool
	// Waits says that a work-item may wait for one of another group. The groups must start in order.
	Waits bool

	// CanProveInBounds says that the code cannot fault if each of its Footprints lies within a buffer.
	CanProveInBounds bool
	AccessBounds     []AccessBounds

	// SpecializableArgs lists the integer arguments for whose values other code might be faster.
	SpecializableArgs []int

	Checks Checks // of checked code
	// Conclusions are those that audited code tests. Its argument block has a SizeSlot for each argument.
	Conclusions []Conclusion
}

// Conclusion is something that the compiler has taken to be true of a kernel.
type Conclusion struct {
	Site
	Pass, Statement string
}

// AccessBounds bounds the accesses through one argument. Those of the first work-item end within so many
// bytes, and the bound rises by a step with each global id.
type AccessBounds struct {
	Arg   int
	Bytes uint64
	Steps [3]uint64
}

// Cover widens f to hold for the accesses of another too.
func (f *AccessBounds) Cover(other AccessBounds) {
	f.Bytes = max(f.Bytes, other.Bytes)
	for dim, step := range other.Steps {
		f.Steps[dim] = max(f.Steps[dim], step)
	}
}

// Fits reports whether the accesses of a range that is Small stay within a size that is Bounded.
func (f *AccessBounds) Fits(global [3]uint64, size uint64) bool {
	end := f.Bytes
	for dim, step := range f.Steps {
		end += min(step, size) * (global[dim] - 1)
	}
	return end <= size
}

// Slack returns the bytes that the code may skip at the start of a block.
func (c *Code) Slack() uint64 { return c.Alignment - abi.BlockAlignment }

// ScratchSize returns the bytes of scratch memory that work-groups of the given size need.
func (c *Code) ScratchSize(local [3]uint64) uint64 {
	local[c.VectorDim] = (local[c.VectorDim] + abi.RowPadding - 1) / abi.RowPadding * abi.RowPadding
	return c.ScratchFixed + c.ScratchPerItem*local[0]*local[1]*local[2]
}

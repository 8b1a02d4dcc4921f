package abi

import "unsafe"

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
	GlobalOffset  [3]uint64
	GlobalSize    [3]uint64
	LocalSize     [3]uint64 // as enqueued; the last group of a dimension takes what is left
	NumGroups     [3]uint64
	WorkDim       uint64
	LocalBytes    uint64 // the size of the local block, with the local arguments
	ScratchBytes  uint64 // the size of the scratch block
	Printf        uint64 // the address of the printf buffer, for a kernel that uses it
	Checking      uint64 // the address of a Checking, for checked code
	EnqueueBuffer uint64 // the address of the Outbox, for a kernel with UsesEnqueue
	Yield         uint64 // the address of a function without arguments, by which code that Waits lets other groups run
}

// LaunchSize is the size of a Launch in bytes.
const LaunchSize = uint64(unsafe.Sizeof(Launch{}))

// The words before the scratch block, for the handler of faults.
const (
	GroupOffset      = -8  // the number of the work-group that is running
	ConclusionOffset = -16 // one more than the index of a Conclusion that is false, in 32 bits; the code then traps
)

// Limit32 keeps ids and offsets, and what a vector adds to them, within 31 bits.
const Limit32 = 1<<31 - 1<<20

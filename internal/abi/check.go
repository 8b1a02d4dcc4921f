package abi

// Checking is the input and the output of one launch of checked code.
type Checking struct {
	Serial  uint64 // different in every launch, so that a History left by an earlier one is recognized
	History uint64 // the offset of the History in the local block
	Spans   uint64 `c:"const global ulong *"` // the address of a Span for each argument
	Finding
}

// Span is a pointer's offset in the object that it may access, and the size of that object.
type Span struct{ Offset, Size uint64 }

// Unbounded is the span of a pointer whose object is not known.
var Unbounded = Span{1 << 62, 1<<63 - 1}

// Finding is the first error that a launch detects. The work-item that records it then traps.
type Finding struct {
	Found        uint32 `c:"atomic_uint"`
	Site, Object uint32 // indices in protocol.Checks
	// Conflict is zero for an error of one access. Otherwise it is the instance on the other side of a race or of a
	// divergent barrier. An instance is a site as one work-item executes it: (site+1)*MaxGroupSize + linear local id.
	Conflict uint32
	Span     Span
	Bytes    uint64
	GlobalID [3]uint64
}

// History is the checker's state for one work-group. The shadow of local memory follows it, as HistoryCells.
// An epoch is the time between two barriers.
type History struct {
	Serial, Group  uint64 // the launch and the work-group that it describes
	Epoch, Arrived uint32
	FirstArrival   uint32 // the instance that reached the next barrier first
	Synchronized   bool   // whether a lock or a flag may have ordered the accesses of this epoch
	_              [35]uint8
}

// HistoryCell records the accesses to a few bytes of local memory in one epoch.
type HistoryCell struct {
	Epoch   uint32
	Written uint32 // a hash of the last value stored
	// Instances holds the last reads, writes and atomics by two different work-items. Two are enough, since any later
	// access comes from a work-item other than one of them.
	Instances [3][2]uint32
}

package abi

// Checking is what one run of checked code reads and fills in. Compiled code knows its layout.
type Checking struct {
	Serial  uint64 // different in every run
	History uint64 // the offset of the history in the local block
	Spans   uint64 // the address of a Span for each argument
	Finding
}

// Span places a pointer in the object that it may reach.
type Span struct{ Offset, Size uint64 }

// Unbounded is the span of a pointer whose object is not known.
var Unbounded = Span{1 << 62, 1<<63 - 1}

// Finding is the first mistake of a run. The work-item that records it then traps.
type Finding struct {
	Found        uint32
	Site, Object uint32 // indices in Checks
	// Conflict is zero for an access out of bounds. Otherwise it names the other side of a race or of a
	// divergence: one more than its site, times MaxGroupSize, plus its work-item's linear local id.
	Conflict uint32
	Span     Span
	Bytes    uint64
	GlobalID [3]uint64
}

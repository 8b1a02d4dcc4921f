package binary

import "fmt"

// Checks is what the library needs to run checked code and to explain what it finds.
type Checks struct {
	Sites   []Site
	Objects []string // such as "local variable tile"
	// CellBytes is the bytes of local memory that share one cell of its history. It is zero if the
	// code keeps none.
	CellBytes uint64
}

// Site is an operation in the source.
type Site struct {
	File   string
	Line   uint32
	Action Action
}

// String returns the site as "name:line".
func (s Site) String() string { return fmt.Sprintf("%s:%d", s.File, s.Line) }

// Action is what a Site does.
type Action uint8

// The actions.
const (
	ActionRead Action = iota
	ActionWrite
	ActionAtomic
	ActionBarrier
	ActionReturn
)

// HistorySize returns the bytes that checked code needs after the given bytes of local memory.
func (c *Checks) HistorySize(local uint64) uint64 {
	const header, cell = 64, 32
	if c.CellBytes == 0 {
		return header
	}
	return header + (local+c.CellBytes-1)/c.CellBytes*cell
}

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
	// Rival is zero for an access out of bounds. Otherwise it names the other side of a race or of a
	// divergence: one more than its site, times MaxGroupSize, plus its work-item's linear local id.
	Rival    uint32
	Span     Span
	Bytes    uint64
	GlobalID [3]uint64
}

package protocol

import (
	"fmt"
	"unsafe"

	"trefoil/internal/abi"
)

// Checks is what the library needs to run checked code and to explain what it finds.
type Checks struct {
	Sites   []Site
	Objects []string // such as "local variable tile"
	// CellBytes is the bytes of local memory that share one abi.HistoryCell. It is zero if the code does not look
	// for races.
	CellBytes uint64
}

// Site is an operation in the source.
type Site struct {
	File   string
	Line   uint32
	Action Action
	Check  string // the title of the check that may report it, such as "data race"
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
	const header, cell = uint64(unsafe.Sizeof(abi.History{})), uint64(unsafe.Sizeof(abi.HistoryCell{}))
	if c.CellBytes == 0 {
		return header
	}
	return header + (local+c.CellBytes-1)/c.CellBytes*cell
}

package abi

// A kernel enqueues by appending records to an EnqueueBuffer, which the library reads when the kernel has ended.

// The limits of a launch tree: a kernel that the host has enqueued, with all its descendants.
const (
	MaxDeviceQueues = 16 // in a context, with the default one
	MaxDeviceEvents = 1 << 15
)

// LaunchTree is what the kernels of a launch tree share.
type LaunchTree struct {
	// A queue_t is one more than an index into this, and into QueueRoom.
	QueueExists  [MaxDeviceQueues]bool
	DefaultQueue uint64

	NonUniform     uint64
	MaxGroupSize   uint64
	SubGroupSize   uint64
	MaxLocalMemory uint64

	_ [9]uint64 // keeps the fields that kernels update off the cache lines of those above

	QueueRoom   [MaxDeviceQueues]int64 // bytes
	EventsAlive int64
	EventCursor uint64
	Events      [MaxDeviceEvents]EventSlot
}

// KernelReference is what a kernel's reference to an event adds to EventSlot.Counts.
const KernelReference = 1 << 32

// EventSlot holds an event for as long as kernels may use it. The event's name, which is its clk_event_t, is the
// value that EventCursor had when the slot was taken. The slot's index is that name modulo MaxDeviceEvents.
type EventSlot struct {
	Name    uint64
	Counts  uint64 // KernelReference for each reference, plus one for each unread record that names it
	Status  int32  // of a user event; CL_QUEUED for a command's
	Awaited uint32 // whether it has been in a wait list

	Timed     uint64 // the name of the complete command whose Durations these are
	Durations [2]uint64
}

// EnqueueBuffer is followed by the records of one launch.
type EnqueueBuffer struct {
	Tree       uint64 `c:"global struct LaunchTree *"`
	Capacity   uint64
	Overflowed uint64 // whether a record was lost, and the kernel could not be told
	_          [13]uint64
	Used       uint64
	_          [15]uint64
}

// RecordKind says what a kernel asks for.
type RecordKind uint32

// The kinds of record.
const (
	RecordKernel RecordKind = iota
	RecordMarker
	RecordStatus  // a user event has been set
	RecordCapture // an event's times are wanted at Address
)

// EnqueueRecord is followed by words for the wait list, words for the sizes of the local arguments, and the
// block literal.
type EnqueueRecord struct {
	Size          uint32 // with what follows; a multiple of 8
	Kind          RecordKind
	Queue, Block  uint32 // Block is an index into program.Binary.Blocks
	Waits, Locals uint32
	Event         uint64 // or zero
	Address       uint64
	Range         NDRange
}

// NDRange is an ndrange_t.
type NDRange struct {
	Dims                  uint32
	Offset, Global, Local [3]uint64
}

package core

import (
	"time"
	"unsafe"

	"trefoil/internal/program"
)

// Device is a root device or a sub-device: it stores memory objects and carries out commands.
type Device interface {
	Counted
	Info() *DeviceInfo

	// Partition returns a sub-device for each count of compute units, on units of their own. The
	// counts are positive and sum to at most ComputeUnits. Each reports properties as its PartitionType.
	Partition(counts []uint32, properties []int64) ([]Device, error)
	// AffinityDomains returns the CL_DEVICE_AFFINITY_DOMAIN_* bits of which the device has several instances.
	AffinityDomains() uint64
	// PartitionByDomain returns a sub-device for each instance of one of the AffinityDomains.
	PartitionByDomain(domain uint64, properties []int64) ([]Device, error)

	// Compiler returns what turns source into program binaries for this device.
	Compiler() Compiler
	// Load makes an executable program binary ready to launch.
	Load(*program.Binary) (Executable, error)

	// Allocate returns storage that every device with the same root can use. Unless it is zeroed, the caller must
	// write all of it before the application can read any.
	Allocate(size, alignment uint64, zeroed bool) (Storage, error)
	// WrapHost returns storage that is backed by the application's own memory.
	WrapHost(host unsafe.Pointer, size uint64) (Storage, error)

	// Copy carries out a copy and returns when it is done.
	Copy(Copy) error
	// Fill carries out a fill and returns when it is done.
	Fill(Fill) error
	// LocalSize returns the work-group size that the device chooses for a range that is not empty.
	LocalSize(k *program.Kernel, global [3]uint64) [3]uint64
	// Launch returns the work of running a kernel over a grid that is not empty. For a kernel that can enqueue, that
	// is a RootLaunch.
	Launch(*Kernel, *Arguments, Grid) (Work, error)

	// RunQueue returns the run queue that the device's threads drain, and starts those if need be.
	RunQueue() (*RunQueue, error)
}

// DeviceInfo holds the facts about a device that depend on the machine. It does not change.
type DeviceInfo struct {
	Type         uint64 // a CL_DEVICE_TYPE_* bit
	Name, Vendor string
	VendorID     uint32

	ComputeUnits uint32
	ClockMHz     uint32
	VectorBytes  uint32
	SubGroupSize uint32

	GlobalMemSize uint64
	MaxAllocSize  uint64
	LocalMemSize  uint64
	CacheSize     uint64
	CacheLineSize uint32

	Parent        Device  // nil for a root device
	PartitionType []int64 // the properties that made a sub-device
}

// BaseAlignment is the least alignment of allocated storage, in bytes: that of the largest type.
const BaseAlignment = 128

// Storage is an allocation in a device's memory.
type Storage interface {
	// Host returns the address at which the host sees the storage while it is mapped.
	Host() unsafe.Pointer
	Free()
}

// Work is what a command does.
type Work interface {
	// Run does the work and returns when it is done. Its caller is one of the device's threads, or an
	// application thread that is waiting for it.
	Run() error
	// Cost estimates how long Run takes on one thread.
	Cost() time.Duration
}

// UnknownCost is the Cost of work that may take any time.
const UnknownCost = time.Hour

// Batchable is Work that can run with less overhead directly after other Batchable work on the same thread.
type Batchable interface {
	// RunBatched is Run, but may skip the checks that the earlier work has made, and need not update its Cost.
	RunBatched() error
}

// TimingInterval says that one in so many batched commands is run in full and timed, so that its Cost stays accurate.
// It is a prime, so that every command of a repeating sequence is timed eventually.
const TimingInterval = 31

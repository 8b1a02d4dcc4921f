package cpu

import (
	"slices"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/protocol"
)

// localMemSize is a limit, not a piece of hardware: local memory is ordinary memory.
const localMemSize = 1 << 20

// Device is the host's processor, or some of its cores.
type Device struct {
	core.Object
	*machine

	info  core.DeviceInfo
	units []unit
	pool  *pool
}

// machine is what a root device shares with its sub-devices.
type machine struct {
	target protocol.Target
	heap   heap
	// streamsWell says that stores that bypass the caches are the faster way to fill memory.
	streamsWell bool
}

// NewDevice returns the root device, as the settings and the process's limits shape it.
// It starts no thread.
func NewDevice() (core.Device, error) {
	limits := readLimits(systemFiles)
	processor := describeProcessor()
	memory := limits.memory / 4 * 3 // the rest is for the application and the compiler
	d := &Device{
		machine: &machine{target: processor.target, heap: heap{capacity: memory}, streamsWell: processor.streamsWell()},
		units:   chooseUnits(allowedCPUs(), limits.cpus),
	}
	d.info = core.DeviceInfo{
		Type: cl.DeviceTypeCPU, Name: processor.name, Vendor: processor.vendor, VendorID: processor.vendorID,
		ClockMHz:    processor.clockMHz,
		VectorBytes: d.target.VectorBytes, SubGroupSize: d.target.SubGroupSize(),
		GlobalMemSize: memory, MaxAllocSize: memory / 2, LocalMemSize: localMemSize,
		CacheSize: cacheSize(d.units[0][0]), CacheLineSize: processor.cacheLineSize,
	}
	if err := d.init(); err != nil {
		return nil, err
	}
	d.Hold()
	return d, nil
}

func (d *Device) init() (err error) {
	d.info.ComputeUnits = uint32(len(d.units))
	// An application's thread is on a core of its own choice, so it cannot work for a sub-device.
	d.pool, err = newPool(d.units, d.info.Parent != nil)
	d.Init(d)
	return err
}

// Info implements core.Device.
func (d *Device) Info() *core.DeviceInfo { return &d.info }

// Backlog implements core.Device.
func (d *Device) Backlog() (*core.Backlog, error) { return d.pool.backlog, d.pool.start() }

// Destroy implements core.Destroyer. Only a sub-device is ever destroyed.
func (d *Device) Destroy() {
	d.pool.stop()
	d.info.Parent.Header().Drop()
}

// Partition implements core.Device.
func (d *Device) Partition(counts []uint32, properties []int64) ([]core.Device, error) {
	rest := slices.Concat(groupUnits(d.units, cl.DeviceAffinityDomainL1Cache)...) // a core's threads together
	groups := make([][]unit, len(counts))
	for i, count := range counts {
		groups[i], rest = rest[:count], rest[count:]
	}
	return d.subDevices(groups, properties)
}

// PartitionByDomain implements core.Device.
func (d *Device) PartitionByDomain(domain uint64, properties []int64) ([]core.Device, error) {
	return d.subDevices(groupUnits(d.units, domain), properties)
}

func (d *Device) subDevices(groups [][]unit, properties []int64) ([]core.Device, error) {
	var subs []core.Device
	for _, units := range groups {
		sub, err := d.subDevice(units, properties)
		if err != nil {
			for _, made := range subs {
				made.Header().Release()
			}
			return nil, err
		}
		subs = append(subs, sub)
	}
	return subs, nil
}

func (d *Device) subDevice(units []unit, properties []int64) (*Device, error) {
	if !d.Hold() {
		return nil, cl.InvalidDevice.Because("another thread released the device during this call")
	}
	sub := &Device{machine: d.machine, info: d.info, units: units}
	sub.info.Parent, sub.info.PartitionType = d, properties
	if err := sub.init(); err != nil {
		d.Drop()
		return nil, err
	}
	return sub, nil
}

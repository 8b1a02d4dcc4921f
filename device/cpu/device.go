package cpu

import (
	"slices"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/device/cpu/host"
	"trefoil/device/cpu/sched"
	"trefoil/internal/protocol"
)

// localMemSize is a limit, not a piece of hardware: local memory is ordinary memory.
const localMemSize = 1 << 20

// Device is the host's processor, or some of its cores.
type Device struct {
	core.Object
	*machine

	info  core.DeviceInfo
	units []host.Unit
	pool  *sched.Pool
}

// machine is what a root device shares with its sub-devices.
type machine struct {
	target protocol.Target
	heap   heap
	// fastNonTemporal says that non-temporal stores are the faster way to fill memory.
	fastNonTemporal bool
}

// NewDevice returns the root device, as the settings and the process's limits shape it.
// It starts no thread.
func NewDevice() (core.Device, error) {
	limits := host.ReadLimits()
	processor := host.DescribeProcessor()
	memory := limits.Memory / 4 * 3 // the rest is for the application and the compiler
	d := &Device{
		machine: &machine{
			target: processor.Target, heap: heap{capacity: memory}, fastNonTemporal: processor.FastNonTemporal(),
		},
		units: host.ChooseUnits(host.AllowedCPUs(), limits.CPUs, sched.MaxWorkers),
	}
	d.info = core.DeviceInfo{
		Type: cl.DeviceTypeCPU, Name: processor.Name, Vendor: processor.Vendor, VendorID: processor.VendorID,
		ClockMHz:    processor.ClockMHz,
		VectorBytes: d.target.VectorBytes, SubGroupSize: d.target.SubGroupSize(),
		GlobalMemSize: memory, MaxAllocSize: memory / 2, LocalMemSize: localMemSize,
		CacheSize: host.CacheSize(d.units[0][0]), CacheLineSize: processor.CacheLineSize,
	}
	if err := d.init(); err != nil {
		return nil, err
	}
	d.Ref()
	return d, nil
}

func (d *Device) init() (err error) {
	d.info.ComputeUnits = uint32(len(d.units))
	// A sub-device is bound to some cores and the application's threads are not, so they must not run its commands.
	d.pool, err = sched.NewPool(d.units, d.info.Parent != nil)
	d.Init(d)
	return err
}

// Info implements core.Device.
func (d *Device) Info() *core.DeviceInfo { return &d.info }

// RunQueue implements core.Device.
func (d *Device) RunQueue() (*core.RunQueue, error) { return d.pool.RunQueue(), d.pool.Start() }

// Destroy implements core.Destroyer. Only a sub-device is ever destroyed.
func (d *Device) Destroy() {
	d.pool.Stop()
	d.info.Parent.Header().Unref()
}

// Partition implements core.Device.
func (d *Device) Partition(counts []uint32, properties []int64) ([]core.Device, error) {
	rest := slices.Concat(host.GroupUnits(d.units, cl.DeviceAffinityDomainL1Cache)...) // a core's threads together
	groups := make([][]host.Unit, len(counts))
	for i, count := range counts {
		groups[i], rest = rest[:count], rest[count:]
	}
	return d.subDevices(groups, properties)
}

// PartitionByDomain implements core.Device.
func (d *Device) PartitionByDomain(domain uint64, properties []int64) ([]core.Device, error) {
	return d.subDevices(host.GroupUnits(d.units, domain), properties)
}

func (d *Device) subDevices(groups [][]host.Unit, properties []int64) ([]core.Device, error) {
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

func (d *Device) subDevice(units []host.Unit, properties []int64) (*Device, error) {
	if !d.Ref() {
		return nil, cl.InvalidDevice.Because("another thread released the device during this call")
	}
	sub := &Device{machine: d.machine, info: d.info, units: units}
	sub.info.Parent, sub.info.PartitionType = d, properties
	if err := sub.init(); err != nil {
		d.Unref()
		return nil, err
	}
	return sub, nil
}

// AffinityDomains implements core.Device.
func (d *Device) AffinityDomains() (domains uint64) {
	for domain := uint64(cl.DeviceAffinityDomainNUMA); domain <= cl.DeviceAffinityDomainL1Cache; domain <<= 1 {
		if len(host.GroupUnits(d.units, domain)) > 1 {
			domains |= domain
		}
	}
	return domains
}

package api

import (
	"unsafe"

	"trefoil/cl"
	"trefoil/core"
)

// The groups of cl_mem_flags.
const (
	deviceAccessFlags = cl.MemReadWrite | cl.MemWriteOnly | cl.MemReadOnly
	hostAccessFlags   = cl.MemHostWriteOnly | cl.MemHostReadOnly | cl.MemHostNoAccess
	hostPointerFlags  = cl.MemUseHostPtr | cl.MemAllocHostPtr | cl.MemCopyHostPtr
)

// memFlags checks the flags and the host pointer of a new memory object.
func memFlags(flags uint64, host unsafe.Pointer) error {
	return firstError(flagCombination(flags), hostPointer(flags, host))
}

func flagCombination(flags uint64) error {
	return firstError(
		knownBits("flags", flags, deviceAccessFlags|hostAccessFlags|hostPointerFlags),
		oneDeviceAccess(flags),
		atMostOne("flags", flags, hostAccessFlags,
			"CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY and CL_MEM_HOST_NO_ACCESS"),
		atMostOne("flags", flags, cl.MemUseHostPtr|cl.MemAllocHostPtr, "CL_MEM_USE_HOST_PTR and CL_MEM_ALLOC_HOST_PTR"),
		atMostOne("flags", flags, cl.MemUseHostPtr|cl.MemCopyHostPtr, "CL_MEM_USE_HOST_PTR and CL_MEM_COPY_HOST_PTR"),
	)
}

func oneDeviceAccess(flags uint64) error {
	return atMostOne("flags", flags, deviceAccessFlags, "CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY and CL_MEM_READ_ONLY")
}

func hostPointer(flags uint64, host unsafe.Pointer) error {
	const choices = "CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR"
	switch needed := flags&(cl.MemUseHostPtr|cl.MemCopyHostPtr) != 0; {
	case needed && host == nil:
		return cl.InvalidHostPtr.Because("host_ptr is null, but flags %#x has "+choices, flags)
	case !needed && host != nil:
		return cl.InvalidHostPtr.Because("host_ptr is %p, but flags %#x does not have "+choices, host, flags)
	}
	return nil
}

// inheritFlags checks the flags of a view of parent, and returns them with those that it inherits.
func inheritFlags(parent *core.Mem, flags uint64) (uint64, error) {
	if err := firstError(flagCombination(flags), narrows(parent.Flags, flags)); err != nil {
		return 0, err
	}
	for _, group := range []uint64{deviceAccessFlags, hostAccessFlags, hostPointerFlags} {
		if flags&group == 0 {
			flags |= parent.Flags & group
		}
	}
	return flags, nil
}

func narrows(parent, flags uint64) error {
	switch {
	case flags&hostPointerFlags != 0:
		return cl.InvalidValue.Because("flags %#x says where the memory comes from, which the parent decides", flags)
	case parent&(cl.MemWriteOnly|cl.MemReadOnly) != 0 && flags&deviceAccessFlags&^parent != 0:
		return cl.InvalidValue.Because("flags %#x gives kernels an access that the parent's, %#x, deny", flags, parent)
	case parent&hostAccessFlags != 0 && flags&(cl.MemHostWriteOnly|cl.MemHostReadOnly)&^parent != 0:
		return cl.InvalidValue.Because("flags %#x gives the host an access that the parent's, %#x, deny", flags, parent)
	}
	return nil
}

func hostMayRead(m *core.Mem) error {
	if m.Flags&(cl.MemHostWriteOnly|cl.MemHostNoAccess) != 0 {
		return cl.InvalidOperation.Because("the host may not read a memory object with the flags %#x", m.Flags)
	}
	return nil
}

func hostMayWrite(m *core.Mem) error {
	if m.Flags&(cl.MemHostReadOnly|cl.MemHostNoAccess) != 0 {
		return cl.InvalidOperation.Because("the host may not write a memory object with the flags %#x", m.Flags)
	}
	return nil
}

const mapWriteFlags = cl.MapWrite | cl.MapWriteInvalidateRegion

func mapFlags(flags uint64) error {
	if flags&cl.MapWriteInvalidateRegion != 0 && flags&(cl.MapRead|cl.MapWrite) != 0 {
		return cl.InvalidValue.Because("map_flags %#x has CL_MAP_WRITE_INVALIDATE_REGION, which must be alone", flags)
	}
	return knownBits("map_flags", flags, cl.MapRead|mapWriteFlags)
}

// hostMayMap checks the flags of a mapping of m.
func hostMayMap(m *core.Mem, flags uint64) error {
	err := mapFlags(flags)
	if err == nil && flags&cl.MapRead != 0 {
		err = hostMayRead(m)
	}
	if err == nil && flags&mapWriteFlags != 0 {
		err = hostMayWrite(m)
	}
	return err
}

func migrationFlags(flags uint64) error {
	return knownBits("flags", flags, cl.MigrateMemObjectHost|cl.MigrateMemObjectContentUndefined)
}

package api

import (
	"bytes"
	"cmp"
	"slices"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/program"
	"trefoil/internal/reserve"
)

// CreateProgramWithSource implements clCreateProgramWithSource. A null string is a nil slice.
func CreateProgramWithSource(c *core.Context, strings [][]byte) (*core.Program, error) {
	if len(strings) == 0 {
		return nil, cl.InvalidValue.Because("count is 0")
	}
	size := 0
	for i, text := range strings {
		size += len(text)
		if text == nil {
			return nil, cl.InvalidValue.Because("string %d is null", i)
		}
	}
	if err := reserve.Check(uint64(size)); err != nil {
		return nil, err
	}
	return core.NewProgram(c, c.Devices, core.FromSource, concatenate(strings, size), nil)
}

func concatenate(strings [][]byte, size int) []byte {
	source := make([]byte, 0, size)
	for _, text := range strings {
		// Many programs count the terminator in a length.
		for part := range bytes.SplitSeq(text, []byte{0}) {
			source = append(source, part...)
		}
	}
	return source
}

// CreateProgramWithBinary implements clCreateProgramWithBinary. It fills in status, unless that is nil.
func CreateProgramWithBinary(
	c *core.Context, devices []core.Device, binaries [][]byte, status []cl.Code,
) (*core.Program, error) {
	failure := requiredDevices(c, devices)
	if failure != nil {
		return nil, failure
	}
	programs := make([]*program.Binary, len(devices))
	for i, data := range binaries {
		var err error
		programs[i], err = decodeBinary(data)
		if status != nil {
			status[i] = cl.CodeOf(err)
		}
		failure = cmp.Or(failure, err)
	}
	if failure != nil {
		return nil, failure
	}
	return core.NewProgram(c, devices, core.FromBinary, nil, programs)
}

func decodeBinary(data []byte) (*program.Binary, error) {
	if len(data) == 0 {
		return nil, cl.InvalidValue.Because("a binary is null or has length 0")
	}
	if err := reserve.Check(uint64(len(data))); err != nil {
		return nil, err
	}
	return program.Decode(data)
}

// CreateProgramWithBuiltInKernels implements clCreateProgramWithBuiltInKernels.
func CreateProgramWithBuiltInKernels(c *core.Context, devices []core.Device, names string) (*core.Program, error) {
	return nil, cmp.Or(requiredDevices(c, devices),
		cl.InvalidValue.Because("the device has no built-in kernels, so none named %q", names))
}

// SetProgramReleaseCallback implements clSetProgramReleaseCallback.
func SetProgramReleaseCallback(*core.Program) error {
	return cl.InvalidOperation.Because("the device runs no destructors of program-scope variables")
}

func requiredDevices(c *core.Context, devices []core.Device) error {
	if devices == nil {
		return cl.InvalidValue.Because("device_list is null")
	}
	_, err := chosenDevices("context", c.Devices, devices)
	return err
}

// chosenDevices returns the devices of a device_list without repeats, or all of the owner's if it is null.
func chosenDevices(owner string, all, list []core.Device) (chosen []core.Device, err error) {
	if list == nil {
		list = all
	}
	for i, d := range list {
		if !slices.Contains(all, d) {
			return nil, cl.InvalidDevice.Because("device %d of the list is not one of the %s's", i, owner)
		}
		if !slices.Contains(chosen, d) {
			chosen = append(chosen, d)
		}
	}
	return chosen, nil
}

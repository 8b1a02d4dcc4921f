package api

import (
	"slices"
	"strings"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
	"trefoil/internal/reserve"
)

// GetProgramInfo implements clGetProgramInfo, but for CL_PROGRAM_BINARIES: see ProgramBinaries.
func GetProgramInfo(p *core.Program, name uint32) (any, error) {
	switch name {
	case cl.ProgramReferenceCount:
		return p.Count(), nil
	case cl.ProgramContext:
		return p.Context, nil
	case cl.ProgramNumDevices:
		return uint32(len(p.Devices)), nil
	case cl.ProgramDevices:
		return p.Devices, nil
	case cl.ProgramSource:
		if err := reserve.Check(uint64(len(p.Source))); err != nil {
			return nil, err
		}
		return slices.Concat(p.Source, []byte{0}), nil
	case cl.ProgramIL:
		return p.Request(protocol.OpBuild).IL, nil
	case cl.ProgramBinarySizes:
		return binarySizes(p)
	}
	query, known := executableQueries[name]
	if !known {
		return nil, unknownQuery("program", name)
	}
	executable, err := p.Built()
	if err != nil {
		return nil, err
	}
	return query(executable), nil
}

var executableQueries = map[uint32]func(*program.Binary) any{
	cl.ProgramNumKernels:              func(e *program.Binary) any { return uint64(len(e.Kernels)) },
	cl.ProgramKernelNames:             func(e *program.Binary) any { return kernelNames(e) },
	cl.ProgramScopeGlobalCtorsPresent: func(e *program.Binary) any { return e.Initializer != nil },
	cl.ProgramScopeGlobalDtorsPresent: func(*program.Binary) any { return false },
}

func kernelNames(executable *program.Binary) string {
	names := make([]string, len(executable.Kernels))
	for i := range names {
		names[i] = executable.Kernels[i].Name
	}
	return strings.Join(names, ";")
}

// ProgramBinaries returns a program's binary for each of its devices, or nil where there is none.
func ProgramBinaries(p *core.Program) ([][]byte, error) {
	const copies = 3 // encoding holds about this many copies at once
	binaries := make([][]byte, len(p.Devices))
	for i, b := range p.Builds() {
		if b.Binary == nil {
			continue
		}
		if err := reserve.Check(copies * uint64(len(b.Binary.Bitcode))); err != nil {
			return nil, err
		}
		binaries[i] = b.Binary.Encode()
	}
	return binaries, nil
}

func binarySizes(p *core.Program) (sizes []uint64, err error) {
	binaries, err := ProgramBinaries(p)
	for _, data := range binaries {
		sizes = append(sizes, uint64(len(data)))
	}
	return sizes, err
}

// GetProgramBuildInfo implements clGetProgramBuildInfo.
func GetProgramBuildInfo(p *core.Program, d core.Device, name uint32) (any, error) {
	if !slices.Contains(p.Devices, d) {
		return nil, cl.InvalidDevice.Because("the device is not one of the program's")
	}
	build := p.Build(d)
	if build.Status == cl.BuildNone {
		build = p.Inherited(d)
	}
	if build.Binary == nil {
		build.Binary = new(program.Binary)
	}
	switch name {
	case cl.ProgramBuildStatus:
		return build.Status, nil
	case cl.ProgramBuildOptions:
		return build.Options, nil
	case cl.ProgramBuildLog:
		if build.Executable != nil {
			return build.Log + build.Executable.Log(), nil
		}
		return build.Log, nil
	case cl.ProgramBinaryType:
		return uint32(build.Binary.Kind), nil
	case cl.ProgramBuildGlobalVariableTotalSize:
		return build.Binary.VariableSize, nil
	}
	return nil, unknownQuery("program's build", name)
}

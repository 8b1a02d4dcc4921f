package api

import (
	"slices"
	"strings"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/program"
)

var addressQualifiers = [...]uint32{
	program.ArgValue:    cl.KernelArgAddressPrivate,
	program.ArgGlobal:   cl.KernelArgAddressGlobal,
	program.ArgConstant: cl.KernelArgAddressConstant,
	program.ArgLocal:    cl.KernelArgAddressLocal,
	program.ArgImage:    cl.KernelArgAddressGlobal,
	program.ArgSampler:  cl.KernelArgAddressPrivate,
	program.ArgPipe:     cl.KernelArgAddressPrivate,
	program.ArgQueue:    cl.KernelArgAddressPrivate,
}

var accessQualifiers = [...]uint32{
	program.AccessNone:      cl.KernelArgAccessNone,
	program.AccessReadOnly:  cl.KernelArgAccessReadOnly,
	program.AccessWriteOnly: cl.KernelArgAccessWriteOnly,
	program.AccessReadWrite: cl.KernelArgAccessReadWrite,
}

// GetKernelArgInfo implements clGetKernelArgInfo.
func GetKernelArgInfo(k *core.Kernel, index, name uint32) (any, error) {
	a, err := argumentOf(k, index)
	if err := firstError(err, argumentInfoAvailable(k.Program)); err != nil {
		return nil, err
	}
	switch name {
	case cl.KernelArgAddressQualifier:
		return addressQualifiers[a.Kind], nil
	case cl.KernelArgAccessQualifier:
		return accessQualifiers[a.Access], nil
	case cl.KernelArgTypeName:
		return a.TypeName, nil
	case cl.KernelArgTypeQualifier:
		return bitIf(a.Const, cl.KernelArgTypeConst) | bitIf(a.Restrict, cl.KernelArgTypeRestrict) |
			bitIf(a.Volatile, cl.KernelArgTypeVolatile) | bitIf(a.Kind == program.ArgPipe, cl.KernelArgTypePipe), nil
	case cl.KernelArgName:
		return a.Name, nil
	}
	return nil, unknownQuery("kernel argument", name)
}

// argumentInfoAvailable refuses a program from source that was built without -cl-kernel-arg-info. A program from a
// binary is accepted: it always has the information, and its compile options are not known.
func argumentInfoAvailable(p *core.Program) error {
	const option = "-cl-kernel-arg-info"
	asked := func(b core.Build) bool { return slices.Contains(strings.Fields(b.Options), option) }
	if p.Origin == core.FromSource && !slices.ContainsFunc(p.Builds(), asked) {
		return cl.KernelArgInfoNotAvailable.Because("the program was built without " + option)
	}
	return nil
}

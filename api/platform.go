package api

import (
	"strings"

	"trefoil/cl"
	"trefoil/core"
)

const (
	vendor  = "Trefoil"
	profile = "FULL_PROFILE"
)

// Platform is the one platform. It is set before any call that needs a device.
var Platform *core.Platform

// version is the value of both CL_PLATFORM_VERSION and CL_DEVICE_VERSION.
func version() string { return "OpenCL " + cl.PlatformAPI.String() + " " + vendor }

// GetPlatformInfo implements clGetPlatformInfo. It starts no device.
func GetPlatformInfo(name uint32) (any, error) {
	switch name {
	case cl.PlatformProfile:
		return profile, nil
	case cl.PlatformVersion:
		return version(), nil
	case cl.PlatformNumericVersion:
		return uint32(cl.PlatformAPI), nil
	case cl.PlatformName, cl.PlatformVendor, cl.PlatformICDSuffixKHR:
		return vendor, nil
	case cl.PlatformExtensions:
		return joinNames(cl.Extensions), nil
	case cl.PlatformExtensionsWithVersion:
		return cl.Extensions, nil
	case cl.PlatformHostTimerResolution:
		return uint64(core.TimerResolution), nil
	}
	return nil, unknownQuery("platform", name)
}

func joinNames(features []cl.Feature) string {
	names := make([]string, len(features))
	for i, f := range features {
		names[i] = f.Name
	}
	return strings.Join(names, " ")
}

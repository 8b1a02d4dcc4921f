package main

// #include "capi.h"
import "C"

import (
	"trefoil/api"
	"trefoil/core"
	"trefoil/device/cpu"
	"trefoil/device/cpu/loader"
	"trefoil/internal/compile"
	"trefoil/internal/reserve"
	"trefoil/internal/settings"
)

// trefoilInit is called once by the ICD stub, before any other function. The stub owns the dispatch table, and the
// handles of the platform and the root device.
//
//export trefoilInit
func trefoilInit(table, platform, device C.uintptr_t, folder *C.char) C.cl_int {
	return call(platform, func() error {
		dispatch, core.Destroyed = uintptr(table), removeHandle
		settings.Capture()
		reserve.Preallocate()
		compile.SetFolder(C.GoString(folder))
		loader.Bundle = C.GoString(folder)
		root, err := cpu.NewDevice()
		if err != nil {
			return err
		}
		api.Platform = core.NewPlatform(root)
		platforms.setStatic(api.Platform, uintptr(platform))
		devices.setStatic(root, uintptr(device))
		return nil
	})
}

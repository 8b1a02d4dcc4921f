package loader

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void *const memory_functions[] = {memcpy, memmove, memset, memcmp, memcmp};

static void *find_function(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    return handle ? dlsym(handle, name) : NULL;
}
*/
import "C"

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/pkg/errors"
)

// memoryFunctions are the most common imports. They are resolved without dlsym, whose lock a host holds if it waits
// for a kernel in a library's constructor.
var memoryFunctions = []string{"memcpy", "memmove", "memset", "memcmp", "bcmp"}

// supportLibraries have the other functions that LLVM's code generator and the built-ins call. Each is
// opened when a kernel first needs it. The first row that matches counts.
var supportLibraries = []struct{ prefix, library string }{
	{"Sleef_", "libsleef.so.3"},
	{"__", "libgcc_s.so.1"}, // conversions of half, and 128-bit division
	{"", "libm.so.6"},       // fmod, and what older CPUs have no instruction for
}

var found sync.Map

func supportFunction(name string) (uintptr, error) {
	if i := slices.Index(memoryFunctions, name); i >= 0 {
		return uintptr(C.memory_functions[i]), nil
	}
	if address, ok := found.Load(name); ok {
		return address.(uintptr), nil
	}
	library := Locate(libraryOf(name))
	address := FindFunction(library, name)
	if address == 0 {
		return 0, errors.Errorf("the code needs %s, but %s is missing or lacks it", name, library)
	}
	found.Store(name, address)
	return address, nil
}

func libraryOf(name string) string {
	i := 0
	for !strings.HasPrefix(name, supportLibraries[i].prefix) {
		i++
	}
	return supportLibraries[i].library
}

// Bundle is the folder in which a self-contained package of Trefoil has its own copies of libraries.
var Bundle string

// Locate returns the path of the bundled copy of a library, or else its name.
func Locate(library string) string {
	bundled := filepath.Join(Bundle, library)
	if _, err := os.Stat(bundled); Bundle != "" && err == nil {
		return bundled
	}
	return library
}

// FindFunction opens a shared library, which is never closed, and returns the address of a function in it, or 0.
func FindFunction(library, name string) uintptr {
	cLibrary, cName := C.CString(library), C.CString(name)
	defer C.free(unsafe.Pointer(cLibrary))
	defer C.free(unsafe.Pointer(cName))
	return uintptr(C.find_function(cLibrary, cName))
}

// Package settings reads the environment variables that configure Trefoil, and writes the log that TREFOIL_LOG asks
// for. It imports nothing of Trefoil's.
package settings

// #include <stdlib.h>
import "C"

import (
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// Getenv returns an environment variable. Go's own copy of the environment misses what the
// application has set since it started.
func Getenv(name string) string {
	return C.GoString(C.getenv((*C.char)(unsafe.Pointer(unsafe.StringData(name + "\x00")))))
}

// Choice returns the index of a variable's value among the valid ones. It returns -1 if the variable
// is empty or, after a warning, if it has another value.
func Choice(name string, valid ...string) int {
	value := Getenv(name)
	index := slices.Index(valid, value)
	if index < 0 && value != "" {
		Refuse(name, "one of "+strings.Join(valid, ", "))
	}
	return index
}

var refused sync.Map

// Refuse warns, once for each variable, that its value is ignored, and says what would be valid.
func Refuse(name, valid string) {
	if _, warned := refused.LoadOrStore(name, true); !warned {
		Warnf("ignoring %s=%q: it must be %s", name, Getenv(name), valid)
	}
}

// Package settings reads the environment variables that configure Trefoil, and writes the log that TREFOIL_LOG asks
// for. It imports nothing of Trefoil's.
package settings

// extern char **environ;
// static char **environment(void) { return environ; } // Not every linker can put its address into Go's data.
import "C"

import (
	"os"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// Environment lists the variables, each as NAME=VALUE.
var Environment = os.Environ

// Capture copies the host's environment, with what it has set since it started, which Go's own copy misses. It must
// be called on a thread of the host's: on one of Trefoil's, reading it would race with the host's setenv.
func Capture() {
	var variables []string
	for p := C.environment(); p != nil && *p != nil; p = (**C.char)(unsafe.Add(unsafe.Pointer(p), unsafe.Sizeof(p))) {
		variables = append(variables, C.GoString(*p))
	}
	Environment = func() []string { return variables }
}

// Getenv returns an environment variable.
func Getenv(name string) string {
	for _, variable := range Environment() {
		if key, value, _ := strings.Cut(variable, "="); key == name {
			return value
		}
	}
	return ""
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

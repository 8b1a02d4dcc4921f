package sched

// #include "deadline.h"
import "C"

import (
	"fmt"
	"sync"
	"time"

	"trefoil/internal/settings"
)

// TimeLimit returns how long a launch may run, or zero if there is no limit. The first call starts to enforce it.
var TimeLimit = sync.OnceValue(func() time.Duration {
	limit := time.Duration(settings.Number("TREFOIL_KERNEL_SECONDS", 0, 0) * float64(time.Second))
	if limit > 0 {
		go func() {
			for range time.Tick(min(max(limit/8, time.Millisecond), 100*time.Millisecond)) {
				C.deadlines_enforce()
			}
		}()
	}
	return limit
})

// PastTimeLimit returns the words that follow a kernel's name in the report that it was stopped.
func PastTimeLimit() string {
	return fmt.Sprintf("was stopped after running for more than %v (TREFOIL_KERNEL_SECONDS)", TimeLimit())
}

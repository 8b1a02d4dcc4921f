package cpu

// #include "pool.h"
import "C"

import (
	"fmt"
	"sync"
	"time"

	"trefoil/internal/settings"
)

// kernelTimeLimit returns how long a launch may run, or zero for any time. The first call starts to enforce it.
var kernelTimeLimit = sync.OnceValue(func() time.Duration {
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

// pastTimeLimit says what has happened to a kernel that is late.
func pastTimeLimit() string {
	return fmt.Sprintf("was stopped after running for more than %v (TREFOIL_KERNEL_SECONDS)", kernelTimeLimit())
}

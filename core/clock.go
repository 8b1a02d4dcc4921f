package core

import (
	"time"

	"golang.org/x/sys/unix"
)

// TimerResolution is the resolution of Now, in nanoseconds.
const TimerResolution = 1

// Go reads CLOCK_MONOTONIC without a system call, but exposes only differences, so Now adds them to one real reading.
var epoch, epochNanoseconds = time.Now(), monotonic()

func monotonic() uint64 {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &t) // Linux always has this clock.
	return uint64(t.Nano())
}

// Now returns the time in nanoseconds on the one clock that serves host and devices.
func Now() uint64 { return epochNanoseconds + uint64(time.Since(epoch)) }

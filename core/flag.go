package core

import (
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// flag is set once, and can be waited for. It is a futex, because a thread that came from C takes
// 10 to 20 µs longer to wake through Go's scheduler.
type flag struct{ state atomic.Uint32 }

const (
	flagClear = iota
	flagAwaited
	flagSet
)

const (
	futexWaitPrivate = 128
	futexWakePrivate = 129
)

// spinTime is about what it costs to sleep and be woken.
const spinTime = 15 * time.Microsecond

func (f *flag) isSet() bool { return f.state.Load() == flagSet }

func (f *flag) set() {
	if f.state.Swap(flagSet) == flagAwaited {
		_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(f)), futexWakePrivate, math.MaxInt32)
	}
}

func (f *flag) wait() {
	for !f.isSet() {
		f.waitFor(time.Hour)
	}
}

// waitFor returns when the flag is set or the time is up.
func (f *flag) waitFor(limit time.Duration) {
	for start := Now(); !f.isSet(); {
		elapsed := time.Duration(Now() - start)
		if elapsed >= limit {
			return
		}
		if elapsed > spinTime {
			f.state.CompareAndSwap(flagClear, flagAwaited)
			left := unix.NsecToTimespec(int64(limit - elapsed))
			// Every outcome, a signal too, leads to another look at the flag.
			_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(f)), futexWaitPrivate, flagAwaited,
				uintptr(unsafe.Pointer(&left)), 0, 0)
		}
	}
}

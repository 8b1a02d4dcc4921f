package core

import (
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// latch is a one-shot signal that threads can wait for. It is a futex, because a thread that came from C takes 10 to
// 20 µs longer to wake through Go's scheduler.
type latch struct{ state atomic.Uint32 }

const (
	latchClear = iota
	latchAwaited
	latchSet
)

const (
	futexWaitPrivate = 128
	futexWakePrivate = 129
)

// spinTime is about what it costs to sleep and be woken.
const spinTime = 15 * time.Microsecond

func (l *latch) isSet() bool { return l.state.Load() == latchSet }

func (l *latch) set() {
	if l.state.Swap(latchSet) == latchAwaited {
		_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(l)), futexWakePrivate, math.MaxInt32)
	}
}

func (l *latch) wait() {
	for !l.isSet() {
		l.waitFor(time.Hour)
	}
}

// waitFor returns when the latch is set or the time is up.
func (l *latch) waitFor(limit time.Duration) {
	for start := Now(); !l.isSet(); {
		elapsed := time.Duration(Now() - start)
		if elapsed >= limit {
			return
		}
		if elapsed > spinTime {
			l.state.CompareAndSwap(latchClear, latchAwaited)
			left := unix.NsecToTimespec(int64(limit - elapsed))
			// The result does not matter: the loop checks the latch again.
			_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(l)), futexWaitPrivate, latchAwaited,
				uintptr(unsafe.Pointer(&left)), 0, 0)
		}
	}
}

package reserve

/*
#cgo CFLAGS: -D_GNU_SOURCE -fvisibility=hidden -Wall -Werror
int start_blocking_thread(void);
*/
import "C"

import (
	"runtime"
	"sync"
	"time"

	_ "trefoil/internal/thread" // for threads.c
)

const (
	// preallocatedThreads are started in advance. The patched runtime makes do with them if it gets no more.
	preallocatedThreads = 4
	// blockingGoroutines is how many of those may be blocked in the host's code at once.
	blockingGoroutines = 2
)

// Preallocate acquires the threads and descriptors that the runtime would otherwise acquire at first need, when the
// host may have used them all up. The ICD stub has checked that they are available.
func Preallocate() {
	time.AfterFunc(time.Hour, nil).Stop() // The first timer opens the poller.
	var started, stopped sync.WaitGroup
	started.Add(preallocatedThreads)
	for range preallocatedThreads {
		stopped.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			started.Done()
			started.Wait()
		})
	}
	stopped.Wait()
}

var blocking struct {
	sync.Mutex
	waiting    []func()
	goroutines int
}

// GoBlocking is the go statement for a function that calls the host's code, which may block indefinitely. The first
// few run on goroutines. Further ones get a native thread each, so that they cannot use up the runtime's threads. If
// that cannot be started, the function waits until an earlier one has returned.
func GoBlocking(function func()) {
	blocking.Lock()
	blocking.waiting = append(blocking.waiting, function)
	onGoroutine := blocking.goroutines < blockingGoroutines
	if onGoroutine {
		blocking.goroutines++
	}
	blocking.Unlock()
	if onGoroutine {
		go runBlocking(1)
	} else {
		C.start_blocking_thread()
	}
}

//export trefoil_run_blocking
func trefoil_run_blocking() { runBlocking(0) }

// runBlocking calls functions until none is waiting. Its argument is 1 on a goroutine, and 0 on a native thread.
func runBlocking(goroutines int) {
	blocking.Lock()
	defer blocking.Unlock()
	for len(blocking.waiting) > 0 {
		function := blocking.waiting[0]
		blocking.waiting[0], blocking.waiting = nil, blocking.waiting[1:]
		blocking.Unlock()
		function()
		blocking.Lock()
	}
	blocking.goroutines -= goroutines
}

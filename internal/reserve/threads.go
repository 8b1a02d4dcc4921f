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
)

const (
	// spareThreads are started at once. The runtime makes do with them if it gets no more.
	spareThreads = 4
	// blockingGoroutines is how many of them may be waiting for the host.
	blockingGoroutines = 2
)

// Secure takes now the threads and the descriptors that the runtime would otherwise take at first need,
// when the host may have used them all up. The loader front has checked that they are to be had.
func Secure() {
	time.AfterFunc(time.Hour, nil).Stop() // The first timer opens the poller.
	var started, stopped sync.WaitGroup
	started.Add(spareThreads)
	for range spareThreads {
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

// GoBlocking is the go statement for a function that calls the host's code, which may block for any time. Beyond a
// few at once, each gets a thread that is not the runtime's. If there is none to be had, it waits for one of those.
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

// runBlocking calls functions until none waits. Its caller counts as so many goroutines.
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

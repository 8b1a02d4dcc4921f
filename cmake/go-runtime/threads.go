//go:build ignore

// Go aborts when it cannot start a thread. Here the work that the thread was meant for goes to the next one that
// is idle. One will be, since package reserve bounds the number of those that may wait for the host.

package runtime

import "unsafe"

// unstartedMs is a list of the Ms that never got a thread. It is guarded by sched.lock.
var unstartedMs muintptr

// tryNewm reports whether the M has got a thread.
func tryNewm(mp *m) bool {
	newm1(mp)
	return mp.g0.stack.hi != 0
}

// startOrHandOver runs on the template thread.
func startOrHandOver(mp *m) {
	for !tryNewm(mp) && !handOver(mp) {
		usleep(200)
	}
}

// handOver gives the P of an M that has no thread to an idle M, if there is one.
func handOver(mp *m) bool {
	lock(&sched.lock)
	idle := mget()
	if idle == nil {
		unlock(&sched.lock)
		return false
	}
	idle.spinning = mp.mstartfn != nil // With a P, that is mspinning or nothing.
	idle.nextp, mp.nextp = mp.nextp, 0
	mp.schedlink = unstartedMs
	unstartedMs.set(mp)
	sched.nmfreed++
	unlock(&sched.lock)
	notewakeup(&idle.park)
	return true
}

func allocOrReuseM(pp *p, fn func(), id int64) *m {
	lock(&sched.lock)
	mp := unstartedMs.ptr()
	if mp != nil {
		unstartedMs, mp.schedlink = mp.schedlink, 0
	}
	unlock(&sched.lock)
	if mp == nil {
		return allocm(pp, fn, id)
	}
	// The function is not on the heap, and there must be no write barrier here.
	*(*uintptr)(unsafe.Pointer(&mp.mstartfn)) = *(*uintptr)(unsafe.Pointer(&fn))
	return mp
}

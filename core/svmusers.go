package core

import (
	bytes "encoding/binary"
	"slices"
	"sync/atomic"
	"unsafe"

	"trefoil/cl"
)

// svmUser is the operands of a command, which may point into shared virtual memory. It is immutable.
type svmUser interface {
	mayUse(Allocation) bool
}

func (a Allocation) contains(address uintptr) bool { return uint64(address-uintptr(a.Start)) <= a.Size }

func (a Allocation) backs(m *Mem) bool { return m != nil && a.contains(uintptr(m.HostPtr)) }

func (p Location) mayUse(a Allocation) bool { return a.backs(p.Mem) || a.contains(uintptr(p.Host)) }

func (w *copyWork) mayUse(a Allocation) bool { return w.To.mayUse(a) || w.From.mayUse(a) }

func (w *fillWork) mayUse(a Allocation) bool { return w.To.mayUse(a) }

// A function of the host's can reach anything.
func (call) mayUse(Allocation) bool { return true }

func (r *replay) mayUse(a Allocation) bool {
	return slices.ContainsFunc(r.users, func(u svmUser) bool { return u.mayUse(a) })
}

// isReferencedBy reports whether any word of some bytes points into the allocation.
func (a Allocation) isReferencedBy(words []byte) bool {
	for ; len(words) >= 8; words = words[8:] {
		if a.contains(uintptr(bytes.NativeEndian.Uint64(words))) {
			return true
		}
	}
	return false
}

// indirectAccess names the execution information that lets a kernel use any allocation of a type.
var indirectAccess = map[uint32]uint32{
	cl.MemTypeHostIntel:   cl.KernelExecInfoIndirectHostAccessIntel,
	cl.MemTypeDeviceIntel: cl.KernelExecInfoIndirectDeviceAccessIntel,
	cl.MemTypeSharedIntel: cl.KernelExecInfoIndirectSharedAccessIntel,
}

// A pointer may be part of a struct, so every word of the arguments counts.
func (args *Arguments) mayUse(a Allocation) bool {
	isIndirect := slices.ContainsFunc(args.execInfo[indirectAccess[a.Type]], func(b byte) bool { return b != 0 })
	return isIndirect || a.isReferencedBy(args.Packed) || slices.ContainsFunc(args.Mems, a.backs) ||
		a.isReferencedBy(args.execInfo[cl.KernelExecInfoUSMPtrsIntel]) ||
		a.isReferencedBy(args.execInfo[cl.KernelExecInfoSVMPtrs])
}

type pointers []unsafe.Pointer

func (list pointers) mayUse(a Allocation) bool {
	return slices.ContainsFunc(list, func(p unsafe.Pointer) bool { return a.contains(uintptr(p)) })
}

// EnqueueFree enqueues a function that frees shared virtual memory.
func (q *Queue) EnqueueFree(c Command, free func() error, list []unsafe.Pointer) (*Event, error) {
	return q.enqueue(c, task{work: call(free), user: pointers(list)})
}

// FreeWhenUnused waits for the commands enqueued so far that may use an allocation, and then removes it. Programs
// forget to declare the pointers that a kernel loads from memory, so the storage is freed only when all other kernels
// enqueued so far have ended too.
func (c *Context) FreeWhenUnused(a Allocation) bool {
	var users, others []*Event
	for q := range c.queues.Range {
		users, others = q.(*Queue).classifySVMUsers(a, users, others)
	}
	for _, e := range users {
		e.Queue.Flush()
	}
	for _, e := range users {
		e.await(false)
	}
	storage := c.takeSVM(a.Start)
	if storage == nil {
		return false
	}
	var left atomic.Int64
	left.Store(int64(len(others)) + 1)
	countDown := func() {
		if left.Add(-1) == 0 {
			storage.Free()
		}
	}
	for _, e := range others {
		e.afterEnd(countDown)
	}
	countDown()
	return true
}

// svmUse is an unfinished command's entry in its queue.
type svmUse struct {
	svmUser
	afterEnd []func()
}

// classifySVMUsers adds the unfinished commands that may use an allocation to users, and the other kernels to others.
func (q *Queue) classifySVMUsers(a Allocation, users, others []*Event) (_, _ []*Event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for e, use := range q.svmUses {
		if use.mayUse(a) {
			users = append(users, e)
		} else if _, isLaunch := use.svmUser.(*Arguments); isLaunch || e.Type == cl.CommandCommandBufferKHR {
			others = append(others, e)
		}
	}
	return users, others
}

// noteSVMUse records a new command, but only in a context that has had unified shared memory, so that others do not
// pay for it. The caller holds mu.
func (q *Queue) noteSVMUse(e *Event, user svmUser) {
	if user == nil || !q.Context.svm.unified.Load() {
		return
	}
	if q.svmUses == nil {
		q.svmUses = map[*Event]svmUse{}
	}
	q.svmUses[e] = svmUse{svmUser: user}
}

// endSVMUse removes the entry of a command that has ended, if it has one. The caller holds mu.
func (q *Queue) endSVMUse(e *Event) {
	if len(q.svmUses) == 0 {
		return
	}
	for _, function := range q.svmUses[e].afterEnd {
		function()
	}
	delete(q.svmUses, e)
}

// afterEnd calls a function once a command that had an entry has ended. Unlike a callback, it does not tell the
// application of a failure.
func (e *Event) afterEnd(function func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if use, unfinished := e.Queue.svmUses[e]; unfinished {
		use.afterEnd = append(use.afterEnd, function)
		e.Queue.svmUses[e] = use
	} else {
		function()
	}
}

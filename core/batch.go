package core

// batch runs consecutive commands of one queue on one thread. The first launch checks that the fault handler is still
// installed. Launches that were already enqueued by then skip that system call, and are not timed.
type batch struct {
	queue *Queue
	last  uint64 // the sequence number of the last command that may skip the check
}

func (b *batch) run(e *Event) error {
	batchable, ok := e.work.(Batchable)
	switch {
	case !ok:
		b.queue = nil
	case e.Queue == b.queue && e.sequence <= b.last && e.sequence%TimingInterval != 0:
		return batchable.RunBatched()
	default:
		b.queue, b.last = e.Queue, e.Queue.enqueued.Load()
	}
	return e.work.Run()
}

package core

// convoy runs the commands of a chain on one thread. Those that were enqueued before a Follower ran in
// full may follow it, since its checks have seen all that the application did up to their enqueueing.
type convoy struct {
	queue *Queue
	last  uint64 // the sequence number of the last command that may follow
}

func (c *convoy) run(e *Event) error {
	follower, ok := e.work.(Follower)
	switch {
	case !ok:
		c.queue = nil
	case e.Queue == c.queue && e.sequence <= c.last && e.sequence%TimingInterval != 0:
		return follower.Follow()
	default:
		c.queue, c.last = e.Queue, e.Queue.enqueued.Load()
	}
	return e.work.Run()
}

package model

import "iter"

// meeting is a point that all of a group's work-items must reach together. The kernel's end is the zero meeting.
type meeting struct {
	at    *Node
	path  uint64
	fence bool
	waits bool // it is no such point: the work-item only waits for a flag
}

func (w *workItem) meet(at *Node, fence bool) {
	require(w.guard.storage == nil, "a barrier in a critical section")
	require(w.yield(meeting{at: at, path: w.path, fence: fence}), abandoned)
}

// coroutine runs one work-item of each group in turn, since growing a stack for each would take longer than its work.
type coroutine struct {
	item    *workItem
	reached meeting
	resume  func() (meeting, bool)
	stop    func()
}

func (c *coroutine) meetings(yield func(meeting) bool) {
	err := refused(func() {
		var private shelf
		for more := true; more; more = yield(meeting{}) {
			c.item.yield = yield
			private = c.item.run(private)
		}
	})
	if err != nil && refusal(err.Error()) != abandoned {
		panic(refusal(err.Error()))
	}
}

func (m *machine) stopCoroutines() {
	for _, c := range m.coroutines {
		c.stop()
	}
}

// takeTurns runs work-items from one meeting to the next, until all have ended.
func (g *group) takeTurns(items []*workItem) {
	for i, w := range items {
		if i == len(g.coroutines) {
			c := new(coroutine)
			c.resume, c.stop = iter.Pull(c.meetings)
			g.coroutines = append(g.coroutines, c)
		}
		g.coroutines[i].item = w
	}
	g.offered = make([]uint64, len(items))
	for all := g.coroutines[:len(items)]; ; {
		g.advance(all)
		first := all[0].reached
		for _, c := range all {
			require(c.reached == first, "a barrier that only part of a group reaches")
		}
		if first.at == nil {
			return
		}
		if first.fence {
			g.epoch++
		}
	}
}

// advance takes each work-item to its next meeting. Those that wait go on once another has set a flag.
func (g *group) advance(pending []*coroutine) {
	for len(pending) > 0 {
		var waiting []*coroutine
		before := g.flagsSet
		for _, c := range pending {
			c.reached, _ = c.resume()
			if c.reached.waits {
				waiting = append(waiting, c)
			}
		}
		require(len(waiting) < len(pending) || g.flagsSet > before, "a wait that never ends")
		pending = waiting
	}
}

package model

import "iter"

// syncPoint is a point that all of a group's work-items must reach together. The kernel's end is the zero syncPoint.
type syncPoint struct {
	at    *Node
	path  uint64
	fence bool
	waits bool // it is no such point: the work-item only waits for a flag
}

func (w *workItem) synchronize(at *Node, fence bool) {
	require(w.guard.storage == nil, "a barrier in a critical section")
	require(w.yield(syncPoint{at: at, path: w.path, fence: fence}), abandoned)
}

// coroutine runs one work-item of each group in turn, since growing a stack for each would take longer than its work.
type coroutine struct {
	item    *workItem
	reached syncPoint
	resume  func() (syncPoint, bool)
	stop    func()
}

func (c *coroutine) syncPoints(yield func(syncPoint) bool) {
	err := refused(func() {
		var private storages
		for more := true; more; more = yield(syncPoint{}) {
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

// interleave runs work-items from one syncPoint to the next, until all have ended.
func (g *group) interleave(items []*workItem) {
	for i, w := range items {
		if i == len(g.coroutines) {
			c := new(coroutine)
			c.resume, c.stop = iter.Pull(c.syncPoints)
			g.coroutines = append(g.coroutines, c)
		}
		g.coroutines[i].item = w
	}
	g.contributions = make([]uint64, len(items))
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

// advance takes each work-item to its next syncPoint. Those that wait go on once another has set a flag.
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

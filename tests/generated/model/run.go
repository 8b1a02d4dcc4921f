package model

import (
	"errors"
	"iter"
	"slices"
)

// The most nodes that a work-item, and a whole program, may evaluate.
const itemSteps, programSteps = 100_000, 5_000_000

// refusal is the panic that ends the run of a kernel that has no one right result.
type refusal string

const abandoned refusal = "another work-item was refused"

func require(condition bool, otherwise refusal) {
	if !condition {
		panic(otherwise)
	}
}

// refused calls f, and returns the reason why it was refused.
func refused(f func()) (err error) {
	defer func() {
		if caught := recover(); caught != nil {
			reason, ok := caught.(refusal)
			if !ok {
				panic(caught)
			}
			err = errors.New(string(reason))
		}
	}()
	f()
	return nil
}

// machine is the state of a run.
type machine struct {
	Launch
	body                           *Node
	backward                       bool // groups and work-items run from the last to the first
	counts                         [3]uint64
	global                         shelf
	pointees                       map[int]*Object
	epoch, groupEpoch, launchEpoch int32
	allSteps                       int
}

type group struct {
	*machine
	id, size [3]uint64
	local    shelf
	offered  []uint64 // to a collective
}

type workItem struct {
	*group
	localID [3]uint64
	index   int32
	private shelf
	path    uint64 // a hash of the iterations of the loops that it is in
	steps   int
	yield   func(meeting) bool
}

// meeting is a point that all of a group's work-items must reach together.
type meeting struct {
	at    *Node
	path  uint64
	fence bool
}

func (w *workItem) eval(n *Node, lane int) uint64 {
	w.steps++
	w.allSteps++
	require(w.steps < itemSteps && w.allSteps < programSteps, "too long a run")
	return n.Op.run(w, n, lane)
}

func (w *workItem) holds(condition *Node) bool { return w.eval(condition, 0) != 0 }

func (w *workItem) meet(at *Node, fence bool) {
	require(w.yield(meeting{at, w.path, fence}), abandoned)
}

// meetings runs the work-item as a coroutine.
func (w *workItem) meetings(yield func(meeting) bool) {
	w.yield = yield
	for o, value := range w.Values {
		w.store(w.start(o), value)
	}
	if err := refused(func() { w.eval(w.body, 0) }); err != nil && refusal(err.Error()) != abandoned {
		panic(refusal(err.Error()))
	}
}

// points returns the points of a box in the machine's order.
func (m *machine) points(size [3]uint64) (points [][3]uint64) {
	for i := range size[0] * size[1] * size[2] {
		points = append(points, [3]uint64{i % size[0], i / size[0] % size[1], i / size[0] / size[1]})
	}
	if m.backward {
		slices.Reverse(points)
	}
	return points
}

func (g *group) run() {
	var items []func() (meeting, bool)
	for _, id := range g.points(g.size) {
		w := &workItem{group: g, localID: id, index: int32((id[2]*g.size[1]+id[1])*g.size[0] + id[0])}
		next, stop := iter.Pull(w.meetings)
		defer stop()
		items = append(items, next)
	}
	g.offered = make([]uint64, len(items))
	for more := true; more; {
		var first meeting
		first, more = items[0]()
		for _, next := range items[1:] {
			reached, _ := next()
			require(reached == first, "a barrier that only part of a group reaches")
		}
		if first.fence || !more {
			g.epoch++
		}
	}
}

func (m *machine) launch(l Launch) {
	m.Launch, m.launchEpoch = l, m.epoch
	for d := range m.counts {
		m.Global[d], m.Local[d] = max(m.Global[d], 1), max(m.Local[d], 1)
		m.counts[d] = (m.Global[d] + m.Local[d] - 1) / m.Local[d]
	}
	for _, id := range m.points(m.counts) {
		g := &group{machine: m, id: id}
		for d := range id {
			g.size[d] = min(m.Local[d], m.Global[d]-id[d]*m.Local[d])
		}
		m.groupEpoch = m.epoch
		g.run()
	}
}

// run runs the launches, and returns the buffers.
func (p Program) run(backward bool) (shelf, error) {
	m := &machine{body: p.Body, backward: backward, pointees: map[int]*Object{}, epoch: 1}
	err := refused(func() {
		require(p.Body.jumpsFit(nil), "a jump that has nowhere to go")
		require(!slices.ContainsFunc(p.Body.freeObjects(), func(o *Object) bool { return o.Scoped }), "a name outside its scope")
		for _, l := range p.Launches {
			m.launch(l)
		}
	})
	return m.global, err
}

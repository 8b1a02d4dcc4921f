package core

import "sync"

// Preparer is Work with a slow first step, such as compilation. The step runs apart from the device's
// threads as soon as the command is enqueued, and before its profiled start.
type Preparer interface {
	Prepare() error
	// Preparations returns where it waits with other works whose step is mostly the same.
	Preparations() *Preparations
}

// Preparations prepares commands in order, on a goroutine that exists while there are any.
type Preparations struct {
	mu      sync.Mutex
	waiting []preparation
	running bool
}

type preparation struct {
	event *Event
	work  Preparer
}

// add makes a new command wait for its preparation. As with its wait list, it stops waiting if it is sure to fail.
func (p *Preparations) add(e *Event, work Preparer) {
	e.Hold()
	e.pending.Add(uint64(listed))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting = append(p.waiting, preparation{e, work})
	if !p.running {
		p.running = true
		go p.drain()
	}
}

func (p *Preparations) drain() {
	for {
		p.mu.Lock()
		batch := p.waiting
		p.waiting, p.running = nil, len(batch) > 0
		p.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		for i, next := range batch {
			batch[i] = preparation{}
			next.event.prepare(next.work)
		}
	}
}

func (e *Event) prepare(work Preparer) {
	if e.failure.Load() == nil {
		if err := work.Prepare(); err != nil && e.failure.Load() == nil {
			e.report(err)
		}
	}
	// A command that has not ended holds itself, and its last reference should be the application's.
	e.Drop()
	switch {
	case !e.satisfy(listed):
	case e.submit():
		e.Queue.offer(e, true)
	default:
		e.finish(false)
	}
}

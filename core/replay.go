package core

import (
	"sync/atomic"
	"time"
)

// Step is a command that has been recorded in place of being enqueued. It holds what its work needs.
type Step struct{ task }

// record prepares the work, so that no replay has to.
func (s *Step) record(t task) error {
	if err := t.hold(); err != nil {
		return err
	}
	if preparer, ok := t.work.(Preparer); ok {
		if err := preparer.Prepare(); err != nil {
			t.drop()
			return err
		}
	}
	s.task = t
	return nil
}

// Discard gives up a step that no command-buffer has taken.
func (s *Step) Discard() { s.drop() }

// EnqueueReplay enqueues the steps of an executable command-buffer of the queue's device.
func (q *Queue) EnqueueReplay(c Command, b *CommandBuffer) (*Event, error) {
	b.mu.Lock()
	if b.replay == nil {
		b.replay = newReplay(b.steps)
	}
	r := b.replay
	r.Hold()
	b.mu.Unlock()
	return q.enqueue(c, task{work: r, user: r, held: r})
}

// replay is the work of a command-buffer's steps as they were at one moment.
type replay struct {
	Object
	tasks []task
	users []svmUser // those of the tasks, which outlive them
	runs  atomic.Uint64
}

func newReplay(steps []*Step) *replay {
	r := new(replay)
	r.Init(r)
	for _, s := range steps {
		if s.work != nil {
			r.tasks, r.users = append(r.tasks, s.share()), append(r.users, s.user)
		}
	}
	return r
}

func (r *replay) Destroy() {
	for i := range r.tasks {
		r.tasks[i].drop()
	}
}

// Run times other steps in each replay.
func (r *replay) Run() (err error) {
	turn, led := r.runs.Add(1), false
	for i := 0; i < len(r.tasks) && err == nil; i++ {
		follower, ok := r.tasks[i].work.(Follower)
		if ok && led && (turn+uint64(i))%TimingInterval != 0 {
			err = follower.Follow()
		} else {
			err = r.tasks[i].work.Run()
		}
		led = ok
	}
	return err
}

func (r *replay) Cost() (sum time.Duration) {
	for i := 0; i < len(r.tasks) && sum < UnknownCost; i++ {
		sum += r.tasks[i].work.Cost()
	}
	return min(sum, UnknownCost)
}

package core

import (
	"testing"
	"time"
)

// letters is Batchable work that records how it is run.
type letters struct{ text string }

func (l *letters) Run() error          { l.text += "R"; return nil }
func (l *letters) RunBatched() error   { l.text += "f"; return nil }
func (l *letters) Cost() time.Duration { return 0 }

func TestOnlyCommandsEnqueuedBeforeAFullRunAreBatched(t *testing.T) {
	var c batch
	q, other, work := new(Queue), new(Queue), new(letters)
	run := func(q *Queue, w Work, sequence, enqueued uint64) {
		q.enqueued.Store(enqueued)
		if err := c.run(&Event{Queue: q, task: task{work: w}, sequence: sequence}); err != nil {
			t.Fatal(err)
		}
	}
	run(q, work, 1, 2)
	run(q, work, 2, 99)
	run(q, work, 3, 99) // enqueued after the first began
	run(q, work, 4, 99)
	run(q, call(func() error { return nil }), 5, 99)
	run(q, work, 6, 99)
	run(q, work, TimingInterval, 99)
	run(other, work, 1, 99)
	if want := "RfRfRRR"; work.text != want {
		t.Errorf("got %s, want %s", work.text, want)
	}
}

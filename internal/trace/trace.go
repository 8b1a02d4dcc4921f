// Package trace writes the timeline that TREFOIL_TRACE asks for, in Chrome's trace event format.
// Times are nanoseconds of CLOCK_MONOTONIC, like those of profiling.
//
// It may import settings and nothing else of Trefoil's.
package trace

import (
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"trefoil/internal/settings"
)

var timeline = sync.OnceValue(func() *file {
	name := settings.Getenv("TREFOIL_TRACE")
	if name == "" {
		return nil
	}
	f, err := create(name)
	if err != nil {
		settings.Refuse("TREFOIL_TRACE", "the name of a regular file that can be written ("+err.Error()+")")
	}
	return f
})

// Enabled reports whether there is a timeline. A Span must not be written without one.
func Enabled() bool { return timeline() != nil }

// Args is what a viewer shows of a span when it is selected.
type Args map[string]any

// Span is something that one thread did for a while.
type Span struct {
	Category, Name string
	Thread         int
	Start, End     uint64
}

// Thread returns the id of the calling thread.
func Thread() int { return unix.Gettid() }

// Write adds the span to the timeline, with an arrow from each of its dependencies.
func (s *Span) Write(args Args, deps ...*Span) {
	records := []record{{
		Phase: "X", Category: s.Category, Name: s.Name, Thread: s.Thread,
		Time: microseconds(s.Start), Duration: new(microseconds(s.End - s.Start)), Args: args,
	}}
	for _, dep := range deps {
		arrow := record{Category: "dependency", Name: "dependency", ID: ids.Add(1)}
		from, to := arrow, arrow
		from.Phase, from.Thread, from.Time = "s", dep.Thread, microseconds(dep.Start/2+dep.End/2)
		to.Phase, to.Thread, to.Time, to.Binding = "f", s.Thread, microseconds(s.Start), "e"
		records = append(records, from, to)
	}
	timeline().write(records)
}

var ids atomic.Uint64

// Begin starts a span of work that is mostly a wait for another process. The function that it returns ends the span.
// Each such span has a track of its own, since a goroutine may move between threads.
func Begin(category, name string, args Args) (end func()) {
	if !Enabled() {
		return func() {}
	}
	mark := record{
		Phase: "b", Category: category, Name: name, ID: ids.Add(1), Thread: Thread(), Time: now(), Args: args,
	}
	timeline().write([]record{mark})
	return func() {
		mark.Phase, mark.Time, mark.Args = "e", now(), nil
		timeline().write([]record{mark})
	}
}

func now() float64 {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &t) // Linux always has this clock.
	return microseconds(uint64(t.Nano()))
}

func microseconds(nanoseconds uint64) float64 { return float64(nanoseconds) / 1000 }

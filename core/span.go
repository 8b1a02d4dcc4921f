package core

import (
	"slices"
	"sync/atomic"

	"trefoil/cl"
	"trefoil/internal/trace"
)

// span is an event's entry in the timeline. Events have one only if TREFOIL_TRACE is set.
type span struct {
	trace.Span
	number  uint64
	deps    []*span
	written atomic.Bool
}

var spanCount atomic.Uint64

func (e *Event) beginSpan() {
	if !trace.Enabled() {
		return
	}
	e.span = &span{Span: trace.Span{Category: "command", Name: cl.Name(uint64(e.Type))}, number: spanCount.Add(1)}
	if e.name != "" {
		e.span.Name = e.name
	}
	if e.times == nil {
		e.times = &Times{timeQueued: Now()}
	}
}

// traceDependency records a prerequisite, before e can start.
func (e *Event) traceDependency(prerequisite *Event) {
	if e.span != nil {
		e.span.deps = append(e.span.deps, prerequisite.span)
	}
}

// endSpan writes an event that is ending to the timeline, on the track of the calling thread, which has run it.
func (e *Event) endSpan(status int32) {
	s := e.span
	if s == nil {
		return
	}
	s.Thread, s.Start, s.End = trace.Thread(), e.times[timeStart], e.times[timeEnd]
	if s.Start == 0 {
		s.Start, s.End = e.times[timeComplete], e.times[timeComplete]
	}
	args := trace.Args{
		"command": s.number, "type": cl.Name(uint64(e.Type)), "status": status,
		"queued for (ns)": s.Start - e.times[timeQueued],
	}
	if e.Queue != nil {
		args["queue"] = e.Queue.Handle.Load()
	}
	numbers, spans := s.takeDeps()
	if numbers != nil {
		args["waits for"] = numbers
	}
	s.Write(args, spans...)
	s.written.Store(true)
}

// takeDeps returns the numbers of all dependencies, and the spans of those that have ended: a command that fails does
// not wait for all of them. It clears the list, or each span would keep all earlier ones in memory.
func (s *span) takeDeps() (numbers []uint64, spans []*trace.Span) {
	slices.SortFunc(s.deps, func(a, b *span) int { return int(a.number - b.number) })
	for _, dep := range slices.Compact(s.deps) {
		numbers = append(numbers, dep.number)
		if dep.written.Load() {
			spans = append(spans, &dep.Span)
		}
	}
	s.deps = nil
	return numbers, spans
}

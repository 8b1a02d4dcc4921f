package core

import (
	"slices"
	"sync/atomic"

	"trefoil/cl"
	"trefoil/internal/trace"
)

// story is an event as the timeline shows it. An event has one only while there is a timeline.
type story struct {
	trace.Span
	number uint64
	causes []*story
	told   atomic.Bool
}

var stories atomic.Uint64

func (e *Event) beginStory() {
	if !trace.Enabled() {
		return
	}
	e.story = &story{Span: trace.Span{Category: "command", Name: cl.Name(uint64(e.Type))}, number: stories.Add(1)}
	if e.name != "" {
		e.story.Name = e.name
	}
	if e.times == nil {
		e.times = &Times{timeQueued: Now()}
	}
}

// noteCause records a prerequisite, before e can start.
func (e *Event) noteCause(prerequisite *Event) {
	if e.story != nil {
		e.story.causes = append(e.story.causes, prerequisite.story)
	}
}

// tellStory writes an event that is ending to the timeline. Its thread is the one that ran it.
func (e *Event) tellStory(status int32) {
	s := e.story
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
	numbers, spans := s.takeCauses()
	if numbers != nil {
		args["waits for"] = numbers
	}
	s.Write(args, spans...)
	s.told.Store(true)
}

// takeCauses returns the numbers of the causes, and the spans of those that have ended: a command that
// fails does not wait for all of them. It lets go of them, or each story would keep all before it.
func (s *story) takeCauses() (numbers []uint64, spans []*trace.Span) {
	slices.SortFunc(s.causes, func(a, b *story) int { return int(a.number - b.number) })
	for _, cause := range slices.Compact(s.causes) {
		if numbers = append(numbers, cause.number); cause.told.Load() {
			spans = append(spans, &cause.Span)
		}
	}
	s.causes = nil
	return numbers, spans
}

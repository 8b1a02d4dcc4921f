package widen

import (
	"maps"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

const (
	// The CPU's own prefetcher keeps up with fewer streams, and past so many the lines push each other out.
	leastStreams, mostStreams = 8, 64
	streamLead                = 32 * cacheLine
)

// Streams holds one load, outside loops, for each place of a buffer along which the work-items read side by side.
type Streams map[llvm.Value]bool

// FindStreams studies a job with several lanes, which needs no Param. It finds none unless there are many.
func FindStreams(job Job) Streams {
	w := &widener{Job: job, module: job.Shapes.Func.Module()}
	found, places := Streams{}, []analysis.Linear(nil)
	for n, inst := range job.Shapes.Instructions() {
		if n.Loop.Parent != nil || inst.Opcode() != llvm.Load || !analysis.IsPlain(inst) || len(found) > mostStreams {
			continue
		}
		x := w.newTransfer(inst)
		if x.memory.Unshared || x.pattern(false) != dense || w.Shapes.Of(x.address).Lanes.Stride < 0 {
			continue
		}
		place := analysis.Decompose(w.module, x.address, true)
		if !slices.ContainsFunc(places, func(other analysis.Linear) bool { return isNear(place, other) }) {
			found[inst], places = true, append(places, place)
		}
	}
	if len(found) < leastStreams || len(found) > mostStreams {
		return nil
	}
	return found
}

func isNear(a, b analysis.Linear) bool {
	return maps.Equal(a.Terms, b.Terms) && max(a.Constant-b.Constant, b.Constant-a.Constant) < streamLead
}

// lead asks for the lines that later work-items will load in place of these bytes.
func (x transfer) lead(first llvm.Value, bytes int64) {
	if x.Streams[x.inst] {
		x.prefetchLines(x.Offset(first, x.i64(streamLead)), bytes, secondCache)
	}
}

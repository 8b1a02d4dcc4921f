package widen

import (
	"math"

	"trefoil/compiler/analysis"
)

const (
	lineCycles    = 4.0 // to fetch a line from the second cache
	farLineCycles = 8.0 // and from the third
	// The lines that a longer loop takes from far apart have left the cache when the next tile wants them.
	mostCachedTrips = 16
)

// Columns are the accesses that move to another line of the cache in each iteration of a loop, while
// neighbouring work-items stay side by side.
type Columns []column

type column struct {
	bytes  float64 // that one work-item moves in all iterations
	stride float64 // from one work-item to the next
	jumps  float64 // the long steps that it takes
}

// FindColumns studies a job with several lanes, which needs no Param.
func FindColumns(job Job) Columns {
	w := &widener{Job: job, module: job.Shapes.Func.Module()}
	return w.columns(job.Shapes.Top, 1, 1)
}

func (w *widener) columns(l *analysis.Loop, runs, trips float64) (found Columns) {
	for step := range usualSteps(l) {
		if step.Inner != nil {
			found = append(found, w.columns(step.Inner, runs*trips, w.Shapes.Trips(step.Inner))...)
			continue
		}
		for _, inst := range step.Node.Instructions {
			if !analysis.IsPlain(inst) {
				continue
			}
			x, c := w.newTransfer(inst), column{stride: math.Abs(float64(w.Shapes.Of(analysis.Address(inst)).Lanes.Stride))}
			if x.jumps() {
				c.jumps = runs * trips
			} else if trips > mostCachedTrips && x.walksDown(l) {
				c.bytes = runs * trips * float64(x.size) * float64(x.count)
			}
			if c.jumps+c.bytes > 0 {
				found = append(found, c)
			}
		}
	}
	return found
}

func (x transfer) walksDown(l *analysis.Loop) bool {
	if x.memory.Unshared || x.pattern(false) != dense {
		return false
	}
	step, _, steady := x.Shapes.Advance(l, x.address)
	return !steady || len(step.Terms) > 0 || max(step.Constant, -step.Constant) >= cacheLine
}

// ownLines returns how much of a buffer a work-item moves, if the parts of a tile lie side by side in it.
func (x transfer) ownLines() float64 {
	bytes := x.size * int64(x.count)
	if parts := x.Shapes.Of(x.address).Parts; x.memory.Unshared || !x.isExact(parts) || parts.Stride != bytes {
		return 0
	}
	return float64(bytes) / cacheLine
}

// Waste returns the cycles that each work-item loses, in a tile of so many neighbours, on the parts of
// lines that the tile does not use, and on long steps.
func (all Columns) Waste(neighbours int) (cycles float64) {
	for _, c := range all {
		cycles += lineCycles * c.bytes * max(1/(c.stride*float64(neighbours))-1.0/cacheLine, 0)
		cycles += c.jumps * waitAfterJump(c.stride*float64(neighbours)) / float64(neighbours)
	}
	return cycles
}

// Transposes reports whether a job's lanes lie down the columns of a buffer and its parts along the rows, so
// that square groups suit the cache best.
func Transposes(job Job) bool {
	w := &widener{Job: job, module: job.Shapes.Func.Module()}
	for n, inst := range job.Shapes.Instructions() {
		if !analysis.IsPlain(inst) {
			continue
		}
		x := w.newTransfer(inst)
		parts := w.Shapes.Of(x.address).Parts
		if isShort := parts.Kind != analysis.Varying && parts.Stride != 0 && max(parts.Stride, -parts.Stride) < cacheLine; isShort &&
			!x.memory.Unshared && x.pattern(false) == scattered && (n.Loop.Parent == nil || x.isTransposed(false)) {
			return true
		}
	}
	return false
}

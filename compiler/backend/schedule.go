package backend

import (
	"fmt"
	"math"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
	"trefoil/compiler/widen"
)

// A schedule says how one region runs: in whole tiles while its guards hold, and else vector by vector.
type schedule struct {
	tile
	whole  *analysis.Shapes // nil if single vectors do as well
	single *analysis.Shapes
}

const (
	// Past so many instructions, more copies of a region take longer to compile than they are likely to save.
	largestCopiedRegion = 3000
	mostParts           = 16
	mostLanes           = 64
	// Each doubling of a tile must gain this much, to pay for the compiler's time and for longer edges.
	doublingPrice = 1.07
)

// A candidate is a tile with its estimated cycles for each work-item.
type candidate struct {
	tile
	cost float64
}

func (c *compilation) schedule(f llvm.Value) schedule {
	g := analysis.NewGraph(f)
	s := schedule{tile: c.layout.single(), single: c.shapes(g, c.layout.single(), c.startsAligned(c.layout))}
	if countInstructions(g) > largestCopiedRegion || c.skips("tiles") || c.skips("widen") || c.isShort(g) {
		return s
	}
	best := candidate{s.tile, 0}
	for dim := range 3 {
		if t := (tile{c.layout, 2, dim}); dim == c.layout.dim || c.room(dim) > 1 && !c.isOrdered() {
			shapes := c.wholeShapes(g, t)
			if next := c.bestTile(shapes, c.estimate(shapes), t); best.cost == 0 || next.cost < best.cost*0.95 {
				best = next
			}
		}
	}
	if best.lanes*best.parts > 1 {
		c.remark(llvm.Value{}, fmt.Sprintf("runs blocks of %v work-items: %d lanes along dimension %d, %d times",
			best.extent(), best.lanes, best.dim, best.parts))
		s.tile, s.whole = best.tile, c.wholeShapes(g, best.tile)
	}
	return s
}

// limits returns the bounds outside which the work-items of a region do nothing, if there are any.
func (c *compilation) limits(g *analysis.Graph, dim int) ([]analysis.Limit, bool) {
	if !c.usesGroups() || c.skips("reach") {
		return nil, false
	}
	param := func(in transform.Input) llvm.Value { return g.Func.Param(int(in)) }
	own := append(g.Func.Params()[:transform.GroupID:transform.GroupID], param(transform.Lane), param(transform.VectorFrame))
	roots := analysis.FindRoots(g)
	return analysis.Reach{
		Graph:   g,
		IsFixed: func(v llvm.Value) bool { return !slices.Contains(own, v) },
		Acts: func(inst llvm.Value) bool {
			return inst.HasSideEffects() && (inst.Opcode() != llvm.Store || roots.Of(inst.Operand(1)) != param(transform.Keeping))
		},
	}.Limits(param(transform.LocalID + transform.Input(dim)))
}

// isShort reports whether only the first vector or two of each row have anything to do.
func (c *compilation) isShort(g *analysis.Graph) bool {
	limits, found := c.limits(g, c.layout.dim)
	return found && !slices.ContainsFunc(limits, func(l analysis.Limit) bool {
		n, constant := l.Value.Int()
		return !constant || uint64(n) > uint64(2*c.layout.lanes)
	})
}

func (c *compilation) wholeShapes(g *analysis.Graph, t tile) *analysis.Shapes {
	block := c.block(g.Func, t, c.startsAligned(t.layout) || c.testsAlignment())
	block.Guardable = guardable(g)
	return analysis.FindShapes(g, block)
}

// bestTile tries the sizes of a tile whose parts lie along one dimension.
func (c *compilation) bestTile(s *analysis.Shapes, estimate *widen.Estimate, probe tile) candidate {
	size := countInstructions(s.Graph)
	best := candidate{probe.single(), estimate.Cycles(probe.lanes, 1) * c.edgePrice(s, probe.single())}
	if probe.lanes == 1 && !canInterleave(s) {
		return best
	}
	for lanes, price := probe.lanes, 1.0; lanes <= c.widestVector(s); lanes, price = 2*lanes, price*doublingPrice*1.02 {
		for parts, price := 1, price; parts <= mostParts; parts, price = 2*parts, price*doublingPrice {
			t := tile{layout{lanes, probe.dim}, parts, probe.partDim}
			if cost := estimate.Cycles(lanes, parts) * price * c.edgePrice(s, t); cost < best.cost && c.hasRoom(t) && size*parts*lanes/probe.lanes <= largestCopiedRegion {
				best = candidate{t, cost}
			}
		}
	}
	return best
}

// edgePrice accounts for the tiles at the ends of rows, which fail their guards and run vector by vector.
func (c *compilation) edgePrice(s *analysis.Shapes, t tile) float64 {
	const usualRow = 384
	if c.room((t.dim+1)%3) == 1 && c.room((t.dim+2)%3) == 1 && !c.usesGroups() {
		return 1
	}
	var across, down float64
	for _, g := range s.Guards {
		loss := 1 + 4*math.Abs(float64(g.Outcome)) // a clamp that does something makes a gather
		if !s.Of(g.ID).Lanes.Uniform() {
			across = max(across, loss)
		} else {
			down = max(down, loss)
		}
	}
	return 1 + (across*float64(t.extent()[t.dim])+down*float64(t.parts))/usualRow
}

func (c *compilation) hasRoom(t tile) bool {
	for dim, count := range t.extent() {
		if room := c.room(dim); count > 1 && (count > room || c.groupSize()[dim] != 0 && room%count > room/4) {
			return false
		}
	}
	return true
}

// widestVector returns how many lanes a tile may have. More than fill a register of words pay for bytes,
// and give a tile a second dimension. Frames, sub-groups and shapes that rest on alignment fix the number.
func (c *compilation) widestVector(s *analysis.Shapes) int {
	if s.Lanes < int(c.Target.SubGroupSize()) || c.frame.PerItem() > 0 || c.item.SubGroupSize != 0 || s.UsesAlignment {
		return s.Lanes
	}
	return min(4*s.Lanes, mostLanes)
}

// canInterleave reports whether scalar work-items can run in step, which needs no masks.
func canInterleave(s *analysis.Shapes) bool {
	for _, n := range s.Nodes {
		if s.Diverges(n.Step) {
			return false
		}
	}
	return !analysis.MaySpin(s.Graph)
}

// testsAlignment reports whether a whole tile runs only if its first global id is a multiple of the width.
func (c *compilation) testsAlignment() bool { return !c.usesGroups() && c.Variant.Small }

// guardable returns the ids that may be guarded. A test of a local id fails in every group, which would
// leave the loops of a small group to single vectors.
func guardable(g *analysis.Graph) map[llvm.Value]bool {
	ids := map[llvm.Value]bool{}
	for dim := range 3 {
		ids[g.Func.Param(int(transform.GlobalID)+dim)] = true
		ids[g.Func.Param(int(transform.LocalID)+dim)] = len(g.Loops) == 0
	}
	return ids
}

func countInstructions(g *analysis.Graph) (count int) {
	for _, n := range g.Nodes {
		count += len(n.Instructions)
	}
	return count
}

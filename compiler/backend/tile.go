package backend

import (
	"math"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/widen"
)

const (
	tilesKeepOrder    legal.Condition = "tiles/order: with collectives, the parts of a tile follow each other in linear order"
	framesFixWidth    legal.Condition = "tiles/frame: a tile's vectors are as wide as those of the frame"
	subGroupsFixWidth legal.Condition = "tiles/sub-group: and as a sub-group"
)

const (
	// Past so many instructions, more copies of a region take longer to compile than they are likely to save.
	largestCopiedRegion = 3000
	mostParts           = 16
	mostLanes           = 64
	usualRow            = 384
	// Each doubling of a tile must gain this much, to pay for the compiler's time and for longer edges.
	doublingPrice = 1.07
)

// A candidate is a tile with its estimated cycles for each work-item.
type candidate struct {
	tile
	cycles float64
	// These are for a tile of two parts in the same direction.
	shapes   *analysis.Shapes
	estimate *widen.Estimate
}

// bestTile tries each direction for the parts. Along the vectors wins a near tie.
func (c *compilation) bestTile(g *analysis.Graph, l layout) candidate {
	columns := c.columns(g, l)
	best := c.bestSize(g, tile{l, 2, l.dim}, columns)
	for dim := range 3 {
		if dim != l.dim && c.room(dim) > 1 && c.item.ReadsID(dim) && !tilesKeepOrder.Fails(c.item.IsOrdered()) {
			if next := c.bestSize(g, tile{l, 2, dim}, columns); next.cycles < 0.95*best.cycles {
				best = next
			}
		}
	}
	best.cycles *= float64(l.lanes) / c.usefulLanes(l)
	return best
}

// columns matter at width 1 alone: a vector uses most of a line of the cache.
func (c *compilation) columns(g *analysis.Graph, l layout) widen.Columns {
	if l.lanes > 1 || len(g.Loops) == 0 {
		return nil
	}
	return widen.FindColumns(c.widenJob(c.shapes(g, layout{2, l.dim}.single(), false)))
}

// bestSize tries the sizes of a tile like the probe.
func (c *compilation) bestSize(g *analysis.Graph, probe tile, columns widen.Columns) candidate {
	s := c.wholeShapes(g, probe)
	best := candidate{probe.single(), math.Inf(1), s, c.estimate(s)}
	copies := max(largestTile(s)/countInstructions(g), 1)
	if probe.lanes == 1 && (c.Variant.Checked || c.item.Yields || slices.ContainsFunc(g.Loops, s.IsDivergent)) {
		copies = 1
	}
	for lanes, price := probe.lanes, 1.0; lanes <= c.widestVector(s); lanes, price = 2*lanes, price*doublingPrice*1.02 {
		for parts, price := 1, price; parts <= min(mostParts, copies*probe.lanes/lanes); parts, price = 2*parts, price*doublingPrice {
			t := tile{layout{lanes, probe.dim}, parts, probe.partDim}
			cycles := (best.estimate.Cycles(lanes, parts) + columns.Waste(t.extent()[t.dim])) * price * c.edgePrice(s, t) * periodPrice(s, t)
			if cycles < best.cycles && (lanes*parts == probe.lanes || c.hasRoom(t) && best.estimate.Size(lanes, parts) <= float64(largestTile(s))) {
				best.tile, best.cycles = t, cycles
			}
		}
	}
	if best.parts == 1 {
		best.partDim = best.dim
	}
	return best
}

// edgePrice accounts for the tiles at the ends of rows, which fail their guards and run vector by vector.
func (c *compilation) edgePrice(s *analysis.Shapes, t tile) float64 {
	if c.room((t.dim+1)%3) == 1 && c.room((t.dim+2)%3) == 1 && c.isFreeAlong(t.dim) {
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

// periodPrice does the same for the tiles that straddle the end of a period.
func periodPrice(s *analysis.Shapes, t tile) float64 {
	var failing float64
	for _, p := range s.Periods {
		length, constant := p.Length.Int()
		if !constant {
			length = usualRow
		}
		failing = max(failing, float64(s.Of(p.ID).Lanes.Stride*int64(t.extent()[t.dim]))/float64(length))
	}
	return 1 + 3*failing
}

// largestTile returns how many instructions a tile may have. Code in a loop runs for longer.
func largestTile(s *analysis.Shapes) int {
	if len(s.Loops) > 0 && s.Lanes == 1 {
		return 3 * largestCopiedRegion
	}
	return largestCopiedRegion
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
	if s.Lanes < int(c.Target.SubGroupSize()) || framesFixWidth.Fails(c.frame.PerItem() > 0) ||
		subGroupsFixWidth.Fails(c.item.SubGroupSize != 0) || s.UsesAlignment {
		return s.Lanes
	}
	return min(4*s.Lanes, mostLanes)
}

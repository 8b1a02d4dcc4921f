package backend

import (
	"math"
	"math/bits"

	"trefoil/binary"
	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
)

// chooseLanes decides which work-items share a vector, and splits source vectors if any do.
func (c *compilation) chooseLanes() error {
	f := c.item.Func
	if err := c.machine.RunOnFunction(f, normalize); err != nil {
		return err
	}
	if reason := c.reasonToStayScalar(analysis.NewGraph(f)); reason != "" {
		c.remark(llvm.Value{}, "work-items run one at a time: "+reason)
		return nil
	}
	if err := c.splitVectors(); err != nil {
		return err
	}
	g, best := analysis.NewGraph(f), math.Inf(1)
	for _, l := range c.layouts() {
		if cost := c.estimate(analysis.FindShapes(g, c.block(f, l.single(), true))) / c.usefulLanes(l); cost < best {
			c.layout, best = l, cost
		}
	}
	return nil
}

func (c *compilation) splitVectors() error {
	if err := c.machine.RunOnFunction(c.item.Func, scalarize); err != nil {
		return err
	}
	transform.SplitVectors(c.item.Func)
	return c.machine.RunOnFunction(c.item.Func, "early-cse,adce,"+normalize)
}

func (c *compilation) reasonToStayScalar(g *analysis.Graph) string {
	switch {
	case c.item.SubGroupSize != 0:
		return ""
	case len(c.layouts()) == 0:
		return "a work-group has only one"
	case analysis.MaySpin(g):
		return "a loop may wait for another work-item"
	case c.vectorShare(g) > 0.5:
		return "the kernel's own vectors fill the registers"
	}
	return ""
}

func (c *compilation) isOrdered() bool {
	return c.item.SubGroupSize != 0 || c.item.Param(transform.GroupScratch).IsUsed()
}

// room returns how many work-items a group has along a dimension, or a guess that errs on the safe side.
func (c *compilation) room(dim int) int {
	switch size := c.groupSize()[dim]; {
	case size != 0:
		return size
	case c.Variant.Narrow[dim], dim > 0 && c.Variant == binary.Variant{}:
		return 1
	case c.usesGroups():
		return int(c.Target.SubGroupSize())
	}
	return binary.MaxGroupSize
}

// layouts lists the ways in which work-items could be put into vectors.
func (c *compilation) layouts() []layout {
	if c.item.SubGroupSize != 0 {
		return []layout{{c.item.SubGroupSize, 0}}
	}
	var all []layout
	for dim, size := range c.groupSize() {
		if room := c.room(dim); room > 1 {
			all = append(all, layout{min(int(c.Target.SubGroupSize()), 1<<bits.Len(uint(room-1))), dim})
		}
		if c.isOrdered() && size != 1 {
			break
		}
	}
	return all
}

// usefulLanes returns how many lanes hold a work-item, on average.
func (c *compilation) usefulLanes(l layout) float64 {
	size := c.groupSize()[l.dim]
	if size == 0 {
		return float64(l.lanes)
	}
	return float64(size) / float64((size+l.lanes-1)/l.lanes)
}

// A schedule says how one region runs: in whole tiles while its guards hold, and else vector by vector.
type schedule struct {
	tile
	whole  *analysis.Shapes // nil if single vectors do as well
	single *analysis.Shapes
}

// Past this many instructions, a second copy of a region takes longer to compile than it is likely to save.
const largestCopiedRegion = 3000

func (c *compilation) schedule(f llvm.Value) schedule {
	g := analysis.NewGraph(f)
	single := c.layout.single()
	s := schedule{tile: single, single: analysis.FindShapes(g, c.block(f, single, c.startsAligned(c.layout)))}
	if c.layout.lanes == 1 || countInstructions(g) > largestCopiedRegion {
		return s
	}
	best := math.Inf(1)
	for _, t := range c.tiles(s.single) {
		block := c.block(f, t, c.startsAligned(c.layout) || c.testsAlignment())
		block.Guardable = c.guardable(g)
		shapes := analysis.FindShapes(g, block)
		if cost := c.estimate(shapes) / float64(t.parts); cost < best*0.97 {
			s.tile, s.whole, best = t, shapes, cost
		}
	}
	return s
}

// testsAlignment reports whether a whole tile runs only if its first global id is a multiple of the width.
func (c *compilation) testsAlignment() bool { return !c.usesGroups() && c.Variant.Small }

// guardable returns the ids that may be guarded. A test of a local id fails in every group, which would
// leave the loops of a small group to single vectors.
func (c *compilation) guardable(g *analysis.Graph) map[llvm.Value]bool {
	ids := map[llvm.Value]bool{}
	for dim := range 3 {
		ids[g.Func.Param(int(transform.GlobalID)+dim)] = true
		ids[g.Func.Param(int(transform.LocalID)+dim)] = len(g.Loops) == 0
	}
	return ids
}

const mostParts = 8

// tiles lists the tiles worth trying, smallest first.
func (c *compilation) tiles(single *analysis.Shapes) []tile {
	all := []tile{c.layout.single()}
	for parts := 2; parts <= mostParts && parts*countInstructions(single.Graph) <= largestCopiedRegion; parts *= 2 {
		for dim := range 3 {
			if t := (tile{c.layout, parts, dim}); t.extent()[dim] <= c.room(dim) && (dim == t.dim || !c.isOrdered()) {
				all = append(all, t)
			}
		}
	}
	return all
}

func countInstructions(g *analysis.Graph) (count int) {
	for _, n := range g.Nodes {
		count += len(n.Instructions)
	}
	return count
}

package backend

import (
	"fmt"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
)

const (
	turnsKeepOrder   legal.Condition = "turns/order: a kernel with sub-groups or collectives has one layout"
	turnsHaveNoFrame legal.Condition = "turns/frame: so has a region that keeps anything for each work-item"
)

// A schedule says how one region runs: in whole tiles while its guards hold, and else vector by vector.
type schedule struct {
	tile
	whole  *analysis.Shapes // nil if single vectors do as well
	single *analysis.Shapes
}

func (c *compilation) schedule(f llvm.Value) schedule {
	g := analysis.NewGraph(f)
	s := c.singleVectors(g, c.layout)
	if countInstructions(g) > largestCopiedRegion || c.skips("tiles") || c.skips("widen") || c.item.Yields || c.isShort(g) {
		return s
	}
	best := c.bestTile(g, c.layout)
	// Between barriers, a loop that only some parts run is mostly short, and its accesses would each need a mask.
	isUneven := func(l *analysis.Loop) bool { return c.hasBarriers() && best.shapes.IsPartial(l.Header) }
	if c.layout.lanes == 1 && (best.estimate.WaitsForMemory() || slices.ContainsFunc(g.Loops, isUneven)) {
		return s
	}
	for _, l := range c.otherLayouts(s.single) {
		if next := c.bestTile(g, l); next.cycles < clearGain*best.cycles {
			best, s = next, c.singleVectors(g, l)
		}
	}
	if best.lanes*best.parts > c.layout.lanes || s.layout != c.layout {
		c.remark(llvm.Value{}, fmt.Sprintf("runs blocks of %v work-items: %d lanes along dimension %d, %d times",
			best.extent(), best.lanes, best.dim, best.parts))
	}
	if best.lanes*best.parts > 1 {
		s.tile, s.whole = best.tile, c.wholeShapes(g, best.tile)
	}
	return s
}

func (c *compilation) singleVectors(g *analysis.Graph, l layout) schedule {
	return schedule{tile: l.single(), single: c.shapes(g, l.single(), c.startsAligned(l))}
}

// otherLayouts lists what a region may try if the kernel's layout scatters its accesses, as when it copies a
// block to local memory. That needs a region without a frame, whose lanes are those of the kernel.
func (c *compilation) otherLayouts(s *analysis.Shapes) []layout {
	if !c.hasBarriers() || c.layout.lanes == 1 || turnsKeepOrder.Fails(c.item.IsOrdered()) || c.skips("turns") ||
		turnsHaveNoFrame.Fails(s.Func.Param(int(transform.VectorFrame)).IsUsed()) || !transform.HasScatteredAccess(s) {
		return nil
	}
	return slices.DeleteFunc(append(c.layouts(), layout{lanes: 1}), func(l layout) bool { return l == c.layout })
}

// limits returns the bounds outside which the work-items of a region do nothing, if there are any.
func (c *compilation) limits(g *analysis.Graph, dim int) ([]analysis.Limit, bool) {
	if !c.usesGroups() || c.skips("reach") {
		return nil, false
	}
	param := func(in transform.Input) llvm.Value { return g.Func.Param(int(in)) }
	own := append(g.Func.Params()[:transform.GroupID:transform.GroupID], param(transform.Lane), param(transform.VectorFrame))
	isFixed := func(v llvm.Value) bool { return !slices.Contains(own, v) }
	return analysis.Reach{Graph: g, IsFixed: isFixed, Acts: acts(g)}.Limits(param(transform.LocalID + transform.Input(dim)))
}

// acts returns a test of whether an instruction of a region has an effect that differs between work-items.
func acts(g *analysis.Graph) func(llvm.Value) bool {
	roots, keeping := analysis.FindRoots(g), g.Func.Param(int(transform.Keeping))
	return func(inst llvm.Value) bool {
		return inst.HasSideEffects() && !analysis.IsAssertion(inst) && (inst.Opcode() != llvm.Store || roots.Of(inst.Operand(1)) != keeping)
	}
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

// testsAlignment reports whether a whole tile runs only if its first global id is a multiple of the width.
func (c *compilation) testsAlignment() bool { return c.isFreeAlong(c.layout.dim) && c.Variant.IDs32 }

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

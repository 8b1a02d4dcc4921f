package backend

import (
	"fmt"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
)

// A schedule says how one region runs: in whole tiles while its guards hold, and else vector by vector.
type schedule struct {
	tile
	whole  *analysis.Shapes // nil if single vectors do as well
	single *analysis.Shapes
}

func (c *compilation) schedule(f llvm.Value) schedule {
	g := analysis.NewGraph(f)
	s := schedule{tile: c.layout.single(), single: c.shapes(g, c.layout.single(), c.startsAligned(c.layout))}
	if countInstructions(g) > largestCopiedRegion || c.skips("tiles") || c.skips("widen") || c.isShort(g) {
		return s
	}
	best := c.bestTile(g, c.layout)
	if best.lanes*best.parts > c.layout.lanes {
		c.remark(llvm.Value{}, fmt.Sprintf("runs blocks of %v work-items: %d lanes along dimension %d, %d times",
			best.extent(), best.lanes, best.dim, best.parts))
	}
	if best.lanes*best.parts > 1 {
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

// testsAlignment reports whether a whole tile runs only if its first global id is a multiple of the width.
func (c *compilation) testsAlignment() bool { return c.isFreeAlong(c.layout.dim) && c.Variant.Small }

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

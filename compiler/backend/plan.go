package backend

import (
	"math/bits"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
	"trefoil/compiler/widen"
	"trefoil/internal/abi"
	"trefoil/internal/protocol"
)

const lanesKeepOrder legal.Condition = "widen/order: with collectives, the lanes of a vector follow each other in linear order"

const (
	scalarHandicap = 1.1 // a wrong choice of scalar code costs more than a wrong choice of vectors
	clearGain      = 0.8 // the time that another layout may take, to be preferred
)

// chooseLanes decides which work-items share a vector, and prepares the item for that. It goes back to
// the kernel as it was, with its own vectors, if running one work-item at a time looks faster.
func (c *compilation) chooseLanes() error {
	if err := c.machine.RunOnFunction(c.item.Func, normalize); err != nil {
		return err
	}
	g := analysis.NewGraph(c.item.Func)
	if reason := c.reasonToStayScalar(); reason != "" {
		c.remark(llvm.Value{}, "work-items run one at a time: "+reason)
		return nil
	}
	alone, unchanged := c.bestTile(g, c.layout), c.module.Clone()
	if err := c.splitVectors(); err != nil {
		return err
	}
	best, err := c.chooseLayout()
	if err != nil {
		return err
	}
	if c.item.SubGroupSize == 0 && !c.skips("scalar") && (alone.cycles+best.estimate.Mispredictions)*scalarHandicap < best.cycles {
		c.remark(llvm.Value{}, "work-items run one at a time: gathers, or the kernel's own vectors or loops, make that faster")
		c.revertTo(unchanged)
		c.layout = layout{lanes: 1}
	}
	return nil
}

// revertTo goes on with an earlier copy of the module.
func (c *compilation) revertTo(earlier llvm.Module) {
	c.module, c.item.Func = earlier, earlier.Function(c.item.Func.Name())
}

// chooseLayout takes the cheapest, and bundles the accesses that it leaves scattered.
func (c *compilation) chooseLayout() (best candidate, err error) {
	g := analysis.NewGraph(c.item.Func)
	for i, l := range c.layouts() {
		if next := c.bestTile(g, l); i == 0 || next.cycles < clearGain*best.cycles {
			best, c.layout = next, l
		}
	}
	// Values of 64 bits take two registers each, which may be too many.
	if half := (layout{c.layout.lanes / 2, c.layout.dim}); c.item.SubGroupSize == 0 && c.layout.lanes == int(c.Target.SubGroupSize()) &&
		best.estimate.Cycles(half.lanes, 1) < clearGain*best.cycles {
		best, c.layout = c.bestTile(g, half), half
	}
	if c.skips("bundle") || !transform.HasScatteredAccess(best.shapes) {
		return best, nil
	}
	if transform.MarkRowLoops(best.shapes) {
		if err := c.machine.RunOnFunction(c.item.Func, unrollMarked); err != nil {
			return best, err
		}
		transform.DropHints(c.item.Func)
		best.shapes = c.shapes(analysis.NewGraph(c.item.Func), c.layout.single(), true)
	}
	memories := c.memory(c.item.Func)
	c.item.Bundle(best.shapes, func(root llvm.Value) bool { return memories[root].Bounded })
	return c.bestTile(analysis.NewGraph(c.item.Func), c.layout), nil
}

func (c *compilation) shapes(g *analysis.Graph, t tile, aligned bool) *analysis.Shapes {
	return analysis.FindShapes(g, c.block(g.Func, t, aligned))
}

func (c *compilation) widenJob(s *analysis.Shapes) widen.Job {
	memories := c.memory(s.Func)
	return widen.Job{
		Shapes: s, CPU: c.cpu, Remark: c.remark, KeepLines: c.debugging != nil,
		Memory: func(root llvm.Value) widen.Memory { return memories[root] },
	}
}

func (c *compilation) estimate(s *analysis.Shapes) *widen.Estimate {
	return widen.NewEstimate(c.widenJob(s))
}

func (c *compilation) splitVectors() error {
	if err := c.machine.RunOnFunction(c.item.Func, scalarize); err != nil {
		return err
	}
	transform.SplitVectors(c.item.Func)
	return c.machine.RunOnFunction(c.item.Func, "early-cse,adce,"+normalize)
}

func (c *compilation) reasonToStayScalar() string {
	switch {
	case c.item.SubGroupSize != 0:
		return ""
	case len(c.layouts()) == 0:
		return "a work-group has too few"
	case c.item.Yields:
		return "a loop may wait for another work-item"
	case c.retries:
		return "a loop repeats a compare-exchange, for which the lanes would compete"
	}
	return ""
}

// room returns how many work-items a group has along a dimension, or a guess that errs on the safe side.
func (c *compilation) room(dim int) int {
	switch size := c.groupSize()[dim]; {
	case size != 0:
		return size
	case dim == 0 && c.item.Merged:
		return abi.MaxGroupSize
	case c.Variant.ShortDims[dim], dim > 0 && c.Variant == protocol.Assumptions{}:
		return 1
	case c.usesGroups():
		return int(c.Target.SubGroupSize())
	}
	return abi.MaxGroupSize
}

// layouts lists the ways in which work-items could be put into vectors.
func (c *compilation) layouts() []layout {
	if c.item.SubGroupSize != 0 {
		return []layout{{c.item.SubGroupSize, 0}}
	}
	var all []layout
	for dim, size := range c.groupSize() {
		if room := c.room(dim); room > 1 && (all == nil || c.item.ReadsID(dim)) {
			all = append(all, layout{min(int(c.Target.SubGroupSize()), 1<<bits.Len(uint(room-1))), dim})
		}
		if lanesKeepOrder.Fails(c.item.IsOrdered()) && size != 1 {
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

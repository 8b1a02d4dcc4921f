package backend

import (
	"math/bits"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
	"trefoil/compiler/widen"
	"trefoil/internal/abi"
	"trefoil/internal/program"
)

const (
	alignedHasNoOffset    legal.Condition = "shapes/offset: the first global id of a vector is aligned only without a global offset"
	alignedGroupsAreWhole legal.Condition = "shapes/group-size: and only if each group is whole vectors"
)

// A layout says which work-items share a vector: so many neighbours along one dimension.
type layout struct{ lanes, dim int }

// A tile is a block of work-items that run together: so many vectors along one dimension.
type tile struct {
	layout
	parts, partDim int
}

func (l layout) single() tile { return tile{l, 1, l.dim} }

// step returns the distance between the parts.
func (t tile) step() int {
	if t.partDim == t.dim {
		return t.lanes
	}
	return 1
}

func (t tile) extent() [3]int {
	extent := [3]int{1, 1, 1}
	extent[t.dim] = t.lanes
	extent[t.partDim] *= t.parts
	return extent
}

func (c *compilation) usesGroups() bool { return c.Kernel.Uses&program.UsesGroups != 0 }

// isFreeAlong reports whether the loop along a dimension is as long as the runtime likes.
func (c *compilation) isFreeAlong(dim int) bool { return !c.usesGroups() || dim == 0 && c.item.Merged }

// groupSize returns the extent of the loops over work-items, with zeros for what only the launch knows.
func (c *compilation) groupSize() [3]int {
	size := c.Variant.LocalSize
	if c.item.Linear {
		return [3]int{int(size[0] * size[1] * size[2]), 1, 1}
	}
	if c.item.Merged {
		size[0] = 0
	}
	return [3]int{int(size[0]), int(size[1]), int(size[2])}
}

// startsAligned reports whether the global id in the first lane is sure to be a multiple of the width.
func (c *compilation) startsAligned(l layout) bool {
	size := c.groupSize()[l.dim]
	return alignedHasNoOffset.Holds(c.Variant.IDs32) && size != 0 && alignedGroupsAreWhole.Holds(size%l.lanes == 0)
}

// block describes the parameters of a function in a tile.
func (c *compilation) block(f llvm.Value, t tile, aligned bool) analysis.Block {
	params := map[llvm.Value]analysis.Shape{}
	param := func(in transform.Input, dim int) llvm.Value { return f.Param(int(in) + dim) }
	ids := []transform.Input{transform.LocalID, transform.GlobalID}
	if c.item.Linear {
		ids = ids[:1]
	}
	align := bits.TrailingZeros(uint(t.lanes))
	params[param(transform.Lane, 0)] = analysis.Shape{Lanes: analysis.Axis{Stride: 1}, Align: align}
	params[param(transform.VectorFrame, 0)] = analysis.Shape{Parts: analysis.Irregular}
	for _, id := range ids {
		if id == transform.GlobalID && !aligned {
			align = 0
		}
		params[param(id, t.dim)] = analysis.Shape{Lanes: analysis.Axis{Stride: 1}, Align: align}
		shape := params[param(id, t.partDim)]
		shape.Parts.Stride = int64(t.step())
		params[param(id, t.partDim)] = shape
	}
	return analysis.Block{Lanes: t.lanes, Parts: t.parts, Params: params}
}

// wholeGroup describes the item's parameters when the parts stand for all vectors of a work-group.
func (c *compilation) wholeGroup() analysis.Block {
	block := c.block(c.item.Func, tile{c.layout, 2, c.layout.dim}, c.startsAligned(c.layout))
	for dim, size := range c.groupSize() {
		for _, id := range []transform.Input{transform.LocalID, transform.GlobalID} {
			param := c.item.Param(id + transform.Input(dim))
			if shape := block.Params[param]; size != 1 && (id == transform.LocalID || !c.item.Linear) {
				shape.Parts = analysis.Irregular
				block.Params[param] = shape
			}
		}
	}
	return block
}

// memory describes the object that a parameter of the item or of a region points into.
func (c *compilation) memory(f llvm.Value) map[llvm.Value]widen.Memory {
	known := map[llvm.Value]widen.Memory{}
	for i, param := range f.Params() {
		switch in, arg := transform.Input(i), i-int(transform.NumInputs); {
		case !param.Type().IsPtr(), in == transform.ScratchBlock:
		case in == transform.Launch:
			known[param] = widen.Memory{Bounded: true}
		case in == transform.VectorFrame:
			known[param] = widen.Memory{Bounded: c.frame.PerItem()*uint64(c.layout.lanes) <= abi.Limit32, Unshared: true}
		case arg < 0 || arg >= len(c.Kernel.Args):
			known[param] = widen.Memory{Bounded: true, Unshared: true, Collective: in == transform.GroupScratch}
		case c.Kernel.Args[arg].Kind == program.ArgGlobal || c.Kernel.Args[arg].Kind == program.ArgConstant:
			known[param] = widen.Memory{Bounded: c.Variant.Offsets32, Streamed: c.streamed[arg]}
		default:
			known[param] = widen.Memory{Bounded: true, Unshared: c.Kernel.Args[arg].Kind == program.ArgLocal}
		}
	}
	for _, variable := range c.module.Globals() {
		known[variable] = widen.Memory{Bounded: c.module.SizeOf(variable.ValueType()) <= abi.Limit32}
	}
	return known
}

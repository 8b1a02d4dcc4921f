package backend

import (
	"math"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
	"trefoil/internal/protocol"
)

// foldRange runs a range of one dimension as the rows into which the kernel cuts it, if tiles that
// span several rows look faster: they transpose whole blocks, and share the loads of a matrix product.
func (c *compilation) foldRange() error {
	if !c.Variant.Delinearizable || c.usesGroups() || c.Variant.Checked || c.Variant.ShortDims[0] || c.skips("widen") {
		return nil
	}
	fold := c.item.FindFold()
	if fold == (protocol.Delinearization{}) {
		return nil
	}
	flat, err := c.fastestCycles()
	if err != nil {
		return err
	}
	unchanged, narrow := c.module.Clone(), c.Variant.ShortDims
	c.item.AssumeFold(fold)
	if err := c.machine.RunOnFunction(c.item.Func, "sccp,"+combine+",early-cse"); err != nil {
		return err
	}
	c.item.Fold(fold)
	if err := c.machine.RunOnFunction(c.item.Func, "adce,"+combine+",early-cse"); err != nil {
		return err
	}
	c.Variant.ShortDims[1] = false
	folded, err := c.fastestCycles()
	if folded < clearGain*flat || c.skips("flat") {
		c.remark(llvm.Value{}, "the range runs as rows, with the global id's remainder as dimension 0 and its quotient as dimension 1")
		c.code.Delinearization = fold
	} else {
		c.revertTo(unchanged)
		c.Variant.ShortDims = narrow
	}
	return err
}

func (c *compilation) fastestCycles() (float64, error) {
	cycles := math.Inf(1)
	if err := c.machine.RunOnFunction(c.item.Func, normalize); err != nil {
		return cycles, err
	}
	g := analysis.NewGraph(c.item.Func)
	for _, l := range c.layouts() {
		cycles = min(cycles, c.bestTile(g, l).cycles)
	}
	return cycles, nil
}

// rangeSize returns the size of the range that the groups cut up.
func (d *driver) rangeSize() []llvm.Value {
	size, fold := d.inputs[transform.GlobalSize:][:3], d.code.Delinearization
	if fold == (protocol.Delinearization{}) {
		return size
	}
	length := d.index(int(fold.Length))
	if fold.ByArg {
		length = d.Resize(d.inputs[int(transform.NumInputs)+fold.Arg], d.item.Index, false)
	}
	return []llvm.Value{length, d.Add(d.Binary(llvm.UDiv, d.Sub(size[0], d.index(1)), length), d.index(1)), size[2]}
}

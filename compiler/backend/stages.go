package backend

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/check"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
	"trefoil/internal/program"
)

func (c *compilation) isolate() error {
	transform.AllowInlining(c.module)
	if err := transform.Isolate(c.module, c.Kernel.Name); err != nil {
		return err
	}
	if c.startAudit(); c.Variant.Checked {
		return nil
	}
	c.debugging = transform.MarkVariables(c.module.Function(c.Kernel.Name))
	if c.hasLines = c.debugging != nil || c.Remark != nil || c.audit != nil; !c.hasLines {
		c.module.StripDebugInfo()
	}
	return nil
}

func (c *compilation) answerFeatures() {
	transform.AnswerFeatures(c.module, c.machine, c.Kernel.FlushesDenormals)
}

func (c *compilation) makeItem() {
	c.item = transform.NewItem(c.module, c.Kernel, c.Variant, c.Target)
	c.item.Audit = c.audit
}

func (c *compilation) initializeVariables() {
	for _, f := range c.module.Functions() {
		if !f.IsDeclaration() {
			transform.InitializeVariables(f)
		}
	}
}

// runOnVariables runs a pipeline that may put private arrays into registers, after the pass "copies".
func (c *compilation) runOnVariables(pipeline string) error {
	transform.InitializeVariables(c.item.Func)
	defer transform.DropIndeterminate(c.item.Func)
	return c.machine.RunOnFunction(c.item.Func, pipeline)
}

// describe keeps the debug information only of a kernel that was built with -g.
func (c *compilation) describe() {
	if c.debugging != nil {
		c.debugging.Describe(c.entry)
	} else {
		c.module.StripDebugInfo()
		c.hasLines = false
	}
}

// promoteVariables takes time with the length of the code, though widening leaves a variable for each phi.
func (c *compilation) promoteVariables() {
	for _, inst := range c.entry.Entry().Instructions() {
		if isVariable(inst) {
			inst.Promote()
		}
	}
}

// addChecks runs before any optimization, since those assume that the kernel makes no mistake.
func (c *compilation) addChecks() error {
	if !c.Variant.Checked {
		return nil
	}
	transform.Retarget(c.module, c.machine)
	if err := c.machine.Run(c.module, "function(mem2reg),always-inline,globaldce,function(mem2reg,unreachableblockelim)"); err != nil {
		return err
	}
	c.code.Checks = *check.Instrument(c.module.Function(c.Kernel.Name), c.Kernel)
	c.module.StripDebugInfo()
	return c.Library.Link(c.module)
}

func (c *compilation) placePrivate() error {
	if c.layout.lanes == 1 && c.item.SubGroupSize != 0 {
		if err := c.chooseLanes(); err != nil { // sub-groups need their width
			return err
		}
	}
	c.frame.Lanes = c.layout.lanes
	c.item.PlacePrivate(&c.frame)
	c.item.MarkInvariant()
	if c.layout.lanes > 1 {
		transform.SplitVectors(c.item.Func)
	}
	return c.machine.RunOnFunction(c.item.Func, "early-cse,adce,"+normalize)
}

func (c *compilation) splitAtBarriers() error {
	c.regions = c.item.SplitAtBarriers(c.wholeGroup(), &c.frame)
	for _, region := range c.regions.List {
		if region.Func == c.item.Func {
			break
		}
		if err := c.machine.RunOnFunction(region.Func, "mem2reg,early-cse,adce,simplifycfg,"+normalize); err != nil {
			return err
		}
	}
	return nil
}

// ungroup comes before LLVM rewrites the arithmetic on ids for the ranges that they have.
func (c *compilation) ungroup() error {
	if !c.Variant.IDs32 || !c.item.ReadsGroupID() || !c.item.CanMergeGroups() {
		return nil
	}
	if err := c.machine.RunOnFunction(c.item.Func, promote+",adce"); err != nil {
		return err
	}
	if c.item.Ungroup() {
		c.Kernel, c.Variant = c.item.Kernel, c.item.Variant
	}
	return nil
}

// boundUnrolling first gives the loops the form in which their trips can be counted.
func (c *compilation) boundUnrolling() error {
	if !transform.HasUnrollingPragmas(c.item.Func) {
		return nil
	}
	defer transform.BoundUnrolling(c.item.Func)
	return c.machine.RunOnFunction(c.item.Func, "loop(loop-rotate)")
}

func (c *compilation) findSteering() {
	for i, arg := range c.Kernel.Args {
		if arg.IsInteger() && !analysis.IsOnlyData(c.item.Arg(i)) {
			c.code.SpecializableArgs = append(c.code.SpecializableArgs, i)
		}
	}
}

// mergeGroups joins groups that are too small for a tile. If the kernel reads ids that then take a
// division, it joins only those that are too small for half a vector.
func (c *compilation) mergeGroups() error {
	size, lanes := c.Variant.LocalSize, c.Target.SubGroupSize()
	readsIDs := c.item.Param(transform.LocalID).IsUsed() || c.item.Param(transform.GroupID).IsUsed()
	isSmallEnough := size[0] < 4*lanes && (!readsIDs || max(size[0], size[1], size[2]) < lanes/2)
	// Groups that may wait are started one at a time, so there would be none to merge.
	if !c.item.CanMergeGroups() || c.waits || !isSmallEnough {
		return nil
	}
	c.item.MergeGroups()
	return c.machine.RunOnFunction(c.item.Func, combine)
}

func (c *compilation) dissolveArrays() error {
	if !c.hasVariables() || !transform.MarkArrayLoops(c.item.Func) {
		return nil
	}
	return c.runOnVariables(dissolve)
}

func (c *compilation) tryEachElement() error {
	if c.layout.lanes == 1 || !c.hasVariables() ||
		!transform.TryEachElement(c.shapes(analysis.NewGraph(c.item.Func), c.layout.single(), false), c.audit) {
		return nil
	}
	return c.runOnVariables("adce,sroa,early-cse,instsimplify," + normalize)
}

func (c *compilation) hasVariables() bool {
	return slices.ContainsFunc(c.item.Func.Entry().Instructions(), isVariable)
}

func isVariable(inst llvm.Value) bool { return inst.Opcode() == llvm.Alloca }

// onSourceVectors makes a pass for kernels that keep theirs.
func onSourceVectors(change func(llvm.Value) bool) func(*compilation) error {
	return func(c *compilation) error {
		if c.layout.lanes > 1 || c.item.SubGroupSize != 0 || !change(c.item.Func) {
			return nil
		}
		return c.machine.RunOnFunction(c.item.Func, combine)
	}
}

func (c *compilation) prepareMasks() {
	if c.cpu.HasMaskRegisters() {
		transform.ComplementMasks(c.entry)
	} else {
		transform.StretchMasks(c.entry)
	}
}

func (c *compilation) exceedsCaches() bool {
	return !c.skips("stream") && (c.Variant.ExceedsCaches || c.skips("cached"))
}

// findStreams picks the buffers of a large launch that the kernel writes in one place and never reads.
func (c *compilation) findStreams() {
	if !c.exceedsCaches() {
		return
	}
	c.streamed = map[int]bool{}
	g := analysis.NewFlowGraph(c.item.Func)
	roots := analysis.FindRoots(g)
	for i, arg := range c.Kernel.Args {
		if arg.Kind != program.ArgGlobal {
			continue
		}
		accesses, _ := roots.Accesses(c.item.Arg(i))
		if len(accesses) == 1 && accesses[0].Opcode() == llvm.Store && c.item.CanDelay(g, roots, accesses) {
			c.streamed[i] = true
		}
	}
}

// Several times as many as there are registers.
const mostHoistedConstants = 200

// placeConstants keeps LLVM from loading a great many constants ahead of the loops. They would only be
// spilled, after a search for registers that takes time with the square of the kernel's length.
func (c *compilation) placeConstants() {
	constants := map[llvm.Value]bool{}
	for _, inst := range c.entry.Instructions() {
		for _, operand := range inst.Operands() {
			if t := operand.Type(); operand.IsConstant() && (t.IsVector() || t.IsFloat()) {
				constants[operand] = true
			}
		}
	}
	if len(constants) > mostHoistedConstants {
		c.skipped |= llvm.Hoisting
	}
}

// keepOrder serves width 1, where the parts of a tile already take turns. LLVM's late scheduler for AMD's
// processors would move instructions right behind those that they wait for.
func (c *compilation) keepOrder() {
	if c.layout.lanes == 1 {
		c.skipped |= llvm.LateScheduling
	}
}

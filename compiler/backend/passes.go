package backend

import (
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
)

type pass struct {
	name     string
	optional bool
	run      func(*compilation) error
}

// The pipelines of LLVM's own passes. They have no jump threading and no unswitching, which copy
// barriers and blur shapes, and none of LLVM's vectorizers: see vectorizeRuns.
const (
	combine  = "instcombine<no-verify-fixpoint>"
	promote  = "sroa,early-cse,simplifycfg"
	simplify = promote + "," + combine + ",simplifycfg"
	optimize = "loop-mssa(loop-rotate,licm)," + combine + ",loop(loop-idiom,indvars,loop-deletion,loop-unroll-full)," +
		"sroa,gvn,sccp," + combine + ",dse,loop-mssa(licm),adce,simplifycfg," + combine
	dissolve     = "loop(loop-unroll-full)," + combine + "," + simplify + ",loop-mssa(licm),adce"
	scalarize    = "scalarizer,early-cse,adce"
	normalize    = "lower-switch,unreachableblockelim,fix-irreducible,loop-simplify,lcssa"
	unrollMarked = "loop-unroll<O2;no-partial;no-runtime;no-peeling;no-upperbound>,early-cse,simplifycfg," + normalize
	finish       = "simplifycfg,sroa,early-cse<memssa>," + combine + ",simplifycfg,loop-mssa(licm)," +
		"early-cse<memssa>,loop(indvars,loop-deletion)," + combine + ",adce,simplifycfg"
)

// Each pass that is legal only under some conditions declares those in its file, as constants of type legal.Condition.
// The others change no result: they lower, annotate, or steer LLVM.
var passes = []pass{
	{name: "isolate", run: (*compilation).isolate},
	{name: "components", run: onModule(transform.NarrowComponentStores)},
	{name: "unspecified", run: onModule(transform.DefineUnspecified)},
	{name: "uninitialized", run: always((*compilation).initializeVariables)},
	{name: "printf", run: onModule(transform.LowerPrintf)},
	{name: "division", run: onModule(transform.MakeDivisionTotal)},
	{name: "link", run: func(c *compilation) error { return c.Library.Link(c.module) }},
	{name: "exits", run: onModule(transform.KeepExitsInLoops)},
	{name: "check", run: (*compilation).addChecks},
	{name: "features", run: always((*compilation).answerFeatures)},
	{name: "contract", run: onTarget(transform.DecideContraction)},
	{name: "item", run: always((*compilation).makeItem)},
	{name: "retarget", run: onTarget(transform.Retarget)},
	{name: "inline", run: pipeline("function(" + promote + "),always-inline,globaldce,function(lower-constant-intrinsics)")},
	{name: "phases", run: onCode(transform.CountBarriers)},
	{name: "marks", run: onModule(transform.RepeatMarks)},
	{name: "bind", run: onItem((*transform.Item).Bind)},
	{name: "images", run: onItem((*transform.Item).SpecializeImages)},
	{name: "polls", run: onCode(transform.ExpandVolatileCopies)},
	{name: "ungroup", optional: true, run: (*compilation).ungroup},
	{name: "factors", optional: true, run: onCode(transform.FactorSums)},
	{name: "simplify", run: itemPipeline(simplify)},
	{name: "volatile", optional: true, run: onItem((*transform.Item).RevealIndices)},
	{name: "tally", optional: true, run: onItem((*transform.Item).KeepTallies)},
	{name: "distinct", optional: true, run: onItem((*transform.Item).MarkDistinct)},
	{name: "pragmas", run: (*compilation).boundUnrolling},
	{name: "tables", optional: true, run: onCode(transform.MarkTableLoops)},
	{name: "optimize", optional: true, run: itemPipeline(optimize)},
	{name: "waits", run: (*compilation).findWaits},
	{name: "footprints", optional: true, run: always((*compilation).findFootprints)},
	{name: "steering", run: always((*compilation).findSteering)},
	{name: "merge", optional: true, run: (*compilation).mergeGroups},
	{name: "copies", run: onCode(transform.DropIndeterminate, transform.DropHints, transform.ExpandCopies)},
	{name: "arrays", optional: true, run: (*compilation).dissolveArrays},
	{name: "flat", optional: true}, // a part of the next: the choice not to fold, for speed
	{name: "fold", optional: true, run: (*compilation).foldRange},
	{name: "bundle", optional: true}, // a part of the next
	{name: "scalar", optional: true}, // likewise: the choice of width 1 for speed
	{name: "widen", optional: true, run: (*compilation).chooseLanes},
	{name: "choices", optional: true, run: (*compilation).tryEachElement},
	{name: "compare", optional: true, run: onSourceVectors(transform.JoinComparisons)},
	{name: "sums", optional: true, run: onSourceVectors(transform.JoinSums)},
	{name: "cached", optional: true}, // a part of the next: the choice to leave small launches to the caches
	{name: "stream", optional: true, run: always((*compilation).findStreams)},
	{name: "private", run: (*compilation).placePrivate},
	{name: "barriers", run: (*compilation).splitAtBarriers},
	{name: "tiles", optional: true},      // a part of the next
	{name: "turns", optional: true},      // likewise: regions with a layout of their own
	{name: "reach", optional: true},      // likewise: loops that stop at the last work-item with anything to do
	{name: "stragglers", optional: true}, // likewise: scalar code for the last lanes in a divergent loop
	{name: "loops", run: always((*compilation).buildEntry)},
	{name: "describe", run: always((*compilation).describe)},
	{name: "edges", run: onModule(transform.DropFalseEdges)},
	{name: "casts", run: onModule(transform.LowerSaturatingCasts)},
	{name: "math", run: onTarget(transform.LowerMath)},
	{name: "halves", optional: true, run: onTarget(transform.LowerHalves)},
	{name: "promote", optional: true, run: always((*compilation).promoteVariables)},
	{name: "pairs", optional: true, run: always(func(c *compilation) {
		if c.layout.lanes == 1 && c.cpu.Pairs() {
			transform.JoinHalves(c.entry)
		}
	})},
	{name: "finish", run: pipeline("globaldce,function(" + finish + ")")},
	{name: "runs", optional: true, run: (*compilation).vectorizeRuns},
	{name: "assertions", run: always((*compilation).finishAudit)},
	{name: "denormals", run: always(func(c *compilation) {
		if c.Kernel.FlushesDenormals {
			transform.FlushDenormals(c.entry)
		}
	})},
	{name: "zeros", run: always(func(c *compilation) {
		if c.cpu.HasMaskRegisters() {
			transform.HideZeros(c.entry)
		}
	})},
	{name: "masks", optional: true, run: always((*compilation).prepareMasks)},
	{name: "constants", optional: true, run: always((*compilation).placeConstants)},
	{name: "order", optional: true, run: always((*compilation).keepOrder)},
}

func always(run func(*compilation)) func(*compilation) error {
	return func(c *compilation) error {
		run(c)
		return nil
	}
}

func onModule(run func(llvm.Module)) func(*compilation) error {
	return always(func(c *compilation) { run(c.module) })
}

func onTarget(run func(llvm.Module, llvm.Machine)) func(*compilation) error {
	return always(func(c *compilation) { run(c.module, c.machine) })
}

func onItem(run func(*transform.Item)) func(*compilation) error {
	return always(func(c *compilation) { run(c.item) })
}

func onCode(runs ...func(llvm.Value)) func(*compilation) error {
	return always(func(c *compilation) {
		for _, run := range runs {
			run(c.item.Func)
		}
	})
}

func pipeline(list string) func(*compilation) error {
	return func(c *compilation) error { return c.machine.Run(c.module, list) }
}

func itemPipeline(list string) func(*compilation) error {
	return func(c *compilation) error { return c.machine.RunOnFunction(c.item.Func, list) }
}

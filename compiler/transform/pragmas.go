package transform

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
)

const (
	unrollingIsBounded legal.Condition = "pragmas/budget: no pragma unrolls a loop past the budget"
	wideningIsCounted  legal.Condition = "pragmas/widening: nor into accesses and divisions that grow past it in vectors"
)

// The budget of unrolling, for one loop.
const (
	UnrollBudget      = 6000 // instructions, as LLVM counts them
	MostUnrolledTrips = 128  // an array that more would index does not fit the registers anyway
)

// HasUnrollingPragmas reports whether BoundUnrolling has anything to do.
func HasUnrollingPragmas(f llvm.Value) bool {
	return slices.ContainsFunc(f.Blocks(), func(b llvm.Block) bool { return pragmaOf(b.Terminator()).unrolls() })
}

// A pragma is what the source asks of a loop: to be unrolled within the budget, in full, or so many times.
type pragma struct {
	enable, full bool
	count        int64
}

func pragmaOf(branch llvm.Value) (p pragma) {
	_, p.enable = branch.LoopHint(boundedUnrolling)
	_, p.full = branch.LoopHint("llvm.loop.unroll.full")
	p.count, _ = branch.LoopHint("llvm.loop.unroll.count")
	return p
}

func (p pragma) unrolls() bool { return p.enable || p.full || p.count != 0 && p.count != 1 }

// BoundUnrolling replaces the pragmas that LLVM would obey at any cost by one that keeps to the budget. The size of
// a loop that holds others is not known before those are unrolled.
func BoundUnrolling(f llvm.Value) {
	g := analysis.NewGraphIfReducible(f)
	sizes, growth := map[*analysis.Loop]int64{}, map[*analysis.Loop]float64{}
	for n, inst := range g.Instructions() {
		sizes[n.Loop]++
		growth[n.Loop] += growthInVectors(inst)
	}
	for _, n := range g.Nodes {
		p := pragmaOf(n.Block.Terminator())
		fits := n.Loop != nil && n.Loop.IsInnermost() && uint64(p.count) <= uint64(min(UnrollBudget/sizes[n.Loop], MostUnrolledTrips))
		if p.unrolls() && unrollingIsBounded.Fails(p.full || !fits) {
			annotateLoop(n.Block.Terminator(), boundedUnrolling)
		}
	}
	for _, l := range slices.Backward(g.Loops) {
		if unrolled := growth[l] * g.Trips(l); !pragmaOf(l.Latch().Block.Terminator()).unrolls() {
			growth[l.Parent] += growth[l]
		} else if wideningIsCounted.Fails(unrolled > UnrollBudget) {
			setLoopHint(l, noUnrolling)
			growth[l.Parent] += growth[l]
		} else {
			growth[l.Parent] += unrolled
		}
	}
}

// growthInVectors guesses into how many instructions the widener may turn one that LLVM counts as a few.
func growthInVectors(inst llvm.Value) float64 {
	const perAccess, perWordOfQuotient = 4, 24
	t := analysis.AccessedType(inst)
	if address := analysis.Address(inst); !address.IsNil() && address.Type().AddressSpace() != analysis.PrivateSpace {
		return float64(perAccess * t.Len())
	}
	if inst.Opcode().IsDivision() && (t.Elem().Bits() > 32 || !inst.Operand(1).IsConstant()) {
		return float64(perWordOfQuotient * t.Len() * max(t.Elem().Bits()/32, 1))
	}
	return 0
}

// boundedUnrolling asks for a loop to be unrolled in full, if that is within the budget.
const boundedUnrolling = "llvm.loop.unroll.enable"

const noUnrolling = "llvm.loop.unroll.disable"

func markForFullUnrolling(l *analysis.Loop) { setLoopHint(l, boundedUnrolling) }

func setLoopHint(l *analysis.Loop, hint string) { annotateLoop(l.Latch().Block.Terminator(), hint) }

func annotateLoop(branch llvm.Value, hint string) {
	c := branch.Type().Context()
	branch.Annotate("llvm.loop", c.LoopHints(c.NodeOf(c.TextNode(hint))))
}

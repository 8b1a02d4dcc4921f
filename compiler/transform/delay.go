package transform

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/internal/program"
)

const (
	noFence        legal.Condition = "delay/fence: a kernel whose writes are delayed has no fence"
	noRelease      legal.Condition = "delay/release: it writes nothing that another thread could acquire"
	noReleaseCall  legal.Condition = "delay/call: nor does a built-in that stays a call"
	noLaterBarrier legal.Condition = "delay/barrier: no barrier follows a delayed write"
	noOverlap      legal.Condition = "delay/distinct: no other argument leads to the buffer"
	noChildren     legal.Condition = "delay/enqueue: it enqueues no kernel"
)

// CanDelay reports whether the writes to a buffer that the kernel does not read may stay unseen by other threads
// until their own has run its work-groups, as streamed stores and privatized atomics do.
func (it *Item) CanDelay(g *analysis.Graph, roots analysis.Roots, writes []llvm.Value) bool {
	publishes := func(inst llvm.Value) bool { return it.publishes(roots, inst) }
	return noOverlap.Holds(it.Variant.NoAlias) && noChildren.Holds(it.Kernel.Uses&program.UsesEnqueue == 0) &&
		!slices.ContainsFunc(it.Func.Instructions(), publishes) && !noLaterBarrier.Fails(precedesBarrier(g, writes))
}

// publishes reports whether an instruction may tell another thread that the writes before it are done.
func (it *Item) publishes(roots analysis.Roots, inst llvm.Value) bool {
	switch address := analysis.Address(inst); {
	case inst.Opcode() == llvm.Fence:
		return noFence.Applies()
	case inst.Opcode() == llvm.Call:
		return noReleaseCall.Fails(analysis.HasAtomics(inst.Callee()))
	case address.IsNil(), analysis.IsPlain(inst), !isWrite(inst):
		return false
	case roots.SpaceOf(address) == analysis.PrivateSpace, roots.SpaceOf(address) == analysis.LocalSpace:
		return false
	default:
		return noRelease.Fails(!it.isReduction(roots, roots.Of(address)))
	}
}

// isReduction reports whether an object is a buffer that the kernel combines values into, and never reads. Nothing
// else may read it before the launch ends, since a distinct buffer is not shared virtual memory.
func (it *Item) isReduction(roots analysis.Roots, object llvm.Value) bool {
	if arg := it.argumentOf(object); arg == nil || arg.Kind != program.ArgGlobal {
		return false
	}
	accesses, complete := roots.Accesses(object)
	return complete && !slices.ContainsFunc(accesses, func(access llvm.Value) bool {
		return access.Opcode() != llvm.AtomicRMW || access.Update() == llvm.UpdateXchg || access.IsUsed()
	})
}

func precedesBarrier(g *analysis.Graph, writes []llvm.Value) bool {
	var starts []*analysis.Node
	for _, write := range writes {
		for inst := write; !inst.IsNil(); inst = inst.Next() {
			if inst.CalleeName() == analysis.Barrier {
				return true
			}
		}
		if n := g.Node(write.Block()); n != nil {
			starts = append(starts, n)
		}
	}
	later := reachable(starts, func(n *analysis.Node) []*analysis.Node { return n.Succs })
	return slices.ContainsFunc(callsOf(g.Func.Module().Function(analysis.Barrier)), func(call llvm.Value) bool {
		return later[g.Node(call.Block())]
	})
}

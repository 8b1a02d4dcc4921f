package transform

import (
	"cmp"
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/audit"
	"trefoil/compiler/llvm"
)

// auditUngrouping computes the values that are taken not to depend on the cut of the range once more, from the
// ids that the work-item has in the application's work-groups.
func (it *Item) auditUngrouping(linear map[llvm.Value]bool, open map[llvm.Value]blend) {
	b := it.Index.Context().NewBuilder().Before(it.Func.Entry().First())
	defer b.Dispose()
	actual := map[llvm.Value]llvm.Value{}
	for dim := range Input(3) {
		id, size := it.Param(GlobalID+dim), it.Index.Const(int64(it.Variant.LocalSize[dim]))
		actual[it.Param(GroupID+dim)], actual[it.Param(LocalID+dim)] = b.Binary(llvm.UDiv, id, size), b.Binary(llvm.URem, id, size)
	}
	for _, inst := range analysis.NewFlowGraph(it.Func).Instructions() {
		if !linear[inst] {
			continue
		}
		operands := inst.Operands()
		for i, operand := range operands {
			operands[i] = cmp.Or(actual[operand], operand)
		}
		again := b.Before(inst.Next()).CloneWith(inst, operands)
		if _, isOpen := open[inst]; isOpen {
			actual[inst] = again
		} else {
			it.Audit.Assert(b, b.Compare(llvm.EQ, inst, again), inst, "ungroup", "a value depends on the global id alone")
		}
	}
}

// auditReplacement tests that a value can stand for an instruction, whose other uses it has taken.
func (x folder) auditReplacement(inst, simpler llvm.Value) {
	inst.DropPoisonFlags()
	x.Before(inst.Next())
	x.Audit.Assert(x.Builder, x.Compare(llvm.EQ, inst, simpler), inst, "fold", "a value follows from the row and the column")
}

// auditOffset tests that an access to an interleaved object straddles no element in part.
func (in interleaver) auditOffset(access, offset llvm.Value, size uint64) {
	within := in.And(offset, offset.Type().Const(int64(in.granule-1)))
	slack := in.granule - min(size, in.granule)
	if zeros, _ := in.module.KnownBits(within); ^zeros > slack {
		in.audit.Assert(in.Builder, in.Compare(llvm.ULE, within, within.Type().Const(int64(slack))), access, "private",
			"an access keeps to the bounds of the interleaved elements")
	}
}

// auditChoice tests that the offset of an access is that of an element.
func auditChoice(b llvm.Builder, log *audit.Log, access, offset llvm.Value) {
	t := offset.Type()
	within := b.And(offset, t.Const(int64(analysis.AccessedType(access).Bits()/8-1)))
	log.Assert(b, b.Compare(llvm.EQ, within, t.Zero()), access, "choices", "an access is to one whole element")
}

// A move is an access to memory, and its place among the instructions once the bundles are made.
type move struct {
	access llvm.Value
	to     int
}

// auditBundles tests the distances within each bundle, and that no two accesses overlap if they change places.
func (b *bundler) auditBundles(log *audit.Log) {
	places, anchors := map[llvm.Value]int{}, map[llvm.Value]llvm.Value{}
	for _, inst := range b.shapes.Instructions() {
		places[inst] = len(places)
	}
	later := func(x, y llvm.Value) llvm.Value {
		return slices.MaxFunc([]llvm.Value{x, y}, func(x, y llvm.Value) int { return places[x] - places[y] })
	}
	for _, g := range b.all {
		for _, run := range g.runs() {
			anchor := g.anchor(run)
			for _, m := range run {
				anchors[m.inst] = anchor.inst
				b.Before(later(m.inst, anchor.inst))
				joined := b.addressIn(anchor.inst, run[0].start-anchor.start+(m.start-run[0].start)/g.size*g.size)
				log.Assert(b.Builder, b.Compare(llvm.EQ, b.addressIn(m.inst, 0), joined), m.inst, "bundle",
					"two accesses lie a constant number of elements apart")
			}
		}
	}
	for _, n := range b.shapes.Nodes {
		var earlier []move
		for _, inst := range n.Instructions {
			if !analysis.Address(inst).IsNil() {
				next := move{inst, places[cmp.Or(anchors[inst], inst)]}
				b.auditCrossings(log, earlier, next)
				earlier = append(earlier, next)
			}
		}
	}
}

func (b *bundler) auditCrossings(log *audit.Log, earlier []move, next move) {
	root := func(m move) llvm.Value { return b.shapes.Roots.Of(analysis.Address(m.access)) }
	end := func(m move) llvm.Value {
		return b.addressIn(m.access, int64(b.module.StoreSizeOf(analysis.AccessedType(m.access))))
	}
	for _, first := range earlier {
		if first.to <= next.to || !isWrite(first.access) && !isWrite(next.access) || !b.mayOverlap(root(first), root(next)) {
			continue
		}
		b.Before(next.access)
		apart := b.Or(b.Compare(llvm.ULE, end(first), b.addressIn(next.access, 0)), b.Compare(llvm.ULE, end(next), b.addressIn(first.access, 0)))
		log.Assert(b.Builder, apart, next.access, "bundle", "an access does not overlap a store that it passes")
	}
}

// addressIn returns the address of an access plus some bytes, in a form that can be compared with any other.
func (b *bundler) addressIn(access llvm.Value, bytes int64) llvm.Value {
	return b.Offset(b.Cast(llvm.AddrSpaceCast, analysis.Address(access), b.Ptr(analysis.GenericSpace)), b.Int(64).Const(bytes))
}

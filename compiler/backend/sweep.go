package backend

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
	"trefoil/compiler/widen"
	"trefoil/internal/abi"
)

// A position is the local id of a work-item.
type position [3]llvm.Value

// A sweep runs one region for all work-items of a group.
type sweep struct {
	*driver
	schedule
	size    position // of the group
	end     position // of the work-items that have anything to do
	reached position // in an audit, what end would be; the others run too
	streams widen.Streams
}

func (d *driver) sweep(plan schedule) {
	s := sweep{driver: d, schedule: plan}
	copy(s.size[:], d.inputs[transform.LocalSize:])
	if d.item.Linear {
		s.size = position{d.Mul(d.Mul(s.size[0], s.size[1]), s.size[2]), d.index(1), d.index(1)}
	}
	if d.exceedsCaches() {
		s.streams = widen.FindStreams(d.widenJob(d.shapes(plan.single.Graph, layout{2, plan.dim}.single(), false)))
	}
	d.frames = max(d.frames, plan.parts)
	if !d.usesGroups() {
		d.suggestGroups(plan)
	}
	for dim := range s.end {
		s.end[dim] = s.reach(dim)
	}
	if d.audit != nil {
		s.reached, s.end = s.end, s.size
	}
	s.nest(s.tileOrder(), position{})
}

// reach returns where the loop along a dimension can stop. The first vector always runs, for the sake of
// what all work-items agree on.
func (s sweep) reach(dim int) llvm.Value {
	limits, found := s.limits(s.single.Graph, dim)
	if !found {
		return s.size[dim]
	}
	end, i64 := s.Int(64).Const(1), s.Int(64)
	job := s.job(s.single, position{s.index(0), s.index(0), s.index(0)})
	for _, limit := range limits {
		bound := s.Resize(widen.EmitEarly(s.Builder, job, limit.Value), i64, limit.Signed)
		if limit.Signed {
			bound = s.Intrinsic("llvm.smax", i64, bound, i64.Zero())
		}
		if bound = s.Intrinsic("llvm.umin", i64, bound, i64.Const(abi.MaxGroupSize)); limit.Inclusive {
			bound = s.Add(bound, i64.Const(1))
		}
		end = s.Intrinsic("llvm.umax", i64, end, bound)
	}
	return s.Intrinsic("llvm.umin", s.item.Index, s.size[dim], s.Resize(end, s.item.Index, false))
}

// order lists the dimensions from the outermost loop to the innermost.
func (s sweep) order() []int {
	return append(slices.DeleteFunc([]int{2, 1, 0}, func(dim int) bool { return dim == s.dim }), s.dim)
}

// tileOrder makes the loop along the parts the innermost if a row has few tiles. What the lanes of each part
// share would else be taken out of the short loop over a row, only to be spilled.
func (s sweep) tileOrder() []int {
	const fewTiles = 4
	if size, known := s.size[s.dim].Int(); !known || size > int64(fewTiles*s.lanes) {
		return s.order()
	}
	return append(slices.DeleteFunc(s.order(), func(dim int) bool { return dim == s.partDim }), s.partDim)
}

func (s sweep) nest(dims []int, at position) {
	if len(dims) == 0 {
		s.runTile(at)
		return
	}
	s.loop(s.index(0), s.end[dims[0]], s.extent()[dims[0]], func(i llvm.Value) {
		at[dims[0]] = i
		s.nest(dims[1:], at)
	})
}

// fits returns whether so many work-items follow a position along a dimension, when it is a multiple of that.
func (s sweep) fits(at position, dim, count int) llvm.Value {
	if size, known := s.size[dim].Int(); count == 1 || known && size%int64(count) == 0 {
		return s.Int(1).Const(1)
	}
	return s.Compare(llvm.ULE, s.Add(at[dim], s.index(count)), s.size[dim])
}

func (s sweep) runTile(at position) {
	if s.whole == nil {
		s.runVector(at)
		return
	}
	job := s.job(s.whole, at)
	possible := widen.EmitGuards(s.Builder, job)
	for dim, count := range s.extent() {
		possible = s.And(possible, s.fits(at, dim, count))
	}
	if s.testsAlignment() {
		misalignment := s.And(s.inputs[transform.GlobalID+transform.Input(s.dim)], s.index(s.lanes-1))
		possible = s.And(possible, s.Compare(llvm.EQ, misalignment, s.index(0)))
	}
	if always, constant := possible.Int(); constant && always != 0 {
		widen.Emit(s.Builder, job)
		return
	}
	whole, pieces, after := s.entry.AddBlock(""), s.entry.AddBlock(""), s.entry.AddBlock("")
	s.CondBr(possible, whole, pieces).Annotate("prof", s.BranchWeights(16, 1))
	widen.Emit(s.AtEnd(whole), job)
	s.Br(after)
	s.AtEnd(pieces)
	s.runVectors(s.order(), at)
	s.Br(after)
	s.AtEnd(after)
}

// runVectors runs those vectors of a tile that exist, one by one.
func (s sweep) runVectors(dims []int, at position) {
	if len(dims) == 0 {
		s.runVector(at)
		return
	}
	dim, step := dims[0], layout{s.single.Lanes, s.dim}.single().extent()[dims[0]]
	if s.extent()[dim] == step {
		s.runVectors(dims[1:], at)
		return
	}
	end := s.Intrinsic("llvm.umin", s.item.Index, s.end[dim], s.Add(at[dim], s.index(s.extent()[dim])))
	s.loop(at[dim], end, step, func(i llvm.Value) {
		at[dim] = i
		s.runVectors(dims[1:], at)
	})
}

func (s sweep) runVector(at position) {
	job, lanes := s.job(s.single, at), s.single.Lanes
	if size, known := s.size[s.dim].Int(); lanes > 1 && (!known || size%int64(lanes) != 0) {
		left := s.Intrinsic("llvm.umin", s.item.Index, s.Sub(s.size[s.dim], at[s.dim]), s.index(lanes))
		numbers := make([]llvm.Value, lanes)
		for i := range numbers {
			numbers[i] = s.Int(32).Const(int64(i))
		}
		job.Mask = s.Compare(llvm.SLT, llvm.ConstVector(numbers), s.Splat(s.Resize(left, s.Int(32), false), lanes))
	}
	if s.whole != nil {
		job.Remark = nil
	}
	widen.Emit(s.Builder, job)
}

func (s sweep) job(shapes *analysis.Shapes, at position) widen.Job {
	values := make([]map[llvm.Value]llvm.Value, shapes.Parts)
	params := shapes.Func.Params()
	for part := range values {
		values[part] = map[llvm.Value]llvm.Value{}
		for i, value := range s.inputsAt(at, part) {
			values[part][params[i]] = value
		}
	}
	job := s.widenJob(shapes)
	if job.Streams = s.streams; s.audit != nil {
		job.Audit = s.auditAt(shapes.Func, at)
	}
	job.HandsOver = !s.skips("stragglers") && (s.whole == nil || shapes == s.whole)
	job.Param = func(param llvm.Value, part int) llvm.Value { return values[part][param] }
	return job
}

// inputsAt returns the arguments for the first lane of one part of the tile at a position.
func (s sweep) inputsAt(at position, part int) []llvm.Value {
	inputs := slices.Clone(s.inputs)
	shift := func(id llvm.Value, dim int) llvm.Value {
		if part == 0 || dim != s.partDim {
			return id
		}
		return s.addIDs(id, s.index(part*s.step()))
	}
	for dim, id := range at {
		local, global := transform.LocalID+transform.Input(dim), transform.GlobalID+transform.Input(dim)
		inputs[local] = shift(id, dim)
		if !s.item.Linear {
			inputs[global] = shift(s.addIDs(inputs[global], id), dim)
		}
	}
	inputs[transform.VectorFrame] = s.frameAt(position(inputs[transform.LocalID:]), part)
	return inputs
}

func (s sweep) addIDs(x, y llvm.Value) llvm.Value {
	sum := s.Add(x, y)
	if s.Variant.IDs32 {
		sum.MakeNoWrap()
	}
	return sum
}

// frameAt returns the frame of a vector. Without barriers, vectors that run together are all that exist.
func (s sweep) frameAt(at position, part int) llvm.Value {
	slot := s.index(part * s.lanes)
	if s.hasBarriers() {
		slot = s.index(0)
		for _, dim := range s.order() {
			size := s.size[dim]
			if dim == s.dim {
				size = s.And(s.Add(size, s.index(s.lanes-1)), s.index(-s.lanes))
			}
			slot = s.Add(s.Mul(slot, size), at[dim])
		}
	}
	return s.Offset(s.inputs[transform.ScratchBlock], s.Mul(s.Resize(slot, s.Int(64), false), s.Int(64).Const(int64(s.frame.PerItem()))))
}

// suggestGroups says how the runtime should cut the range of a kernel that cannot tell.
func (d *driver) suggestGroups(plan schedule) {
	const across, down = 32, 64 // the size of a group that transposes
	for dim, count := range plan.extent() {
		d.code.SizeMultiple[dim] = uint32(count)
		d.code.PreferredSize[dim] = uint32(max(count, 8))
	}
	d.code.PreferredSize[plan.dim] = abi.MaxGroupSize / 2
	for dim := range 3 {
		if dim != plan.dim && d.room(dim) > 1 && d.item.ReadsID(dim) &&
			widen.Transposes(d.widenJob(d.shapes(plan.single.Graph, tile{layout{2, plan.dim}, 2, dim}, false))) {
			d.code.PreferredSize[plan.dim], d.code.PreferredSize[dim] = max(across, d.code.SizeMultiple[plan.dim]), max(down, d.code.SizeMultiple[dim])
			return
		}
	}
}

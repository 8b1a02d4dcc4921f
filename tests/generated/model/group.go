package model

// The work-item functions. A node's value is the dimension.
var (
	GlobalID = query("get_global_id", func(w *workItem, d uint64) uint64 {
		return w.Offset[d] + w.id[d]*w.Local[d] + w.localID[d]
	})
	GlobalOffset = query("get_global_offset", func(w *workItem, d uint64) uint64 { return w.Offset[d] })
	GlobalSize   = query("get_global_size", func(w *workItem, d uint64) uint64 { return w.Global[d] })
	LocalID      = query("get_local_id", func(w *workItem, d uint64) uint64 { return w.localID[d] })
	LocalSize    = query("get_local_size", func(w *workItem, d uint64) uint64 { return w.size[d] })
	GroupID      = query("get_group_id", func(w *workItem, d uint64) uint64 { return w.id[d] })
	GroupCount   = query("get_num_groups", func(w *workItem, d uint64) uint64 { return w.counts[d] })
)

// The barriers. A kernel whose work-items share global memory must use only the second.
var (
	LocalBarrier = barrier("CLK_LOCAL_MEM_FENCE")
	FullBarrier  = barrier("CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE")
)

// Collectives take an unsigned scalar. Each is the whole right side of an assignment.
var Collectives = []*Op{
	collective("work_group_reduce_add", Add, wholeGroup),
	collective("work_group_reduce_min", Min, wholeGroup),
	collective("work_group_reduce_max", Max, wholeGroup),
	collective("work_group_scan_inclusive_add", Add, inclusive(wholeGroup)),
	collective("work_group_scan_inclusive_min", Min, inclusive(wholeGroup)),
	collective("work_group_scan_exclusive_add", Add, exclusive(wholeGroup)),
	collective("work_group_scan_exclusive_max", Max, exclusive(wholeGroup)),
}

// The sub-group functions. A kernel's result must not depend on the size of a sub-group, which OrderMatters tests.
var (
	SubGroupLocalID = &Op{format: "get_sub_group_local_id()", run: func(w *workItem, _ *Node, _ int) uint64 {
		return uint64(int(w.index) % w.subGroupSize)
	}}
	SubGroupSize = &Op{format: "get_sub_group_size()", run: func(w *workItem, _ *Node, _ int) uint64 {
		first, end := subGroup(w)
		return uint64(end - first)
	}}
	SubGroupSum          = collective("sub_group_reduce_add", Add, subGroup)
	SubGroupMax          = collective("sub_group_reduce_max", Max, subGroup)
	SubGroupInclusiveSum = collective("sub_group_scan_inclusive_add", Add, inclusive(subGroup))
	SubGroupExclusiveSum = collective("sub_group_scan_exclusive_add", Add, exclusive(subGroup))
)

func query(name string, answer func(w *workItem, dimension uint64) uint64) *Op {
	return &Op{format: name + "($V)", run: func(w *workItem, n *Node, _ int) uint64 { return answer(w, n.Value) }}
}

func barrier(fences string) *Op {
	return &Op{format: "barrier(" + fences + ")", yields: true, run: func(w *workItem, n *Node, _ int) uint64 {
		w.synchronize(n, true)
		return onward
	}}
}

// span gives the linear local ids of the work-items whose values a collective combines.
type span func(*workItem) (first, end int)

func wholeGroup(w *workItem) (first, end int) { return 0, len(w.contributions) }

func subGroup(w *workItem) (first, end int) {
	first = int(w.index) / w.subGroupSize * w.subGroupSize
	return first, min(first+w.subGroupSize, len(w.contributions))
}

func inclusive(all span) span { return prefix(all, 1) }

func exclusive(all span) span { return prefix(all, 0) }

func prefix(all span, own int) span {
	return func(w *workItem) (first, end int) {
		first, _ = all(w)
		return first, int(w.index) + own
	}
}

func collective(name string, combine *Op, members span) *Op {
	return &Op{format: name + "($0)", yields: true, run: func(w *workItem, n *Node, _ int) uint64 {
		w.contributions[w.index] = w.eval(n.Kids[0], 0)
		w.synchronize(n, false)
		total := choose(combine == Min, n.Type.Wrap(^uint64(0)), 0)
		first, end := members(w)
		for _, value := range w.contributions[first:end] {
			total = combine.integer(n.Type, total, value)
		}
		w.synchronize(n, false)
		return n.Type.Wrap(total)
	}}
}

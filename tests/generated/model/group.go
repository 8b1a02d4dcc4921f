package model

// The work-item functions. A node's value is the dimension.
var (
	GlobalID     = query("get_global_id", func(w *workItem, d uint64) uint64 { return w.Offset[d] + w.id[d]*w.Local[d] + w.localID[d] })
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
	collective("reduce_add", Add, wholeGroup),
	collective("reduce_min", Min, wholeGroup),
	collective("reduce_max", Max, wholeGroup),
	collective("scan_inclusive_add", Add, func(w *workItem) int { return int(w.index) + 1 }),
	collective("scan_inclusive_min", Min, func(w *workItem) int { return int(w.index) + 1 }),
	collective("scan_exclusive_add", Add, func(w *workItem) int { return int(w.index) }),
	collective("scan_exclusive_max", Max, func(w *workItem) int { return int(w.index) }),
}

func query(name string, answer func(w *workItem, dimension uint64) uint64) *Op {
	return &Op{format: name + "($V)", run: func(w *workItem, n *Node, _ int) uint64 { return answer(w, n.Value) }}
}

func barrier(fences string) *Op {
	return &Op{format: "barrier(" + fences + ")", run: func(w *workItem, n *Node, _ int) uint64 {
		w.meet(n, true)
		return onward
	}}
}

func wholeGroup(w *workItem) int { return len(w.offered) }

// collective makes an operation that combines the values of the group's first count work-items.
func collective(name string, combine *Op, count func(*workItem) int) *Op {
	return &Op{format: "work_group_" + name + "($0)", run: func(w *workItem, n *Node, _ int) uint64 {
		w.offered[w.index] = w.eval(n.Kids[0], 0)
		w.meet(n, false)
		total := choose(combine == Min, n.Type.Wrap(^uint64(0)), 0)
		for _, value := range w.offered[:count(w)] {
			total = combine.integer(n.Type, total, value)
		}
		w.meet(n, false)
		return n.Type.Wrap(total)
	}}
}

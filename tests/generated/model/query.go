package model

import "trefoil/tests/opencl"

const isFullGroup = "get_local_size(0) == get_enqueued_local_size(0) && " +
	"get_local_size(1) == get_enqueued_local_size(1) && get_local_size(2) == get_enqueued_local_size(2)"

// Disagreement is the kernel's answer to a query less the host's, which the node's object holds. The answers are
// the runtime's choice, so the model knows only that this uint is zero.
type Disagreement struct {
	*Op
	Query opencl.Query
}

// Disagreements has one for each function that the host can check.
var Disagreements = []Disagreement{
	disagreement("get_max_sub_group_size()", opencl.MaxSubGroupSize),
	disagreement("get_enqueued_num_sub_groups()", opencl.SubGroupCount),
	// A group at the edge of a non-uniform range may have fewer.
	disagreement(isFullGroup+" ? get_num_sub_groups() : $N", opencl.SubGroupCount),
	disagreement("get_enqueued_local_size(0)", opencl.LocalSizeX),
	disagreement("get_enqueued_local_size(1)", opencl.LocalSizeY),
	disagreement("get_enqueued_local_size(2)", opencl.LocalSizeZ),
}

func disagreement(answer string, q opencl.Query) Disagreement {
	zero := func(*workItem, *Node, int) uint64 { return 0 }
	return Disagreement{&Op{format: "(uint)(" + answer + ") - $N", infix: true, run: zero}, q}
}

package spirv

var ballotType = vectorOf(uintType, 4)

var groupOperations = map[string]operation{
	"OpGroupAsyncCopy": func(r *reader) value {
		_, to, from := r.word(), r.pointer(), readOnly(r.pointer())
		return r.call(eventType, "async_work_group_strided_copy", to, from, r.size(), r.size(), r.value())
	},
	"OpGroupWaitEvents": func(r *reader) value {
		_, count := r.word(), r.value()
		return r.call(voidType, "wait_group_events", count, r.toSpace(r.pointer(), genericSpace))
	},

	"OpGroupAll": collective("all"), "OpGroupAny": collective("any"), "OpGroupBroadcast": (*reader).broadcast,
	"OpGroupIAdd": scan("", "add", true), "OpGroupFAdd": scan("", "add", true),
	"OpGroupSMin": scan("", "min", true), "OpGroupUMin": scan("", "min", false), "OpGroupFMin": scan("", "min", true),
	"OpGroupSMax": scan("", "max", true), "OpGroupUMax": scan("", "max", false), "OpGroupFMax": scan("", "max", true),

	"OpGroupNonUniformElect":            collective("elect"),
	"OpGroupNonUniformAll":              collective("non_uniform_all"),
	"OpGroupNonUniformAny":              collective("non_uniform_any"),
	"OpGroupNonUniformAllEqual":         collective("non_uniform_all_equal"),
	"OpGroupNonUniformBroadcast":        collective("non_uniform_broadcast"),
	"OpGroupNonUniformBroadcastFirst":   collective("broadcast_first"),
	"OpGroupNonUniformBallot":           collective("ballot"),
	"OpGroupNonUniformInverseBallot":    collective("inverse_ballot"),
	"OpGroupNonUniformBallotBitExtract": collective("ballot_bit_extract"),
	"OpGroupNonUniformBallotFindLSB":    collective("ballot_find_lsb"),
	"OpGroupNonUniformBallotFindMSB":    collective("ballot_find_msb"),
	"OpGroupNonUniformShuffle":          collective("shuffle"),
	"OpGroupNonUniformShuffleXor":       collective("shuffle_xor"),
	"OpGroupNonUniformShuffleUp":        collective("shuffle_up"),
	"OpGroupNonUniformShuffleDown":      collective("shuffle_down"),
	"OpGroupNonUniformRotateKHR":        (*reader).rotate,
	"OpGroupNonUniformBallotBitCount": func(r *reader) value {
		prefix, form := r.groupPrefix(), r.oneOf("group operation", 0, 1, 2)
		name := []string{"ballot_bit_count", "ballot_inclusive_scan", "ballot_exclusive_scan"}[form]
		return r.callGroup(prefix+name, r.value().withSign(false))
	},

	"OpGroupNonUniformIAdd": scan(nonUniform, "add", true), "OpGroupNonUniformFAdd": scan(nonUniform, "add", true),
	"OpGroupNonUniformIMul": scan(nonUniform, "mul", true), "OpGroupNonUniformFMul": scan(nonUniform, "mul", true),
	"OpGroupNonUniformSMin": scan(nonUniform, "min", true), "OpGroupNonUniformSMax": scan(nonUniform, "max", true),
	"OpGroupNonUniformUMin": scan(nonUniform, "min", false), "OpGroupNonUniformUMax": scan(nonUniform, "max", false),
	"OpGroupNonUniformFMin": scan(nonUniform, "min", true), "OpGroupNonUniformFMax": scan(nonUniform, "max", true),

	"OpGroupNonUniformBitwiseAnd": scan(nonUniform, "and", true),
	"OpGroupNonUniformBitwiseOr":  scan(nonUniform, "or", true),
	"OpGroupNonUniformBitwiseXor": scan(nonUniform, "xor", true),
	"OpGroupNonUniformLogicalAnd": scan(nonUniform, "logical_and", true),
	"OpGroupNonUniformLogicalOr":  scan(nonUniform, "logical_or", true),
	"OpGroupNonUniformLogicalXor": scan(nonUniform, "logical_xor", true),
}

const nonUniform = "non_uniform_"

func (r *reader) size() value { return r.resize(r.value(), sizeType, false) }

// groupPrefix reads a scope of execution, and returns how the names of its built-ins begin.
func (r *reader) groupPrefix() string {
	prefix := map[uint64]string{workGroupScope: "work_group_", subGroupScope: "sub_group_"}[r.number()]
	r.require(prefix != "", "the scope of execution must be Workgroup or Subgroup")
	return prefix
}

// callGroup calls a built-in that has an int where SPIR-V has a bool.
func (r *reader) callGroup(name string, args ...value) value {
	if len(args) > 0 && args[0].t.kind == boolKind {
		args[0] = r.resize(args[0], intType, false)
	}
	if r.resultType.kind == boolKind {
		return r.isTrue(r.call(intType, name, args...))
	}
	return r.call(r.resultType, name, args...)
}

// withLaneNumbers reads the remaining operands, which are numbers of lanes.
func (r *reader) withLaneNumbers(args ...value) []value {
	for r.more() {
		args = append(args, r.resize(r.value(), uintType, false))
	}
	return args
}

func collective(name string) operation {
	return func(r *reader) value {
		prefix := r.groupPrefix()
		if !r.more() {
			return r.callGroup(prefix + name)
		}
		return r.callGroup(prefix+name, r.withLaneNumbers(r.value().withSign(false))...)
	}
}

func scan(uniformity, name string, signed bool) operation {
	return func(r *reader) value {
		prefix, form := r.groupPrefix(), r.oneOf("group operation", 0, 1, 2, 3)
		forms := []string{
			uniformity + "reduce_", uniformity + "scan_inclusive_", uniformity + "scan_exclusive_", "clustered_reduce_",
		}
		return r.callGroup(prefix+forms[form]+name, r.withLaneNumbers(r.value().withSign(signed))...)
	}
}

func (r *reader) broadcast() value {
	prefix, args := r.groupPrefix(), []value{r.value()}
	if prefix == "sub_group_" {
		return r.callGroup("sub_group_broadcast", r.withLaneNumbers(args...)...)
	}
	for _, id := range r.elements(r.value()) {
		args = append(args, r.resize(id, sizeType, false))
	}
	return r.callGroup("work_group_broadcast", args...)
}

func (r *reader) rotate() value {
	name, v, delta := r.groupPrefix(), r.value(), r.resize(r.value(), intType, true)
	if r.more() {
		name += "clustered_"
	}
	return r.callGroup(name+"rotate", r.withLaneNumbers(v, delta)...)
}

package spirv

var reservationType = invalidIfAllOnes(handleType("reserveid"))

// The built-ins take the operands in SPIR-V's order, and end with the packet's size and alignment.
var pipeOperations = map[string]operation{
	"OpReadPipe": onPipe("__read_pipe_2"), "OpReservedReadPipe": onPipe("__read_pipe_4"),
	"OpWritePipe": onPipe("__write_pipe_2"), "OpReservedWritePipe": onPipe("__write_pipe_4"),
	"OpReserveReadPipePackets": onPipe("__reserve_read_pipe"), "OpCommitReadPipe": onPipe("__commit_read_pipe"),
	"OpReserveWritePipePackets": onPipe("__reserve_write_pipe"), "OpCommitWritePipe": onPipe("__commit_write_pipe"),
	// The two ends of a pipe give the same answers.
	"OpGetNumPipePackets": onPipe("__get_pipe_num_packets_ro"),
	"OpGetMaxPipePackets": onPipe("__get_pipe_max_packets_ro"),

	"OpGroupReserveReadPipePackets":  groupOnPipe("reserve_read_pipe"),
	"OpGroupReserveWritePipePackets": groupOnPipe("reserve_write_pipe"),
	"OpGroupCommitReadPipe":          groupOnPipe("commit_read_pipe"),
	"OpGroupCommitWritePipe":         groupOnPipe("commit_write_pipe"),
	"OpIsValidReserveId":             builtIn("is_valid_reserve_id", true),
}

func (r *reader) pipeType() *typ {
	t := handleType("pipe")
	t.access = r.accessQualifier()
	return t
}

func onPipe(symbol string) operation {
	return func(r *reader) value { return r.callSymbol(r.resultType, symbol, r.genericValues()...) }
}

func groupOnPipe(name string) operation {
	return func(r *reader) value { return onPipe("__" + r.groupPrefix() + name)(r) }
}

// genericValues reads the remaining operands, and makes the pointers among them generic.
func (r *reader) genericValues() []value {
	values := r.values()
	for i, v := range values {
		if v.t.kind == pointerKind {
			values[i] = r.toSpace(v, genericSpace)
		}
	}
	return values
}

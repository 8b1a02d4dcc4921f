package abi

// Pipe is the header of a ring buffer of Mask+1 packets. Its address is the value of a pipe argument.
type Pipe struct {
	PacketSize, MaxPackets uint32
	Mask                   uint64
	_                      [14]uint64
	Sides                  [2]PipeSide // reading and writing; zeros for an empty pipe
}

// PipeSide counts the packets at one end of a pipe. Each counter has cache lines of its own.
type PipeSide struct {
	Reserved  uint64
	_         [15]uint64
	Committed uint64
	_         [15]uint64
}

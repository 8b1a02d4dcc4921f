package abi

// Pipe is followed by room for Mask+1 packets. Its address is the value of a pipe argument.
// compiler/builtins/pipe.cl declares it for compiled code.
type Pipe struct {
	PacketSize, MaxPackets uint32
	Mask                   uint64
	_                      [14]uint64
	Sides                  [2][32]uint64 // zeros for an empty pipe
}

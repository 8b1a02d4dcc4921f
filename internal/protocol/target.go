package protocol

// Target is the CPU that code is compiled for.
type Target struct {
	CPU         string // an LLVM name, or "host" for the machine that the compiler runs on
	VectorBytes uint32 // the width of its vector registers: 16, 32 or 64

	// Host is the signature of the processor that will run the code, or empty if none will. The code has only the
	// instructions that it has too. A compiler that finds itself on another processor keeps to the Baseline, a CPU
	// whose every instruction the library has found there.
	Host, Baseline string
}

// SubGroupSize returns the size of every sub-group but a work-group's last.
func (t Target) SubGroupSize() uint32 { return t.VectorBytes / 4 }

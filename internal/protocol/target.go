package protocol

// Target is the CPU that code is compiled for.
type Target struct {
	CPU         string // an LLVM name, or "host" for the machine that the compiler runs on
	VectorBytes uint32 // the width of its vector registers: 16, 32 or 64

	// Host is the signature of the processor that will run the code, or empty if none will. The code uses only
	// instructions that the host has. A compiler that runs on another processor cannot detect those, and falls back
	// to Baseline: an LLVM CPU whose instructions the library has found on the host.
	Host, Baseline string
}

// SubGroupSize returns the size of every sub-group but a work-group's last.
func (t Target) SubGroupSize() uint32 { return t.VectorBytes / 4 }

package binary

// Target is the CPU that code is compiled for.
type Target struct {
	CPU         string // an LLVM name, or "host" for the machine that the compiler runs on
	VectorBytes uint32 // the width of its vector registers: 16, 32 or 64
}

// SubGroupSize returns the size of every sub-group but a work-group's last.
func (t Target) SubGroupSize() uint32 { return t.VectorBytes / 4 }

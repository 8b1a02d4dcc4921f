package binary

import "crypto/sha256"

// ProgramKind says how far a program has been built. The values are those of cl_program_binary_type.
type ProgramKind uint32

// The kinds of program.
const (
	CompiledObject ProgramKind = 1
	Library        ProgramKind = 2
	Executable     ProgramKind = 4
)

// Digest is the SHA-256 of some content.
type Digest [sha256.Size]byte

// Program is the result of compiling, linking or building. It names no CPU.
type Program struct {
	Kind        ProgramKind
	LLVMVersion uint32 // the major version that wrote Bitcode
	Bitcode     []byte // unoptimized, for spir64, with line tables
	Digest      Digest // of Bitcode
	Options     string // of the call that made the program; the library sets it
	NonUniform  bool   // whether every part was compiled to allow non-uniform work-groups

	// Only an executable has the fields below.

	Kernels []Kernel // in the order of their definitions
	Blocks  []Kernel // the kernels of the blocks that are enqueued
	// VariableSize is the size of the program-scope and static variables in the global address space.
	VariableSize uint64
	// HasData says that there are such variables, or constants whose addresses may leave a kernel. They are
	// defined by the object that OpData gives, and are undefined symbols in the code of kernels.
	HasData bool
	// Initializer, if not nil, runs C++ constructors: one work-item, once the data is loaded.
	Initializer *Kernel
}

// Kernel returns the kernel of a name, or nil.
func (p *Program) Kernel(name string) *Kernel {
	for i := range p.Kernels {
		if p.Kernels[i].Name == name {
			return &p.Kernels[i]
		}
	}
	return nil
}

package llvm

// #include "shim.h"
import "C"

// Opcode is the operation of an instruction. A value that is not an instruction has opcode 0.
type Opcode C.LLVMOpcode

// The opcodes that the passes tell apart.
const (
	Ret            Opcode = C.LLVMRet
	Br             Opcode = C.LLVMBr
	Unreachable    Opcode = C.LLVMUnreachable
	FNeg           Opcode = C.LLVMFNeg
	Add            Opcode = C.LLVMAdd
	FAdd           Opcode = C.LLVMFAdd
	Sub            Opcode = C.LLVMSub
	FSub           Opcode = C.LLVMFSub
	Mul            Opcode = C.LLVMMul
	FMul           Opcode = C.LLVMFMul
	UDiv           Opcode = C.LLVMUDiv
	SDiv           Opcode = C.LLVMSDiv
	FDiv           Opcode = C.LLVMFDiv
	URem           Opcode = C.LLVMURem
	SRem           Opcode = C.LLVMSRem
	FRem           Opcode = C.LLVMFRem
	Shl            Opcode = C.LLVMShl
	LShr           Opcode = C.LLVMLShr
	AShr           Opcode = C.LLVMAShr
	And            Opcode = C.LLVMAnd
	Or             Opcode = C.LLVMOr
	Xor            Opcode = C.LLVMXor
	Alloca         Opcode = C.LLVMAlloca
	Load           Opcode = C.LLVMLoad
	Store          Opcode = C.LLVMStore
	GEP            Opcode = C.LLVMGetElementPtr
	Trunc          Opcode = C.LLVMTrunc
	ZExt           Opcode = C.LLVMZExt
	SExt           Opcode = C.LLVMSExt
	FPToUI         Opcode = C.LLVMFPToUI
	FPToSI         Opcode = C.LLVMFPToSI
	UIToFP         Opcode = C.LLVMUIToFP
	SIToFP         Opcode = C.LLVMSIToFP
	FPTrunc        Opcode = C.LLVMFPTrunc
	FPExt          Opcode = C.LLVMFPExt
	PtrToInt       Opcode = C.LLVMPtrToInt
	IntToPtr       Opcode = C.LLVMIntToPtr
	BitCast        Opcode = C.LLVMBitCast
	AddrSpaceCast  Opcode = C.LLVMAddrSpaceCast
	ICmp           Opcode = C.LLVMICmp
	FCmp           Opcode = C.LLVMFCmp
	Phi            Opcode = C.LLVMPHI
	Call           Opcode = C.LLVMCall
	Select         Opcode = C.LLVMSelect
	ExtractElement Opcode = C.LLVMExtractElement
	InsertElement  Opcode = C.LLVMInsertElement
	ShuffleVector  Opcode = C.LLVMShuffleVector
	ExtractValue   Opcode = C.LLVMExtractValue
	InsertValue    Opcode = C.LLVMInsertValue
	Freeze         Opcode = C.LLVMFreeze
	Fence          Opcode = C.LLVMFence
	CmpXchg        Opcode = C.LLVMAtomicCmpXchg
	AtomicRMW      Opcode = C.LLVMAtomicRMW
)

// IsBinary reports whether the operation is arithmetic or logic on two operands of the result's type.
func (op Opcode) IsBinary() bool { return op >= Add && op <= Xor }

// IsCast reports whether the operation converts one operand to another type.
func (op Opcode) IsCast() bool { return op >= Trunc && op <= BitCast || op == AddrSpaceCast }

// IsDivision reports whether the operation is an integer quotient or remainder.
func (op Opcode) IsDivision() bool { return op == UDiv || op == SDiv || op == URem || op == SRem }

// IsComparison reports whether the opcode compares integers or floats.
func (op Opcode) IsComparison() bool { return op == ICmp || op == FCmp }

// Predicate is the relation that a comparison tests.
type Predicate int

// The integer predicates. Those of floating-point numbers come before them.
const (
	EQ  Predicate = C.LLVMIntEQ
	NE  Predicate = C.LLVMIntNE
	UGT Predicate = C.LLVMIntUGT
	UGE Predicate = C.LLVMIntUGE
	ULT Predicate = C.LLVMIntULT
	ULE Predicate = C.LLVMIntULE
	SGT Predicate = C.LLVMIntSGT
	SGE Predicate = C.LLVMIntSGE
	SLT Predicate = C.LLVMIntSLT
	SLE Predicate = C.LLVMIntSLE
)

// Some predicates of floating-point numbers. None holds for a NaN.
const (
	OGT     Predicate = C.LLVMRealOGT
	OGE     Predicate = C.LLVMRealOGE
	OLT     Predicate = C.LLVMRealOLT
	Ordered Predicate = C.LLVMRealORD
)

var swapped = map[Predicate]Predicate{
	EQ: EQ, NE: NE, ULT: UGT, UGT: ULT, ULE: UGE, UGE: ULE, SLT: SGT, SGT: SLT, SLE: SGE, SGE: SLE,
}

// Swapped returns the integer predicate that tests the same with the operands exchanged.
func (p Predicate) Swapped() Predicate { return swapped[p] }

// Update is the operation of an atomic read-modify-write.
type Update C.LLVMAtomicRMWBinOp

// The atomic updates.
const (
	UpdateXchg Update = C.LLVMAtomicRMWBinOpXchg
	UpdateAdd  Update = C.LLVMAtomicRMWBinOpAdd
	UpdateSub  Update = C.LLVMAtomicRMWBinOpSub
	UpdateAnd  Update = C.LLVMAtomicRMWBinOpAnd
	UpdateOr   Update = C.LLVMAtomicRMWBinOpOr
	UpdateXor  Update = C.LLVMAtomicRMWBinOpXor
	UpdateMax  Update = C.LLVMAtomicRMWBinOpMax
	UpdateMin  Update = C.LLVMAtomicRMWBinOpMin
	UpdateUMax Update = C.LLVMAtomicRMWBinOpUMax
	UpdateUMin Update = C.LLVMAtomicRMWBinOpUMin
	UpdateFAdd Update = C.LLVMAtomicRMWBinOpFAdd
	UpdateFSub Update = C.LLVMAtomicRMWBinOpFSub
	UpdateFMax Update = C.LLVMAtomicRMWBinOpFMax
	UpdateFMin Update = C.LLVMAtomicRMWBinOpFMin
)

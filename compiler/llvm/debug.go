package llvm

/*
#include "shim.h"
#include <llvm-c/DebugInfo.h>
*/
import "C"

// This file keeps what a debugger needs.

// Metadata is a node of debug information: a subprogram, a variable or a location.
type Metadata struct{ c C.LLVMMetadataRef }

// Declaration says that a variable of the source lives at an address.
type Declaration struct {
	Address            Value
	Variable, Location Metadata
}

// Declarations returns those that precede an instruction.
func (v Value) Declarations() (all []Declaration) {
	for r := C.LLVMGetFirstDbgRecord(v.c); r != nil; r = C.LLVMGetNextDbgRecord(r) {
		if C.LLVMDbgRecordGetKind(r) == C.LLVMDbgRecordDeclare {
			all = append(all, Declaration{
				Value{C.LLVMDbgVariableRecordGetValue(r, 0)},
				Metadata{C.LLVMDbgVariableRecordGetVariable(r)}, Metadata{C.LLVMDbgRecordGetDebugLoc(r)},
			})
		}
	}
	return all
}

// DeclareIndirect adds, before an instruction, a declaration whose Address holds the variable's address.
func (v Value) DeclareIndirect(d Declaration) {
	b := C.LLVMCreateDIBuilder(v.Block().Function().Module().c)
	defer C.LLVMDisposeDIBuilder(b)
	dereference := C.uint64_t(6) // DW_OP_deref
	expression := C.LLVMDIBuilderCreateExpression(b, &dereference, 1)
	C.LLVMDIBuilderInsertDeclareRecordBefore(b, d.Address.c, d.Variable.c, expression, d.Location.c, v.c)
}

// Location returns an instruction's place in the source, which may be zero.
func (v Value) Location() Metadata { return Metadata{C.LLVMInstructionGetDebugLoc(v.c)} }

// SetLocation sets an instruction's place in the source.
func (v Value) SetLocation(location Metadata) { C.LLVMInstructionSetDebugLoc(v.c, location.c) }

// Locate gives the instructions that are built from now on a place in the source.
func (b Builder) Locate(location Metadata) { C.LLVMSetCurrentDebugLocation2(b.c, location.c) }

// Subprogram returns the description of a function.
func (v Value) Subprogram() Metadata { return Metadata{C.LLVMGetSubprogram(v.c)} }

// SetSubprogram sets the description of a function.
func (v Value) SetSubprogram(subprogram Metadata) { C.LLVMSetSubprogram(v.c, subprogram.c) }

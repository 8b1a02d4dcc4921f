package arm64

/*
// The code generator would add 2 MB to the portable packages of another architecture.
#cgo portable,!arm64 CFLAGS: -DOMITTED
#include <stdbool.h>

void LLVMInitializeAArch64TargetInfo(void), LLVMInitializeAArch64Target(void), LLVMInitializeAArch64TargetMC(void);
void LLVMInitializeAArch64AsmPrinter(void), LLVMInitializeAArch64AsmParser(void);

static bool initialize(void) {
#ifdef OMITTED
	return false;
#else
	LLVMInitializeAArch64TargetInfo();
	LLVMInitializeAArch64Target();
	LLVMInitializeAArch64TargetMC();
	LLVMInitializeAArch64AsmPrinter();
	LLVMInitializeAArch64AsmParser();
	return true;
#endif
}
*/
import "C"

import (
	"sync"

	"github.com/pkg/errors"

	"trefoil/compiler/llvm"
	"trefoil/internal/protocol"
)

var initialize = sync.OnceValue(func() bool { return bool(C.initialize()) })

// newMachine leaves the model to the functions' attributes, since LLVM would take it to imply features.
func newMachine(t protocol.Target) (llvm.Machine, error) {
	if !initialize() {
		return llvm.Machine{}, errors.New("this package generates no code for AArch64; the Debian package does")
	}
	return llvm.NewMachine("aarch64-unknown-linux-gnu", "generic", t.Features)
}

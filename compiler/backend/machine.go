package backend

import (
	"trefoil/compiler/llvm"
	"trefoil/internal/cpuid"
	"trefoil/internal/protocol"
)

// NewMachine returns a machine whose code has only instructions that the target's host can run.
func NewMachine(t protocol.Target) (llvm.Machine, error) {
	switch {
	case t.Host == "":
		return llvm.NewMachine(t.CPU, "")
	case t.Host != cpuid.Signature():
		return llvm.NewMachine(t.Baseline, "")
	case t.CPU == "host":
		return llvm.NewMachine(t.CPU, "")
	}
	return llvm.NewMachine(t.CPU, llvm.FeaturesHostLacks())
}

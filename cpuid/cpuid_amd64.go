// Package cpuid tells processors apart by what they say of themselves. Under an emulator, the library and the
// compiler process may run on different ones. It imports nothing of Trefoil's.
package cpuid

import (
	"fmt"
	"sync"
)

func cpuid(leaf, subleaf uint32) (a, b, c, d uint32)

// Signature returns the vendor, the model and the words of feature bits of the processor that runs this process.
// It asks for no more, since each question is slow in a virtual machine.
var Signature = sync.OnceValue(func() string {
	last, vendor, _, _ := cpuid(0, 0)
	model, _, basicC, basicD := cpuid(1, 0)
	_, _, extendedC, extendedD := cpuid(0x80000001, 0)
	words := []uint32{vendor, model, basicC, basicD, extendedC, extendedD}
	if last >= 7 {
		_, b, c, d := cpuid(7, 0)
		moreA, _, _, moreD := cpuid(7, 1)
		words = append(words, b, c, d, moreA, moreD)
	}
	return fmt.Sprintf("%x", words)
})

package jit

import (
	"testing"

	"trefoil/binary"
)

func TestEveryLargePartOfARequestIsCounted(t *testing.T) {
	request := binary.Request{
		Options: "-", Source: make([]byte, 20), IL: make([]byte, 300),
		Headers: []binary.Header{{Source: make([]byte, 4000)}},
		Inputs:  []*binary.Program{{Bitcode: make([]byte, 50000)}},
	}
	if got := sizeOf(&request); got != 54321 {
		t.Errorf("got %d bytes, want 54321", got)
	}
}

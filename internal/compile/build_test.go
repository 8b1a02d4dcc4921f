package compile

import (
	"testing"

	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

func TestEveryLargePartOfARequestIsCounted(t *testing.T) {
	request := protocol.Request{
		Options: "-", Source: make([]byte, 20), IL: make([]byte, 300),
		Headers: []protocol.Header{{Source: make([]byte, 4000)}},
		Inputs:  []*program.Binary{{Bitcode: make([]byte, 50000)}},
	}
	if got := sizeOf(&request); got != 54321 {
		t.Errorf("got %d bytes, want 54321", got)
	}
}

package compiler

import (
	"testing"

	"trefoil/internal/program"
)

func TestRecentForgetsTheLeastUsed(t *testing.T) {
	var r recent
	for i := range maxRecent + 1 {
		r.add(program.Digest{byte(i)}, []byte{1})
		r.add(program.Digest{0}, nil)
	}
	if r.add(program.Digest{0}, nil) == nil || r.add(program.Digest{2}, nil) == nil ||
		r.add(program.Digest{1}, nil) != nil {
		t.Error("program 1, and no other, should be forgotten")
	}
	if r.add(program.Digest{255}, make([]byte, maxRecentBytes+1)) == nil || len(r.entries) != 1 {
		t.Errorf("a program past the bound leaves %d entries", len(r.entries))
	}
}

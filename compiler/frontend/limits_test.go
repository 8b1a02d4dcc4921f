package frontend

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trefoil/internal/protocol"
)

func TestSourceLimit(t *testing.T) {
	fails(t, answer(t, protocol.Request{Op: protocol.OpBuild, Source: make([]byte, maxSourceBytes+1)}),
		"limit of 64 MiB")

	dir := tree(t, map[string]string{"huge.h": ""})
	if err := os.Truncate(filepath.Join(dir, "huge.h"), 1<<40); err != nil {
		t.Fatal(err)
	}
	fails(t, answer(t, protocol.Request{Op: protocol.OpBuild, Dir: dir, Source: []byte(`#include "huge.h"`)}),
		"limit of 64 MiB")
}

func TestMacrosThatDouble(t *testing.T) {
	source := "#define M0\n"
	for i := range 40 {
		source += fmt.Sprintf("#define M%d M%d M%[2]d\n", i+1, i)
	}
	fails(t, build(t, source+"M40", ""), "<source>:42:1: error: the source expands to more than")

	pasted := "#define PASTE(a, b) a##b\n#define TWICE(x) PASTE(x, x)\nint " + strings.Repeat("TWICE(", 40) + "x" +
		strings.Repeat(")", 40)
	fails(t, build(t, pasted, ""), "the source expands to more than")
}

func TestNestingLimits(t *testing.T) {
	nest := func(before, middle, after string, depth int) string {
		return "#define ID(x) x\nint f(int x) { " + strings.Repeat(before, depth) + middle +
			strings.Repeat(after, depth) + "; return x; }"
	}
	clean(t, build(t, nest("(", "x++", ")", maxBracketDepth-2), ""))
	clean(t, build(t, nest("if (x) x++; else ", "x++", "", 2000), ""))
	fails(t, build(t, nest("(", "x++", ")", maxBracketDepth+1), ""), "nesting level exceeded")
	fails(t, build(t, nest("~", "x", "", 100_000), ""), "nested past the limit")
	fails(t, answer(t, protocol.Request{
		Op: protocol.OpCompile, Source: []byte(`#include "self.h"`),
		Headers: []protocol.Header{{Name: "self.h", Source: []byte(`#include "self.h"`)}},
	}), "nested too deeply")
}

func TestLogLimit(t *testing.T) {
	reply := build(t, strings.Repeat("#warning "+strings.Repeat("w", 1000)+"\n", 2000), "")
	if reply.Status != protocol.StatusOK || len(reply.Log) > maxLogBytes+100 ||
		!strings.HasSuffix(reply.Log, "left out\n") {
		t.Errorf("status %d, and a log of %d bytes", reply.Status, len(reply.Log))
	}
}

package frontend

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"trefoil/internal/protocol"
)

func tree(t *testing.T, contents map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range contents {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestSearchOrder(t *testing.T) {
	dir := tree(t, map[string]string{
		"a.h": "#error", "b.h": "#error", "c.h": "#define C 3",
		"my dir/a.h": "#error", "my dir/b.h": "#define B 2", "-w/d.h": "#define D 4",
	})
	for _, quotes := range []string{`""`, "<>"} {
		var source string
		for _, name := range []string{"a.h", "b.h", "c.h", "d.h", "sub/e.h"} {
			source += "#include " + quotes[:1] + name + quotes[1:] + "\n"
		}
		clean(t, answer(t, protocol.Request{
			Op: protocol.OpCompile, Dir: dir, Options: `-I "./my dir" -I -w -I absent`,
			Source: []byte(source + require("A == 1 && B == 2 && C == 3 && D == 4 && E == 5")),
			Headers: []protocol.Header{
				{Name: "a.h", Source: []byte("#define A 1")},
				{Name: "a.h", Source: []byte("#error")},
				{Name: "sub/e.h", Source: []byte(`#include "../other/f.h"`)},
				{Name: "./other/f.h", Source: []byte("#define E 5")},
			},
		}))
	}
}

func TestPragmaOnceKnowsAFileByAnyPath(t *testing.T) {
	dir := tree(t, map[string]string{"inc/once.h": "#pragma once\nconstant int n = 1;"})
	source := "#include \"once.h\"\n#include \"inc/../inc/once.h\"\n#include \"" + dir + "/inc/once.h\""
	clean(t, answer(t, protocol.Request{Op: protocol.OpBuild, Dir: dir, Options: "-I inc", Source: []byte(source)}))
}

func TestReplyListsWhatItDependsOn(t *testing.T) {
	dir := tree(t, map[string]string{"first/other.h": "", "second/h.h": "// text"})
	reply := answer(t, protocol.Request{
		Op: protocol.OpBuild, Dir: dir, Options: "-I none -I first -I second", Source: []byte(`#include "h.h"`),
	})
	for _, want := range []protocol.File{
		{Path: "none", State: protocol.FileMissing},
		{Path: "first/h.h", State: protocol.FileMissing},
		{Path: "second/h.h", State: protocol.FileRead, Digest: sha256.Sum256([]byte("// text"))},
	} {
		if !slices.Contains(reply.Files, want) {
			t.Errorf("%v lacks %v", reply.Files, want)
		}
	}
	if files := build(t, "kernel void k(void) {}", "").Files; len(files) != 0 {
		t.Errorf("a source without headers depends on %v", files)
	}
}

func TestAPipeIsNotAHeader(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe.h"), 0o600); err != nil {
		t.Fatal(err)
	}
	fails(t, answer(t, protocol.Request{Op: protocol.OpBuild, Dir: dir, Source: []byte(`#include "pipe.h"`)}), "pipe.h")
}

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"trefoil/internal/abi"
	"trefoil/internal/program"
)

const twoKernels = `kernel void copy(global int *to, global const int *from, int n) {
    if (get_global_id(0) < n) to[get_global_id(0)] = from[get_global_id(0)];
}
kernel void count(global int *counts, global const int *index) {
    int i = get_global_id(0);
    counts[i] = index[index[i]];
    printf("%d\n", i);
}
`

// onSource runs the built tool in a folder where a.cl holds a source, and returns the folder too.
func onSource(t *testing.T, source string, args ...string) (output, dir string, err error) {
	t.Helper()
	dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.cl"), []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	tool, err := filepath.Abs("../../build/bin/trefoil")
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command(tool, args...)
	command.Dir = dir
	text, err := command.CombinedOutput()
	return string(text), dir, err
}

func TestBuildWritesABinary(t *testing.T) {
	output, dir, err := onSource(t, twoKernels, "build", "a.cl", "-o", "a.bin", "--options", "-D count=total")
	if err != nil || output != "" {
		t.Fatal(err, output)
	}
	content, _ := os.ReadFile(filepath.Join(dir, "a.bin"))
	prog, err := program.Decode(content)
	if err != nil || len(prog.Kernels) != 2 || prog.Kernels[1].Name != "total" {
		t.Error(err, prog)
	}
}

func TestBuildNamesTheFileAtFault(t *testing.T) {
	output, _, err := onSource(t, "\nint f(void) { return missing; }", "build", "a.cl")
	if err == nil || !strings.HasPrefix(output, "a.cl:2:22: error: use of undeclared identifier") {
		t.Error(err, output)
	}
}

func TestExplainGivesLines(t *testing.T) {
	output, _, err := onSource(t, twoKernels, "explain", "a.cl", "--cpu", "x86-64-v3", "--json")
	var all []explanation
	if err != nil || json.Unmarshal([]byte(output), &all) != nil || len(all) != 2 {
		t.Fatal(err, output)
	}
	if all[0].Width < 8 || len(all[0].Remarks) != 0 {
		t.Errorf("a plain copy: %+v", all[0])
	}
	kinds := map[int]string{}
	for _, one := range all[1].Remarks {
		kinds[one.Line], _, _ = strings.Cut(one.What, ":")
	}
	if kinds[6] != "gather" || kinds[7] == "" {
		t.Errorf("want a gather on line 6 and a remark on line 7: %+v", all[1])
	}
}

func TestExplainFlags(t *testing.T) {
	for flags, want := range map[string]string{
		"-k copy --cpu x86-64-v3 --asm -l 64 --arg n=100": "ymm",
		"-k copy --ir":         "@" + abi.EntrySymbol,
		"-k copy --after link": "; copy after link",
		"-k absent":            "has no kernel absent",
		"--cpu z80":            "x86-64-v3",
		"--after lunch":        "link",
		"-l 0":                 "--local takes",
		"--assume luck":        "--assume takes",
		"--arg n=x":            "--arg n",
		"--arg size=1":         "no kernel has an argument size",
		"--arg to=1":           "int* is not an integer",
	} {
		output, _, _ := onSource(t, twoKernels, append([]string{"explain", "a.cl"}, strings.Fields(flags)...)...)
		if !strings.Contains(output, want) {
			t.Errorf("%s: want %q in:\n%.1000s", flags, want, output)
		}
	}
}

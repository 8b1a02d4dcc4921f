package cpu_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trefoil/compiler/cpu"
	"trefoil/compiler/llvm"
	"trefoil/compiler/pass"
)

var update = flag.Bool("update", false, "rewrite testdata/*.diff")

var settingsLine = regexp.MustCompile(`(?m)^; with: (.*)`)

// forEachSample reads testdata/PASS.ll for each pass. That is a source for compile. Its first comment says what it
// shows, and a line "; with: WORD..." may give settings.
func forEachSample(t *testing.T, test func(t *testing.T, name, source, settings string)) {
	for _, name := range cpu.PassNames(false) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile("testdata/" + name + ".ll")
			if err != nil {
				t.Fatal("each pass needs a sample:", err)
			}
			settings := ""
			if line := settingsLine.FindSubmatch(source); line != nil {
				settings = string(line[1])
			}
			test(t, name, string(source), settings)
		})
	}
}

func TestEachSampleBelongsToOnePass(t *testing.T) {
	names := slices.Sorted(slices.Values(cpu.PassNames(false)))
	if len(slices.Compact(slices.Clone(names))) != len(names) {
		t.Errorf("two passes have one name: %v", names)
	}
	paths, _ := filepath.Glob("testdata/*.*")
	for _, path := range paths {
		if !slices.Contains(names, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))) {
			t.Errorf("there is no pass for %s", path)
		}
	}
}

// Each pass runs with no optional one but those that its sample names. testdata/PASS.diff holds what it changes.
func TestPasses(t *testing.T) {
	forEachSample(t, func(t *testing.T, name, source, settings string) {
		settings = "-" + strings.Join(cpu.PassNames(true), " -") + " " + settings
		if isOptional(name) {
			settings += " " + name
		}
		got, path := changesOf(t, name, source, settings), "testdata/"+name+".diff"
		if got == "" {
			t.Fatal("the pass changes nothing")
		}
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, _ := os.ReadFile(path)
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s differs; -update rewrites it (-want +got):\n%s", path, diff)
		}
	})
}

func TestCompilationIsDeterministic(t *testing.T) {
	forEachSample(t, func(t *testing.T, _, source, settings string) {
		settings = "-unroll-and-jam -scalar-epilogue " + settings // they are slow, so only a few samples have them
		first := codeOf(t, source, settings)
		for range 3 {
			if !bytes.Equal(codeOf(t, source, settings).Object, first.Object) {
				t.Fatal("two objects differ")
			}
		}
	})
}

func changesOf(t *testing.T, name, source, settings string) string {
	context := llvm.NewContext()
	defer context.Dispose()
	program, _, _ := strings.Cut(source, libraryMark)
	m, err := context.Parse([]byte(moduleText(program)))
	if err != nil {
		t.Fatal(err)
	}
	var d dumper
	before, after := d.dump(m, nil), []string(nil)
	compile(t, source, settings, cpu.Hooks{AfterPass: func(ran string, unit pass.Unit) {
		if ran == name {
			after = d.dump(unit.IR(), unit.Notes())
		} else if after == nil {
			before = d.dump(unit.IR(), unit.Notes())
		}
	}})
	if after == nil {
		t.Fatal("the pass has not run")
	}
	return renumber(diffLines(before, after))
}

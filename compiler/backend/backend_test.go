package backend

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"trefoil/compiler/llvm"
	"trefoil/compiler/widen"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

var update = flag.Bool("update", false, "rewrite the expected IR")

type noLibrary struct{}

func (noLibrary) Link(llvm.Module) error { return nil }

// compile builds the kernel k of a file, which takes two buffers and a number, for groups of 32.
func compile(t *testing.T, source []byte, hooks Hooks) *protocol.Code {
	context := llvm.NewContext()
	defer context.Dispose()
	m, err := context.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	code, err := Compile(m, Job{
		Kernel: &program.Kernel{Name: "k", Uses: program.UsesGroups, Args: []program.Arg{
			{Kind: program.ArgGlobal, Size: 8}, {Kind: program.ArgGlobal, Offset: 8, Size: 8}, {Offset: 16, Size: 4},
		}},
		Variant: protocol.Assumptions{LocalSize: [3]uint32{32, 1, 1}, IDs32: true, Offsets32: true, NoAlias: true},
		Target:  protocol.Target{CPU: "x86-64-v3", VectorBytes: 32},
		Library: noLibrary{}, Passes: Switches{Verify: true, Off: map[string]bool{"scalar": true, "tiles": true, "stragglers": true}}, Hooks: hooks,
	})
	if err != nil {
		t.Fatal(err)
	}
	return code
}

var (
	heading = regexp.MustCompile(`^; (\w+) in @(\S+):`)
	// What LLVM adds by itself, and spells differently in each version.
	noise = regexp.MustCompile(`(?m) +; preds = .*|, align \d+|, ![\w.]+ !\d+| #\d+|\b(nuw|nsw|nneg|samesign|inbounds) `)
)

func bodyOf(f llvm.Value) string {
	_, body, _ := strings.Cut(f.String(), "{\n")
	return noise.ReplaceAllString(strings.TrimSuffix(body, "}\n"), "")
}

func forEachSample(t *testing.T, test func(t *testing.T, path string, source []byte)) {
	expected, _ := filepath.Glob("testdata/*.out.ll")
	if len(expected) == 0 {
		t.Fatal("there are no samples")
	}
	for _, path := range expected {
		source, err := os.ReadFile(strings.Replace(path, ".out", "", 1))
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, source) })
	}
}

// A sample's first line names a pass, and the functions to show after it.
func TestPasses(t *testing.T) {
	forEachSample(t, func(t *testing.T, path string, source []byte) {
		var got strings.Builder
		names := heading.FindSubmatch(source)
		compile(t, source, Hooks{AfterPass: func(pass string, m llvm.Module) {
			for _, f := range m.Functions() {
				if pass == string(names[1]) && strings.HasPrefix(f.Name(), string(names[2])) {
					got.WriteString("; " + f.Name() + "\n" + bodyOf(f))
				}
			}
		}})
		if *update {
			if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, _ := os.ReadFile(path)
		if diff := cmp.Diff(string(want), got.String()); diff != "" || got.Len() == 0 {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestCompilationIsDeterministic(t *testing.T) {
	forEachSample(t, func(t *testing.T, _ string, source []byte) {
		first := compile(t, source, Hooks{})
		for range 3 {
			if !bytes.Equal(compile(t, source, Hooks{}).Object, first.Object) {
				t.Fatal("two objects differ")
			}
		}
	})
}

// assembly returns the code of a kernel whose loop computes %next from %x, as its counter %i steps by %n.
func assembly(t *testing.T, body string) (text string) {
	compile(t, []byte(`declare i64 @__global_id_0() memory(none)
define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
start:
  %id = call i64 @__global_id_0()
  %first = trunc i64 %id to i32
  br label %loop
loop:
  %i = phi i32 [ %first, %start ], [ %further, %loop ]
  %x = phi i32 [ %first, %start ], [ %next, %loop ]
`+body+`
  %further = add i32 %i, %n
  %again = icmp ult i32 %further, 1000000
  br i1 %again, label %loop, label %end
end:
  %own = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %next, ptr addrspace(1) %own
  ret void
}`), Hooks{Assembly: func(code []byte) { text = string(code) }})
	return text
}

func TestOnlyALoadThatTakesLongStepsIsPrefetched(t *testing.T) {
	for index, want := range map[string]bool{"%i": true, "%x": false} {
		code := assembly(t, `%at = getelementptr i32, ptr addrspace(1) %in, i32 `+index+`
  %loaded = load i32, ptr addrspace(1) %at
  %next = add i32 %x, %loaded`)
		if got := strings.Contains(code, "prefetch"); got != want {
			t.Errorf("with the index %s, prefetching is %t", index, got)
		}
	}
}

func TestOnlyAFewConstantsLeaveTheirLoop(t *testing.T) {
	for count, want := range map[int]bool{3: true, mostHoistedConstants: false} {
		body := "%x0 = add i32 %x, 1\n"
		for i := range count {
			body += fmt.Sprintf("%%y%d = mul i32 %%x%[1]d, %%x%[1]d\n%%x%d = xor i32 %%y%[1]d, %[3]d\n", i, i+1, 1000+i)
		}
		code := assembly(t, body+fmt.Sprintf("%%next = add i32 %%x%d, %%i", count))
		inLoop := code[strings.Index(code, "vpmulld"):strings.LastIndex(code, "vpmulld")]
		if got := !strings.Contains(inLoop, "(%rip)"); got != want {
			t.Errorf("with %d constants, hoisting is %t", count, got)
		}
	}
}

// Breaks: loops/struct
func TestTheCopyOfAStructHasRoomForAWholeTable(t *testing.T) {
	var entry string
	compile(t, []byte(`define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr byval([4 x i8]) %s) {
  %word = load i32, ptr %s
  store i32 %word, ptr addrspace(1) %out
  ret void
}`), Hooks{AfterPass: func(pass string, m llvm.Module) {
		if pass == "loops" {
			entry = m.String()
		}
	}})
	if want := fmt.Sprintf("alloca [%d x i8]", 4+widen.LargestTable); !strings.Contains(entry, want) {
		t.Errorf("there is no %s in\n%s", want, entry)
	}
}

func TestSwitchesKeepTheValidWords(t *testing.T) {
	got, err := ParseSwitches("-widen,-barriers,verify")
	if diff := cmp.Diff(Switches{Off: map[string]bool{"widen": true}, Verify: true}, got); diff != "" {
		t.Error(diff)
	}
	if err == nil || !strings.Contains(err.Error(), `ignoring "-barriers"`) {
		t.Errorf("the error is %v", err)
	}
}

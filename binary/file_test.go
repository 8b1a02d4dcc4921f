package binary

import (
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"trefoil/cl"
)

func sampleProgram() *Program {
	bitcode := []byte("bitcode")
	return &Program{
		Kind: Executable, Bitcode: bitcode, Digest: sha256.Sum256(bitcode), Initializer: &Kernel{},
		Kernels: []Kernel{{
			Name: "k", ArgsSize: 16, RequiredSize: [3]uint32{8, 1, 1},
			Args: []Arg{{Name: "a", Kind: ArgGlobal, Size: 8, Const: true}, {Offset: 8, Size: 4}},
		}},
	}
}

func TestAProgramSurvivesEncoding(t *testing.T) {
	got, err := Decode(sampleProgram().Encode())
	if diff := cmp.Diff(sampleProgram(), got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestUnknownFieldsAreSkipped(t *testing.T) {
	later := Marshal(struct{ AddedLater []string }{[]string{"value"}})
	if _, err := Decode(frame(append(later, Marshal(sampleProgram())...))); err != nil {
		t.Error(err)
	}
}

func TestARefusalSaysWhy(t *testing.T) {
	edited := func(edit func(*Program)) []byte {
		p := sampleProgram()
		edit(p)
		return p.Encode()
	}
	later := sampleProgram().Encode()
	later[len(magic)] = FormatVersion + 1
	for reason, data := range map[string][]byte{
		"this release reads": later,
		"checksum":           append(sampleProgram().Encode(), 0),
		"made with LLVM":     edited(func(p *Program) { p.LLVMVersion = LLVMVersion + 1 }),
		"kind of program":    edited(func(p *Program) { p.Kind = 3 }),
		"digest":             edited(func(p *Program) { p.Bitcode = nil }),
		"no proper slot":     edited(func(p *Program) { p.Kernels[0].Args[1].Offset = 1<<32 - 2 }),
		`kernel "block"`:     edited(func(p *Program) { p.Blocks = []Kernel{{Name: "block", Args: []Arg{{Size: 8}}}} }),
		"empty local size":   edited(func(p *Program) { p.Kernels[0].RequiredSize = [3]uint32{8, 0, 1} }),
		"take":               edited(func(p *Program) { p.Kernels[0].ArgsSize = 1 << 31 }),
	} {
		if _, err := Decode(data); !errors.Is(err, cl.InvalidBinary) || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want CL_INVALID_BINARY with %q", err, reason)
		}
	}
}

// FuzzDecode also gives each input a right checksum, so that it reaches the payload's parser.
func FuzzDecode(f *testing.F) {
	f.Add(Marshal(sampleProgram()))
	samples, _ := filepath.Glob("../tests/program/samples/*/*.bin")
	for _, path := range samples {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
		f.Add(data[headerSize:])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		checkDecoding(t, data)
		checkDecoding(t, frame(data))
	})
}

func checkDecoding(t *testing.T, data []byte) {
	p, err := Decode(data)
	if err != nil {
		if !errors.Is(err, cl.InvalidBinary) {
			t.Fatal(err)
		}
		return
	}
	again, err := Decode(p.Encode())
	if diff := cmp.Diff(p, again, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
}

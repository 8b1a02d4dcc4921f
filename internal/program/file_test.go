package program

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"trefoil/cl"
	"trefoil/internal/codec"
)

func sampleProgram() *Binary {
	bitcode := []byte("bitcode")
	return &Binary{
		Kind: Executable, Bitcode: bitcode, Digest: sha256.Sum256(bitcode), Initializer: &Kernel{},
		Kernels: []Kernel{{
			Name: "k", ArgsSize: 16, RequiredSize: [3]uint32{8, 1, 1},
			Args: []Arg{{Name: "a", Kind: ArgGlobal, Size: 8, Const: true}, {Offset: 8, Size: 4}},
		}},
	}
}

func TestEncodingRoundTrips(t *testing.T) {
	got, err := Decode(sampleProgram().Encode())
	if diff := cmp.Diff(sampleProgram(), got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestUnknownFieldsAreSkipped(t *testing.T) {
	later := codec.Marshal(struct{ AddedLater []string }{[]string{"value"}})
	if _, err := Decode(frame(append(later, codec.Marshal(sampleProgram())...))); err != nil {
		t.Error(err)
	}
}

func TestARefusalSaysWhy(t *testing.T) {
	edited := func(edit func(*Binary)) []byte {
		p := sampleProgram()
		edit(p)
		return p.Encode()
	}
	later := sampleProgram().Encode()
	later[len(magic)] = FormatVersion + 1
	for reason, data := range map[string][]byte{
		"this release reads": later,
		"checksum":           append(sampleProgram().Encode(), 0),
		"made with LLVM":     edited(func(p *Binary) { p.LLVMVersion = LLVMVersion + 1 }),
		"kind of program":    edited(func(p *Binary) { p.Kind = 3 }),
		"digest":             edited(func(p *Binary) { p.Bitcode = nil }),
		"no proper slot":     edited(func(p *Binary) { p.Kernels[0].Args[1].Offset = 1<<32 - 2 }),
		`kernel "block"`:     edited(func(p *Binary) { p.Blocks = []Kernel{{Name: "block", Args: []Arg{{Size: 8}}}} }),
		"empty local size":   edited(func(p *Binary) { p.Kernels[0].RequiredSize = [3]uint32{8, 0, 1} }),
		"take":               edited(func(p *Binary) { p.Kernels[0].ArgsSize = 1 << 31 }),
	} {
		if _, err := Decode(data); !errors.Is(err, cl.InvalidBinary) || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want CL_INVALID_BINARY with %q", err, reason)
		}
	}
}

// FuzzDecode also gives each input a right checksum, so that it reaches the payload's parser.
func FuzzDecode(f *testing.F) {
	f.Add(codec.Marshal(sampleProgram()))
	samples, _ := filepath.Glob("../../tests/program/samples/*/*.bin")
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

// A field without a tag would be stored under its Go name, and renaming it would lose what users have stored.
func TestEveryStoredFieldHasATag(t *testing.T) {
	var visit func(reflect.Type)
	visit = func(stored reflect.Type) {
		switch stored.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array:
			visit(stored.Elem())
		case reflect.Struct:
			for field := range stored.Fields() {
				if field.Tag.Get("codec") == "" {
					t.Errorf("%s.%s has no tag", stored, field.Name)
				}
				visit(field.Type)
			}
		}
	}
	visit(reflect.TypeFor[Binary]())
}

// Encoding a sample again gives its bytes only if every field in it was recognized.
func TestStoredSamplesAreReadWhole(t *testing.T) {
	samples, _ := filepath.Glob("../../tests/program/samples/v1*/*.bin")
	if len(samples) == 0 {
		t.Fatal("there are no samples")
	}
	for _, path := range samples {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if p, err := Decode(data); err != nil || !bytes.Equal(p.Encode(), data) {
			t.Errorf("%s changes when it is read and written: %v", path, err)
		}
	}
}

package trace

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func mustCreate(t *testing.T, name string) *file {
	t.Helper()
	f, err := create(name)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func read(t *testing.T, name string) []record {
	t.Helper()
	var timeline struct{ TraceEvents []record }
	text, err := os.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(text, &timeline)
	}
	if err != nil {
		t.Fatal(err)
	}
	return timeline.TraceEvents
}

func TestTheFileIsWholeAfterEachWrite(t *testing.T) {
	const awkward = "a \"b\" \\ \n]}"
	name := filepath.Join(t.TempDir(), "my trace.json")
	f := mustCreate(t, name)
	for want := range 3 {
		if got := read(t, name); len(got) != 2*want || want > 0 && got[0].Name != awkward {
			t.Errorf("after %d writes: %v", want, got)
		}
		f.write([]record{{Name: awkward}, {Name: "second"}})
	}
}

func TestASecondWriterGetsAFileOfItsOwn(t *testing.T) {
	name := filepath.Join(t.TempDir(), "trace")
	first := mustCreate(t, name)
	first.write([]record{{Name: "first"}})
	second := mustCreate(t, name)
	second.write([]record{{Name: "second"}})
	first.write([]record{{Name: "third"}})
	if a, b := read(t, name), read(t, fmt.Sprintf("%s.%d", name, os.Getpid())); len(a) != 2 || len(b) != 1 {
		t.Errorf("got %v and %v", a, b)
	}
}

package backend

import (
	"slices"
	"strings"

	"github.com/pkg/errors"
)

// Switches changes how the passes run.
type Switches struct {
	Off    map[string]bool
	Verify bool // check the IR after each pass
	Audit  bool // test each conclusion at run time
}

// ParseSwitches reads a list such as "-widen,verify". It keeps the valid words of a faulty list.
func ParseSwitches(list string) (Switches, error) {
	s := Switches{Off: map[string]bool{}}
	valid := []string{"audit", "verify"}
	for _, p := range passes {
		if p.optional {
			valid = append(valid, "-"+p.name)
		}
	}
	var err error
	for word := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		switch {
		case !slices.Contains(valid, word):
			err = errors.Errorf("ignoring %q in TREFOIL_PASSES: it must be one of %s", word, strings.Join(valid, ", "))
		case word == "audit":
			s.Audit = true
		case word == "verify":
			s.Verify = true
		default:
			s.Off[word[1:]] = true
		}
	}
	return s, err
}

// PassNames lists the passes in their order.
func PassNames() []string {
	names := make([]string, len(passes))
	for i, p := range passes {
		names[i] = p.name
	}
	return names
}

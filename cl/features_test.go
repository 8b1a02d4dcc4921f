package cl

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheManualListsWhatTheDeviceReports(t *testing.T) {
	page, err := os.ReadFile("../docs/features.md")
	if err != nil {
		t.Fatal(err)
	}
	var listed, reported []string
	for _, match := range regexp.MustCompile("`((?:cl|__opencl_c)_\\w+)`").FindAllSubmatch(page, -1) {
		listed = append(listed, string(match[1]))
	}
	for _, f := range slices.Concat(Extensions, Features) {
		reported = append(reported, f.Name)
	}
	slices.Sort(listed)
	slices.Sort(reported)
	if diff := cmp.Diff(reported, slices.Compact(listed)); diff != "" {
		t.Errorf("-reported +listed:\n%s", diff)
	}
}

// OpenCV 4.6 assumes that a device has no extensions if their list does not fit its buffer.
func TestTheListOfExtensionsIsShort(t *testing.T) {
	size := 0
	for _, f := range Extensions {
		size += len(f.Name) + 1
	}
	if size > 1000 {
		t.Errorf("the list takes %d bytes", size)
	}
}

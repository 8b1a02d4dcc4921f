package spirv

import (
	"testing"

	"trefoil/binary/il"
)

func TestReportedCapabilitiesHaveTheGrammarsNumbers(t *testing.T) {
	for number, name := range il.Capabilities {
		if capabilityNames[number] != name {
			t.Errorf("capability %d is %q, not %q", number, capabilityNames[number], name)
		}
	}
}

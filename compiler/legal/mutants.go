//go:build mutants

package legal

import (
	"os"
	"strings"
)

var broken = os.Getenv("TREFOIL_BREAK") + ":"

func (c Condition) isBroken() bool { return strings.HasPrefix(string(c), broken) }

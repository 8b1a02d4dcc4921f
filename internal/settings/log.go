package settings

import (
	"fmt"
	"sync"
	"syscall"
)

// Level is a value of TREFOIL_LOG. Each includes those before it.
type Level int

// The levels.
const (
	Error Level = iota
	Info
	Debug
)

var level = sync.OnceValue(func() Level { return Level(Choice("TREFOIL_LOG", "error", "info", "debug")) })

// Enabled reports whether messages of this level are written.
func (l Level) Enabled() bool { return l <= level() }

// Logf writes a line to standard error, if the level is enabled.
func (l Level) Logf(format string, args ...any) {
	if l.Enabled() {
		Warnf(format, args...)
	}
}

// Warnf writes a line to standard error, whatever the level.
// It bypasses os.Stderr, which would end the application if the reader of its pipe had gone.
func Warnf(format string, args ...any) {
	_, _ = syscall.Write(syscall.Stderr, fmt.Appendf(nil, "trefoil: "+format+"\n", args...))
}

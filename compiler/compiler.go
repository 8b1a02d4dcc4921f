// Package compiler answers the library's requests. It runs in a process of its own, never in an
// application's.
//
// It may import binary and the packages below it.
package compiler

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"

	"github.com/pkg/errors"

	"trefoil/compiler/archive"
	"trefoil/compiler/backend"
	"trefoil/compiler/frontend"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

// Compiler answers requests, from any number of goroutines.
type Compiler struct {
	builtins *archive.Archive
	switches backend.Switches
	warning  string // about a setting
	recent   recent
}

// Executable returns the path of the running program, also where /proc is not mounted.
func Executable() (string, error) {
	prog, err := os.Executable()
	if err == nil {
		return prog, nil
	}
	if prog, err = exec.LookPath(os.Args[0]); err == nil {
		prog, err = filepath.EvalSymlinks(prog)
	}
	if err != nil {
		return "", err
	}
	return filepath.Abs(prog)
}

// New returns a compiler with the built-ins that are installed beside the running program.
func New() (*Compiler, error) {
	prog, err := Executable()
	if err != nil {
		return nil, errors.WithStack(err)
	}
	builtins, err := archive.Open(filepath.Join(filepath.Dir(prog), "../lib/trefoil/builtins.pack"))
	if err != nil {
		return nil, errors.Wrap(err, "the built-in functions are not installed")
	}
	c := &Compiler{builtins: builtins}
	if c.switches, err = backend.ParseSwitches(os.Getenv("TREFOIL_PASSES")); err != nil {
		c.warning = err.Error()
	}
	return c, nil
}

// Answer carries out one request. A panic fails only that request.
func (c *Compiler) Answer(request *protocol.Request) (reply *protocol.Reply) {
	defer func() {
		if cause := recover(); cause != nil {
			log := fmt.Sprintf("internal compiler error: %v\n%s", cause, debug.Stack())
			reply = &protocol.Reply{ID: request.ID, Status: protocol.StatusFailed, Log: log}
		}
		reply.Warning = c.warning
	}()
	if request.Op == protocol.OpCode || request.Op == protocol.OpData {
		return c.answerWithCode(request)
	}
	reply = frontend.Run(request, c.builtins)
	if p := reply.Program; p != nil && p.Kind == program.Executable {
		c.recent.add(p.Digest, p.Bitcode)
	}
	return reply
}

func (c *Compiler) answerWithCode(request *protocol.Request) *protocol.Reply {
	code, err := c.Generate(request, Hooks{})
	switch {
	case errors.Is(err, errForgotten):
		return &protocol.Reply{ID: request.ID, Status: protocol.StatusNeedBitcode}
	case err != nil:
		return &protocol.Reply{ID: request.ID, Status: protocol.StatusFailed, Log: fmt.Sprintln("error:", err)}
	}
	return &protocol.Reply{ID: request.ID, Code: code}
}

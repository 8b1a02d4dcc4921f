// Package frontend turns source into programs: it reads options, runs Clang, links, finds what cannot
// run, and describes the kernels. It also extracts single kernels from an executable for the backend.
//
// It may import cl, program, protocol, compiler/archive, compiler/clang, compiler/llvm and compiler/spirv.
package frontend

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/pkg/errors"

	"trefoil/compiler/archive"
	"trefoil/compiler/llvm"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

// The address spaces of spir64 that the front end tells apart.
const (
	globalSpace   = 1
	constantSpace = 2
	localSpace    = 3
)

// errLogged is a failure that Clang has explained in the log.
var errLogged = errors.New("the source has errors")

// A compilation is the state of one request.
type compilation struct {
	*protocol.Request
	builtins *archive.Archive
	options  options
	context  llvm.Context

	log   strings.Builder
	reply protocol.Reply
}

// A unit is a compiled or linked module that is not yet a program.Binary.
type unit struct {
	llvm.Module
	nonUniform bool
}

// Run answers a request to build, compile or link.
func Run(request *protocol.Request, builtins *archive.Archive) *protocol.Reply {
	c := &compilation{Request: request, builtins: builtins, reply: protocol.Reply{ID: request.ID}}
	var err error
	if c.options, err = parseOptions(request.Options, request.Op); err != nil {
		c.fail(protocol.StatusBadOptions, err)
	} else if c.reply.Program, err = c.run(); err != nil {
		c.fail(protocol.StatusFailed, err)
	}
	c.reply.Log = c.log.String()
	return &c.reply
}

func (c *compilation) fail(status protocol.Status, err error) {
	c.reply.Status = status
	if errors.Is(err, errLogged) {
		return
	}
	if _, placed := err.(diagnostics); !placed { //nolint:errorlint // a wrapped list has lost its form
		c.log.WriteString("error: ")
	}
	fmt.Fprintln(&c.log, err)
}

func (c *compilation) run() (*program.Binary, error) {
	c.context = llvm.NewContext()
	defer c.dispose()
	load := c.compile
	if len(c.Inputs) > 0 {
		load = c.link
	} else if len(c.IL) > 0 {
		load = c.translate
	}
	u, err := load()
	if err != nil {
		return nil, err
	}
	prog := &program.Binary{Kind: c.resultKind(), LLVMVersion: llvm.Version, NonUniform: u.nonUniform}
	if prog.Kind == program.Executable {
		if err := finish(u.Module, prog, c.builtins); err != nil {
			return nil, err
		}
	}
	prog.Bitcode = u.Bitcode()
	prog.Digest = sha256.Sum256(prog.Bitcode)
	return prog, nil
}

func (c *compilation) dispose() {
	// A Clang that was stopped at a limit still uses the context.
	if !c.reply.NeedsRestart {
		c.context.Dispose()
	}
}

func (c *compilation) isLinkedLater() bool { return c.resultKind() != program.Executable }

func (c *compilation) resultKind() program.Kind {
	switch {
	case c.Op == protocol.OpCompile:
		return program.CompiledObject
	case c.options.has(createLibrary):
		return program.Library
	}
	return program.Executable
}

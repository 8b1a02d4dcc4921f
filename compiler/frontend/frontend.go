// Package frontend turns source into programs: it reads options, runs Clang, links, finds what cannot
// run, and describes the kernels. It also takes an executable apart again for the backend.
//
// It may import binary, cl, compiler/clang, compiler/llvm, compiler/archive and compiler/spirv.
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

// A job is one request under way.
type job struct {
	*protocol.Request
	builtins *archive.Archive
	options  options
	context  llvm.Context

	log   strings.Builder
	reply protocol.Reply
}

// A unit is a module on its way to being a program.
type unit struct {
	llvm.Module
	nonUniform bool
}

// Run answers a request to build, compile or link.
func Run(request *protocol.Request, builtins *archive.Archive) *protocol.Reply {
	j := &job{Request: request, builtins: builtins, reply: protocol.Reply{ID: request.ID}}
	var err error
	if j.options, err = parseOptions(request.Options, request.Op); err != nil {
		j.fail(protocol.StatusBadOptions, err)
	} else if j.reply.Program, err = j.run(); err != nil {
		j.fail(protocol.StatusFailed, err)
	}
	j.reply.Log = j.log.String()
	return &j.reply
}

func (j *job) fail(status protocol.Status, err error) {
	j.reply.Status = status
	if errors.Is(err, errLogged) {
		return
	}
	if _, placed := err.(faults); !placed { //nolint:errorlint // a wrapped list has lost its form
		j.log.WriteString("error: ")
	}
	fmt.Fprintln(&j.log, err)
}

func (j *job) run() (*program.Binary, error) {
	j.context = llvm.NewContext()
	defer j.dispose()
	load := j.compile
	if len(j.Inputs) > 0 {
		load = j.link
	} else if len(j.IL) > 0 {
		load = j.translate
	}
	u, err := load()
	if err != nil {
		return nil, err
	}
	prog := &program.Binary{Kind: j.resultKind(), LLVMVersion: llvm.Version, NonUniform: u.nonUniform}
	if prog.Kind == program.Executable {
		if err := finish(u.Module, prog, j.builtins); err != nil {
			return nil, err
		}
	}
	prog.Bitcode = u.Bitcode()
	prog.Digest = sha256.Sum256(prog.Bitcode)
	return prog, nil
}

func (j *job) dispose() {
	// A Clang that was left halfway still holds the context.
	if !j.reply.NeedsRestart {
		j.context.Dispose()
	}
}

func (j *job) isLinkedLater() bool { return j.resultKind() != program.Executable }

func (j *job) resultKind() program.Kind {
	switch {
	case j.Op == protocol.OpCompile:
		return program.CompiledObject
	case j.options.has(createLibrary):
		return program.Library
	}
	return program.Executable
}

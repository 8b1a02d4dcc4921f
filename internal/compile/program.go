package compile

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/pkg/errors"

	"trefoil/cl"
	"trefoil/device/cpu/loader"
	"trefoil/internal/abi"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
	"trefoil/internal/reserve"
	"trefoil/internal/settings"
)

// executable is one instance of an executable binary: its variables, and the code that has been loaded for it.
type Program struct {
	binary    *program.Binary
	target    protocol.Target
	variables map[string]loader.Symbol

	mutex    sync.Mutex
	objects  []loadedObject
	released bool
	log      string
}

// Load gives an executable its variables, with their initial values.
func Load(executable *program.Binary, target protocol.Target) (*Program, error) {
	p := &Program{binary: executable, target: target}
	if executable.HasData {
		data, _, err := p.load(protocol.Request{Op: protocol.OpData})
		if err != nil {
			return nil, cl.OutOfResources.Because("cannot create the program's variables: %v", err)
		}
		p.variables = data.Exports
	}
	return p, nil
}

// loadKernel loads one variant of a kernel, which is valid until Release. Each call loads a new copy, and may wait
// for the compiler.
func (p *Program) Function(kernel *program.Kernel, variant protocol.Assumptions) (uintptr, *protocol.Code, error) {
	object, code, err := p.load(protocol.Request{Op: protocol.OpCode, Kernel: kernel, Assumptions: variant})
	if err != nil {
		return 0, nil, p.fail(fmt.Sprintf("cannot compile kernel %s: %v", kernel.Name, err))
	}
	return object.Exports[abi.EntrySymbol].Address, code, nil
}

// fail reports a failure where the user will see it, since a launch has no build log of its own.
func (p *Program) fail(reason string) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if line := reason + "\n"; p.log != line && !p.released {
		p.log = line
		settings.Warnf("%s", reason)
	}
	return cl.OutOfResources.Because("%s", reason)
}

// Log implements core.Executable. It returns the reason for the last failure of loadKernel.
func (p *Program) Log() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.log
}

// Blocks returns the kernels of the blocks that the program enqueues.
func (p *Program) Blocks() []program.Kernel { return p.binary.Blocks }

// Release unmaps the program's code and variables, which nothing may be using.
func (p *Program) Release() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, object := range p.objects {
		object.unload()
	}
	p.objects, p.released = nil, true
}

func (p *Program) load(request protocol.Request) (*loader.Object, *protocol.Code, error) {
	code, err := p.code(request)
	if err != nil {
		return nil, nil, err
	}
	object, err := loadObject(code.Object, request.Kernel, p.variables)
	if err != nil {
		return nil, nil, err
	}
	code.Object = nil
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.released {
		object.unload()
		return nil, nil, errors.New("the program has been released")
	}
	p.objects = append(p.objects, object)
	return object.Object, code, nil
}

func (p *Program) code(request protocol.Request) (*protocol.Code, error) {
	if err := reserve.ProbeAccepted(copiesInTransit * uint64(len(p.binary.Bitcode))); err != nil {
		return nil, err
	}
	request.Digest, request.Target = p.binary.Digest, p.target
	key := keyOf(request)
	if reply := cacheGet(key); reply != nil && reply.Code != nil {
		return reply.Code, nil
	}
	start := time.Now()
	reply, err := server.call(request)
	if err == nil && reply.Status == protocol.StatusNeedBitcode {
		request.Bitcode = p.binary.Bitcode
		reply, err = server.call(request)
	}
	if err != nil {
		return nil, err
	}
	if reply.Status != protocol.StatusOK {
		return nil, errors.New(strings.TrimSpace(reply.Log))
	}
	reply.Code.CompileTime = time.Since(start)
	cachePut(key, reply)
	return reply.Code, nil
}

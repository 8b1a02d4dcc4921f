// Package backend turns a kernel into machine code that runs whole work-groups on vectors. It holds the
// table of passes, chooses how work-items are put into vectors, and wraps the code in loops over them.
//
// It may import binary and cpuid, and of the compiler analysis, audit, check, legal, transform, widen and llvm.
package backend

import (
	"fmt"
	"sync"

	"github.com/pkg/errors"

	"trefoil/compiler/audit"
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
	"trefoil/compiler/widen"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

// Library defines the built-in functions that a module calls.
type Library interface {
	Link(m llvm.Module) error
}

// Hooks let a tool watch code being generated. Any may be nil.
type Hooks struct {
	AfterPass func(pass string, m llvm.Module)
	Assembly  func(text []byte)
	// Remark is told what keeps a source line, or with line 0 the whole kernel, from running at full speed.
	Remark func(file string, line int, what string)
}

// Job asks for one variant of a kernel.
type Job struct {
	Kernel  *program.Kernel
	Variant protocol.Assumptions
	Target  protocol.Target
	Library Library
	Passes  Switches
	Hooks
}

// A compilation is a Job under way. Each pass fills in the fields that later ones need.
type compilation struct {
	Job
	module   llvm.Module
	machine  llvm.Machine
	cpu      widen.CPU
	item     *transform.Item
	layout   layout
	retries  bool         // whether a loop repeats a compare-exchange until it succeeds
	waits    bool         // whether a loop may wait for another group
	streamed map[int]bool // the arguments that are written past the caches
	frame    transform.Frame
	regions  transform.Regions
	entry    llvm.Value
	code     protocol.Code
	skipped  llvm.MachinePasses

	debugging *transform.Debugging // or nil, without -g
	audit     *audit.Log           // or nil
	hasLines  bool                 // the passes do not keep line tables in a form that can be verified
}

var configure = sync.OnceFunc(func() {
	llvm.SetOptions(
		// Of the idioms of loops, only the counting of bits has a vector form. The rest become calls or tables.
		"-disable-loop-idiom-memset", "-disable-loop-idiom-memcpy", "-disable-loop-idiom-strlen",
		"-disable-loop-idiom-wcslen", "-disable-loop-idiom-hashrecognize",
		fmt.Sprint("-pragma-unroll-threshold=", transform.UnrollBudget),
		fmt.Sprint("-unroll-full-max-count=", transform.MostUnrolledTrips),
		"-disable-machine-sink",        // it takes apart the interleaved chains of a tile's parts
		"-dag-maps-huge-region=128",    // the scheduler takes time with the square of this
		"-indvars-widen-indvars=false", // a vector of 64-bit counters takes twice the registers
	)
})

// Compile consumes a module for spir64 that holds the kernel.
func Compile(m llvm.Module, job Job) (*protocol.Code, error) {
	configure()
	machine, err := NewMachine(job.Target)
	if err != nil {
		return nil, err
	}
	defer machine.Dispose()
	c := &compilation{Job: job, module: m, machine: machine, cpu: widen.Describe(machine, int(job.Target.VectorBytes)), layout: layout{lanes: 1}}
	for _, p := range passes {
		if err := c.apply(p); err != nil {
			return nil, errors.Wrapf(err, "in pass %s", p.name)
		}
	}
	if err := c.emit(); err != nil {
		return nil, err
	}
	return &c.code, nil
}

// skips reports whether an optional pass is off.
func (c *compilation) skips(name string) bool { return c.Passes.Off[name] || c.debugging != nil }

func (c *compilation) apply(p pass) error {
	if p.run == nil || p.optional && c.skips(p.name) {
		return nil
	}
	if err := p.run(c); err != nil {
		return err
	}
	if c.AfterPass != nil {
		c.AfterPass(p.name, c.module)
	}
	if c.Passes.Verify && !c.hasLines {
		return c.module.Verify()
	}
	return nil
}

func (c *compilation) emit() (err error) {
	c.module.Context().Skip(c.skipped)
	if c.Assembly != nil {
		text, err := c.machine.Assembly(c.module.Clone())
		if err != nil {
			return err
		}
		c.Assembly(text)
	}
	c.code.Object, err = c.machine.Object(c.module)
	return err
}

func (c *compilation) remark(inst llvm.Value, what string) {
	switch {
	case c.Remark == nil:
	case inst.IsNil():
		c.Remark("", 0, what)
	default:
		c.Remark(inst.FileName(), inst.Line(), what)
	}
}

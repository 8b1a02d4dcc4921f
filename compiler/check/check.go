package check

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

// checks has a row for each kind of error. A row has one hook or both.
var checks = []struct {
	atAccess func(*checker, *access) // for each read or write of memory
	atKernel func(*checker)          // once, after those
}{
	{atAccess: (*checker).checkBounds},
	{atAccess: (*checker).checkRace},
	{atKernel: (*checker).checkBarriers},
}

type checker struct {
	llvm.Builder
	module    llvm.Module
	kernel    llvm.Value
	code      []llvm.Value // its instructions, before any was added
	info      *program.Kernel
	checks    *protocol.Checks
	int, long llvm.Type

	origins       map[llvm.Value]origin
	unknown, null origin
	escaped       []llvm.Value // the objects that a pointer loaded from memory may point into
	openPhis      []llvm.Value
}

// Instrument adds the checks to a kernel that calls only primitives and intrinsics.
func Instrument(kernel llvm.Value, info *program.Kernel) *protocol.Checks {
	context := kernel.Type().Context()
	c := &checker{
		Builder: context.NewBuilder(), module: kernel.Module(), kernel: kernel, info: info, checks: &protocol.Checks{},
		int: context.Int(32), long: context.Int(64), origins: map[llvm.Value]origin{},
	}
	defer c.Dispose()
	c.code = kernel.Instructions()
	c.addObjects()
	var accesses []access
	for _, inst := range c.code {
		accesses = append(accesses, c.accessesOf(inst)...)
	}
	c.checks.CellBytes = c.cellBytes(accesses)
	for _, a := range accesses {
		for _, check := range checks {
			if check.atAccess != nil {
				check.atAccess(c, &a)
			}
		}
	}
	for _, check := range checks {
		if check.atKernel != nil {
			check.atKernel(c)
		}
	}
	c.closePhis()
	return c.checks
}

// cellBytes returns the granularity of the shadow memory: the largest size that divides the address and the size of
// every access to local memory. It is 0 if there is no such access.
func (c *checker) cellBytes(accesses []access) (size uint64) {
	for _, a := range accesses {
		if c.mayRace(a) && (size == 0 || a.granularity < size) {
			size = a.granularity
		}
	}
	return size
}

func (c *checker) mayRace(a access) bool {
	pointer := a.pointer
	for pointer.Opcode() == llvm.GEP || pointer.Opcode() == llvm.AddrSpaceCast {
		pointer = pointer.Operand(0)
	}
	space := pointer.Type().AddressSpace()
	mayBeLocal := space == localSpace || space == genericSpace
	return mayBeLocal && c.info.Uses&program.UsesGroups != 0 && c.originOf(a.pointer) != c.unknown
}

func (c *checker) checkBounds(a *access) {
	if o := c.originOf(a.pointer); o != c.unknown && (!isWithin(o, a.bytes) || c.mayRace(*a)) {
		c.emit("__check_bounds", c.describe(a)...)
	}
}

func (c *checker) checkRace(a *access) {
	if c.mayRace(*a) && !synchronizes(a.inst) {
		bySubGroup := c.int.Const(int64(min(c.info.Uses&program.UsesSubGroups, 1)))
		c.emit("__check_race", append(c.describe(a), c.Cast(llvm.PtrToInt, a.pointer, c.long),
			c.int.Const(int64(a.action)), c.hashOfWrite(*a), bySubGroup, c.constant(c.checks.CellBytes))...)
	}
}

// describe returns the operands with which a report names an access, and puts the builder before it.
func (c *checker) describe(a *access) []llvm.Value {
	o := c.originOf(a.pointer)
	if a.site.IsNil() {
		a.site = c.site(a.inst, a.action)
	}
	c.Before(a.inst)
	return []llvm.Value{a.site, o[objectPart], o[offsetPart], o[sizePart], a.bytes}
}

// isWithin reports whether an access is in bounds whatever the kernel is given.
func isWithin(o origin, bytes llvm.Value) bool {
	offset, fixedOffset := o[offsetPart].Int()
	size, fixedSize := o[sizePart].Int()
	n, fixedBytes := bytes.Int()
	return fixedOffset && fixedSize && fixedBytes && offset >= 0 && n >= 0 && n <= size-offset
}

// checkBarriers finds divergent barriers. Its calls also divide the run into the epochs that checkRace needs.
func (c *checker) checkBarriers() {
	if c.checks.CellBytes == 0 && !slices.ContainsFunc(c.code, isBarrier) {
		return
	}
	c.Before(c.kernel.Entry().First())
	c.emit("__check_start", c.constant(c.checks.CellBytes))
	end := c.site(c.kernel.Entry().First(), protocol.ActionReturn)
	for _, inst := range c.code {
		c.Before(inst)
		switch {
		case isBarrier(inst):
			c.emit("__check_arrival", c.site(inst, protocol.ActionBarrier))
		case inst.Opcode() == llvm.Ret:
			c.emit("__check_arrival", end)
		case synchronizes(inst):
			c.emit("__check_synchronization")
		}
	}
}

func isBarrier(inst llvm.Value) bool { return inst.CalleeName() == analysis.Barrier }

// site returns the number of a new site, and puts the builder before it.
func (c *checker) site(inst llvm.Value, action protocol.Action) llvm.Value {
	c.Before(inst)
	site := protocol.Site{File: inst.FileName(), Line: uint32(inst.Line()), Action: action}
	c.checks.Sites = append(c.checks.Sites, site)
	return c.int.Const(int64(len(c.checks.Sites) - 1))
}

func (c *checker) emit(name string, args ...llvm.Value) { c.call(name, c.Void(), args...) }

func (c *checker) call(name string, result llvm.Type, args ...llvm.Value) llvm.Value {
	types := make([]llvm.Type, len(args))
	for i, arg := range args {
		types[i] = arg.Type()
	}
	return c.Call(c.module.Declare(name, llvm.Signature(result, types...)), args...)
}

func (c *checker) constant(n uint64) llvm.Value { return c.long.Const(int64(n)) }

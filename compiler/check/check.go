package check

import (
	"slices"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

type checker struct {
	llvm.Builder
	module    llvm.Module
	kernel    llvm.Value
	info      *program.Kernel
	checks    *protocol.Checks
	int, long llvm.Type

	origins       map[llvm.Value]origin
	unknown, null origin
	findable      []llvm.Value // the objects to which a pointer in memory may lead
	openPhis      []llvm.Value
}

// Instrument adds the checks to a kernel that has no other calls than of primitives and intrinsics.
func Instrument(kernel llvm.Value, info *program.Kernel) *protocol.Checks {
	context := kernel.Type().Context()
	c := &checker{
		Builder: context.NewBuilder(), module: kernel.Module(), kernel: kernel, info: info, checks: &protocol.Checks{},
		int: context.Int(32), long: context.Int(64), origins: map[llvm.Value]origin{},
	}
	defer c.Dispose()
	code := kernel.Instructions()
	c.addObjects()
	var accesses []access
	for _, inst := range code {
		accesses = append(accesses, c.accessesOf(inst)...)
	}
	c.checks.CellBytes = c.cellBytes(accesses)
	for _, a := range accesses {
		c.checkAccess(a)
	}
	c.closePhis()
	if c.checks.CellBytes != 0 || slices.ContainsFunc(code, isBarrier) {
		c.checkOrder(code)
	}
	return c.checks
}

// cellBytes returns the largest size of cell that no access to local memory splits, or 0 if there is none.
func (c *checker) cellBytes(accesses []access) (size uint64) {
	for _, a := range accesses {
		if c.mayRace(a) && (size == 0 || a.grain < size) {
			size = a.grain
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
	return (space == localSpace || space == genericSpace) && c.info.Uses&program.UsesGroups != 0 && c.originOf(a.pointer) != c.unknown
}

func (c *checker) checkAccess(a access) {
	o, races := c.originOf(a.pointer), c.mayRace(a)
	if o == c.unknown || isWithin(o, a.bytes) && !races {
		return
	}
	args := []llvm.Value{c.site(a.inst, a.action), o[objectPart], o[offsetPart], o[sizePart], a.bytes}
	c.call("__check_bounds", c.module.Context().Void(), args...)
	if races && !handsOver(a.inst) {
		bySubGroup := min(c.info.Uses&program.UsesSubGroups, 1)
		c.call("__check_race", c.module.Context().Void(), append(args, c.Cast(llvm.PtrToInt, a.pointer, c.long),
			c.int.Const(int64(a.action)), c.hashOfWrite(a), c.int.Const(int64(bySubGroup)), c.constant(c.checks.CellBytes))...)
	}
}

// isWithin reports whether an access is in bounds whatever the kernel is given.
func isWithin(o origin, bytes llvm.Value) bool {
	offset, fixedOffset := o[offsetPart].Int()
	size, fixedSize := o[sizePart].Int()
	n, fixedBytes := bytes.Int()
	return fixedOffset && fixedSize && fixedBytes && offset >= 0 && n >= 0 && n <= size-offset
}

// checkOrder adds the calls that follow a work-group from barrier to barrier.
func (c *checker) checkOrder(code []llvm.Value) {
	void := c.module.Context().Void()
	c.Before(c.kernel.Entry().First())
	c.call("__check_start", void, c.constant(c.checks.CellBytes))
	end := c.site(c.kernel.Entry().First(), protocol.ActionReturn)
	for _, inst := range code {
		c.Before(inst)
		switch {
		case isBarrier(inst):
			c.call("__check_arrival", void, c.site(inst, protocol.ActionBarrier))
		case inst.Opcode() == llvm.Ret:
			c.call("__check_arrival", void, end)
		case handsOver(inst):
			c.call("__check_synchronization", void)
		}
	}
}

func isBarrier(inst llvm.Value) bool { return inst.CalleeName() == analysis.Barrier }

// site returns the number of a new site, and puts the builder before it.
func (c *checker) site(inst llvm.Value, action protocol.Action) llvm.Value {
	c.Before(inst)
	c.checks.Sites = append(c.checks.Sites, protocol.Site{File: inst.FileName(), Line: uint32(inst.Line()), Action: action})
	return c.int.Const(int64(len(c.checks.Sites) - 1))
}

func (c *checker) call(name string, result llvm.Type, args ...llvm.Value) llvm.Value {
	types := make([]llvm.Type, len(args))
	for i, arg := range args {
		types[i] = arg.Type()
	}
	return c.Call(c.module.Declare(name, llvm.Signature(result, types...)), args...)
}

func (c *checker) constant(n uint64) llvm.Value { return c.long.Const(int64(n)) }

// Package check instruments a kernel to detect accesses out of bounds, barriers that only part of a work-group
// reaches, and data races in local memory. It inserts calls of the functions in check.cl into the
// scalar kernel, after inlining and before optimization.
//
// It may import abi, program, protocol, compiler/analysis and compiler/llvm.
package check

import (
	"slices"
	"strings"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

// checks has a row for each kind of error: its title in reports, and the method that inserts its calls.
var checks = []struct {
	title  string
	insert func(*checker)
}{
	{"out of bounds", (*checker).checkBounds},
	{"data race", (*checker).checkRaces},
	{"divergent barrier", (*checker).checkBarriers},
}

type checker struct {
	llvm.Builder
	module    llvm.Module
	kernel    llvm.Value
	code      []llvm.Value // its instructions, before any was added
	accesses  []access
	title     string // of the check that is being inserted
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
	b := kernel.Entry().First().NewBuilder()
	c := &checker{
		Builder: b, module: kernel.Module(), kernel: kernel, code: kernel.Instructions(), info: info,
		checks: &protocol.Checks{}, int: b.Int(32), long: b.Int(64), origins: map[llvm.Value]origin{},
	}
	c.addObjects()
	for _, inst := range c.code {
		c.accesses = append(c.accesses, c.accessesOf(inst)...)
	}
	c.checks.CellBytes = c.cellBytes()
	for _, check := range checks {
		c.title = check.title
		check.insert(c)
	}
	c.closePhis()
	return c.checks
}

// cellBytes returns the granularity of the shadow memory: the largest size that divides the address and the size of
// every access to local memory. It is 0 if there is no such access.
func (c *checker) cellBytes() (size uint64) {
	for _, a := range c.accesses {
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
	mayBeLocal := space == analysis.LocalSpace || space == analysis.GenericSpace
	return mayBeLocal && c.info.Uses&program.UsesGroups != 0 && c.originOf(a.pointer) != c.unknown
}

func (c *checker) checkBounds() {
	for _, a := range c.accesses {
		if o := c.originOf(a.pointer); o != c.unknown && (!isWithin(o, a.bytes) || c.mayRace(a)) {
			c.emit("__check_bounds", c.describe(a)...)
		}
	}
}

func (c *checker) checkRaces() {
	bySubGroup := c.int.Const(int64(min(c.info.Uses&program.UsesSubGroups, 1)))
	for _, a := range c.accesses {
		if c.mayRace(a) && !synchronizes(a.inst) {
			c.emit("__check_race", append(c.describe(a), c.Cast(llvm.PtrToInt, a.pointer, c.long),
				c.int.Const(int64(a.action)), c.hashOfWrite(a), bySubGroup, c.constant(c.checks.CellBytes))...)
		}
	}
}

// describe returns the operands with which a report names an access, and puts the builder before it.
func (c *checker) describe(a access) []llvm.Value {
	o := c.originOf(a.pointer)
	return []llvm.Value{c.site(a.inst, a.action), o[objectPart], o[offsetPart], o[sizePart], a.bytes}
}

// isWithin reports whether an access is in bounds whatever the kernel is given.
func isWithin(o origin, bytes llvm.Value) bool {
	offset, fixedOffset := o[offsetPart].Int()
	size, fixedSize := o[sizePart].Int()
	n, fixedBytes := bytes.Int()
	return fixedOffset && fixedSize && fixedBytes && offset >= 0 && n >= 0 && n <= size-offset
}

// checkBarriers finds divergent barriers. Its calls also divide the run into the epochs that checkRaces needs.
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
	site := protocol.Site{File: inst.FileName(), Line: uint32(inst.Line()), Action: action, Check: c.title}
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

// access is an instruction's use of a range of memory.
type access struct {
	inst, pointer, bytes llvm.Value
	action               protocol.Action
	granularity          uint64 // divides both the address and the size
}

func (c *checker) accessesOf(inst llvm.Value) []access {
	if pointer := analysis.Address(inst); !pointer.IsNil() {
		size := c.module.StoreSizeOf(analysis.AccessedType(inst))
		return []access{{inst, pointer, c.constant(size), actionOf(inst), min(inst.Alignment(), size&-size)}}
	}
	name := inst.CalleeName()
	if !strings.HasPrefix(name, "llvm.mem") {
		return nil
	}
	bytes := c.Before(inst).Resize(inst.Operand(2), c.long, false)
	write := access{inst, inst.Operand(0), bytes, protocol.ActionWrite, 1}
	if strings.HasPrefix(name, "llvm.memset") {
		return []access{write}
	}
	return []access{{inst, inst.Operand(1), bytes, protocol.ActionRead, 1}, write}
}

func actionOf(inst llvm.Value) protocol.Action {
	switch {
	case inst.IsAtomic():
		return protocol.ActionAtomic
	case inst.Opcode() == llvm.Store:
		return protocol.ActionWrite
	}
	return protocol.ActionRead
}

// synchronizes reports whether an instruction may implement a lock or a flag.
func synchronizes(inst llvm.Value) bool {
	op := inst.Opcode()
	exchanges := op == llvm.CmpXchg || op == llvm.AtomicRMW && inst.Update() == llvm.UpdateXchg
	return exchanges || op == llvm.Load && inst.IsAtomic()
}

// hashOfWrite computes a hash of what an access writes.
func (c *checker) hashOfWrite(a access) llvm.Value {
	hash := c.long.Zero()
	switch {
	case a.action != protocol.ActionWrite:
	case a.inst.Opcode() == llvm.Store:
		hash = c.mix(hash, a.inst.Operand(0))
	default: // the byte that is set, or the source of the copy
		hash = c.mix(hash, a.inst.Operand(1))
	}
	return c.Resize(c.Binary(llvm.LShr, hash, c.long.Const(32)), c.int, false)
}

func (c *checker) mix(hash, v llvm.Value) llvm.Value {
	const multiplier = 0x2545f4914f6cdd1d
	t := v.Type()
	switch {
	case t.IsVector(), t.IsArray(), t.IsStruct():
		for i := range t.Len() {
			hash = c.mix(hash, c.part(v, i))
		}
		return hash
	case v.IsUndef():
		return hash
	case t.IsPtr():
		v = c.Cast(llvm.PtrToInt, v, c.long)
	case t.IsFloat():
		v = c.Cast(llvm.BitCast, v, t.Context().Int(t.Bits()))
	}
	return c.Mul(c.Add(hash, c.Resize(c.Freeze(v), c.long, false)), c.long.Const(multiplier))
}

func (c *checker) part(whole llvm.Value, i int) llvm.Value {
	if whole.Opcode() == llvm.ShuffleVector && whole.ShuffleIndex(i) < 0 { // the padding of three elements
		return c.long.Poison()
	}
	return c.Member(whole, i)
}

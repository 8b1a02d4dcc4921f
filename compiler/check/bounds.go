package check

import (
	"fmt"
	"unsafe"

	"trefoil/compiler/llvm"
	"trefoil/internal/abi"
	"trefoil/internal/protocol"
)

// refusal is a reason not to make an access.
type refusal struct {
	holds llvm.Value
	site  protocol.Site
	value llvm.Value
}

// checkAccesses fills in the tests of isolateAccesses. An access is reported for its first refusal.
func (c *checker) checkAccesses() {
	for _, a := range c.accesses {
		if a.test.IsNil() {
			continue
		}
		refusals := c.refusalsOf(a)
		refused := a.test.Operand(0)
		for _, r := range refusals {
			refused = c.Before(a.test).Or(r.holds, refused)
		}
		// The other access of a copy may be the one at fault.
		isOnlyAccess, own := !isTransfer(a.inst), c.Int(1).Zero()
		site, value := c.long.Zero(), c.long.Zero()
		c.Before(a.skip.Terminator())
		for i := len(refusals) - 1; i >= 0; i-- {
			r := refusals[i]
			number := c.constant(c.site(a.inst, r.site))
			site, value, own = c.Select(r.holds, number, site), c.Select(r.holds, r.value, value), c.Or(r.holds, own)
		}
		a.test.SetOperand(0, refused)
		object := c.origins[a.pointer][objectPart]
		report := func() { c.report("__check_report_skipped", site, object, value, a.bytes) }
		if isOnlyAccess {
			report()
		} else {
			c.when(a.skip.Terminator(), branch{own, false, report})
		}
	}
}

func (c *checker) refusalsOf(a *access) (all []refusal) {
	o := c.originOf(a.pointer)
	c.Before(a.test)
	add := func(holds, value llvm.Value, kind protocol.CheckKinds, title string, form protocol.Form, text string) {
		if !holds.IsZero() && c.has(kind) {
			site := protocol.Site{Kind: kind, Title: title, Form: form, Action: a.action, Text: text}
			site.Object = c.knownObject(a.pointer)
			all = append(all, refusal{holds: holds, site: site, value: value})
		}
	}
	start := c.startOf(a.pointer)
	offset := c.Add(o[offsetPart], start)
	// No check may reach outside an object's shadow, so this one is never off.
	add(c.isOutside(a, offset), offset, protocol.AllChecks, "out of bounds", protocol.FormRefusal, "")
	if c.HasMappings && c.isArgument(a.pointer) {
		add(c.isMapped(a, offset), offset, protocol.CheckLifetime, "mapped buffer", protocol.FormAccess,
			"; the host has mapped those bytes")
	}
	for _, s := range c.subscriptsOf(a.pointer) {
		index := c.Resize(s.index, c.long, true)
		add(c.Compare(llvm.UGE, index, c.constant(uint64(s.outer.Len()))), index, protocol.CheckBounds, "out of bounds",
			protocol.FormNumber, fmt.Sprintf("index %%d of an array of %d elements within", s.outer.Len()))
	}
	// An optimizer may have joined the accesses to several members, but only at offsets that it knew.
	if !o[memberOffsetPart].IsConstant() && !isTransfer(a.inst) {
		add(c.exceeds(o[memberOffsetPart], a.bytes, o[memberSizePart]), o[memberOffsetPart], protocol.CheckBounds,
			"out of bounds", protocol.FormNumber, "offset %d is outside an array that is a member of a struct within")
	}
	if mask := c.constant(a.alignment - 1); a.alignment > 1 {
		add(c.isNonZero(c.And(c.Add(c.And(o[offsetPart], mask), start), mask)), offset, protocol.CheckAlignment,
			"misaligned access", protocol.FormAccess, fmt.Sprintf("; it must be aligned to %d bytes", a.alignment))
	}
	return all
}

func (c *checker) knownObject(pointer llvm.Value) uint32 {
	if objects := c.objectsOf(pointer); len(objects) == 1 {
		return uint32(objects[0])
	}
	return protocol.UnknownObject
}

// isArgument reports whether only the launch can tell of a pointer's object.
func (c *checker) isArgument(pointer llvm.Value) bool {
	number := int(c.knownObject(pointer))
	return number <= protocol.SharedObject || c.object(number).IsArg
}

// startOf returns the offset in its buffer from which a pointer's origin counts.
func (c *checker) startOf(pointer llvm.Value) llvm.Value {
	o := c.object(int(c.knownObject(pointer)))
	if !c.isArgument(pointer) || o.Space == protocol.LocalSpace || o.IsArg && c.offsets32 { // Only SVM has a start.
		return c.long.Zero()
	}
	return c.field(c.origins[pointer][objectPart], unsafe.Offsetof(abi.CheckedObject{}.Start))
}

func (c *checker) allowedBytes(a *access) llvm.Value {
	if !c.isArgument(a.pointer) {
		return c.constant(c.object(int(c.knownObject(a.pointer))).Size)
	}
	object, at := c.origins[a.pointer][objectPart], unsafe.Offsetof(abi.CheckedObject{}.Allowed)
	switch {
	case !a.writes():
		return c.field(object, at)
	case !a.isAtomic() || a.overwrites:
		return c.field(object, at+8)
	}
	return c.Intrinsic("llvm.umin", c.long, c.field(object, at), c.field(object, at+8))
}

// isOutside compares the index itself where there is only one. The vectorizer can then often test a whole tile at once.
func (c *checker) isOutside(a *access, offset llvm.Value) llvm.Value {
	size := c.allowedBytes(a)
	index, stride, rest := c.onlyIndexOf(a.pointer)
	bytes, isConstant := a.bytes.Int()
	if index.IsNil() || !isConstant || bytes <= 0 || rest < 0 || rest >= stride || !c.startOf(a.pointer).IsZero() {
		return c.exceeds(offset, a.bytes, size)
	}
	if op := index.Opcode(); (op == llvm.SExt || op == llvm.ZExt) && index.Operand(0).Type() == c.int && c.offsets32 {
		index = index.Operand(0)
	}
	if index.Type() != c.long && !c.offsets32 {
		return c.exceeds(offset, a.bytes, size)
	}
	step := c.constant(uint64(stride))
	room := c.Intrinsic("llvm.usub.sat", c.long, c.Add(size, step), c.constant(uint64(rest+bytes)))
	return c.Compare(llvm.UGE, index, c.Resize(c.Binary(llvm.UDiv, room, step), index.Type(), false))
}

// onlyIndexOf returns the terms of a pointer that is an argument plus index*stride + rest, or else a nil index.
func (c *checker) onlyIndexOf(pointer llvm.Value) (index llvm.Value, stride, rest int64) {
	for ; pointer.Opcode() == llvm.GEP || pointer.Opcode() == llvm.AddrSpaceCast; pointer = pointer.Operand(0) {
		if pointer.Opcode() != llvm.GEP {
			continue
		}
		for term, factor := range c.module.Terms(pointer) {
			switch n, isConstant := constantOf(term); {
			case isConstant:
				rest += n * factor
			case !index.IsNil() || term.Type().Bits() < 32:
				return llvm.Value{}, 0, 0
			default:
				index, stride = term, factor
			}
		}
	}
	if !pointer.IsParam() {
		return llvm.Value{}, 0, 0
	}
	return index, stride, rest
}

// constantOf takes the nil term of a field's offset for 1.
func constantOf(term llvm.Value) (int64, bool) {
	if term.IsNil() {
		return 1, true
	}
	return term.Int()
}

// exceeds reports whether some bytes at an offset, which may be negative, are not all within a size.
func (c *checker) exceeds(offset, bytes, size llvm.Value) llvm.Value {
	limit := c.Add(c.Sub(size, bytes), c.constant(1))
	limit = c.Select(c.Compare(llvm.UGT, bytes, size), c.long.Zero(), limit)
	return c.And(c.Compare(llvm.UGE, offset, limit), c.isNonZero(bytes))
}

func (c *checker) isMapped(a *access, offset llvm.Value) llvm.Value {
	object := c.origins[a.pointer][objectPart]
	at := unsafe.Offsetof(abi.CheckedObject{}.Mapped) + uintptr(a.action&abi.ActionWrites)*unsafe.Sizeof(abi.Span{})
	first := c.field(object, at)
	end := c.Add(first, c.field(object, at+8))
	return c.And(c.Compare(llvm.ULT, offset, end), c.Compare(llvm.UGT, c.Add(offset, a.bytes), first))
}

// subscriptsOf returns the indices into inner arrays that lead straight to an access. Arithmetic on a pointer to an
// element may leave its array, as programs do that take an array of arrays for one. An optimizer joins that arithmetic
// with the row's GEP, so such a GEP says nothing of the row. An array of one element or none stands for any length.
func (c *checker) subscriptsOf(pointer llvm.Value) (subscripts []step) {
	for pointer.IsInstruction() && (pointer.Opcode() == llvm.GEP || pointer.Opcode() == llvm.AddrSpaceCast) {
		if pointer.Opcode() == llvm.GEP {
			number, isBase := c.numbers[pointer.Operand(0)]
			steps := stepsOf(pointer)
			for i, s := range steps {
				isWhole := isBase && c.module.SizeOf(s.outer) == c.object(number).Size
				isJoined := i > 0 && steps[i-1].outer.IsArray()
				if s.outer.IsArray() && s.outer.Len() > 1 && !isWhole && !isJoined {
					subscripts = append(subscripts, s)
				}
			}
			if pointer.NumOperands() < 2 || !pointer.Operand(1).IsZero() {
				break
			}
		}
		pointer = pointer.Operand(0)
	}
	return subscripts
}

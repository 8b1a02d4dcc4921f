package cpu

import (
	"fmt"
	"math"
	"strings"
	"syscall"

	"trefoil/cl"
	"trefoil/internal/protocol"
	"trefoil/internal/settings"
)

// fault is why a job failed.
type fault struct {
	noMemory, overflow, late bool

	signal     syscall.Signal
	hasAddress bool
	address    uintptr
	local      uintptr // the local memory of the thread
	unit, end  uint64  // the unit that the thread had last begun, and the end of those that it had taken
	conclusion int     // one more than the index of one that an audit has found false, or zero
}

// isAccess reports whether the job touched memory that it may not, at a known address.
func (f *fault) isAccess() bool {
	return (f.signal == syscall.SIGSEGV || f.signal == syscall.SIGBUS) && f.hasAddress && !f.overflow
}

// String says what the job did.
func (f *fault) String() string {
	switch {
	case f.noMemory:
		return "found no memory for its stack and its local and private variables"
	case f.late:
		return pastTimeLimit()
	case f.overflow:
		return fmt.Sprintf("overflowed its stack at address %#x", f.address)
	case f.isAccess():
		return fmt.Sprintf("touched memory that it may not (%v) at address %#x", f.signal, f.address)
	case !f.hasAddress:
		return "used an address that is misaligned, or beyond the address space"
	}
	return fmt.Sprintf("trapped (%v) at code address %#x", f.signal, f.address)
}

// explain turns a kernel's fault into an error, which it also writes to standard error.
func (l *launch) explain(f *fault) error {
	if f.noMemory {
		return cl.OutOfResources.Because("kernel %s %v", l.kernel.Name, f)
	}
	if tested := l.variant.compiled.Load().Conclusions; f.conclusion > 0 && f.conclusion <= len(tested) {
		return l.refute(tested[f.conclusion-1])
	}
	reason, given := fmt.Sprintf("kernel %s, %s: %v", l.kernel.Name, l.locate(f), f), l
	if l.founder != nil {
		reason, given = fmt.Sprintf("a descendant of kernel %s: %s", l.founder.kernel.Name, reason), l.founder
	}
	if f.isAccess() {
		reason += "; " + given.nearestBuffer(f)
	}
	settings.Warnf("%s", reason)
	return cl.OutOfResources.Because("%s", reason)
}

// refute reports a conclusion of the compiler's that an audit has found false.
func (l *launch) refute(c protocol.Conclusion) error {
	reason := fmt.Sprintf("audit: %v: kernel %s: pass %s wrongly concluded that %s", c.Site, l.kernel.Name, c.Pass, c.Statement)
	settings.Warnf("%s", reason)
	return cl.OutOfResources.Because("%s", reason)
}

// locate names the work-group that was running, in the application's terms. Code that runs several as one does not
// know which of them it was.
func (l *launch) locate(f *fault) string {
	first, last := l.itemsAt(f)
	size := l.grid.Local
	if size[0] == 0 {
		size = l.header.LocalSize
	}
	var firstGroup, lastGroup [3]uint64
	for dim := range first {
		firstGroup[dim], lastGroup[dim] = first[dim]/size[dim], last[dim]/size[dim]
		first[dim] += l.asked.Offset[dim]
		last[dim] += l.asked.Offset[dim]
	}
	groups := "work-group " + l.tuple(firstGroup)
	if firstGroup != lastGroup {
		groups = fmt.Sprintf("a work-group from %s to %s", l.tuple(firstGroup), l.tuple(lastGroup))
	}
	return fmt.Sprintf("%s (global ids %s to %s)", groups, l.tuple(first), l.tuple(last))
}

// itemsAt returns the bounds of the work-items that were running, without the global offset.
func (l *launch) itemsAt(f *fault) (first, last [3]uint64) {
	code, counts := l.variant.compiled.Load(), l.header.NumGroups
	extent, _ := l.extent(code)
	firstID := groupID(f.unit, counts)
	lastID := firstID
	if code.CoalescesGroups {
		lastID[0] = min(firstID[0]+f.end-f.unit, counts[0]) - 1
	}
	for dim, size := range l.header.LocalSize {
		first[dim], last[dim] = firstID[dim]*size, min((lastID[dim]+1)*size, extent[dim])-1
	}
	if code.Delinearization != (protocol.Delinearization{}) {
		row := extent[0]
		return [3]uint64{first[1]*row + first[0]}, [3]uint64{min(last[1]*row+last[0], l.asked.Global[0]-1)}
	}
	return first, last
}

func (l *launch) tuple(v [3]uint64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(v[:l.asked.Dims]), "[]"), " ", ",")
}

// nearestBuffer says where an address lies with respect to the memory that the kernel was given.
func (l *launch) nearestBuffer(f *fault) string {
	nearest, least := "the kernel has no buffer", uint64(math.MaxUint64)
	consider := func(name string, start, size uint64) {
		distance, place := relate(uint64(f.address), start, size)
		if distance < least {
			least = distance
			nearest = fmt.Sprintf("the nearest buffer is %s, at %#x: the address is %d bytes %s", name, start, distance, place)
		}
	}
	for i := range l.kernel.Args {
		arg, m := &l.kernel.Args[i], l.args.Mems[i]
		if m != nil {
			consider(fmt.Sprintf("argument %d (%s) of %d bytes", i, arg.Name, m.Size), uint64(address(m)), m.Size)
		} else if isPointer(arg) {
			consider(fmt.Sprintf("argument %d (%s)", i, arg.Name), l.block.word(arg), 0)
		}
	}
	// Local memory lies far from address zero, like the buffers, but is seldom what a wild pointer is about.
	if distance, _ := relate(uint64(f.address), uint64(f.local), l.block.localSize); l.block.localSize > 0 && distance < localMemSize {
		consider(fmt.Sprintf("local memory of %d bytes", l.block.localSize), uint64(f.local), l.block.localSize)
	}
	return nearest
}

func relate(address, start, size uint64) (distance uint64, place string) {
	switch {
	case address < start:
		return start - address, "before its start"
	case address-start >= size && size > 0:
		return address - start - size, "past its end"
	}
	return address - start, "after its start"
}

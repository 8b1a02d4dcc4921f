package cpu

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"syscall"

	"trefoil/binary"
	"trefoil/cl"
	"trefoil/settings"
)

// fault is why a job failed.
type fault struct {
	noMemory, overflow bool

	signal     syscall.Signal
	hasAddress bool
	address    uintptr
	local      uintptr // the local memory of the thread
	unit       uint64
	conclusion int // one more than the index of one that an audit has found false, or zero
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
	where, f := l.locate(f)
	reason, given := fmt.Sprintf("kernel %s, %s: %v", l.kernel.Name, where, f), l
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
func (l *launch) refute(c binary.Conclusion) error {
	reason := fmt.Sprintf("audit: %v: kernel %s: pass %s wrongly concluded that %s", c.Site, l.kernel.Name, c.Pass, c.Statement)
	settings.Warnf("%s", reason)
	return cl.OutOfResources.Because("%s", reason)
}

// locate names the work-group that faulted, in the application's terms.
func (l *launch) locate(f *fault) (string, *fault) {
	code := l.variant.compiled.Load()
	if code.Fold != (binary.Fold{}) {
		return l.replayUnfolded(f)
	}
	id, size := groupID(f.unit, l.header.NumGroups), l.header.LocalSize
	if code.Ungrouped && l.grid.Local[0] != 0 {
		return l.replay(f, id)
	}
	return l.nameGroup(id, size), f
}

// replay finds which of the application's work-groups is at fault in a tile, by running those that
// overlap it one at a time. What a failed command leaves in memory is undefined in any case.
func (l *launch) replay(f *fault, tile [3]uint64) (string, *fault) {
	var first, last, counts [3]uint64
	for dim, size := range l.header.LocalSize {
		first[dim] = tile[dim] * size / l.grid.Local[dim]
		last[dim] = (min((tile[dim]+1)*size, l.asked.Global[dim]) - 1) / l.grid.Local[dim]
		counts[dim] = last[dim] - first[dim] + 1
	}
	for n := uint64(0); n < product(counts) && l.canReplay(); n++ {
		id := groupID(n, counts)
		for dim := range id {
			id[dim] += first[dim]
		}
		if again := l.runGroup(id); again != nil {
			return l.nameGroup(id, l.grid.Local), again
		}
	}
	return fmt.Sprintf("a work-group from %s to %s", l.tuple(first), l.tuple(last)), f
}

// replayUnfolded runs the launch again with code whose tiles are runs of global ids.
func (l *launch) replayUnfolded(f *fault) (string, *fault) {
	flat := *l
	defer runtime.KeepAlive(&flat)
	if flat.chooseUnfolded(); (&pendingLaunch{&flat}).Prepare() == nil {
		flat.job.launch = heapAddress(&flat.header)
		if _, again := l.device.pool.run(&flat.job, 0); again != nil {
			return flat.locate(again)
		}
	}
	return "one of its work-groups", f
}

// canReplay is false for code that would print or enqueue twice, or that needs a Checking.
func (l *launch) canReplay() bool {
	return l.kernel.Uses&(binary.UsesPrintf|binary.UsesEnqueue) == 0 && !checksKernels()
}

// runGroup runs one of the application's work-groups.
func (l *launch) runGroup(id [3]uint64) *fault {
	header, j := l.header, l.job
	header.LocalSize, header.NumGroups = l.grid.Local, groupCounts(l.asked.Global, l.grid.Local)
	j.launch, j.units = heapAddress(&header), 1
	j.first = id[0] + header.NumGroups[0]*(id[1]+header.NumGroups[1]*id[2])
	_, f := l.device.pool.run(&j, 0)
	runtime.KeepAlive(&header)
	return f
}

func (l *launch) nameGroup(id, size [3]uint64) string {
	var first, last [3]uint64
	for dim := range id {
		first[dim] = l.asked.Offset[dim] + id[dim]*size[dim]
		last[dim] = first[dim] + min(size[dim], l.asked.Global[dim]-id[dim]*size[dim]) - 1
	}
	return fmt.Sprintf("work-group %s (global ids %s to %s)", l.tuple(id), l.tuple(first), l.tuple(last))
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

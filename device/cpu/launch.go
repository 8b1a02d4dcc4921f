package cpu

import (
	"math"
	"runtime"
	"slices"
	"time"

	"trefoil/cl"
	"trefoil/core"
	"trefoil/internal/abi"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

// launch is a kernel with its arguments and its range, ready to run any number of times, also at once.
type launch struct {
	device     *Device
	context    *core.Context // nil for a program's initializer
	executable *executable
	kernel     *program.Kernel
	args       *core.Arguments
	founder    *launch // for a child, the ancestor that the host has enqueued
	asked      core.Grid
	grid       core.Grid // the same, with a local size if the kernel needs one
	variant    *variant
	base       *variant       // the same, or the one of which variant is a special form
	specials   *[]*special    // those that base had
	pending    *pendingLaunch // if its code was not there as it was made

	// The rest is set when the code is there.
	block  argumentBlock
	header abi.Launch
	job    job
}

// Launch implements core.Device.
func (d *Device) Launch(k *core.Kernel, args *core.Arguments, grid core.Grid) (core.Work, error) {
	work, err := d.recall(k, args, grid)
	if err == nil && k.On(d).Uses&program.UsesEnqueue != 0 {
		return found(work)
	}
	return work, err
}

// recall is plan, unless the kernel's last launch was the same.
func (d *Device) recall(k *core.Kernel, args *core.Arguments, grid core.Grid) (core.Work, error) {
	if last, ok := k.Hint.Load().(*launch); ok && last.args == args && last.device == d && last.asked == grid {
		if last.pending == nil && last.specials == last.base.specials.Load() {
			return last, nil
		}
		// A family reads its first launch at once, so it cannot share one that is being prepared.
		if last.pending != nil && !last.pending.prepared.Load() && last.kernel.Uses&program.UsesEnqueue == 0 {
			return last.pending, nil
		}
	}
	e, err := d.executableOf(k)
	if err != nil {
		return nil, err
	}
	work, err := d.plan(k.Program.Context, e, k.On(d), args, grid)
	switch work := work.(type) {
	case *launch:
		k.Hint.Store(work)
	case *pendingLaunch:
		k.Hint.Store(work.launch)
	}
	return work, err
}

// runOnce runs a kernel that has no arguments as one work-item.
func (d *Device) runOnce(e *executable, k *program.Kernel) error {
	one := [3]uint64{1, 1, 1}
	l, err := d.planNow(nil, e, k, &core.Arguments{}, core.Grid{Dims: 1, Global: one, Local: one})
	if err != nil {
		return err
	}
	return l.Run()
}

// planNow is plan for a caller that can wait for the compiler.
func (d *Device) planNow(c *core.Context, e *executable, k *program.Kernel, args *core.Arguments, grid core.Grid) (*launch, error) {
	work, err := d.plan(c, e, k, args, grid)
	if pending, ok := work.(*pendingLaunch); ok {
		return pending.launch, pending.Prepare()
	}
	l, _ := work.(*launch)
	return l, err
}

func (d *Device) plan(c *core.Context, e *executable, k *program.Kernel, args *core.Arguments, grid core.Grid) (core.Work, error) {
	if k.PrivateSize > d.threadMemory() {
		return nil, cl.OutOfResources.Because("kernel %s has %d bytes of private variables; the limit is %d",
			k.Name, k.PrivateSize, d.threadMemory())
	}
	l := &launch{device: d, context: c, executable: e, kernel: k, args: args, asked: grid, grid: grid}
	if grid.Local[0] == 0 && usesGroups(k) {
		l.grid.Local = d.LocalSize(k, grid.Global)
	}
	f := l.choose(d.promises(k, args, &l.grid))
	if f == nil {
		return newPendingLaunch(l), nil
	}
	if err := l.bind(f); err != nil {
		return nil, err
	}
	return l, nil
}

// choose finds the launch's variant, and returns its code if that is there.
func (l *launch) choose(promises protocol.Assumptions) *function {
	l.base = l.executable.variants.of(l.kernel).choose(promises)
	l.specials = l.base.specials.Load()
	l.variant = l.base.refine(l.kernel, l.args, l.specials)
	f := l.variant.compiled.Load()
	if f == nil {
		return nil
	}
	if _, fits := l.extent(f); !fits {
		return l.chooseUnfolded()
	}
	return f
}

func (l *launch) chooseUnfolded() *function {
	promises := l.base.promises
	promises.Delinearizable = false
	return l.choose(promises)
}

// extent returns the size of the range as the code runs it, or false if it cannot.
func (l *launch) extent(f *function) ([3]uint64, bool) {
	return f.Delinearization.Rows(l.asked.Global, func(arg int) uint64 { return scalar(l.args, &l.kernel.Args[arg]) })
}

// threadMemory is the most that the threads of one launch may take for private and local memory.
func (d *Device) threadMemory() uint64 { return d.info.GlobalMemSize / 4 }

// bind lays out the launch for its code.
func (l *launch) bind(f *function) error {
	grid := l.grid
	extent, _ := l.extent(f)
	if f.AnyLocalSize {
		grid.Local = tile(f.Code, extent, l.device.pool.size)
	} else if grid.Local[0] == 0 { // parts of rows, which start in the order of the global ids
		grid.Local = l.device.LocalSize(l.kernel, [3]uint64{extent[0], 1, 1})
	}
	l.block = packArguments(l.kernel, l.args, f.Code)
	l.header = abi.Launch{
		GlobalOffset: grid.Offset, GlobalSize: grid.Global, LocalSize: grid.Local,
		NumGroups: groupCounts(extent, grid.Local), WorkDim: uint64(grid.Dims),
		LocalBytes: l.block.localSize, ScratchBytes: f.ScratchSize(grid.Local), Yield: yieldFunction,
	}
	if checksKernels() {
		l.header.LocalBytes = l.historyOffset() + f.Checks.HistorySize(l.historyOffset())
	}
	need := l.header.LocalBytes + l.header.ScratchBytes + 2*f.Slack()
	if need > l.device.threadMemory() {
		return cl.OutOfResources.Because("a work-group of kernel %s needs %d bytes of private and local memory; "+
			"the limit is %d", l.kernel.Name, need, l.device.threadMemory())
	}
	l.job = job{
		name:  l.kernel.Name,
		entry: f.entry, args: l.block.address(), units: product(l.header.NumGroups),
		local: l.header.LocalBytes + f.Slack(), scratch: l.header.ScratchBytes + f.Slack(),
		threadLimit: l.device.threadMemory() / max(need, 1), together: !f.AnyLocalSize, waits: f.Waits,
		// A kernel that is late is stopped through the handler of faults.
		harmless: l.isHarmless(f.Code) && kernelTimeLimit() == 0, timeLimit: kernelTimeLimit(),
	}
	return nil
}

// isHarmless reports whether the launch is sure not to fault. The application's own memory may be protected.
func (l *launch) isHarmless(code *protocol.Code) bool {
	return code.CanProveInBounds && len(code.Conclusions) == 0 && !slices.ContainsFunc(code.AccessBounds, func(f protocol.AccessBounds) bool {
		m := l.args.Mems[f.Arg]
		return m == nil || m.HostPtr != nil || !isPointer(&l.kernel.Args[f.Arg]) || !f.Fits(l.asked.Global, m.Size)
	})
}

// Cost implements core.Work.
func (l *launch) Cost() time.Duration {
	itemCost := math.Float64frombits(l.variant.itemCost.Load())
	if itemCost == 0 {
		return core.UnknownCost
	}
	return time.Duration(min(itemCost*float64(l.asked.Items()), float64(core.UnknownCost)))
}

// Run implements core.Work.
func (l *launch) Run() error { return l.start(false) }

// Follow implements core.Follower.
func (l *launch) Follow() error { return l.start(true) }

func (l *launch) start(follows bool) error {
	if l.kernel.Uses&program.UsesPrintf != 0 {
		return l.runPrinting(l.header)
	}
	return l.run(&l.header, follows)
}

func (l *launch) run(header *abi.Launch, follows bool) error {
	if checksKernels() {
		return l.runChecked(*header)
	}
	j := l.job
	j.hurried = follows && l.Cost() < leastShare
	return l.runJob(&j, header)
}

func (l *launch) runJob(j *job, header *abi.Launch) error {
	expected := l.Cost()
	j.launch = heapAddress(header)
	cost, fault := l.device.pool.run(j, expected)
	runtime.KeepAlive(header)
	if fault != nil {
		return l.explain(fault)
	}
	if j.hurried {
		return nil
	}
	l.learn(expected, cost)
	if l.variant == l.base {
		l.base.warm(l.executable, l.kernel, cost)
	}
	return nil
}

// learn follows a rise in cost at once and a fall by halves, because to share a brief launch loses less
// than to leave a long one to one thread. It leaves the shared word alone while the estimate is close.
func (l *launch) learn(expected, cost time.Duration) {
	if expected != core.UnknownCost {
		if cost <= expected && cost > expected/4*3 {
			return
		}
		cost = max(cost, expected/2)
	}
	l.variant.itemCost.Store(math.Float64bits(float64(cost+1) / float64(l.asked.Items())))
}

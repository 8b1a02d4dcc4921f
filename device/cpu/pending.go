package cpu

import (
	"sync"
	"sync/atomic"

	"trefoil/core"
)

// pendingLaunch is a launch whose code has yet to be compiled or loaded. Like any launch, it may be the work of
// many commands.
type pendingLaunch struct {
	*launch
	table   *variantTable
	earlier *error // the kernel's last failure to compile, as the launch was made

	once     sync.Once
	prepared atomic.Bool
	err      error
}

func newPendingLaunch(l *launch) *pendingLaunch {
	table := l.executable.variants.of(l.kernel)
	l.pending = &pendingLaunch{launch: l, table: table, earlier: table.failure.Load()}
	return l.pending
}

// Preparations implements core.Preparer.
func (p *pendingLaunch) Preparations() *core.Preparations { return &p.table.preparations }

// Prepare implements core.Preparer.
func (p *pendingLaunch) Prepare() error {
	p.once.Do(func() {
		p.err = p.compileAndBind()
		p.prepared.Store(true)
	})
	return p.err
}

// compileAndBind does not try again what has failed while the launch was waiting. A later launch does, since the
// cause may pass.
func (p *pendingLaunch) compileAndBind() error {
	if failure := p.table.failure.Load(); failure != p.earlier && p.variant.compiled.Load() == nil {
		return *failure
	}
	f, err := p.variant.compile(p.executable, p.kernel)
	if err != nil {
		p.table.failure.Store(&err)
		return err
	}
	if _, fits := p.extent(f); !fits {
		p.chooseUnfolded()
		return p.compileAndBind()
	}
	return p.bind(f)
}

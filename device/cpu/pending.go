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
	earlier *error // the kernel's last failure to compile when the launch was planned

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

// compileAndBind does not repeat a compilation that failed while this launch was waiting. A later launch does, since
// the cause may be temporary.
func (p *pendingLaunch) compileAndBind() error {
	if failure := p.table.failure.Load(); failure != p.earlier && p.variant.compiled.Load() == nil {
		return *failure
	}
	f, err := p.variant.compile(p.executable, p.kernel)
	if err != nil {
		p.table.failure.Store(&err)
		return err
	}
	if _, fits := p.codeRange(f); !fits {
		p.chooseLinear()
		return p.compileAndBind()
	}
	return p.bind(f)
}

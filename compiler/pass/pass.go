// Package pass runs the tables of passes of which the compiler's stages consist. It skips those that are turned off,
// verifies the IR, and lets a tool see the result of each.
//
// It may import compiler/llvm.
package pass

import (
	"github.com/pkg/errors"

	"trefoil/compiler/llvm"
)

// Unit is what the passes of one stage work on.
type Unit interface {
	IR() llvm.Module
	// Notes lists what the stage has found or decided, and the IR does not show.
	Notes() []string
}

// Pass is a row of a stage's table.
//
// A pass that is legal only under some conditions declares them in its file, as constants of type legal.Condition.
type Pass[U Unit] struct {
	Name string
	Run  func(U)
	// Optional passes only make the code faster. One is skipped if it, or the pass that it Needs, is turned off.
	Optional bool
	Needs    string
}

// Table is the passes of a stage, in order.
type Table[U Unit] []Pass[U]

// Manager holds the settings for the passes of one compilation.
type Manager struct {
	Off          map[string]bool
	SkipOptional bool
	Verify       bool                         // check the IR after each pass
	AfterPass    func(name string, unit Unit) // or nil

	current string
}

// Run applies the passes to a unit. The caller must have deferred m.Recover.
func (t Table[U]) Run(m *Manager, unit U) {
	for _, p := range t {
		if p.Optional && (m.SkipOptional || m.Off[p.Name] || m.Off[p.Needs]) {
			continue
		}
		m.current = p.Name
		p.Run(unit)
		if m.AfterPass != nil {
			m.AfterPass(p.Name, unit)
		}
		// The passes copy instructions between functions, whose line tables the verifier would then reject.
		if m.Verify && !unit.IR().HasDebugInfo() {
			Check(unit.IR().Verify())
		}
	}
}

// Names lists the passes, or only the optional ones.
func (t Table[U]) Names(onlyOptional bool) (names []string) {
	for _, p := range t {
		if p.Optional || !onlyOptional {
			names = append(names, p.Name)
		}
	}
	return names
}

type failure struct{ error }

// Check ends the compilation if there is an error.
func Check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Recover stores the error with which Check has ended the compilation. It must be deferred.
func (m *Manager) Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = errors.Wrapf(cause.error, "in pass %s", m.current)
	default:
		panic(cause)
	}
}

// The pipelines of LLVM's own passes that several stages run. No pipeline threads jumps or unswitches loops, since
// both copy barriers and hide which values are uniform.
const (
	Combine  = "instcombine<no-verify-fixpoint>"
	Promote  = "sroa,early-cse,simplifycfg"
	Simplify = Promote + "," + Combine + ",simplifycfg"
	// Normalize gives the form that the analyses of loops and shapes need.
	Normalize = "lower-switch,unreachableblockelim,fix-irreducible,loop-simplify,lcssa"
)

package cpu

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"trefoil/core"
	"trefoil/internal/program"
	"trefoil/internal/settings"
)

const (
	// A variant is hot once it has run for leastHeat, and for heatFactor times as long as it took to compile.
	leastHeat  = 50 * time.Millisecond
	heatFactor = 2
	// Each attempt on a variant needs twice the heat of the one before.
	specialLimit = 4
)

// The choices of TREFOIL_SPECIALIZE. Without it, a variant is specialized when it is hot.
const (
	never = iota
	always
)

var specializing = sync.OnceValue(func() int { return settings.Choice("TREFOIL_SPECIALIZE", "never", "always") })

// specializer watches the launches of a variant. When that is hot, it has a special one compiled in the
// background, for the values of the integer arguments that have stayed the same.
type specializer struct {
	heat     atomic.Int64 // how long the variant has run since the last attempt
	launches atomic.Int64
	needed   atomic.Int64 // the heat for the next attempt, or zero if there is to be none for now

	specials atomic.Pointer[[]*special]

	mu       sync.Mutex
	attempts int
	last     *core.Arguments
	steady   []int // the indices of the integer arguments that have not changed since the last attempt
}

// special is a compiled variant that assumes the values in args of some arguments.
type special struct {
	*variant
	args    *core.Arguments
	assumed []int
}

func integerArguments(k *program.Kernel) (indices []int) {
	for i, arg := range k.Args {
		if arg.IsInteger() {
			indices = append(indices, i)
		}
	}
	return indices
}

func scalar(args *core.Arguments, arg *program.Arg) (value uint64) {
	for i, b := range args.Block[arg.Offset:][:arg.Size] {
		value |= uint64(b) << (8 * i)
	}
	return value
}

func differs(k *program.Kernel, a, b *core.Arguments) func(index int) bool {
	return func(index int) bool { return scalar(a, &k.Args[index]) != scalar(b, &k.Args[index]) }
}

// refine returns the best variant there is for the arguments: a special one, or else v.
func (v *variant) refine(k *program.Kernel, args *core.Arguments, specials *[]*special) *variant {
	if specials != nil {
		for _, s := range *specials {
			if !slices.ContainsFunc(s.assumed, differs(k, args, s.args)) {
				return s.variant
			}
		}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.last == nil {
		v.steady = integerArguments(k)
	} else {
		v.steady = slices.DeleteFunc(v.steady, differs(k, args, v.last))
	}
	v.last = args
	return v
}

// warm accounts for a launch of the variant itself. One launch shows nothing to be steady.
func (v *variant) warm(e *executable, k *program.Kernel, cost time.Duration) {
	needed := v.needed.Load()
	if needed == 0 {
		return
	}
	heat, launches := v.heat.Add(int64(cost)), v.launches.Add(1)
	if specializing() == always && v.needed.CompareAndSwap(needed, 0) {
		v.attempt(e, k, needed)
	} else if heat >= needed && launches > 1 && v.needed.CompareAndSwap(needed, 0) {
		go v.attempt(e, k, needed)
	}
}

func (v *variant) attempt(e *executable, k *program.Kernel, heat int64) {
	v.mu.Lock()
	args, assumed := v.last, slices.Clone(v.steady)
	v.mu.Unlock()
	if steering := v.compiled.Load().SpecializableArgs; specializing() != always { // the compiler would take a core for nothing
		assumed = slices.DeleteFunc(assumed, func(arg int) bool { return !slices.Contains(steering, arg) })
	}
	if len(assumed) > 0 {
		v.specialize(e, k, &special{&variant{promises: v.promises}, args, assumed})
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.steady = integerArguments(k)
	v.heat.Store(0)
	v.launches.Store(0)
	if v.attempts++; v.attempts < specialLimit {
		v.needed.Store(2 * heat)
	}
}

func (v *variant) specialize(e *executable, k *program.Kernel, s *special) {
	for _, i := range s.assumed {
		s.promises.Constants = s.promises.Constants.With(i, scalar(s.args, &k.Args[i]))
	}
	if _, err := s.compile(e, k); err != nil {
		settings.Debug.Logf("kernel %s stays as it is: %v", k.Name, err)
		return
	}
	settings.Info.Logf("kernel %s is now specialized for the values of arguments %v", k.Name, s.assumed)
	s.itemCost.Store(v.itemCost.Load())
	specials := []*special{s}
	if earlier := v.specials.Load(); earlier != nil {
		specials = slices.Concat(*earlier, specials)
	}
	v.specials.Store(&specials)
}

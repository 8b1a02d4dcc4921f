package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/cpuid/v2"

	"trefoil/tests/generated/model"
	"trefoil/tests/worker"
)

// usualSettings are width 1, each instruction set that this CPU has, and code for the arguments' values.
// With -scalar, -flat and -cached, a kernel is vectorized, folded and streamed even where that does not pay.
func usualSettings() [][]string {
	settings := [][]string{{"TREFOIL_PASSES=-widen,verify"}, {"TREFOIL_SPECIALIZE=always"}}
	for level := 2; level <= cpuid.CPU.X64Level(); level++ {
		cpu := fmt.Sprint("TREFOIL_CPU=x86-64-v", level)
		settings = append(settings, []string{cpu, "TREFOIL_PASSES=verify"}, []string{cpu, "TREFOIL_PASSES=-scalar,-flat,-cached,verify"})
	}
	return settings
}

// runner runs cases with some settings.
type runner struct {
	worker.Process
	settings []string
}

// failure is what went wrong with a case.
type failure struct {
	settings []string
	kind     string // what stays the same while the kernel shrinks
	detail   string
}

func (f *failure) Error() string {
	return fmt.Sprintf("with %q: %s", strings.Join(f.settings, " "), f.detail)
}

func newRunner(settings []string) (*runner, error) {
	output, err := os.CreateTemp("", "trefoil-generated")
	if err != nil {
		return nil, err
	}
	env := slices.Concat([]string{"TREFOIL_CACHE_MB=0", "TREFOIL_LOG=error"}, settings)
	r := &runner{worker.Process{Env: env, Limit: 2 * time.Minute, Output: output}, settings}
	return r, errors.Join(os.Remove(output.Name()), r.Start())
}

func (r *runner) close() {
	r.Stop()
	r.Output.Close()
}

// run runs a case twice, since a second launch may get other code than the first.
func (r *runner) run(c model.Case) *failure {
	start, _ := r.Output.Seek(0, io.SeekEnd)
	_, err := r.Load(c.Job)
	if err == nil {
		err = r.check(c)
	}
	if err == nil {
		_, err = r.Time(worker.Timing{Batch: 1})
	}
	if err == nil {
		err = r.check(c)
	}
	if err == nil {
		return nil
	}
	// The log only adds to the report, so a failure to read it does not matter.
	logged, _ := io.ReadAll(io.NewSectionReader(r.Output, start, 1500))
	kind, _, _ := strings.Cut(err.Error(), ":")
	return &failure{r.settings, kind, strings.TrimSpace(err.Error() + "\n" + string(logged))}
}

func (r *runner) check(c model.Case) error {
	outputs, err := r.Outputs()
	if err != nil {
		return err
	}
	if err = c.Check(outputs); err != nil {
		r.Stop() // a wrong kernel may have damaged the process
	}
	return err
}

package main

import (
	"os"
	"path/filepath"
	"slices"

	"trefoil/bench/workload"
	"trefoil/tests/worker"
)

const oclgrindLibrary = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"

// simulated lists the kernels, one of each kind, that Oclgrind gets. Most others take it minutes.
var simulated = []string{"normalize4", "jacobi2d", "gather", "scan_tree", "fft"}

// checked times each kernel with TREFOIL_CHECK=1, where a false report is a failure, and some with
// Oclgrind. That gets one run, so it is compared with Trefoil's first: both include a cold build.
func (b *bench) checked(withOclgrind bool) error {
	checked := b.newTrefoil("Checked", "TREFOIL_CHECK=1")
	defer checked.Stop()
	results := table{headings: []string{"Checked kernel", b.trefoil.name, "Checked", "Slowdown", "First run", "Oclgrind", "Lead"}}
	for _, entry := range workload.All {
		name := "checked_" + entry.Name
		if !b.filter.MatchString(name) {
			continue
		}
		w, err := entry.Make()
		if err != nil {
			return err
		}
		contenders, first := b.load(name, []*runtime{b.trefoil, checked}, w.Job, worker.Timing{Step: worker.RunAndWait, Batch: 1})
		b.interleave(name, contenders)
		b.check(name, w, contenders)
		t, simulation := seconds(contenders, fastest), 0.0
		if withOclgrind && slices.Contains(simulated, entry.Name) {
			simulation = b.simulate(name, w)
		}
		results.print(name, milliseconds.format(t[0]), milliseconds.format(t[1]), times.format(ratio(t[1], t[0])),
			milliseconds.format(first[1]), milliseconds.format(simulation), times.format(ratio(simulation, first[1])))
	}
	return nil
}

// simulate returns the time of a workload's build and first run in Oclgrind, or zero if it is not installed.
func (b *bench) simulate(name string, w workload.Workload) float64 {
	icd := filepath.Join(b.scratch, "oclgrind.icd")
	r := b.newRuntime("Oclgrind", icd)
	defer r.Stop()
	if matches(oclgrindLibrary) == nil || !b.succeeded(r, name, os.WriteFile(icd, []byte(oclgrindLibrary), 0o600)) {
		return 0
	}
	contenders, first := b.load(name, []*runtime{r}, w.Job, worker.Timing{})
	if b.check(name, w, contenders); contenders[0].failed {
		return 0
	}
	return first[0]
}

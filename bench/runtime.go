package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"trefoil/tests/worker"
)

// runtime is an OpenCL implementation with its settings, in a worker process.
type runtime struct {
	worker.Process
	name  string
	isOwn bool // it is Trefoil, whose failures fail the run
}

// newRuntime gives a runtime an empty code cache, so that its first build of each kernel is cold.
func (b *bench) newRuntime(name, vendors string, settings ...string) *runtime {
	b.caches++
	cache := filepath.Join(b.scratch, strconv.Itoa(b.caches))
	env := append([]string{"OCL_ICD_VENDORS=" + vendors, "XDG_CACHE_HOME=" + cache}, settings...)
	return &runtime{name: name, Process: worker.Process{Env: env, Limit: 2 * time.Minute}}
}

func (b *bench) newTrefoil(name string, settings ...string) *runtime {
	r := b.newRuntime(name, filepath.Join(b.folder, "..", "vendors"), settings...)
	r.isOwn = true
	return r
}

// matches returns the files that match a pattern, which is well formed.
func matches(pattern string) []string {
	files, _ := filepath.Glob(pattern)
	return files
}

// findPeers returns the .icd files of other runtimes. A private installation hides the system's of its name.
func findPeers() []string {
	files := slices.Concat(matches(os.ExpandEnv("$HOME/.cache/opencl-peers/*/vendors/*.icd")),
		matches("/etc/OpenCL/vendors/*.icd"))
	seen := map[string]bool{"trefoil.icd": true}
	return slices.DeleteFunc(files, func(file string) bool {
		hidden := seen[filepath.Base(file)]
		seen[filepath.Base(file)] = true
		return hidden
	})
}

func peerFiles(given []string) (files []string) {
	if given == nil {
		return findPeers()
	}
	for _, path := range given {
		if inside := matches(filepath.Join(path, "*.icd")); inside != nil {
			files = append(files, inside...)
		} else {
			files = append(files, path)
		}
	}
	return files
}

func (b *bench) startRuntimes(o options) error {
	b.trefoil = b.newTrefoil("Trefoil")
	for _, setting := range o.settings {
		_, value, _ := strings.Cut(setting, "=")
		b.variants = append(b.variants, b.newTrefoil("with "+value, setting))
	}
	if !o.alone && !o.checked {
		for _, file := range peerFiles(o.peers) {
			b.peers = append(b.peers, b.newRuntime(strings.TrimSuffix(filepath.Base(file), ".icd"), file))
		}
	}
	for _, r := range b.runtimes() {
		// A first small job takes the runtime's own start out of the first kernel's build.
		if _, err := r.Load(incrementJob(1)); err == nil {
			fmt.Printf("- %s: %s\n", r.name, r.Description)
		} else if r.isOwn || o.peers != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		} else {
			log.Printf("leaving out %s: %v", r.name, err)
			r.Stop()
			b.peers = slices.DeleteFunc(b.peers, func(peer *runtime) bool { return peer == r })
		}
	}
	return nil
}

// runtimes returns the runtimes in the order of a table's columns.
func (b *bench) runtimes() []*runtime {
	return slices.Concat([]*runtime{b.trefoil}, b.peers, b.variants)
}

func (b *bench) stopRuntimes() {
	for _, r := range b.runtimes() {
		r.Stop()
	}
}

// succeeded reports an error of a runtime.
func (b *bench) succeeded(r *runtime, measure string, err error) bool {
	if err != nil {
		log.Printf("%s, %s: %v", r.name, measure, err)
		b.failed = b.failed || r.isOwn
	}
	return err == nil
}

// contender is one column's way to take samples of a measure.
type contender struct {
	*runtime
	sample  func() ([]time.Duration, error)
	samples []time.Duration
	failed  bool
}

// load gives a job to each runtime, and returns them as contenders, with the time of each one's first run.
func (b *bench) load(
	name string, runtimes []*runtime, job worker.Job, t worker.Timing,
) (all []*contender, first []float64) {
	t.Budget = b.turn
	for _, r := range runtimes {
		elapsed, err := r.Load(job)
		c := &contender{runtime: r, failed: !b.succeeded(r, name, err)}
		c.sample = func() ([]time.Duration, error) { return r.Time(t) }
		all, first = append(all, c), append(first, elapsed.Seconds())
	}
	return all, first
}

// interleave has the contenders take turns, so that a change in the machine's speed affects all alike.
func (b *bench) interleave(name string, contenders []*contender) {
	for range b.rounds {
		for _, c := range contenders {
			if c.failed {
				continue
			}
			time.Sleep(5 * time.Millisecond) // the last one's threads may still be spinning
			samples, err := c.sample()
			c.samples, c.failed = append(c.samples, samples...), !b.succeeded(c.runtime, name, err)
		}
	}
}

// The quantiles of the samples that are reported.
const (
	fastest = 0
	median  = 0.5
)

// seconds returns each contender's time at a quantile of its samples, or zero if it failed.
func seconds(contenders []*contender, quantile float64) []float64 {
	times := make([]float64, len(contenders))
	for i, c := range contenders {
		if !c.failed && c.samples != nil {
			slices.Sort(c.samples)
			times[i] = c.samples[int(quantile*float64(len(c.samples)))].Seconds()
		}
	}
	return times
}

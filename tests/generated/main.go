// Generated runs seeded random kernels on the runtime that the ICD loader finds, and compares their results with
// those of a model that uses no compiler. It may import the packages under tests.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"trefoil/tests/generated/random"
	"trefoil/tests/worker"
)

var (
	first    = flag.Uint64("seed", 0, "the seed of the first kernel")
	count    = flag.Uint64("kernels", 100, "the number of kernels")
	duration = flag.Duration("for", 24*time.Hour, "start no kernel after this `time`")
	rotate   = flag.Bool("rotate", false, "run each kernel with one of the settings, in turn, not with all")
	folder   = flag.String("failures", "", "shrink each kernel that fails, and write it to this `folder`")
	patience = flag.Int("stop", 5, "stop after this many kernels have failed")
	replay   = flag.String("replay", "", "run the .cl `file` of a failure again")
	show     = flag.Bool("print", false, "print the first kernel, and run nothing")
)

func main() {
	worker.Serve()
	log.SetFlags(0)
	var given [][]string
	flag.Func("with", "run with these `settings`, such as \"TREFOIL_CPU=x86-64-v3\", not the usual ones; may be repeated",
		func(settings string) error { given = append(given, strings.Fields(settings)); return nil })
	flag.Parse()
	var err error
	switch {
	case *show:
		p, _ := random.Program(*first)
		fmt.Print(describe(p), p.Source())
	case *replay != "":
		err = replayFailure(*replay, given)
	case given != nil:
		err = runSeeds(given)
	default:
		err = runSeeds(usualSettings())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func runSeeds(settings [][]string) error {
	var all []*runner
	for _, s := range settings {
		r, err := newRunner(s)
		if err != nil {
			return err
		}
		defer r.close()
		all = append(all, r)
	}
	failures, done := 0, uint64(0)
	for start := time.Now(); done < *count && failures < *patience && time.Since(start) < *duration; done++ {
		seed, runners := *first+done, all
		if *rotate {
			runners = all[seed%uint64(len(all)):][:1]
		}
		if err := runSeed(seed, runners); err != nil {
			fmt.Fprintf(os.Stderr, "seed %d %v\n", seed, err)
			failures++
		}
		if done%1000 == 999 {
			fmt.Printf("%d kernels so far\n", done+1)
		}
	}
	if failures > 0 {
		return fmt.Errorf("%d of %d kernels failed", failures, done)
	}
	fmt.Printf("%d kernels passed\n", done)
	return nil
}

func runSeed(seed uint64, runners []*runner) error {
	p, c := random.Program(seed)
	for _, r := range runners {
		f := r.run(c)
		if f != nil && *folder != "" {
			return saveFailure(fmt.Sprint(*folder, "/seed", seed), r, p, f)
		} else if f != nil {
			return f
		}
	}
	return nil
}

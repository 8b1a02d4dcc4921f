package main

import (
	"fmt"
	"strings"

	"trefoil/tests/worker"
)

const hashSource = `kernel void hash(global uint *a) {
    uint h = get_global_id(0);
    for (int i = 0; i < 200; i++)
        h = (h ^ h >> 15) * 0x2c1b3c6d + i;
    a[get_global_id(0)] = h;
}`

// numbered repeats text, with its number in place of each #.
func numbered(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i+1)))
	}
	return all.String()
}

func longKernel(body string) worker.Job {
	return jobOf(`kernel void f(global uint *a) {
    local uint shared[64];
    uint l = get_local_id(0), h = a[get_global_id(0)];
`+body+"a[get_global_id(0)] = h; }", 256, 64, "f")
}

// growths make jobs whose size is in proportion to n.
var growths = []struct {
	name string
	job  func(n int) worker.Job
}{
	{"growth_work_items", func(n int) worker.Job { return jobOf(hashSource, uint64(n)<<21, 0, "hash") }},
	{"growth_kernel_length", func(n int) worker.Job {
		return longKernel(numbered(100*n, "h = h * 33 + #; if (h % 8 == 0) h ^= a[(h >> 8) % 256] + l;\n"))
	}},
	{"growth_barriers", func(n int) worker.Job {
		return longKernel(numbered(20*n, "shared[l] = h; barrier(CLK_LOCAL_MEM_FENCE);"+
			"h += shared[(l + #) % 64]; barrier(CLK_LOCAL_MEM_FENCE);\n"))
	}},
	{"growth_kernels", func(n int) worker.Job {
		source := numbered(20*n, "kernel void f#(global uint *a) { a[get_global_id(0)] += #; }\n")
		return jobOf(source, 256, 0, strings.Fields(numbered(20*n, "f# "))...)
	}},
}

// scaling measures how Trefoil's costs follow the number of workers and the size of a job.
func (b *bench) scaling() {
	if name := "two_workers"; b.filter.MatchString(name) {
		b.twoWorkers(name)
	}
	results := table{
		headings: []string{"Cold build and launch", "Time", "At 10 ×", "Growth", "Memory", "At 10 ×", "Growth"},
	}
	for _, g := range growths {
		if b.filter.MatchString(g.name) {
			time, memory := b.coldCosts(g.name, g.job(1))
			longTime, muchMemory := b.coldCosts(g.name, g.job(10))
			results.print(g.name,
				milliseconds.format(time), milliseconds.format(longTime), times.format(ratio(longTime, time)),
				megabytes.format(memory), megabytes.format(muchMemory), times.format(ratio(muchMemory, memory)))
		}
	}
}

func (b *bench) twoWorkers(name string) {
	one, two := b.newTrefoil("One worker", "TREFOIL_THREADS=1"), b.newTrefoil("Two workers", "TREFOIL_THREADS=2")
	defer one.Stop()
	defer two.Stop()
	contenders, _ := b.load(name, []*runtime{one, two}, jobOf(hashSource, 1<<20, 0, "hash"), worker.Timing{Batch: 1})
	b.interleave(name, contenders)
	t := seconds(contenders, fastest)
	results := table{headings: []string{"Scaling", one.name, two.name, "Speedup"}}
	results.print(name, milliseconds.format(t[0]), milliseconds.format(t[1]), times.format(ratio(t[0], t[1])))
}

// coldCosts returns the least costs of three cold runs.
func (b *bench) coldCosts(name string, job worker.Job) (seconds, bytes float64) {
	seconds, bytes = b.coldRun(name, job)
	for range 2 {
		time, memory := b.coldRun(name, job)
		seconds, bytes = min(seconds, time), min(bytes, memory)
	}
	return seconds, bytes
}

// coldRun returns the time of a job's build and first run in a new process whose compiler has started, and
// the peak memory of both processes.
func (b *bench) coldRun(name string, job worker.Job) (seconds, bytes float64) {
	r := b.newTrefoil(b.trefoil.name)
	defer r.Stop()
	if _, err := r.Load(incrementJob(1)); !b.succeeded(r, name, err) {
		return 0, 0
	}
	elapsed, err := r.Load(job)
	if err == nil {
		bytes, err = peakBytes(r.Pid())
	}
	b.succeeded(r, name, err)
	return elapsed.Seconds(), bytes
}

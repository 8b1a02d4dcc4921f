package main

import (
	"encoding/binary"
	"fmt"

	"trefoil/bench/workload"
	"trefoil/tests/worker"
)

// Each of these counts, in the elements of a, the children that ran or the packets that arrived.
const (
	chainSource = `void link(global uint *a, uint i) {
    a[i]++;
    if (i + 1 < COUNT)
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ link(a, i + 1); });
}
kernel void chain(global uint *a) { link(a, 0); }`

	fanSource = `kernel void fan(global uint *a) {
    size_t i = get_global_id(0);
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ a[i]++; });
}`

	pipeSource = `kernel void produce(global uint *a, write_only pipe uint p) {
    uint i = get_global_id(0);
    write_pipe(p, &i);
}
kernel void consume(global uint *a, read_only pipe uint p) {
    uint i;
    if (read_pipe(p, &i) == 0)
        a[i]++;
}`
)

var rates = []struct {
	name, source string
	kernels      []string
	items, count uint64
}{
	{"child_chain", chainSource, []string{"chain"}, 1, 1000},
	{"child_fan", fanSource, []string{"fan"}, 10000, 10000},
	{"pipe_packets", pipeSource, []string{"produce", "consume"}, 1 << 18, 1 << 18},
}

// children measures the time for each child kernel and each packet. PoCL has neither.
func (b *bench) children() {
	results := b.newComparison("Each child or packet")
	for _, r := range rates {
		if !b.filter.MatchString(r.name) {
			continue
		}
		job := jobOf(r.source, r.items, 0, r.kernels...)
		job.Options, job.DeviceQueueSize = fmt.Sprint("-cl-std=CL2.0 -DCOUNT=", r.count), 16<<20
		job.Memory = []worker.Memory{{Data: make([]byte, 4*r.count), Restored: true, Output: true}}
		if r.source == pipeSource {
			addPipe(&job, int(r.count))
		}
		contenders, _ := b.timeAll(r.name, workload.Workload{Job: job, Check: allOnes})
		times := seconds(contenders[:len(b.runtimes())], median)
		for i := range times {
			times[i] /= float64(r.count)
		}
		results.add(r.name, unit{"ns", 1e-9}, times)
	}
}

func addPipe(job *worker.Job, packets int) {
	for i := range job.Launches {
		job.Launches[i].Args = append(job.Launches[i].Args, worker.Arg{Memory: len(job.Memory)})
	}
	job.Memory = append(job.Memory, worker.Memory{Packets: packets})
}

func allOnes(output []byte) error {
	for i := 0; i < len(output); i += 4 {
		if count := binary.NativeEndian.Uint32(output[i:]); count != 1 {
			return fmt.Errorf("element %d was counted %d times", i/4, count)
		}
	}
	return nil
}

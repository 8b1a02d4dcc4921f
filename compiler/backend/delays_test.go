package backend

import (
	"strings"
	"testing"

	"trefoil/compiler/llvm"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

// A body follows this. It has the addresses of the work-item's element in each buffer.
const kernelWithTwoBuffers = `
declare i64 @__global_id_0() memory(none)
declare void @__barrier() convergent
declare i32 @llvm.ctlz.i32(i32, i1)
declare i32 @llvm.cttz.i32(i32, i1)
declare i32 @llvm.abs.i32(i32, i1)

define void @commit(ptr addrspace(1) %p) {
  store atomic i32 1, ptr addrspace(1) %p release, align 4
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
start:
  %id = call i64 @__global_id_0()
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %id
`

// A compiledBody is what the backend has made of a kernel's body.
type compiledBody struct {
	*protocol.Code
	assembly string
	after    map[string]string // the module, by pass
}

// compileKernelBody compiles for a large launch on distinct buffers, unless the edits say otherwise.
// Lines of metadata may end the body.
func compileKernelBody(t *testing.T, body string, edits ...func(*Job)) compiledBody {
	t.Helper()
	context := llvm.NewContext()
	defer context.Dispose()
	code, metadata, _ := strings.Cut(body, "\n\n")
	m, err := context.Parse([]byte(kernelWithTwoBuffers + code + "\nret void\n}\n" + metadata))
	if err != nil {
		t.Fatal(err)
	}
	got := compiledBody{after: map[string]string{}}
	job := Job{
		Kernel: &program.Kernel{Name: "k", Uses: program.UsesGroups, Args: []program.Arg{
			{Kind: program.ArgGlobal, Size: 8}, {Kind: program.ArgGlobal, Offset: 8, Size: 8}, {Offset: 16, Size: 4},
		}},
		Variant: protocol.Assumptions{
			LocalSize: [3]uint32{64, 1, 1}, IDs32: true, Offsets32: true, NoAlias: true, ExceedsCaches: true,
		},
		Target:  protocol.Target{CPU: "x86-64-v3", VectorBytes: 32},
		Library: noLibrary{}, Passes: Switches{Off: map[string]bool{"scalar": true}},
		Hooks: Hooks{
			AfterPass: func(pass string, m llvm.Module) { got.after[pass] = m.String() },
			Assembly:  func(text []byte) { got.assembly = string(text) },
		},
	}
	for _, edit := range edits {
		edit(&job)
	}
	if got.Code, err = Compile(m, job); err != nil {
		t.Fatal(err)
	}
	return got
}

func withOverlappingBuffers(job *Job) { job.Variant.NoAlias = false }

const (
	storeToOutput = "store i32 %n, ptr addrspace(1) %to\n"
	addToOutput   = "%old = atomicrmw add ptr addrspace(1) %to, i32 %n monotonic\n"
)

func (c compiledBody) streams() bool { return strings.Contains(c.assembly, "movnt") }
func (c compiledBody) tallies() bool { return c.after["tally"] != c.after["volatile"] }

// expectDelay checks both kinds of delayed write, each followed by some code.
func expectDelay(t *testing.T, want bool, rest string, edits ...func(*Job)) {
	t.Helper()
	if got := compileKernelBody(t, storeToOutput+rest, edits...).streams(); got != want {
		t.Errorf("streaming is %t before %q", got, rest)
	}
	if got := compileKernelBody(t, addToOutput+rest, edits...).tallies(); got != want {
		t.Errorf("tallying is %t before %q", got, rest)
	}
}

func TestWritesThatNothingPublishesAreDelayed(t *testing.T) {
	expectDelay(t, true, "")
	expectDelay(t, true, "atomicrmw or ptr addrspace(1) %in, i32 %n seq_cst")
}

// Breaks: delay/fence
func TestNoWriteIsDelayedPastAFence(t *testing.T) { expectDelay(t, false, "fence release") }

// Breaks: delay/release
func TestNoWriteIsDelayedPastARelease(t *testing.T) {
	expectDelay(t, false, "store atomic i32 1, ptr addrspace(1) %in release, align 4")
	expectDelay(t, false, "store volatile i32 1, ptr addrspace(1) %in")
	expectDelay(t, false, "atomicrmw xchg ptr addrspace(1) %in, i32 1 seq_cst")
	expectDelay(t, false, `%ticket = atomicrmw add ptr addrspace(1) %in, i32 1 seq_cst
  %next = atomicrmw add ptr addrspace(1) %in, i32 %ticket seq_cst`)
}

// A callLibrary keeps @commit a call, as the library does with the functions of pipes.
type callLibrary struct{}

func (callLibrary) Link(m llvm.Module) error {
	m.Function("program.commit").AddAttributes(llvm.OnFunction, "noinline")
	return nil
}

// Breaks: delay/call
func TestNoWriteIsDelayedPastACallThatReleases(t *testing.T) {
	expectDelay(t, false, "call void @commit(ptr addrspace(1) %in)", func(job *Job) { job.Library = callLibrary{} })
}

// Breaks: delay/barrier
func TestNoWriteIsDelayedPastABarrier(t *testing.T) {
	expectDelay(t, false, "call void @__barrier()")
	expectDelay(t, false, `%some = icmp ne i32 %n, 0
  br i1 %some, label %meet, label %end
meet:
  call void @__barrier()
  br label %end
end:`)
}

// Breaks: delay/distinct
func TestNoWriteIsDelayedIfBuffersMayOverlap(t *testing.T) {
	expectDelay(t, false, "", withOverlappingBuffers)
}

// Breaks: delay/enqueue
func TestNoWriteIsDelayedInAKernelWithChildren(t *testing.T) {
	expectDelay(t, false, "", func(job *Job) { job.Kernel.Uses |= program.UsesEnqueue })
}

func expectTally(t *testing.T, want bool, rest string) {
	t.Helper()
	if got := compileKernelBody(t, addToOutput+rest).tallies(); got != want {
		t.Errorf("tallying is %t with %q", got, rest)
	}
}

func TestACounterWhoseValueIsUsedHasNoTally(t *testing.T) {
	expectTally(t, false, "store i32 %old, ptr addrspace(1) %from")
}

// Breaks: tally/type
func TestCountersOfTwoWidthsHaveNoTally(t *testing.T) {
	expectTally(t, false, "atomicrmw add ptr addrspace(1) %out, i64 %id monotonic")
}

// Breaks: tally/sum
func TestOnlySumsHaveATally(t *testing.T) {
	expectTally(t, true, "atomicrmw sub ptr addrspace(1) %out, i32 1 monotonic")
	expectTally(t, false, "atomicrmw max ptr addrspace(1) %out, i32 1 monotonic")
}

// Breaks: loops/atomic
func TestAnUpdateOfGlobalMemoryLocksItsLine(t *testing.T) {
	for _, address := range []string{"%in", "%from"} {
		body := "%old = atomicrmw add ptr addrspace(1) " + address + ", i32 1 monotonic\n" +
			"store i32 %old, ptr addrspace(1) %to"
		if !strings.Contains(compileKernelBody(t, body).assembly, "lock") {
			t.Errorf("the update of %s has no lock prefix", address)
		}
	}
}

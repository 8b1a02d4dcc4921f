package cpu_test

import (
	"strings"
	"testing"

	"trefoil/compiler/cpu/workitem"
	"trefoil/compiler/pass"
)

const addToOutput = "%old = atomicrmw add ptr addrspace(1) %to, i32 %n monotonic\n"

func expectPrivatized(t *testing.T, want bool, rest, settings string) {
	t.Helper()
	compileUpTo(t, "privatize-atomics", addToOutput+rest, settings, func(unit pass.Unit) {
		item := unit.(*workitem.Function)
		if got := item.Param(workitem.PrivateCopies).IsUsed(); got != want || want != (item.Privatized != nil) {
			t.Errorf("privatizing is %t before %q", got, rest)
		}
	})
}

// expectDelay checks both kinds of delayed write, each followed by some code.
func expectDelay(t *testing.T, want bool, rest string, settings ...string) {
	t.Helper()
	large := "ExceedsCaches " + strings.Join(settings, " ")
	if got := strings.Contains(assembly(t, storeToOutput+rest, large), "movnt"); got != want {
		t.Errorf("streaming is %t before %q", got, rest)
	}
	expectPrivatized(t, want, rest, large)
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

// A built-in may stay a call, as the functions of pipes do.
//
// Breaks: delay/call
func TestNoWriteIsDelayedPastACallThatReleases(t *testing.T) {
	expectDelay(t, false, `call void @commit(ptr addrspace(1) %in)

declare void @commit(ptr addrspace(1))
; library:
define void @commit(ptr addrspace(1) %p) noinline {
  store atomic i32 1, ptr addrspace(1) %p release, align 4
  ret void
}`)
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
	expectDelay(t, false, "", "!NoAlias")
}

// Breaks: delay/enqueue
func TestNoWriteIsDelayedInAKernelWithChildren(t *testing.T) {
	expectDelay(t, false, "", "enqueue")
}

func TestACounterWhoseValueIsUsedIsNotPrivatized(t *testing.T) {
	expectPrivatized(t, false, "store i32 %old, ptr addrspace(1) %from", "")
}

// Breaks: privatize/type
func TestCountersOfTwoWidthsAreNotPrivatized(t *testing.T) {
	expectPrivatized(t, false, "atomicrmw add ptr addrspace(1) %out, i64 %id monotonic", "")
}

// Breaks: privatize/sum
func TestOnlySumsArePrivatized(t *testing.T) {
	expectPrivatized(t, true, "atomicrmw sub ptr addrspace(1) %out, i32 1 monotonic", "")
	expectPrivatized(t, false, "atomicrmw max ptr addrspace(1) %out, i32 1 monotonic", "")
}

package cpu_test

import "testing"

// loopUntilSet repeats some code, which loads %seen, until that is not zero.
func loopUntilSet(poll string) string {
	return "br label %loop\nloop:\n" + poll + `
  %set = icmp ne i32 %seen, 0
  br i1 %set, label %end, label %loop
end:
` + storeToOutput
}

var (
	spinOnAtomic = loopUntilSet("%seen = load atomic i32, ptr addrspace(1) %from acquire, align 4")
	spinOnFence  = loopUntilSet("fence acquire  %seen = load i32, ptr addrspace(1) %from")
)

// Breaks: waits/order
func TestGroupsThatMayWaitStartInOrder(t *testing.T) {
	if !codeOf(t, spinOnAtomic, "").Waits || codeOf(t, storeToOutput, "").Waits {
		t.Error("the runtime must be told of a kernel that spins, and of no other")
	}
}

// Breaks: waits/cut
func TestAKernelThatMayWaitKeepsGroupsThatItNeverAsksAbout(t *testing.T) {
	for body, want := range map[string]bool{spinOnAtomic: false, storeToOutput: true} {
		if got := codeOf(t, body, "range=3").AnyLocalSize; got != want {
			t.Errorf("AnyLocalSize is %t for\n%s", got, body)
		}
	}
}

// Breaks: waits/immutable-distinct
func TestABufferThatIsOnlyReadMayChangeThroughAnother(t *testing.T) {
	if codeOf(t, spinOnFence, "").Waits || !codeOf(t, spinOnFence, "!NoAlias").Waits {
		t.Error("a loop that reads an input may wait if, and only if, that may overlap the output")
	}
}

// Breaks: waits/immutable-unwritten
func TestADistinctBufferChangesIfTheKernelWritesIt(t *testing.T) {
	if !codeOf(t, spinOnFence+"store i32 1, ptr addrspace(1) %in", "").Waits {
		t.Error("the loop is taken not to wait")
	}
}

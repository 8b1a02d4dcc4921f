package analysis_test

import (
	"slices"
	"testing"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

const (
	ends           = "ends by itself"
	isLockFree     = "retries"
	waitsAtBarrier = "waits at a barrier"
	spins          = "spins"
)

// The body of the loop goes on at %latch, or leaves to %end. Only %table is immutable.
const pollingLoop = `
declare void @__barrier() convergent
declare i32 @__sub_group_ballot(i32) convergent memory(none)

define i32 @reserve(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 seq_cst
  ret i32 %old
}

define void @f(ptr addrspace(1) %table, ptr addrspace(1) %flag, ptr addrspace(1) %data, i32 %n) {
start:
  br label %loop
latch:
  %next = add i32 %i, 1
  br label %loop
end:
  ret void
loop:
  %i = phi i32 [ 0, %start ], [ %next, %latch ]
`

const (
	poll = `
  %seen = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  %set = icmp ne i32 %seen, 0
`
	leaveIfXIsN = `
  %done = icmp eq i32 %x, %n
  br i1 %done, label %end, label %latch`
)

func expectLoop(t *testing.T, want, body string) {
	t.Helper()
	context := llvm.NewContext()
	defer context.Dispose()
	m, err := context.Parse([]byte(pollingLoop + body + "\n}"))
	if err != nil {
		t.Fatal(err)
	}
	g := analysis.NewGraph(m.Function("f"))
	isTable := func(object llvm.Value) bool { return object == g.Func.Param(0) }
	objects := analysis.FindUnderlyingObjects(g)
	found := analysis.Synchronization{Graph: g, Objects: objects, IsImmutable: isTable}.FindWaits()
	got := ends
	kinds := map[string][]*analysis.Loop{
		isLockFree: found.Retrying, waitsAtBarrier: found.AtBarrier, spins: found.Spinning,
	}
	for kind, loops := range kinds {
		if slices.ContainsFunc(loops, func(l *analysis.Loop) bool { return l.Parent == g.Top }) {
			got = kind
		}
	}
	if got != want {
		t.Errorf("this loop %s, but is taken for one that %s:\n%s", want, got, body)
	}
}

// Breaks: waits/exit-test
func TestALoopWaitsOnlyIfItTestsWhatItPolls(t *testing.T) {
	expectLoop(t, spins, poll+"%x = add i32 %seen, 1"+leaveIfXIsN)
	expectLoop(t, ends, poll+"%x = add i32 %i, 1"+leaveIfXIsN)
}

// Breaks: waits/exit-path
func TestAPollMayDecideWhetherTheExitIsTested(t *testing.T) {
	expectLoop(t, spins, poll+`br i1 %set, label %test, label %latch
test:
  %x = and i32 %i, 1`+leaveIfXIsN)
}

// Breaks: waits/joins
func TestAPollMayChooseBetweenConstants(t *testing.T) {
	const choice = `, label %taken, label %join
taken:
  br label %join
join:
  %x = phi i32 [ 1, %taken ], [ 2, %loop ]` + leaveIfXIsN
	expectLoop(t, spins, poll+"br i1 %set"+choice)
	expectLoop(t, ends, poll+"%late = icmp ugt i32 %i, 9  br i1 %late"+choice)
}

// Breaks: waits/inner-loop
func TestAPollMaySetTheTripCountOfAnInnerLoop(t *testing.T) {
	counting := func(end string) string {
		return poll + `br label %inner
inner:
  %x = phi i32 [ 0, %loop ], [ %more, %inner ]
  %more = add i32 %x, 1
  %again = icmp ult i32 %x, ` + end + `
  br i1 %again, label %inner, label %test
test:` + leaveIfXIsN
	}
	expectLoop(t, spins, counting("%seen"))
	expectLoop(t, ends, counting("%i"))
}

// Breaks: waits/memory
func TestAPlainLoadAfterAnAcquireMayPoll(t *testing.T) {
	expectLoop(t, spins, poll+"%x = load i32, ptr addrspace(1) %data"+leaveIfXIsN)
	expectLoop(t, ends, poll+"%x = load i32, ptr addrspace(1) %table"+leaveIfXIsN)
}

// Breaks: waits/fence
func TestAPlainLoadAfterAFenceMayPoll(t *testing.T) {
	const load = "%x = load i32, ptr addrspace(1) %data" + leaveIfXIsN
	expectLoop(t, spins, "fence acquire\n"+load)
	expectLoop(t, ends, load)
}

// Breaks: waits/ballot
func TestAVoteTellsWhichLanesAreStillInTheLoop(t *testing.T) {
	expectLoop(t, spins, poll+"%x = call i32 @__sub_group_ballot(i32 1)"+leaveIfXIsN)
}

// Breaks: waits/call
func TestACallWithAtomicsMayPoll(t *testing.T) {
	expectLoop(t, spins, "%x = call i32 @reserve(ptr addrspace(1) %flag)"+leaveIfXIsN)
}

// Breaks: waits/barrier
func TestABarrierInSomeIterationsDoesNotReplaceAYield(t *testing.T) {
	const barrier, test = "call void @__barrier()\n", "br i1 %set, label %end, label %latch"
	expectLoop(t, waitsAtBarrier, poll+barrier+test)
	expectLoop(t, spins, poll+`%rare = icmp eq i32 %i, %n
  br i1 %rare, label %meet, label %test
meet:
  `+barrier+`br label %test
test:
  `+test)
}

const leaveOnSuccess = "br i1 %swapped, label %end, label %latch"

func exchangeExpecting(value string) string {
	return "%pair = cmpxchg ptr addrspace(1) %flag, i32 " + value + `, i32 %n seq_cst seq_cst
  %swapped = extractvalue { i32, i1 } %pair, 1
`
}

// Breaks: waits/retry-expected
func TestAnExchangeThatExpectsAnotherValueIsALock(t *testing.T) {
	expectLoop(t, isLockFree, poll+exchangeExpecting("%seen")+leaveOnSuccess)
	expectLoop(t, spins, exchangeExpecting("0")+leaveOnSuccess)
	expectLoop(t, spins, "%other = load i32, ptr addrspace(1) %data\n"+exchangeExpecting("%other")+leaveOnSuccess)
}

// Breaks: waits/retry-always
func TestAnExchangeThatIsTriedOnlyWhenFreeIsALock(t *testing.T) {
	expectLoop(t, spins, poll+"br i1 %set, label %latch, label %try\ntry:\n"+exchangeExpecting("%seen")+leaveOnSuccess)
}

// Breaks: waits/retry-success
func TestALoopThatGoesOnAfterASuccessMayWait(t *testing.T) {
	expectLoop(t, spins, poll+exchangeExpecting("%seen")+"br i1 %swapped, label %latch, label %end")
	expectLoop(t, spins, poll+exchangeExpecting("%seen")+"br i1 %set, label %latch, label %end")
}

func TestOnlyALoopThatTestsAnExchangeSpins(t *testing.T) {
	const exchange = "%old = atomicrmw xchg ptr addrspace(1) %flag, i32 1 monotonic\n"
	expectLoop(t, spins, exchange+"%x = add i32 %old, 0"+leaveIfXIsN)
	expectLoop(t, ends, exchange+"%x = add i32 %i, 1"+leaveIfXIsN)
}

package model

import "strings"

// These statements take an element of an array of uint, which is the Guard of what their block shares with other
// work-items. The block may not jump out, wait or take a lock. A node's value is its form.
var (
	// Locked takes a lock and a block. The model runs the block at once, so blocks under one lock must commute.
	Locked = &Op{takesPlace: true, print: inForm(LockForms), run: runLocked}
	// Publish takes a flag, a block, and the value that the flag gets after the block.
	Publish = &Op{takesPlace: true, print: inForm(PublishForms), run: runPublish}
	// Await takes a flag, a block that only reads what the flag guards, and the value that the flag must have first.
	Await = &Op{takesPlace: true, yields: true, print: inForm(AwaitForms), run: runAwait}
)

// TicketLock is the form of a lock that serves work-items in turn. It counts the tickets that were drawn in its
// high half and those that were served in its low half, so an array of such locks can have no other form.
const TicketLock = 0

// LockForms are the forms of Locked.
var LockForms = []Form{
	TicketLock: {Always, `uint ticket = atomic_add(word, 0x10000) >> 16;
while ((atomic_or(word, 0) & 0xffff) != ticket) {}
FENCE${1}FENCEatomic_inc(word);`},
	{Always, "while (atomic_cmpxchg(word, 0, 1)) {}\nFENCE${1}FENCEatomic_xchg(word, 0);"},
	{Always, "while (*word || atomic_xchg(word, 1)) {}\nFENCE${1}FENCEatomic_and(word, 0);"},
	{Always, `volatile uint held;
do {
held = atomic_cmpxchg(word, 0, 1);
} while (held);
FENCE${1}FENCEatomic_xchg(word, 0);`},
	{Always, `for (bool done = false; !done;) {
if (!atomic_xchg(word, 1)) {
FENCE${1}FENCEatomic_xchg(word, 0);
done = true;
}
}`},
	{Always, `for (;;) {
if (atomic_or(word, 1))
    continue;
FENCE${1}FENCEatomic_dec(word);
break;
}`},
	{Always, `for (uint tries = 0;;) {
if (!atomic_xchg(word, 1)) {
if (tries++ >= (get_global_id(0) & 1))
    break;
atomic_xchg(word, 0);
}
}
FENCE${1}FENCEatomic_xchg(word, 0);`},
	{VolatileData, "while (atomic_cmpxchg(word, 0, 1)) {}\n${1}FENCEatomic_xchg(word, 0);"},
	{Modern, `while (atomic_flag_test_and_set_explicit((volatile $S atomic_flag *)word, memory_order_acquire, $C)) {}
${1}atomic_flag_clear_explicit((volatile $S atomic_flag *)word, memory_order_release, $C);`},
	{Modern, `while (atomic_exchange_explicit(ATOMIC, 1, memory_order_acquire, $C)) {}
${1}atomic_store_explicit(ATOMIC, 0, memory_order_release, $C);`},
	{Modern, `uint seen = 0;
while (!atomic_compare_exchange_weak_explicit(ATOMIC, &seen, 1, memory_order_acquire, memory_order_relaxed, $C))
    seen = 0;
${1}atomic_store_explicit(ATOMIC, 0, memory_order_release, $C);`},
}

// PublishForms are the forms of Publish.
var PublishForms = []Form{
	{Always, "${1}FENCEatomic_xchg(word, $2);"},
	{Always, "${1}FENCE*word = $2;"},
	{Modern, "${1}atomic_store_explicit(ATOMIC, $2, memory_order_release, $C);"},
}

// AwaitForms are the forms of Await.
var AwaitForms = []Form{
	{Always, "while (atomic_add(word, 0) != ($2)) {}\nFENCE$1"},
	{Always, "while (*word != ($2)) {}\nFENCE$1"},
	{Always, "volatile uint seen;\ndo {\nseen = atomic_or(word, 0);\n} while (seen != ($2));\nFENCE$1"},
	{Always, "for (bool done = false; !done;) {\nif (*word == ($2)) {\nFENCE${1}done = true;\n}\n}"},
	{VolatileData, "while (*word != ($2)) {}\n$1"},
	{Modern, "while (atomic_load_explicit(ATOMIC, memory_order_acquire, $C) != ($2)) {}\n$1"},
}

var abbreviations = strings.NewReplacer("FENCE", "mem_fence($F);\n", "ATOMIC", "(volatile $S atomic_uint *)word")

func inForm(forms []Form) func(*printer, *Node) string {
	return func(p *printer, n *Node) string {
		text := p.expand("{\nvolatile $S uint *word = &$0;\n"+abbreviations.Replace(forms[n.Value].format), n)
		return strings.TrimSuffix(text, "\n") + "\n}"
	}
}

func (w *workItem) holdsGuardOf(p place) bool {
	guard := p.object.Guard
	return guard != nil && w.guard.storage != nil && w.guard.object == guard &&
		p.cell/p.object.Type.Cells()%guard.Length == w.guard.cell
}

// locateGuard returns the lock or flag of a statement.
func (w *workItem) locateGuard(n *Node) place {
	require(w.guard.storage == nil, "a wait in a critical section")
	p := w.locate(n.Kids[0])
	w.touch(p, update)
	return p
}

func (w *workItem) runGuarded(n *Node, guard place, onlyReads bool) {
	w.guard, w.onlyReads = guard, onlyReads
	w.eval(n.Kids[1], 0)
	w.guard = place{}
}

func runLocked(w *workItem, n *Node, _ int) uint64 {
	lock := w.locateGuard(n)
	word := &lock.cells[lock.cell]
	if n.Value == TicketLock {
		require(*word>>16 == *word&0xffff && *word>>16 < 0xffff, "a wait that never ends")
		*word += 0x10001
	} else {
		require(*word == 0, "a wait that never ends")
	}
	w.runGuarded(n, lock, false)
	return onward
}

func runPublish(w *workItem, n *Node, _ int) uint64 {
	flag := w.locateGuard(n)
	w.runGuarded(n, flag, false)
	value := w.eval(n.Kids[2], 0)
	require(flag.cells[flag.cell] < value, "a flag that is set twice")
	flag.cells[flag.cell] = value
	w.flagsSet++
	return onward
}

func runAwait(w *workItem, n *Node, _ int) uint64 {
	flag, value := w.locateGuard(n), w.eval(n.Kids[2], 0)
	require(value != 0, "a wait for a flag that is not set")
	for flag.cells[flag.cell] != value {
		require(w.yield(syncPoint{waits: true}), abandoned)
	}
	w.runGuarded(n, flag, true)
	return onward
}

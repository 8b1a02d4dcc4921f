package model

import "strings"

// Atomics update a place with a value, and give the old one. An atomic is a statement of its own, or the
// last operand of an assignment or of another atomic. Its value is its form.
var (
	AtomicAdd = atomic("add", Add, "($P)((ulong)old + (ulong)operand)")
	AtomicMax = atomic("max", Max, "max(old, operand)")
	Atomics   = []*Op{
		AtomicAdd, atomic("sub", Sub, "($P)((ulong)old - (ulong)operand)"),
		AtomicMax, atomic("min", Min, "min(old, operand)"),
		atomic("and", And, "old & operand"), atomic("or", Or, "old | operand"), atomic("xor", Xor, "old ^ operand"),
	}
)

// Form is a way to write an atomic, a lock or a wait. All forms of one do the same.
type Form struct {
	Use    Use
	format string
}

// Use says where a form may stand.
type Use int

// The uses.
const (
	Always       Use = iota
	Modern           // in OpenCL C 2.0 and later
	VolatileData     // it has no fence after its wait, so what it guards must be volatile
)

// AtomicForms are the forms of an atomic. Only the first gives the old value.
var AtomicForms = []Form{
	{Always, "PREFIX_NAME(&$0, $1)"},
	{Always, `{
$P operand = $1, old, seen = 0;
do {
old = seen;
seen = PREFIX_cmpxchg(&$0, old, COMBINED);
} while (seen != old);
}`},
	{Always, `{
volatile $S $P *word = &$0;
$P operand = $1;
for (;;) {
$P old = *word;
if (PREFIX_cmpxchg(word, old, COMBINED) == old)
    break;
}
}`},
	{Modern, "atomic_fetch_NAME_explicit((volatile $S atomic_$P *)&$0, $1, memory_order_relaxed, $C)"},
	{Modern, "atomic_fetch_NAME_explicit((volatile $S atomic_$P *)&$0, $1, memory_order_release, $C)"},
	{Modern, `{
volatile $S atomic_$P *word = (volatile $S atomic_$P *)&$0;
$P operand = $1, old = atomic_load_explicit(word, memory_order_relaxed, $C);
while (!atomic_compare_exchange_weak_explicit(word, &old, COMBINED, memory_order_relaxed, memory_order_relaxed, $C)) {}
}`},
}

// Fence changes no result. Its value is one of FenceForms.
var Fence = &Op{
	print: func(_ *printer, n *Node) string { return FenceForms[n.Value].format },
	run:   func(*workItem, *Node, int) uint64 { return onward },
}

// FenceForms are the forms of Fence.
var FenceForms = []Form{
	{Always, "mem_fence(CLK_GLOBAL_MEM_FENCE)"},
	{Always, "write_mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)"},
	{Modern, "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device)"},
	{Modern, "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device)"},
}

func atomic(name string, combine *Op, combined string) *Op {
	return &Op{takesPlace: true,
		print: func(p *printer, n *Node) string {
			prefix := map[int]string{32: "atomic", 64: "atom"}[n.Kids[0].Type.Bits]
			words := strings.NewReplacer("PREFIX", prefix, "NAME", name, "COMBINED", combined)
			return p.expand(words.Replace(AtomicForms[n.Value].format), n)
		},
		run: func(w *workItem, n *Node, _ int) uint64 {
			t, value, p := n.Kids[0].Type, w.eval(n.Kids[1], 0), w.locate(n.Kids[0])
			w.touch(p, update)
			old, as := p.cells[p.cell], t
			if combine == Add || combine == Sub {
				as = t.As(Unsigned) // atomic sums wrap around
			}
			p.cells[p.cell] = t.Wrap(combine.integer(as, old, value))
			return choose(n.Type == Void, onward, old)
		},
	}
}

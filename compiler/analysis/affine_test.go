package analysis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// A claim is that a node equals a form modulo 2^bits, for the inputs with which Fits has told the truth.
type claim struct {
	node     *node
	bits     int
	form     form
	premises []func() bool
}

// drawQuery returns a function that asks for a form, with or without a random IsTerm and a random Fits.
func drawQuery(t *rapid.T, p parsedDAG) func(n *node, bits int) claim {
	terms := rapid.OneOf(rapid.Just[uint64](0), rapid.Uint64()).Draw(t, "terms")
	refusals := rapid.OneOf(rapid.Just[uint64](0), rapid.Uint64()).Draw(t, "refusals")
	hasFits := rapid.Bool().Draw(t, "fits")
	isTerm := map[llvm.Value]bool{}
	for i, v := range p.Func.Instructions() {
		isTerm[v] = terms>>i&1 != 0
	}
	return func(n *node, bits int) claim {
		c, query, asked := claim{node: n, bits: min(bits, n.width())}, analysis.AffineQuery{Bits: bits}, 0
		if terms != 0 {
			query.IsTerm = func(v llvm.Value) bool { return isTerm[v] }
		}
		if hasFits {
			query.Fits = func(operand analysis.AffineExpr, bits int) bool {
				if asked++; refusals>>(asked-1)&1 != 0 {
					return false
				}
				f := p.form(operand)
				c.premises = append(c.premises, func() bool { return f.fits(bits) })
				return true
			}
		}
		c.form = p.form(query.Of(p.Func.Module(), p.valueOf[n]))
		for i, term := range c.form.nodes {
			isTakenApart := isTerm[p.valueOf[n]] && term != n
			if c.form.factors[i] == 0 || slices.Index(c.form.nodes, term) != i || isTakenApart {
				t.Fatalf("%v has the form %v modulo 2^%d in\n%s", n, c.form, bits, p.Func)
			}
		}
		return c
	}
}

func (d *dag) check(claims []claim) {
	d.run()
	for i := range claims {
		c := &claims[i]
		if signed(c.form.sum()-c.node.value, c.bits) != 0 &&
			!slices.ContainsFunc(c.premises, func(holds func() bool) bool { return !holds() }) {
			d.t.Fatalf("%v is %d, not %v modulo 2^%d, in\n%v", c.node, c.node.value, c.form, c.bits, d)
		}
	}
}

// Breaks: affine/extension
func TestAFormEqualsItsValueModuloAnyPowerOfTwo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := newDAG(t, rapid.Permutation([]int{pointer, 8, 16, 32, 32, 64}).Draw(t, "inputs")...)
		d.grow(allOps, 16)
		ask := drawQuery(t, d.parse(d.inputs, d.code.String()+"ret void"))
		var claims []claim
		for _, n := range d.nodes[d.inputs:] {
			for bits := 1; bits <= 64; bits++ {
				claims = append(claims, ask(n, bits))
			}
		}
		setInputs := d.drawInputs()
		for range 200 {
			setInputs()
			d.check(claims)
		}
	})
}

func TestAFormEqualsItsValueForAllBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := newDAG(t, 8, 8, pointer)
		d.grow(allOps, 8)
		ask, last := drawQuery(t, d.parse(d.inputs, d.code.String()+"ret void")), d.nodes[len(d.nodes)-1]
		claims := []claim{ask(last, 8), ask(last, rapid.IntRange(9, 63).Draw(t, "bits")), ask(last, 64)}
		d.drawInputs()()
		for both := range int64(1 << 16) {
			d.nodes[0].set(both)
			d.nodes[1].set(both >> 8)
			d.check(claims)
		}
	})
}

func TestALinearExpressionHasOnlyItsInputsAsTerms(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bits := rapid.SampledFrom([]int{8, 16, 32, 64}).Draw(t, "bits")
		d := newDAG(t, bits, bits, bits)
		d.grow(linearOps, 5) // too few to reach MaxSearchSteps
		p := d.parse(d.inputs, d.code.String()+"ret void")
		f := p.form(analysis.Decompose(p.Func.Module(), p.valueOf[d.nodes[len(d.nodes)-1]], 64))
		if slices.ContainsFunc(f.nodes, func(n *node) bool { return n.compute != nil }) {
			t.Fatalf("the form is %v for\n%v", f, d)
		}
	})
}

func spell(e analysis.AffineExpr) string {
	text := fmt.Sprint(e.Constant)
	for _, term := range e.Terms {
		text += fmt.Sprintf(" %+d*%s", term.Factor, term.Value.Name())
	}
	return text
}

// Breaks: affine/extension
func TestWhatIsTakenApart(t *testing.T) {
	const extended = "%a = add i32 %id, 5  %x = zext i32 %a to i64"
	fits := func(answer bool) analysis.AffineQuery {
		return analysis.AffineQuery{Bits: 64, Fits: func(operand analysis.AffineExpr, bits int) bool {
			return answer && spell(operand) == "5 +1*id" && bits == 32
		}}
	}
	low, whole := analysis.AffineQuery{Bits: 32}, analysis.AffineQuery{Bits: 64}
	isA := analysis.AffineQuery{Bits: 32, IsTerm: func(v llvm.Value) bool { return v.Name() == "a" }}
	for _, c := range []struct {
		query      analysis.AffineQuery
		code, want string
	}{
		{low, extended, "5 +1*id"}, {whole, extended, "0 +1*x"}, {isA, extended, "0 +1*a"},
		{fits(true), extended, "5 +1*id"}, {fits(false), extended, "0 +1*x"},
		{whole, "%a = mul i32 3, %id  %b = sub i32 %a, %n  %x = add i32 %b, %n", "0 +3*id"},
		{whole, "%a = shl i32 %id, 4  %x = or disjoint i32 %a, 7", "7 +16*id"},
		{whole, "%a = shl i32 %id, 4  %x = or i32 %a, 7", "0 +1*x"},
		{whole, "%a = add i32 %id, 257  %x = trunc i32 %a to i8", "1 +1*id"},
		{whole, "%x = shl i32 %id, 32", "0 +1*x"},
		{low, "%a = sext i32 %id to i64  %x = and i64 %a, 4294967295", "0 +1*id"},
		{low, "%a = sext i32 %id to i64  %x = and i64 %a, 2147483647", "0 +1*x"},
		{whole, "%x = getelementptr { i8, [5 x i64] }, ptr %p, i32 %n, i32 1, i32 %id", "8 +1*p +48*n +8*id"},
		{whole, "%a = getelementptr i16, ptr %p, i64 -3  %x = addrspacecast ptr %a to ptr addrspace(4)", "-6 +1*p"},
	} {
		g := parse(t, usualParams, c.code+"  ret void")
		if got := spell(c.query.Of(g.Func.Module(), named(g, "x"))); got != c.want {
			t.Errorf("%s is %s modulo 2^%d, want %s", c.code, got, c.query.Bits, c.want)
		}
	}
}

func TestSharedOperandsTakeNoExponentialTime(t *testing.T) {
	const links = 200
	for _, link := range []string{
		"%%x%[2]d = add i64 %%x%[1]d, %%x%[1]d\n",
		"%%n%[1]d = trunc i64 %%x%[1]d to i32  %%w%[1]d = zext i32 %%n%[1]d to i64\n" +
			"%%x%[2]d = add i64 %%w%[1]d, %%w%[1]d\n",
	} {
		var code strings.Builder
		for i := range links {
			fmt.Fprintf(&code, link, i, i+1)
		}
		g, visits := parse(t, "i64 %x0", code.String()+"ret void"), 0
		visit := func(llvm.Value) bool {
			if visits++; visits > 10*links {
				t.Fatalf("a chain of %q takes more than %d steps", link, 10*links)
			}
			return false
		}
		always := func(analysis.AffineExpr, int) bool { return true }
		query := analysis.AffineQuery{Bits: 64, IsTerm: visit, Fits: always}
		query.Of(g.Func.Module(), named(g, fmt.Sprint("x", links)))
	}
}

// drawLoop makes the last two inputs the counters of a loop around the code. It returns the next value of each.
func drawLoop(d *dag) (p parsedDAG, counters, next []*node) {
	counters = d.nodes[d.inputs-2 : d.inputs : d.inputs]
	header := "br label %loop\nloop:\n"
	for _, counter := range counters {
		step := d.drawOperand(counter.bits)
		if rapid.IntRange(0, 3).Draw(d.t, "irregular") < 3 {
			step = d.binary("add", counter, step)
		}
		next = append(next, step)
		header += fmt.Sprintf("%s = phi i%d [ 0, %%start ], [ %s, %%loop ]\n", counter.name, counter.bits, step.name)
	}
	const end = "br i1 true, label %loop, label %end\nend:\nret void"
	return d.parse(d.inputs-2, header+d.code.String()+end), counters, next
}

func checkLoopStrides(t *testing.T, counterBits ...int) {
	moving := 0
	rapid.Check(t, func(t *rapid.T) {
		bits := rapid.SampledFrom(counterBits)
		d := newDAG(t, pointer, 8, 16, 32, 64, bits.Draw(t, "bits"), bits.Draw(t, "bits"))
		d.grow(allOps, 10)
		p, counters, next := drawLoop(d)
		strides := map[*node]form{}
		for _, n := range d.nodes {
			if stride, movers, invariant := p.LoopStride(p.Loops[0], p.valueOf[n]); invariant {
				strides[n], moving = p.form(stride), moving+len(movers)
			}
		}
		setInputs := d.drawInputs()
		for range 100 { // The stride holds from any values of the counters.
			setInputs()
			d.run()
			expected := map[*node]int64{}
			for n, stride := range strides {
				expected[n] = n.value + stride.sum()
			}
			counters[0].value, counters[1].value = next[0].value, next[1].value
			d.run()
			for _, n := range d.nodes {
				if want, known := expected[n]; known && signed(n.value-want, min(n.width(), 32)) != 0 {
					t.Fatalf("%v moves to %d, not by %v to %d, in\n%s%v", n, n.value, strides[n], want, p.Func, d)
				}
			}
		}
	})
	if moving == 0 {
		t.Error("no value had a stride")
	}
}

func TestLoopStridesMatchASimulation(t *testing.T) { checkLoopStrides(t, 32, 64) }

// A GEP extends a narrow index, so its address jumps where such a counter wraps.
func TestLoopStridesOfNarrowCountersMatchASimulation(t *testing.T) { checkLoopStrides(t, 8, 16) }

func TestLoopStrides(t *testing.T) {
	for code, want := range map[string]string{
		"%x = getelementptr i32, ptr %p, i32 %i":   "0 +4*n",
		"%a = shl i32 %k, 3  %x = sub i32 %id, %a": "-8",
		"%x = add i32 %id, %n":                     "0",
		"%x = mul i32 %k, %k":                      "irregular",
		"%x = add i32 %sum, 1":                     "irregular",
	} {
		g := parse(t, usualParams, `br label %loop
loop:
  %k = phi i32 [ 0, %start ], [ %next, %loop ]
  %i = phi i32 [ %id, %start ], [ %further, %loop ]
  %sum = phi i32 [ 0, %start ], [ %more, %loop ]
  %next = add i32 %k, 1  %further = add i32 %i, %n  %more = add i32 %sum, %k
  `+code+`
  br i1 true, label %loop, label %end
end:
  ret void`)
		got := "irregular"
		if stride, _, invariant := g.LoopStride(g.Loops[0], named(g, "x")); invariant {
			got = spell(stride)
		}
		if got != want {
			t.Errorf("the stride of %s is %s, want %s", code, got, want)
		}
	}
}

package model

import (
	"math"
	"slices"
	"strings"
	"testing"

	"trefoil/tests/opencl"
)

var (
	out    = &Object{ID: 1, Name: "out", Space: Global, Type: Int, Length: 4, Data: make([]uint64, 4), Argument: true}
	shared = &Object{ID: 2, Name: "shared", Space: Local, Type: Int, Length: 2}
	i      = (&Object{ID: 3, Name: "i", Space: Private, Type: Int}).Place()

	gid, lid = GlobalID.New(ULong).To(Int), LocalID.New(ULong).To(Int)
	zero     = Number(Int, 0)
	one      = Number(Int, 1)
	result   = out.At(gid)
	publish  = Assign.Do(shared.At(lid), gid)
	fetch    = Assign.Do(result, shared.At(Xor.Of(lid, one)))
)

// twoGroups runs statements in two groups of two work-items.
func twoGroups(statements ...*Node) Program {
	r := opencl.Range{Dimensions: 1, Global: [3]uint64{4}, Local: [3]uint64{2}}
	return Program{Body: Block.Do(statements...), Launches: []Launch{{Range: r}}}
}

func when(condition, statement *Node) *Node { return If.Do(condition, Block.Do(statement), Block.Do()) }

func twice(body ...*Node) *Node {
	return Block.Do(Assign.Do(i, zero),
		For.Do(Less.New(Int, i, Number(Int, 2)), Assign.Do(i, Add.Of(i, one)), Block.Do(body...)))
}

func TestExchangeGivesTheNeighborsValue(t *testing.T) {
	c, err := twoGroups(publish, LocalBarrier.Do(), fetch).Case()
	if err != nil {
		t.Fatal(err)
	}
	right := []byte{1, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 2, 0, 0, 0}
	if err := c.Check([][]byte{right}); err != nil {
		t.Error(err)
	}
	right[15] = 1
	err = c.Check([][]byte{right})
	if err == nil || !strings.Contains(err.Error(), "out[3] part 0 is 0x1000002, not 0x2") {
		t.Errorf("a wrong output gave %v", err)
	}
}

func TestDenormalsAreRefusedOnlyWhereTheyMayBeFlushed(t *testing.T) {
	number := func(x float64) *Node { return Literal(Float, Float.Round(x)) }
	for name, value := range map[string]*Node{
		"operand": Mul.Of(number(0x1p-130), number(0x1p20)),
		"result":  Mul.Of(number(0x1p-110), number(0x1p-20)),
	} {
		p := twoGroups(Assign.Do(result, value.To(Int)))
		if _, err := p.Case(); err != nil {
			t.Errorf("a denormal %s gave %v", name, err)
		}
		p.Flushes = true
		if _, err := p.Case(); err == nil || !strings.Contains(err.Error(), "denormal") {
			t.Errorf("a denormal %s that may be flushed gave %v", name, err)
		}
	}
}

func TestFusedMultiplyAddRoundsOnce(t *testing.T) {
	// The product lies halfway between two floats, and a double cannot hold the addend beside it.
	x := [3]float64{1 + 0x1p-12, 1 + 0x1p-12, 0x1p-100}
	if got := float32(fusedMultiplyAdd(Float, x)); got != 1+0x1p-11+0x1p-23 {
		t.Errorf("got %x", got)
	}
}

func TestOpenResultsAreRefused(t *testing.T) {
	barrier := LocalBarrier.Do()
	for name, c := range map[string]struct {
		p    Program
		want string
	}{
		"read beside a write":  {twoGroups(publish, barrier, fetch, publish), "race"},
		"writes of two groups": {twoGroups(Assign.Do(out.At(lid), gid)), "race"},
		"atomic beside a read": {twoGroups(AtomicAdd.Do(out.At(zero), out.At(zero))), "race"},
		"unwritten local":      {twoGroups(fetch), "undefined"},
		"past the end":         {twoGroups(Assign.Do(out.At(Add.Of(gid, one)), one)), "out of bounds"},
		"overflow":             {twoGroups(Assign.Do(result, Add.Of(gid, Number(Int, math.MaxInt32)))), "overflow"},
		"division":             {twoGroups(Assign.Do(result, Div.Of(one, lid))), "by zero"},
		"divergent barrier":    {twoGroups(when(lid, barrier)), "only part"},
		"other iteration":      {twoGroups(twice(when(Equal.New(Int, i, lid), barrier))), "only part"},
		"endless loop":         {twoGroups(DoWhile.Do(one, Block.Do())), "too long"},
		"folded division":      {twoGroups(Assign.Do(result, TotalDiv.Of(one, zero))), "folds"},
		"different values":     {twoGroups(AssignSame.Do(out.At(zero), gid)), "race"},
		"stray break":          {twoGroups(when(zero, Break.Do())), "nowhere"},
	} {
		if _, err := c.p.Case(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func buffer(id int, name string, t Type, length int) *Object {
	data := make([]uint64, length*t.Cells())
	return &Object{ID: id, Name: name, Space: Global, Type: t, Length: length, Data: data, Argument: true}
}

// guardedBuffer returns a buffer, and its locks or flags.
func guardedBuffer(length int) (data, guards *Object) {
	data, guards = buffer(5, "data", Int, length), buffer(6, "guards", UInt, length)
	data.Guard = guards
	return data, guards
}

// valuesOf runs a program, and returns the cells of a buffer.
func valuesOf(t *testing.T, p Program, o *Object) []uint64 {
	t.Helper()
	final, err := p.run(false)
	if err != nil {
		t.Fatal(err)
	}
	return final.get(o).cells
}

func TestLockGuardsOnlyItsOwnData(t *testing.T) {
	data, locks := guardedBuffer(2)
	count := Block.Do(Assign.Do(data.At(zero), Add.Of(data.At(zero), one)))
	if got := valuesOf(t, twoGroups(Locked.Do(locks.At(zero), count).With(1)), data); got[0] != 4 {
		t.Errorf("four work-items counted to %d", got[0])
	}
	if _, err := twoGroups(Locked.Do(locks.At(one), count).With(1)).Case(); err == nil {
		t.Error("another element's lock was accepted")
	}
}

func TestWorkItemMayWaitForALaterOneOnlyInItsGroup(t *testing.T) {
	data, flags := guardedBuffer(4)
	set := Number(UInt, 1)
	exchange := func(other *Node) Program {
		return twoGroups(Publish.Do(flags.At(gid), Block.Do(Assign.Do(data.At(gid), gid)), set),
			Await.Do(flags.At(other), Block.Do(Assign.Do(result, data.At(other))), set))
	}
	if got := valuesOf(t, exchange(Xor.Of(gid, one)), out); !slices.Equal(got, []uint64{1, 0, 3, 2}) {
		t.Errorf("the work-items got %v", got)
	}
	if _, err := exchange(Number(Int, 3)).Case(); err == nil || !strings.Contains(err.Error(), "never ends") {
		t.Errorf("a wait for a later group gave %v", err)
	}
}

func TestComponentsAndViewsReachTheirOwnCells(t *testing.T) {
	vectors, bytes := buffer(5, "vectors", Int.By(8), 1), buffer(6, "bytes", UChar, 8)
	p := twoGroups(
		Assign.Do(vectors.At(zero).Subscript(gid), gid),
		when(Equal.New(Int, gid, zero), Block.Do(
			Assign.Do(vectors.At(zero).Half("hi").Components([]int{3, 0}, true),
				Vector.New(Int.By(2), one, Number(Int, 9))),
			Assign.Do(bytes.At(zero).View(Short, one), Number(Short, 0x1234)))))
	if got := valuesOf(t, p, vectors); !slices.Equal(got, []uint64{0, 1, 2, 3, 9, 0, 0, 1}) {
		t.Errorf("the vector is %v", got)
	}
	if got := valuesOf(t, p, bytes); !slices.Equal(got, []uint64{0, 0, 0x34, 0x12, 0, 0, 0, 0}) {
		t.Errorf("the bytes are %v", got)
	}
}

func TestOrderOfAtomicsIsNoticed(t *testing.T) {
	counter := &Object{ID: 4, Name: "counter", Space: Global, Type: Int, Length: 1, Data: []uint64{0}, Argument: true}
	p := twoGroups(Assign.Do(result, AtomicAdd.New(Int, counter.At(zero), one)))
	if c, err := p.Case(); err != nil || !p.OrderMatters(c) {
		t.Errorf("tickets passed as independent of order (%v)", err)
	}
}

func TestShrinkKeepsOnlyWhatFails(t *testing.T) {
	faulty := Assign.Do(result, Add.Of(i, Max.Of(Mul.Of(gid, i), lid)))
	p := twoGroups(publish, LocalBarrier.Do(),
		twice(fetch, when(lid, Call.Do(Block.Do(faulty))))).Shrink(func(p Program) bool {
		c, err := p.Case()
		return err == nil && strings.Contains(c.Job.Source, "max(")
	})
	source := p.Source()
	if !strings.Contains(source, "= max(0, 0);") || len(slices.Collect(strings.Lines(source))) > 10 {
		t.Errorf("it shrank to\n%s", source)
	}
}

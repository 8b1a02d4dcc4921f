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
	return Block.Do(Assign.Do(i, zero), For.Do(Less.New(Int, i, Number(Int, 2)), Assign.Do(i, Add.Of(i, one)), Block.Do(body...)))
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
	if err := c.Check([][]byte{right}); err == nil || !strings.Contains(err.Error(), "out[3] part 0 is 0x1000002, not 0x2") {
		t.Errorf("a wrong output gave %v", err)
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
		"stray break":          {twoGroups(when(zero, Break.Do())), "nowhere"},
	} {
		if _, err := c.p.Case(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v", name, err)
		}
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
	p := twoGroups(publish, LocalBarrier.Do(), twice(fetch, when(lid, Call.Do(Block.Do(faulty))))).Shrink(func(p Program) bool {
		c, err := p.Case()
		return err == nil && strings.Contains(c.Job.Source, "max(")
	})
	if source := p.Source(); !strings.Contains(source, "= max(0, 0);") || len(slices.Collect(strings.Lines(source))) > 10 {
		t.Errorf("it shrank to\n%s", source)
	}
}

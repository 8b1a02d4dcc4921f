package widen

import (
	"slices"
	"strings"
	"testing"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// widened returns the code for one full vector of a function, in which %id counts up and all else is uniform.
func widened(t *testing.T, memory Memory, body string) *analysis.Graph {
	const params = "(i32 %id, i32 %n, ptr %p, i1 %flag)"
	context := llvm.NewContext()
	t.Cleanup(context.Dispose)
	m, err := context.Parse([]byte("define void @item" + params + " {\nstart:" + body + "\n}\n" +
		"define void @vector" + params + " {\n  ret void\n}"))
	if err != nil {
		t.Fatal(err)
	}
	item, vector, b := m.Function("item"), m.Function("vector"), context.NewBuilder()
	defer b.Dispose()
	ids := map[llvm.Value]analysis.Shape{item.Param(0): {Lanes: analysis.Axis{Stride: 1}}}
	start := vector.AddBlock("")
	vector.Entry().Terminator().Erase()
	b.AtEnd(vector.Entry()).Br(start)
	Emit(b.AtEnd(start), Job{
		Shapes: analysis.FindShapes(analysis.NewGraph(item), analysis.Block{Lanes: 8, Parts: 1, Params: ids}),
		Memory: func(llvm.Value) Memory { return memory },
		Param:  func(param llvm.Value, _ int) llvm.Value { return vector.Param(slices.Index(item.Params(), param)) },
		CPU:    CPU{VectorBytes: 32, avx: true, avx2: true},
	})
	b.Ret()
	return analysis.NewFlowGraph(vector)
}

// Breaks: loops/bounded
func TestAnIndexThatMayWrapIsTestedUnlessItsObjectIsBounded(t *testing.T) {
	for _, bounded := range []bool{false, true} {
		g := widened(t, Memory{Bounded: bounded}, `
  %sum = add i32 %id, %n
  %index = zext i32 %sum to i64
  %at = getelementptr i32, ptr %p, i64 %index
  store i32 0, ptr %at
  ret void`)
		if tested := strings.Contains(g.Func.String(), "br i1"); tested == bounded {
			t.Errorf("bounded is %t, and the code is\n%s", bounded, g.Func)
		}
	}
}

// Breaks: loops/poison
func TestAnInactiveFirstLaneMayOverflow(t *testing.T) {
	g := widened(t, Memory{Bounded: true}, `
  %inside = icmp uge i32 %id, %n
  br i1 %inside, label %then, label %end
then:
  %distance = sub nuw i32 %id, %n
  store i32 %distance, ptr %p
  br label %end
end:
  ret void`)
	if code := g.Func.String(); !strings.Contains(code, "sub i32 %id, %n") {
		t.Errorf("the difference of the first lane may be poison in\n%s", code)
	}
}

// A condition that no work-item evaluates may be poison, and to branch on that is undefined.
//
// Breaks: loops/empty
func TestAUniformBranchIsSkippedWithoutAnActiveLane(t *testing.T) {
	g := widened(t, Memory{}, `
  %inside = icmp ult i32 %id, %n
  br i1 %inside, label %then, label %end
then:
  br i1 %flag, label %inner, label %end
inner:
  br label %end
end:
  ret void`)
	i := slices.IndexFunc(g.Nodes, func(n *analysis.Node) bool { return n.Block.Condition() == g.Func.Param(3) })
	if i < 0 || g.Nodes[i].Preds[0].Block.Condition().IsNil() {
		t.Errorf("no test of the mask comes before the branch in\n%s", g.Func)
	}
}

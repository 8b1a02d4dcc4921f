package analysis_test

import (
	"cmp"
	"flag"
	"os"
	"testing"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// The property tests are repeatable by default. -rapid.seed=0 -rapid.checks=100000 searches further.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", cmp.Or(os.Getenv("RAPID_SEED"), "1"))
	_ = flag.Set("rapid.nofailfile", "true") // the seed reproduces a failure
	m.Run()
}

const usualParams = "i32 %id, i32 %n, ptr %p"

// A tester is a *testing.T or a *rapid.T.
type tester interface {
	Cleanup(func())
	Fatal(...any)
}

// parse returns the graph of a function whose first block is %start.
func parse(t tester, params, body string) *analysis.Graph {
	context := llvm.NewContext()
	t.Cleanup(context.Dispose)
	m, err := context.Parse([]byte("target datalayout = \"e-i64:64\"\n" +
		"define void @f(" + params + ") {\nstart:\n" + body + "\n}"))
	if err != nil {
		t.Fatal(err)
	}
	return analysis.NewGraph(m.Function("f"))
}

// named returns a parameter or an instruction.
func named(g *analysis.Graph, name string) llvm.Value {
	for _, v := range append(g.Func.Params(), g.Func.Instructions()...) {
		if v.Name() == name {
			return v
		}
	}
	panic("there is no %" + name)
}

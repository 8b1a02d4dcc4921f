package cpu_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
	"trefoil/compiler/pass"
	"trefoil/internal/abi"
)

// vectorized returns the entry function as the vectorizer leaves it, for single vectors without predicates.
func vectorized(t *testing.T, source, settings string) (text string) {
	t.Helper()
	compileUpTo(t, "emit-loops", source, singleVectors+" "+settings, func(unit pass.Unit) {
		text = unit.IR().Function(abi.EntrySymbol).String()
	})
	return text
}

// Breaks: vectorize/bounded
func TestAnIndexThatIsAffineModulo2To32IsTestedUnlessItsObjectIsSmall(t *testing.T) {
	for settings, want := range map[string]bool{"!Offsets32": true, "Offsets32": false} {
		code := vectorized(t, `%sum = add i32 %int, %n
  %index = zext i32 %sum to i64
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %index
  store i32 0, ptr addrspace(1) %at`, settings)
		ofLoops := strings.Count(vectorized(t, storeToOutput, settings), "br i1")
		if tested := strings.Count(code, "br i1") > ofLoops; tested != want {
			t.Errorf("with %s, testing is %t in\n%s", settings, tested, code)
		}
	}
}

// Breaks: vectorize/poison
func TestAnInactiveFirstLaneMayOverflow(t *testing.T) {
	const source = `%inside = icmp uge i32 %int, %n
  br i1 %inside, label %then, label %end
then:
  %distance = sub nuw i32 %int, %n
  store i32 %distance, ptr addrspace(1) %out
  br label %end
end:`
	code, ofLoops := vectorized(t, source, ""), strings.Count(vectorized(t, storeToOutput, ""), "sub i32")
	if strings.Contains(code, "sub nuw i32") || strings.Count(code, "sub i32") <= ofLoops {
		t.Errorf("the difference of the first lane may be poison in\n%s", code)
	}
}

// A condition that no work-item evaluates may be poison, and to branch on that is undefined.
//
// Breaks: vectorize/empty
func TestAUniformBranchIsSkippedWithoutAnActiveLane(t *testing.T) {
	const source = `%inside = icmp ult i32 %int, %n
  br i1 %inside, label %then, label %end
then:
  store i32 1, ptr addrspace(1) %to
  %flag = icmp eq i32 %n, 12345
  br i1 %flag, label %inner, label %end
inner:
  store i32 2, ptr addrspace(1) %from
  br label %end
end:`
	branchesOn := func(n *analysis.Node, text string) bool {
		condition := n.Block.Condition()
		return !condition.IsNil() && slices.ContainsFunc(condition.Operands(), func(v llvm.Value) bool {
			return strings.Contains(v.String(), text)
		})
	}
	// With mask registers, the store adds no branch of its own.
	compileUpTo(t, "emit-loops", source, singleVectors+" cpu=x86-64-v4", func(unit pass.Unit) {
		g := analysis.NewFlowGraph(unit.IR().Function(abi.EntrySymbol))
		i := slices.IndexFunc(g.Nodes, func(n *analysis.Node) bool { return branchesOn(n, "i32 12345") })
		if i < 0 || !branchesOn(g.Nodes[i].Preds[0], "<16 x i1>") {
			t.Errorf("no test of the mask comes before the branch in\n%s", g.Func)
		}
	})
}

// Breaks: vectorize/struct
func TestTheCopyOfAStructHasRoomForAWholeTable(t *testing.T) {
	const source = `define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr byval([4 x i8]) %s) {
  %word = load i32, ptr %s
  store i32 %word, ptr addrspace(1) %out
  ret void
}`
	target := planOf(t, source, "").Item.Target
	want := fmt.Sprintf("alloca [%d x i8]", 4+target.MaxTableVectors*target.VectorBytes)
	if code := vectorized(t, source, ""); !strings.Contains(code, want) {
		t.Errorf("there is no %s in\n%s", want, code)
	}
}

// Breaks: vectorize/atomic
func TestAnUpdateOfGlobalMemoryLocksItsLine(t *testing.T) {
	for _, address := range []string{"%in", "%from"} {
		body := "%old = atomicrmw add ptr addrspace(1) " + address + ", i32 1 monotonic\n" +
			"store i32 %old, ptr addrspace(1) %to"
		if !strings.Contains(assembly(t, body, ""), "lock") {
			t.Errorf("the update of %s has no lock prefix", address)
		}
	}
}

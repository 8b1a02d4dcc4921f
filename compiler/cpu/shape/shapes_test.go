package shape_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"trefoil/compiler/analysis"
	"trefoil/compiler/cpu/shape"
	"trefoil/compiler/cpu/target"
	"trefoil/compiler/llvm"
)

// Each comment in these functions gives the lanes' axis of the value on its line. The id counts up from a
// multiple of 16.
var shapeCases = map[string]string{
	"arithmetic": `
  %a = mul i32 %id, 3 ; stride 3
  %b = sub i32 %n, %a ; stride -3
  %c = add i32 %a, %b ; uniform
  %d = mul i32 %id, %n ; varying
  %e = shl i32 %id, 31 ; stride -2147483648
  %f = add i32 %e, %e ; uniform
  ret void`,
	"extensions": `
  %a = zext i32 %id to i64 ; stride 1
  %b = add i32 %id, %n ; stride 1
  %c = sext i32 %b to i64 ; stride 1 mod 2^32
  %d = getelementptr [3 x float], ptr %p, i64 %c, i64 1 ; stride 12 mod 2^32
  %e = trunc i64 %c to i32 ; stride 1
  %f = trunc i32 %b to i8 ; stride 1
  %g = zext i8 %f to i32 ; speculated stride 1
  ret void`,
	"bits": `
  %a = and i32 %id, 31 ; stride 1
  %b = lshr i32 %id, 4 ; uniform
  %c = and i32 %id, 7 ; varying
  %d = xor i32 %id, 255 ; stride -1
  %e = add i32 %id, 1 ; stride 1
  %f = and i32 %e, 31 ; speculated stride 1
  %g = lshr i32 %e, 4 ; speculated stride 0
  ret void`,
	"guesses": `
  %a = call i32 @llvm.smin.i32(i32 %id, i32 %n) ; speculated stride 1
  %b = urem i32 %id, %n ; speculated stride 1
  %c = udiv i32 %id, %n ; speculated stride 0
  %d = urem i32 %id, 3 ; varying
  ret void`,
	"memory": `
  %a = load i32, ptr %p ; uniform
  %b = getelementptr i32, ptr %p, i32 %a ; uniform
  %c = atomicrmw add ptr %b, i32 1 monotonic ; varying
  ret void`,
	"joins": `
  %same = icmp eq i32 %n, 0 ; uniform
  br i1 %same, label %left, label %meet
left:
  br label %meet
meet:
  %a = phi i32 [ 1, %left ], [ 2, %start ] ; uniform
  %apart = icmp ult i32 %id, %n ; varying
  br i1 %apart, label %right, label %end
right:
  br label %end
end:
  %b = phi i32 [ 1, %right ], [ 2, %meet ] ; varying
  ret void`,
	"a loop that lanes leave apart": `
  br label %loop
loop:
  %k = phi i32 [ 0, %start ], [ %next, %loop ] ; uniform
  %i = phi i32 [ %id, %start ], [ %further, %loop ] ; stride 1
  %next = add i32 %k, 1 ; uniform
  %further = add i32 %i, %n ; stride 1
  %more = icmp ult i32 %further, 1000 ; varying
  br i1 %more, label %loop, label %end
end:
  %count = phi i32 [ %next, %loop ] ; varying
  ret void`,
	"a stride that a later iteration spoils": `
  br label %loop
loop:
  %i = phi i32 [ %id, %start ], [ %twice, %loop ] ; varying
  %twice = add i32 %i, %i ; varying
  %more = load i1, ptr %p ; uniform
  br i1 %more, label %loop, label %end
end:
  ret void`,
}

func parse(t *testing.T, body string) *analysis.Graph {
	context := llvm.NewContext()
	t.Cleanup(context.Dispose)
	m, err := context.Parse(fmt.Appendf(nil, "define void @f(i32 %%id, i32 %%n, ptr %%p) {\nstart:%s\n}", body))
	if err != nil {
		t.Fatal(err)
	}
	return analysis.NewGraph(m.Function("f"))
}

func vectorOfIDs(g *analysis.Graph) shape.Config {
	return shape.Config{
		Thresholds: &target.Thresholds{MaxPredicates: 48, MinDivisor: 96, MaxInductionRange: 64}, VF: 16, UF: 1,
		Params: map[llvm.Value]shape.Shape{g.Func.Param(0): {Lanes: shape.Axis{Stride: 1}, Align: 4}},
	}
}

func TestShapes(t *testing.T) {
	for name, body := range shapeCases {
		t.Run(name, func(t *testing.T) {
			g := parse(t, body)
			shapes, got := shape.FindShapes(g, vectorOfIDs(g)), map[string]string{}
			for _, inst := range g.Instructions() {
				got[inst.Name()] = shapes.Of(inst).Lanes.String()
			}
			for _, line := range regexp.MustCompile(`%(\w+) = .* ; (.*)`).FindAllStringSubmatch(body, -1) {
				if got[line[1]] != line[2] {
					t.Errorf("%%%s is %s, want %s", line[1], got[line[1]], line[2])
				}
			}
		})
	}
}

// Breaks: shapes/atomic-load
func TestOnlyAPlainLoadIsSharedByTheVectorsOfATile(t *testing.T) {
	for load, want := range map[string]bool{
		"load i32, ptr %p":                           true,
		"load volatile i32, ptr %p":                  false,
		"load atomic i32, ptr %p monotonic, align 4": false,
	} {
		g := parse(t, "%a = "+load+"  ret void")
		tile := vectorOfIDs(g)
		tile.UF = 2
		if got := shape.FindShapes(g, tile).Of(g.Nodes[0].Instructions[0]).Parts.Uniform(); got != want {
			t.Errorf("sharing is %t for %s", got, load)
		}
	}
}

// An odd multiple of an id is affine under a mask only if the id is aligned to more than its vector.
//
// Breaks: shapes/xor
func TestFlippedBitsNegateOnlyAStrideThatIsAPowerOfTwo(t *testing.T) {
	for factor, want := range map[int]shape.Axis{4: {Kind: shape.Affine, Stride: -4}, 3: shape.NoStride} {
		g := parse(t, fmt.Sprintf("%%a = mul i32 %%id, %d  %%b = xor i32 %%a, 63  ret void", factor))
		config := vectorOfIDs(g)
		config.Params[g.Func.Param(0)] = shape.Shape{Lanes: shape.Axis{Stride: 1}, Align: 8}
		if got := shape.FindShapes(g, config).Of(g.Nodes[0].Instructions[1]).Lanes; got != want {
			t.Errorf("a stride of %d becomes %s, want %s", factor, got, want)
		}
	}
}

func predicatedShapes(g *analysis.Graph) *shape.Shapes {
	config := vectorOfIDs(g)
	config.PredicateParams = map[llvm.Value]bool{g.Func.Param(0): true}
	return shape.FindShapes(g, config)
}

func TestAPredicateMakesAClampAffine(t *testing.T) {
	g := parse(t, shapeCases["guesses"])
	shapes := predicatedShapes(g)
	want := shape.Predicate{Comparison: llvm.SLE, ID: g.Func.Param(0), Bound: g.Func.Param(1), Outcome: 1}
	got := shapes.Of(g.Nodes[0].Instructions[0]).Lanes
	if got != (shape.Axis{Kind: shape.Affine, Stride: 1}) || !slices.Equal(shapes.Predicates, []shape.Predicate{want}) {
		t.Errorf("the clamp is %s under the predicates %v", got, shapes.Predicates)
	}
}

func TestAPredicateMakesARemainderAffineAndAQuotientUniform(t *testing.T) {
	g := parse(t, shapeCases["guesses"])
	shapes, code := predicatedShapes(g), g.Nodes[0].Instructions
	got := fmt.Sprint(shapes.Of(code[1]).Lanes, shapes.Of(code[2]).Lanes, shapes.Of(code[3]).Lanes)
	if want := "stride 1 uniform varying"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// counting returns a function that runs a body for each %k from zero up to an end.
func counting(t *testing.T, end, body string) *analysis.Graph {
	return parse(t, `
  br label %loop
loop:
  %k = phi i32 [ 0, %start ], [ %next, %loop ]
  `+body+`
  %next = add i32 %k, 1
  %done = icmp eq i32 %next, `+end+`
  br i1 %done, label %end, label %loop
end:
  ret void`)
}

func TestOnlyANarrowInductionRangeIsPredicated(t *testing.T) {
	for end, want := range map[string]int{"9": 1, "1000": 0, "%n": 0} {
		g := counting(t, end, "%at = sub i32 %id, %k  %inside = icmp sgt i32 %at, -1")
		found := predicatedShapes(g).Predicates
		if len(found) != want || want == 1 && (!found[0].Subtracted || found[0].Excess != -1) {
			t.Errorf("up to %s, the predicates are %v", end, found)
		}
	}
}

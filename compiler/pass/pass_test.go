package pass_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pkg/errors"

	"trefoil/compiler/llvm"
	"trefoil/compiler/pass"
)

// A unit notes the passes that have run on it.
type unit struct {
	module llvm.Module
	ran    []string
}

func (u *unit) IR() llvm.Module { return u.module }
func (u *unit) Notes() []string { return u.ran }

func noting(name string) func(*unit) { return func(u *unit) { u.ran = append(u.ran, name) } }

var table = pass.Table[*unit]{
	{Name: "a", Run: noting("a")},
	{Name: "b", Run: noting("b"), Optional: true, Needs: "c"},
	{Name: "c", Run: noting("c"), Optional: true},
	{Name: "d", Run: noting("d")},
}

func run(t *testing.T, table pass.Table[*unit], m *pass.Manager) (ran string, err error) {
	context := llvm.NewContext()
	defer context.Dispose()
	u := &unit{}
	if u.module, err = context.Parse([]byte("define void @f() { ret void }")); err != nil {
		t.Fatal(err)
	}
	defer func() { ran = strings.Join(u.ran, "") }()
	defer m.Recover(&err)
	table.Run(m, u)
	return "", nil
}

// withSecond returns the table with another pass, x, after its first.
func withSecond(x func(*unit)) pass.Table[*unit] {
	return slices.Insert(slices.Clone(table), 1, pass.Pass[*unit]{Name: "x", Run: x})
}

func TestOnlyOptionalPassesAreSkipped(t *testing.T) {
	for _, c := range []struct {
		manager pass.Manager
		want    string
	}{
		{pass.Manager{}, "abcd"},
		{pass.Manager{Off: map[string]bool{"b": true}}, "acd"},
		{pass.Manager{Off: map[string]bool{"c": true}}, "ad"}, // b needs it
		{pass.Manager{Off: map[string]bool{"a": true, "c": false}}, "abcd"},
		{pass.Manager{SkipOptional: true}, "ad"},
	} {
		seen := ""
		c.manager.AfterPass = func(name string, u pass.Unit) {
			if seen += name; seen != strings.Join(u.Notes(), "") {
				t.Errorf("AfterPass has seen %s, but %v have run", seen, u.Notes())
			}
		}
		if got, err := run(t, table, &c.manager); got != c.want || seen != c.want || err != nil {
			t.Errorf("%+v runs %s and shows %s, want %s; the error is %v", c.manager, got, seen, c.want, err)
		}
	}
}

func TestNames(t *testing.T) {
	for onlyOptional, want := range map[bool]string{false: "abcd", true: "bc"} {
		if got := strings.Join(table.Names(onlyOptional), ""); got != want {
			t.Errorf("Names(%t) gives %s, want %s", onlyOptional, got, want)
		}
	}
}

func TestVerifyNamesThePassThatBreaksTheIR(t *testing.T) {
	broken := withSecond(func(u *unit) { u.module.Function("f").Entry().Terminator().Erase() })
	if ran, err := run(t, broken, &pass.Manager{}); ran != "abcd" || err != nil {
		t.Errorf("without Verify, %s run and the error is %v", ran, err)
	}
	ran, err := run(t, broken, &pass.Manager{Verify: true})
	if ran != "a" || err == nil || !strings.HasPrefix(err.Error(), "in pass x: ") {
		t.Errorf("with Verify, %s run and the error is %v", ran, err)
	}
}

func TestAnErrorEndsTheCompilation(t *testing.T) {
	for cause, want := range map[error]string{nil: "abcd", errors.New("no luck"): "a"} {
		ran, err := run(t, withSecond(func(*unit) { pass.Check(cause) }), &pass.Manager{})
		if ran != want || !errors.Is(err, cause) || err != nil && err.Error() != "in pass x: no luck" {
			t.Errorf("with %v, %s run and the error is %v", cause, ran, err)
		}
	}
}

func TestAnotherPanicIsNotTakenForAnError(t *testing.T) {
	bug := errors.New("a bug")
	defer func() {
		if cause := recover(); cause != bug {
			t.Errorf("the panic is %v", cause)
		}
	}()
	_, _ = run(t, withSecond(func(*unit) { panic(bug) }), &pass.Manager{})
}

package frontend

import (
	"strings"
	"sync"
	"testing"

	"trefoil/binary"
	"trefoil/compiler/pack"
)

var openPack = sync.OnceValues(func() (*pack.Pack, error) { return pack.Open("../../build/lib/trefoil/builtins.pack") })

func answer(t testing.TB, request binary.Request) *binary.Reply {
	t.Helper()
	builtins, err := openPack()
	if err != nil {
		t.Fatalf("run ./build.sh first: %v", err)
	}
	return Run(&request, builtins)
}

func build(t testing.TB, source, options string) *binary.Reply {
	t.Helper()
	return answer(t, binary.Request{Op: binary.OpBuild, Source: []byte(source), Options: options})
}

func compile(t *testing.T, source, options string) *binary.Program {
	t.Helper()
	return clean(t, answer(t, binary.Request{Op: binary.OpCompile, Source: []byte(source), Options: options}))
}

func link(t *testing.T, options string, inputs ...*binary.Program) *binary.Reply {
	t.Helper()
	return answer(t, binary.Request{Op: binary.OpLink, Options: options, Inputs: inputs})
}

// clean expects success and an empty log.
func clean(t testing.TB, reply *binary.Reply) *binary.Program {
	t.Helper()
	if reply.Status != binary.StatusOK || reply.Log != "" {
		t.Fatalf("status %d, log:\n%s", reply.Status, reply.Log)
	}
	return reply.Program
}

func fails(t *testing.T, reply *binary.Reply, reason string) {
	t.Helper()
	if reply.Status != binary.StatusFailed || reply.Program != nil || !strings.Contains(reply.Log, reason) {
		t.Errorf("want a failure with %q; status %d, log:\n%.2000s", reason, reply.Status, reply.Log)
	}
}

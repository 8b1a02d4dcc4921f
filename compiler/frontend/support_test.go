package frontend

import (
	"strings"
	"sync"
	"testing"

	"trefoil/compiler/archive"
	"trefoil/internal/program"
	"trefoil/internal/protocol"
)

var openArchive = sync.OnceValues(func() (*archive.Archive, error) {
	return archive.Open("../../build/lib/trefoil/builtins.pack")
})

func answer(t testing.TB, request protocol.Request) *protocol.Reply {
	t.Helper()
	builtins, err := openArchive()
	if err != nil {
		t.Fatalf("run ./build.sh first: %v", err)
	}
	return Run(&request, builtins)
}

func build(t testing.TB, source, options string) *protocol.Reply {
	t.Helper()
	return answer(t, protocol.Request{Op: protocol.OpBuild, Source: []byte(source), Options: options})
}

func compile(t *testing.T, source, options string) *program.Binary {
	t.Helper()
	return clean(t, answer(t, protocol.Request{Op: protocol.OpCompile, Source: []byte(source), Options: options}))
}

func link(t *testing.T, options string, inputs ...*program.Binary) *protocol.Reply {
	t.Helper()
	return answer(t, protocol.Request{Op: protocol.OpLink, Options: options, Inputs: inputs})
}

// clean expects success and an empty log.
func clean(t testing.TB, reply *protocol.Reply) *program.Binary {
	t.Helper()
	if reply.Status != protocol.StatusOK || reply.Log != "" {
		t.Fatalf("status %d, log:\n%s", reply.Status, reply.Log)
	}
	return reply.Program
}

func fails(t *testing.T, reply *protocol.Reply, reason string) {
	t.Helper()
	if reply.Status != protocol.StatusFailed || reply.Program != nil || !strings.Contains(reply.Log, reason) {
		t.Errorf("want a failure with %q; status %d, log:\n%.2000s", reason, reply.Status, reply.Log)
	}
}

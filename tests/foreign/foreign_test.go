// Package foreign tests Trefoil inside hosts that have a runtime of their own: Go, CPython and the JVM.
// It may import tests/opencl.
package foreign

import (
	"bytes"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"syscall"
	"testing"

	"trefoil/tests/opencl"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, words ...string) {
	t.Helper()
	command := exec.Command(words[0], words[1:]...)
	command.Stdout, command.Stderr = t.Output(), t.Output()
	if err := command.Run(); err != nil {
		t.Fatalf("%s: %v", words[0], err)
	}
}

func TestMain(m *testing.M) {
	cache, _ := os.MkdirTemp("", "trefoil-test-")
	defer os.RemoveAll(cache)
	os.Setenv("XDG_CACHE_HOME", cache)
	m.Run()
}

func TestCPython(t *testing.T) {
	run(t, os.Getenv("EMULATED_ROOT")+"/usr/bin/python3", "-B", "host.py")
}

func TestJVM(t *testing.T) {
	if os.Getenv("EMULATED_ROOT") != "" {
		t.Skip("the sysroot has no JVM")
	}
	library := filepath.Join(t.TempDir(), "native.so")
	run(t, "cc", "-Wall", "-Werror", "-shared", "-fPIC", "java/native.c", "-lOpenCL", "-o", library)
	run(t, "java", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "java/Host.java", library)
}

// counter returns a function that launches a kernel and gives the number of launches so far.
func counter(t *testing.T) func() byte {
	session, err := opencl.Open()
	must(t, err)
	t.Cleanup(session.Release)
	program, err := session.Build("kernel void count(global uchar *n) { ++*n; }", "")
	must(t, err)
	kernel, err := session.Kernel(program, "count")
	must(t, err)
	count := []byte{0}
	buffer, err := session.Buffer(count)
	must(t, err)
	must(t, kernel.SetMemory(0, buffer))
	return func() byte {
		must(t,
			session.Enqueue(opencl.Launch{Kernel: kernel, Range: &opencl.Range{Dimensions: 1, Global: [3]uint64{1}}}))
		must(t, session.Read(buffer, count))
		return count[0]
	}
}

func panics(pointer *int) (panicked bool) {
	defer func() { panicked = recover() != nil }()
	*pointer = 1
	return false
}

func TestGo(t *testing.T) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1)
	must(t, pprof.StartCPUProfile(new(bytes.Buffer)))
	defer pprof.StopCPUProfile()
	launch := counter(t)
	for want := byte(1); want < 50; want++ {
		must(t, syscall.Kill(os.Getpid(), syscall.SIGUSR1))
		if got := launch(); got != want || !panics(nil) {
			t.Fatalf("launch %d counted %d, or a nil pointer did not panic", want, got)
		}
		runtime.GC()
		<-signals
	}
}

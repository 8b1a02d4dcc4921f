package compile

import (
	"crypto/sha256"
	"os"
	"slices"
	"syscall"

	"trefoil/cl"
	"trefoil/internal/protocol"
	"trefoil/internal/reserve"
	"trefoil/internal/settings"
	"trefoil/internal/trace"
)

// Compiler builds, compiles and links programs.
type Compiler struct{}

// Prepare starts the compiler process in the background if it is sure to be needed.
func (Compiler) Prepare() {
	if diskCache().Empty() {
		go server.warmUp()
	}
}

var buildOps = map[protocol.Op]string{
	protocol.OpBuild: "build program", protocol.OpCompile: "compile program", protocol.OpLink: "link program",
}

// Build answers an OpBuild, OpCompile or OpLink, relative to the working directory. A compiler that
// crashes or passes a limit gives a failed reply. An error means that none could be started.
func (Compiler) Build(request protocol.Request) (*protocol.Reply, error) {
	defer trace.Begin("build", buildOps[request.Op], trace.Args{"options": request.Options})()
	// One byte past the limit is enough for the compiler to refuse it.
	request.Source = request.Source[:min(len(request.Source), cl.MaxSourceBytes+1)]
	if err := reserve.Probe(copiesInTransit * sizeOf(&request)); err != nil {
		return nil, err
	}
	key := keyOf(request)
	if reply := cacheGet(key); reply != nil && reply.Program != nil && !slices.ContainsFunc(reply.Files, changed) {
		return reply, nil
	}
	request.Dir = workingDirectory()
	reply, err := callAsHost(request)
	if err == nil {
		cachePut(key, reply)
	}
	return reply, err
}

// callAsHost rejects a reply that depends on a file which the calling thread may not read. Some restrictions, such as
// Landlock's, cannot be queried. So it tries again with a new compiler process, which inherits them.
func callAsHost(request protocol.Request) (*protocol.Reply, error) {
	for range 2 {
		reply, err := server.call(request)
		if err != nil || !slices.ContainsFunc(reply.Files, isForbidden) {
			return reply, err
		}
		server.replace()
	}
	return nil, cl.OutOfResources.Because("the compiler has read a file that the application may not")
}

func isForbidden(file protocol.File) bool {
	if file.State != protocol.FileRead {
		return false
	}
	opened, err := os.OpenFile(file.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		opened.Close()
	}
	return os.IsPermission(err)
}

// copiesInTransit is about how many copies of a request or its reply are in memory at once.
const copiesInTransit = 4

func sizeOf(request *protocol.Request) uint64 {
	size := len(request.Source) + len(request.IL) + len(request.Options)
	for _, header := range request.Headers {
		size += len(header.Source)
	}
	for _, input := range request.Inputs {
		size += len(input.Bitcode)
	}
	return uint64(size)
}

// Unload stops the compiler process if it has nothing to do.
func (Compiler) Unload() { server.stopIfIdle() }

func workingDirectory() string {
	if directory, err := syscall.Getwd(); err == nil {
		return directory
	}
	return "/nonexistent" // It has been removed, so no relative path leads anywhere.
}

// changed reports whether the compiler would now find something else at a path.
func changed(file protocol.File) bool {
	same := false
	switch info, err := os.Stat(file.Path); {
	case err != nil:
		same = file.State == protocol.FileMissing
	case info.IsDir():
		same = file.State == protocol.FileDirectory
	case file.State == protocol.FileRead && info.Mode().IsRegular():
		content, err := os.ReadFile(file.Path)
		same = err == nil && sha256.Sum256(content) == file.Digest
	default:
		same = file.State == protocol.FileUnread
	}
	if !same {
		settings.Debug.Logf("cache miss: %q has changed", file.Path)
	}
	return !same
}

package frontend

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/pkg/errors"

	"trefoil/compiler/archive"
	"trefoil/compiler/clang"
	"trefoil/internal/protocol"
)

// Clang sees three file systems, which a path's prefix selects. That works because Clang does not normalize the
// directories that it is given.
const (
	embeddedDir = "."          // the embedded headers, and the source
	systemDir   = "/<trefoil>" // the headers in the archive
	workingDir  = "./."        // the disk, as is every other path
)

const (
	defaultName = "<source>"
	preludeName = systemDir + "/prelude.h"
)

// files is all that one run of Clang can read.
type files struct {
	dir      string // the application's working directory
	builtins *archive.Archive
	prelude  []byte
	source   protocol.Header
	embedded map[string]clang.File // by clean path

	disk      map[string]lookup
	seen      []protocol.File
	ids       map[any]uint64
	bytesLeft int64 // the bytes left before the limit
}

type lookup struct {
	file clang.File
	err  error
}

func newFiles(request *protocol.Request, builtins *archive.Archive) *files {
	f := &files{
		dir: request.Dir, builtins: builtins, embedded: map[string]clang.File{".": {IsDirectory: true}},
		source: protocol.Header{Name: cmp.Or(request.Name, defaultName), Source: request.Source},
		disk:   map[string]lookup{}, ids: map[any]uint64{}, bytesLeft: maxSourceBytes - int64(len(request.Source)),
	}
	for _, header := range request.Headers {
		f.embed(header)
	}
	return f
}

// embed adds a header and its directories. Of two with one name, the first counts.
func (f *files) embed(header protocol.Header) {
	f.bytesLeft -= int64(len(header.Source))
	file := clang.File{Content: header.Source}
	for name := path.Clean(header.Name); ; name, file = path.Dir(name), (clang.File{IsDirectory: true}) {
		if _, taken := f.embedded[name]; taken {
			return
		}
		f.embedded[name] = file
	}
}

// args returns the search path, and the name of the source.
func (f *files) args(includeDirs []string) []string {
	args := []string{"-I", embeddedDir}
	for _, dir := range includeDirs {
		args = append(args, "-I", onDisk(dir))
	}
	return append(args, "-I", workingDir, "-include", preludeName, onDisk(f.source.Name))
}

// onDisk spells a path so that it means the disk, and is not taken for an option.
func onDisk(name string) string {
	if name == "" || strings.ContainsAny(name[:1], ".-=") {
		return workingDir + "/" + name
	}
	return name
}

func within(dir, name string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }

func (f *files) lookUp(name string) (clang.File, error) {
	file, err := f.find(name)
	file.Content = withoutInnerBOMs(file.Content)
	return file, err
}

// withoutInnerBOMs drops the byte order marks of files that were joined to the end of other text.
func withoutInnerBOMs(text []byte) []byte {
	if mark := []byte("\n\uFEFF"); bytes.Contains(text, mark) {
		return bytes.ReplaceAll(text, mark, mark[:1])
	}
	return text
}

func (f *files) find(name string) (clang.File, error) {
	file, embedded := f.embedded[path.Clean(name)]
	switch {
	case name == onDisk(f.source.Name):
		file = clang.File{Content: f.source.Source}
	case name == preludeName:
		file.Content = f.prelude
	case name == systemDir || name == workingDir:
		return clang.File{ID: f.id(name + "/"), IsDirectory: true}, nil
	case within(systemDir, name):
		file.Content = f.builtins.Lookup(strings.TrimPrefix(name, systemDir+"/"))
		if file.Content == nil || path.Ext(name) != ".h" {
			return file, syscall.ENOENT
		}
	case embedded && path.IsAbs(name):
	case !within(embeddedDir, name) || within(workingDir, name):
		return f.findOnDisk(strings.TrimPrefix(name, workingDir+"/"))
	case !embedded:
		return file, syscall.ENOENT
	}
	file.ID = f.id(path.Clean(name))
	return file, nil
}

func (f *files) id(key any) uint64 {
	if f.ids[key] == 0 {
		f.ids[key] = uint64(len(f.ids) + 1)
	}
	return f.ids[key]
}

// findOnDisk reads each path once, and notes what the reply will depend on.
func (f *files) findOnDisk(name string) (clang.File, error) {
	found, known := f.disk[name]
	if !known {
		found.file, found.err = f.read(name)
		f.disk[name] = found
		f.seen = append(f.seen, found.describe(name))
	}
	return found.file, found.err
}

func (l lookup) describe(name string) protocol.File {
	switch {
	case errors.Is(l.err, fs.ErrNotExist) || errors.Is(l.err, syscall.ENOTDIR):
		return protocol.File{Path: name, State: protocol.FileMissing}
	case l.err != nil:
		return protocol.File{Path: name, State: protocol.FileUnread}
	case l.file.IsDirectory:
		return protocol.File{Path: name, State: protocol.FileDirectory}
	}
	return protocol.File{Path: name, State: protocol.FileRead, Digest: sha256.Sum256(l.file.Content)}
}

func (f *files) read(name string) (clang.File, error) {
	if !path.IsAbs(name) && f.dir != "" {
		name = f.dir + "/" + name
	}
	info, err := os.Stat(name)
	if err != nil {
		return clang.File{}, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	file := clang.File{ID: f.id([2]uint64{stat.Dev, stat.Ino}), IsDirectory: info.IsDir()}
	switch {
	case info.Mode().IsRegular():
		file.Content, err = f.content(name)
	case !info.IsDir():
		// A pipe or a device may never end.
		err = syscall.ENOTSUP
	}
	return file, err
}

func (f *files) content(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, f.bytesLeft+1))
	if f.bytesLeft -= int64(len(content)); f.bytesLeft < 0 {
		return nil, syscall.EFBIG
	}
	return content, err
}

// checkSize reports whether the source and the headers read so far pass the limit.
func (f *files) checkSize() error {
	if f.bytesLeft < 0 {
		return errors.Errorf("the source and its headers are larger than the limit of %d MiB", maxSourceBytes>>20)
	}
	return nil
}

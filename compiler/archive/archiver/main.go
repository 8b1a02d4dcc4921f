// Command archiver makes the archive of built-ins while Trefoil is being built:
//
//	archiver compile PART UNIT.cl CLANG_ARG...     compile one unit to an archive, and write PART.d for make
//	archiver join ARCHIVE (PART | HEADER.h)...     merge archives and headers
//
// It may import compiler/archive, compiler/clang and compiler/llvm.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/pkg/errors"

	"trefoil/compiler/archive"
)

// entries is the content of an archive.
type entries map[string][]byte

func main() {
	log.SetFlags(0)
	log.SetPrefix("archiver: ")
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) (err error) {
	all := entries{}
	switch {
	case len(args) >= 3 && args[0] == "compile":
		err = all.compile(args[1], args[2], args[3:])
	case len(args) >= 2 && args[0] == "join":
		err = all.join(args[2:])
	default:
		err = errors.New("usage: archiver compile PART UNIT.cl CLANG_ARG... | join ARCHIVE INPUT...")
	}
	if err != nil {
		return err
	}
	// A running compiler has the old archive mapped, so it must not be overwritten in place.
	return renameio.WriteFile(args[1], archive.Encode(all), 0o644)
}

func (e entries) join(paths []string) error {
	for _, path := range paths {
		if err := e.add(path); err != nil {
			return err
		}
	}
	return nil
}

func (e entries) add(path string) (err error) {
	if filepath.Ext(path) == ".h" {
		e[filepath.Base(path)], err = os.ReadFile(path)
		return err
	}
	part, err := archive.Open(path)
	if err != nil {
		return err
	}
	for name, content := range part.All() {
		if e[name] != nil {
			return errors.Errorf("%s defines %s, and so does another unit", path, name)
		}
		e[name] = content
	}
	return nil
}

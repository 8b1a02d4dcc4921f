// Package archive reads and writes the bitcode archive of the built-in functions, and links those that a kernel uses.
// The archive maps a symbol's name to a small module that defines it, and a header's name to its text.
//
// It may import compiler/llvm.
package archive

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/pkg/errors"

	"trefoil/compiler/llvm"
)

// RelaxedMath marks a function whose calls of NAME go to __relaxed_NAME, if the archive defines that.
const RelaxedMath = "trefoil-relaxed-math"

// Link defines, with internal linkage, each built-in that m refers to, directly or through another.
func (a *Archive) Link(m llvm.Module) error {
	a.relax(m)
	l := linker{archive: a, module: m, chunks: map[*byte]llvm.Module{}}
	defer l.dispose()
	var linked []string
	for names := a.wanted(m); len(names) > 0; names = a.wanted(m) {
		if err := l.define(names); err != nil {
			return err
		}
		linked = append(linked, names...)
	}
	for _, name := range linked {
		m.Symbol(name).SetLinkage(llvm.Internal)
	}
	return nil
}

// Overloads reports whether the archive has an overloaded function of a name.
func (a *Archive) Overloads(name string) bool {
	prefix := strings.TrimSuffix(mangle(name, "v"), "v")
	entry := a.search(prefix)
	return entry < a.count() && bytes.HasPrefix(a.name(entry), []byte(prefix))
}

// wanted lists the undefined symbols that the archive can define.
func (a *Archive) wanted(m llvm.Module) []string {
	var names []string
	for _, symbol := range m.Symbols() {
		if symbol.IsDeclaration() && symbol.IsUsed() && a.Lookup(symbol.Name()) != nil {
			names = append(names, symbol.Name())
		}
	}
	return names
}

// relax redirects the calls made by functions that have RelaxedMath.
func (a *Archive) relax(m llvm.Module) {
	for _, f := range m.Functions() {
		name, parameters := Unmangle(f.Name())
		relaxed := mangle("__relaxed_"+name, parameters)
		if !f.IsDeclaration() || a.Lookup(relaxed) == nil {
			continue
		}
		for _, call := range f.Users() {
			if call.Opcode() == llvm.Call && call.Block().Function().HasTextAttribute(RelaxedMath) {
				call.SetOperand(call.NumOperands()-1, m.Declare(relaxed, f.ValueType()))
			}
		}
	}
}

// Unmangle splits the symbol of an overloaded function into its name and the code of its parameters.
// Any other symbol is its own name.
func Unmangle(symbol string) (name, parameters string) {
	encoded, mangled := strings.CutPrefix(symbol, "_Z")
	rest := strings.TrimLeft(encoded, "0123456789")
	length, err := strconv.Atoi(encoded[:len(encoded)-len(rest)])
	if !mangled || err != nil || length > len(rest) {
		return symbol, ""
	}
	return rest[:length], rest[length:]
}

func mangle(name, parameters string) string {
	if parameters == "" {
		return name
	}
	return "_Z" + strconv.Itoa(len(name)) + name + parameters
}

// A linker opens each of the archive's modules at most once.
type linker struct {
	archive *Archive
	module  llvm.Module
	chunks  map[*byte]llvm.Module
}

func (l *linker) define(names []string) error {
	definitions := make([]llvm.Value, len(names))
	for i, name := range names {
		chunk, err := l.open(l.archive.Lookup(name))
		if err != nil {
			return errors.Wrapf(err, "reading the built-in %s", name)
		}
		definitions[i] = chunk.Symbol(name)
	}
	l.module.Copy(definitions...)
	return nil
}

func (l *linker) open(bitcode []byte) (llvm.Module, error) {
	if chunk, open := l.chunks[&bitcode[0]]; open {
		return chunk, nil
	}
	chunk, err := l.module.Context().ParseLazily(bitcode)
	if err == nil {
		l.chunks[&bitcode[0]] = chunk
	}
	return chunk, err
}

func (l *linker) dispose() {
	for _, chunk := range l.chunks {
		chunk.Dispose()
	}
}

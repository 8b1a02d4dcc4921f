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
	chunks := map[*byte]llvm.Module{}
	defer func() {
		for _, chunk := range chunks {
			chunk.Dispose()
		}
	}()
	var linked []string
	for names := a.wanted(m); len(names) > 0; names = a.wanted(m) {
		if err := a.define(m, names, chunks); err != nil {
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
		for _, call := range f.Calls() {
			if call.Block().Function().HasTextAttribute(RelaxedMath) {
				call.ReplaceOperand(f, m.Declare(relaxed, f.ValueType()))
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

// define copies definitions into m. It adds the modules that it parses to chunks, by the address of their bitcode.
func (a *Archive) define(m llvm.Module, names []string, chunks map[*byte]llvm.Module) error {
	definitions := make([]llvm.Value, len(names))
	for i, name := range names {
		bitcode := a.Lookup(name)
		if _, open := chunks[&bitcode[0]]; !open {
			chunk, err := m.Context().ParseLazily(bitcode)
			if err != nil {
				return errors.Wrapf(err, "reading the built-in %s", name)
			}
			chunks[&bitcode[0]] = chunk
		}
		definitions[i] = chunks[&bitcode[0]].Symbol(name)
	}
	m.Copy(definitions...)
	return nil
}

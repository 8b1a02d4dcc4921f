// Package pack holds the built-in functions, and links those that a kernel uses. In the pack, a
// symbol's name leads to a small module of bitcode that defines it, and a header's name to its text.
//
// It may import compiler/llvm.
package pack

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/pkg/errors"

	"trefoil/compiler/llvm"
)

// RelaxedMath is the attribute of a function that calls __relaxed_NAME, where the pack has it, for NAME.
const RelaxedMath = "trefoil-relaxed-math"

// Link defines, with internal linkage, each built-in that m refers to, directly or through another.
func (p *Pack) Link(m llvm.Module) error {
	p.relax(m)
	l := linker{pack: p, module: m, chunks: map[*byte]llvm.Module{}}
	defer l.dispose()
	var linked []string
	for names := p.wanted(m); len(names) > 0; names = p.wanted(m) {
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

// Overloads reports whether the pack has an overloaded function of a name.
func (p *Pack) Overloads(name string) bool {
	prefix := strings.TrimSuffix(mangle(name, "v"), "v")
	entry := p.search(prefix)
	return entry < p.count() && bytes.HasPrefix(p.name(entry), []byte(prefix))
}

// wanted lists the undefined symbols that the pack can define.
func (p *Pack) wanted(m llvm.Module) []string {
	var names []string
	for _, symbol := range m.Symbols() {
		if symbol.IsDeclaration() && symbol.IsUsed() && p.Lookup(symbol.Name()) != nil {
			names = append(names, symbol.Name())
		}
	}
	return names
}

// relax redirects the calls made by functions that have RelaxedMath.
func (p *Pack) relax(m llvm.Module) {
	for _, f := range m.Functions() {
		name, parameters := Unmangle(f.Name())
		relaxed := mangle("__relaxed_"+name, parameters)
		if !f.IsDeclaration() || p.Lookup(relaxed) == nil {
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

// A linker opens each of the pack's modules at most once.
type linker struct {
	pack   *Pack
	module llvm.Module
	chunks map[*byte]llvm.Module
}

func (l *linker) define(names []string) error {
	definitions := make([]llvm.Value, len(names))
	for i, name := range names {
		chunk, err := l.open(l.pack.Lookup(name))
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

package loader

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/pkg/errors"
)

const relocationSize = 24

// rule says what a type of relocation writes.
type rule struct {
	size     uint64
	relative bool // to the place that is written
	through  indirection
}

type indirection int

const (
	direct      indirection = iota
	throughStub             // for a function of another object, which may be out of a call's reach
	throughSlot             // the word that holds the symbol's address
)

func (l *linker) relocate() error {
	for _, s := range l.file.Sections {
		offset, loaded := l.offsets[int(s.Info)]
		if s.Type != elf.SHT_RELA || !loaded {
			continue
		}
		table, err := s.Data()
		if err != nil || len(table)%relocationSize != 0 {
			return errors.Errorf("section %q is cut", s.Name)
		}
		for entry := range slices.Chunk(table, relocationSize) {
			if err := l.apply(decodeRelocation(entry), offset, l.file.Sections[s.Info].Size); err != nil {
				return errors.Wrapf(err, "section %q", s.Name)
			}
		}
	}
	return nil
}

func decodeRelocation(entry []byte) elf.Rela64 {
	word := binary.LittleEndian.Uint64
	return elf.Rela64{Off: word(entry), Info: word(entry[8:]), Addend: int64(word(entry[16:]))}
}

// apply carries out a relocation in the section that has the given offset and size.
func (l *linker) apply(r elf.Rela64, offset, size uint64) error {
	kind, symbol := relocationType(elf.R_TYPE64(r.Info)), uint64(elf.R_SYM64(r.Info))
	rule, known := rules[kind]
	if !known || symbol >= uint64(len(l.symbols)) || r.Off > size || rule.size > size-r.Off {
		return errors.Errorf("cannot apply %v of symbol %d at %#x", kind, symbol, r.Off)
	}
	value := l.target(symbol, rule.through) + uint64(r.Addend)
	if rule.relative {
		value -= l.address(offset + r.Off)
	}
	if rule.size == 4 && int64(value) != int64(int32(value)) {
		return errors.Errorf("%s is out of the reach of %v", l.symbols[symbol].Name, kind)
	}
	copy(l.memory[offset+r.Off:][:rule.size], binary.LittleEndian.AppendUint64(nil, value))
	return nil
}

func (l *linker) target(index uint64, through indirection) uint64 {
	symbol, stub := &l.symbols[index], l.stubs+index*stubSize
	if through == direct || through == throughStub && symbol.Section != elf.SHN_UNDEF {
		return symbol.Value
	}
	copy(l.memory[stub:], stubCode[:])
	binary.LittleEndian.PutUint64(l.memory[stub+slotOffset:], symbol.Value)
	if through == throughSlot {
		return l.address(stub + slotOffset)
	}
	return l.address(stub)
}

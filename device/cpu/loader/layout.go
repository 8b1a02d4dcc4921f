package loader

import (
	"debug/elf"
	"os"
	"strings"

	"github.com/pkg/errors"
	"golang.org/x/sys/unix"
)

const maxSize = 1 << 40

var pageSize = uint64(os.Getpagesize())

// layout places an object in one mapping: first all that is read-only after loading, then the variables. Code and
// constants share their pages, so that Linux can merge the mappings of neighbouring objects. A process may have only
// 65,530 mappings.
type layout struct {
	offsets    map[int]uint64 // by the index of each section that is loaded
	stubs      uint64         // the offset of a stub for each symbol
	fixedSize  uint64
	protection int // of the fixed part
	size       uint64
	alignment  uint64 // of the start, and at least a page
}

func plan(sections []*elf.Section, symbols int) (*layout, error) {
	l := &layout{offsets: map[int]uint64{}, protection: unix.PROT_READ, alignment: pageSize}
	if err := l.place(sections, false); err != nil {
		return nil, err
	}
	l.stubs = roundUp(l.size, stubSize)
	l.fixedSize = roundUp(l.stubs+uint64(symbols)*stubSize, pageSize)
	l.size = l.fixedSize
	return l, l.place(sections, true)
}

func (l *layout) place(sections []*elf.Section, writable bool) error {
	for i, s := range sections {
		if i == int(elf.SHN_UNDEF) || s.Flags&elf.SHF_ALLOC == 0 || isWritable(s) != writable {
			continue
		}
		if s.Addralign > maxSize || s.Addralign&(s.Addralign-1) != 0 || s.Size > maxSize || l.size > maxSize {
			return errors.Errorf("section %q asks for %d bytes aligned to %d", s.Name, s.Size, s.Addralign)
		}
		l.alignment = max(l.alignment, s.Addralign)
		l.offsets[i] = roundUp(l.size, max(s.Addralign, 1))
		l.size = l.offsets[i] + s.Size
		if s.Flags&elf.SHF_EXECINSTR != 0 && s.Size > 0 {
			l.protection |= unix.PROT_EXEC
		}
	}
	return nil
}

func isWritable(s *elf.Section) bool {
	return s.Flags&elf.SHF_WRITE != 0 && !strings.HasPrefix(s.Name, ".data.rel.ro")
}

func roundUp(n, multiple uint64) uint64 { return (n + multiple - 1) / multiple * multiple }

package pack

import (
	"encoding/binary"
	"iter"
	"maps"
	"os"
	"slices"
	"sort"

	"github.com/pkg/errors"
	"golang.org/x/sys/unix"
)

// A pack begins with the number of its entries and its own size. A table of the entries follows, sorted by
// name: the offset and the size of the name, then of the content. All numbers are 32-bit and little-endian.
// So a pack is searched where it lies, and opening one takes no time.
const (
	sizeAt     = 4
	headerSize = 8
	spanSize   = 8
	entrySize  = 2 * spanSize
)

// Pack maps names to contents.
type Pack struct{ data []byte }

// Open maps a pack into memory, for the life of the process.
func Open(path string) (*Pack, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.WithStack(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, errors.WithStack(err)
	}
	data, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return nil, errors.Wrapf(err, "mapping %s", path)
	}
	if p := (&Pack{data}); p.isWhole() {
		return p, nil
	}
	_ = unix.Munmap(data) // It was just mapped.
	return nil, errors.Errorf("%s has been cut short", path)
}

func (p *Pack) isWhole() bool { return len(p.data) >= headerSize && p.number(sizeAt) == len(p.data) }

func (p *Pack) number(at int) int { return int(binary.LittleEndian.Uint32(p.data[at:])) }

func (p *Pack) span(at int) []byte {
	start, size := p.number(at), p.number(at+4)
	return p.data[start : start+size : start+size]
}

func (p *Pack) name(entry int) []byte    { return p.span(headerSize + entry*entrySize) }
func (p *Pack) content(entry int) []byte { return p.span(headerSize + entry*entrySize + spanSize) }

func (p *Pack) count() int { return p.number(0) }

// search returns the first entry that does not come before a name.
func (p *Pack) search(name string) int {
	return sort.Search(p.count(), func(i int) bool { return string(p.name(i)) >= name })
}

// Lookup returns the content under a name, or nil.
func (p *Pack) Lookup(name string) []byte {
	if entry := p.search(name); entry < p.count() && string(p.name(entry)) == name {
		return p.content(entry)
	}
	return nil
}

// All yields each name with its content.
func (p *Pack) All() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for entry := range p.count() {
			if !yield(string(p.name(entry)), p.content(entry)) {
				return
			}
		}
	}
}

// Encode returns the pack that holds some entries. Equal contents are stored once.
func Encode(entries map[string][]byte) []byte {
	out := make([]byte, headerSize+len(entries)*entrySize)
	binary.LittleEndian.PutUint32(out, uint32(len(entries)))
	offsets := map[string]int{}
	put := func(at int, text []byte) {
		offset, stored := offsets[string(text)]
		if !stored {
			offset = len(out)
			offsets[string(text)] = offset
			out = append(out, text...)
		}
		binary.LittleEndian.PutUint32(out[at:], uint32(offset))
		binary.LittleEndian.PutUint32(out[at+4:], uint32(len(text)))
	}
	// The names lie together, so that a search touches few pages.
	names := slices.Sorted(maps.Keys(entries))
	for i, name := range names {
		put(headerSize+i*entrySize, []byte(name))
	}
	for i, name := range names {
		put(headerSize+i*entrySize+spanSize, entries[name])
	}
	binary.LittleEndian.PutUint32(out[sizeAt:], uint32(len(out)))
	return out
}

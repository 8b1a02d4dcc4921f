package printf

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
)

// A record is one call. It starts with these words, then has each argument as a tag and a word for
// each element, then the format and the arguments of %s as C strings.
const (
	sizeWord   = iota // bytes in the record, a multiple of wordSize
	formatWord        // the offset of the format
	groupWord         // the linear id of the work-group
	phaseWord         // how many barriers the work-item had passed
	itemWord          // its linear local id
	firstArgumentWord
)

const wordSize = 8

// Kind says what the words of an argument hold.
type Kind uint8

// The kinds of argument.
const (
	Integer Kind = iota // sign-extended
	Float               // widened to double
	Pointer
	text // a pointer that the kernel replaced by the offset of its string
)

// Tag returns the word that precedes an argument's elements.
func Tag(kind Kind, elementBits, elements int) uint64 {
	return uint64(kind) | uint64(elementBits)<<8 | uint64(elements)<<16
}

type words []byte

func (w words) len() int { return len(w) / wordSize }

func (w words) at(i int) uint64 { return binary.LittleEndian.Uint64(w[i*wordSize:]) }

// stringAt returns the C string at an offset.
func (w words) stringAt(offset uint64) []byte {
	s, _, _ := bytes.Cut(w[min(offset, uint64(len(w))):], []byte{0})
	return s
}

// splitRecords stops at a malformed record, which a kernel's wild store can make.
func splitRecords(rest words) []words {
	var records []words
	for rest.len() >= firstArgumentWord {
		size, format := rest.at(sizeWord), rest.at(formatWord)
		if format < firstArgumentWord*wordSize || format > size || size > uint64(len(rest)) {
			break
		}
		records, rest = append(records, rest[:size]), rest[size:]
	}
	return records
}

// inSerialOrder compares calls by when they would be made if one work-item ran at a time, from barrier
// to barrier. So neither threads nor vector lanes mix the pieces of a line.
func inSerialOrder(a, b words) int {
	for _, key := range [...]int{groupWord, phaseWord, itemWord} {
		if order := cmp.Compare(a.at(key), b.at(key)); order != 0 {
			return order
		}
	}
	return 0
}

// write prints records. It writes whole lines where it can, so that processes that share the stream do not mix
// theirs.
func write(w io.Writer, recorded []byte) error {
	const pipeBuffer, longestLine = 4096, 1 << 20
	records := splitRecords(recorded)
	slices.SortStableFunc(records, inSerialOrder)
	var out []byte
	for i, record := range records {
		out = appendCall(out, record)
		endsLine := len(out) >= pipeBuffer/2 && out[len(out)-1] == '\n'
		if endsLine || len(out) >= longestLine || i == len(records)-1 {
			if _, err := w.Write(out); err != nil {
				return err
			}
			out = out[:0]
		}
	}
	return nil
}

type argument struct {
	kind     Kind
	bits     int // of an element, as it was passed
	elements words
}

// arguments holds those that no conversion has taken yet.
type arguments words

func (a *arguments) next() (argument, bool) {
	rest := words(*a)
	if rest.len() == 0 {
		return argument{}, false
	}
	tag := rest.at(0)
	end := (1 + int(uint8(tag>>16))) * wordSize
	if end == wordSize || end > len(rest) {
		return argument{}, false
	}
	*a = arguments(rest[end:])
	return argument{Kind(tag), int(uint8(tag >> 8)), rest[wordSize:end]}, true
}

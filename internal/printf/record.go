package printf

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"unsafe"

	"trefoil/internal/abi"
)

// The positions of the words of an abi.PrintfRecord.
const (
	sizeWord          = int(unsafe.Offsetof(abi.PrintfRecord{}.Size) / wordSize)
	formatWord        = int(unsafe.Offsetof(abi.PrintfRecord{}.Format) / wordSize)
	groupWord         = int(unsafe.Offsetof(abi.PrintfRecord{}.Group) / wordSize)
	phaseWord         = int(unsafe.Offsetof(abi.PrintfRecord{}.Phase) / wordSize)
	itemWord          = int(unsafe.Offsetof(abi.PrintfRecord{}.Item) / wordSize)
	firstArgumentWord = int(unsafe.Sizeof(abi.PrintfRecord{}) / wordSize)
)

const wordSize = 8

// Kind says what the words of an argument hold.
type Kind = abi.PrintfKind

// The kinds of argument.
const (
	Integer = abi.PrintfInteger
	Float   = abi.PrintfFloat
	Pointer = abi.PrintfPointer
	text    = abi.PrintfText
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
		if format < uint64(firstArgumentWord*wordSize) || format > size || size > uint64(len(rest)) {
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

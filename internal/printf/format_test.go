package printf

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"
)

type (
	floats []float64
	chars  []int8
)

// position is a call's work-group, barrier count and work-item.
type position [3]uint64

// record lays out a call as a kernel does.
func record(at position, format string, args ...any) []byte {
	var body []uint64
	var offsets []int
	texts := format + "\x00"
	for _, arg := range args {
		switch x := arg.(type) {
		case int:
			body = append(body, Tag(Integer, 32, 1), uint64(x))
		case int64:
			body = append(body, Tag(Integer, 64, 1), uint64(x))
		case float64:
			body = append(body, Tag(Float, 64, 1), math.Float64bits(x))
		case uintptr:
			body = append(body, Tag(Pointer, 64, 1), uint64(x))
		case string:
			body, texts = append(body, Tag(text, 64, 1), uint64(len(texts))), texts+x+"\x00"
			offsets = append(offsets, len(body)-1)
		case floats:
			body = append(body, Tag(Float, 32, len(x)))
			for _, element := range x {
				body = append(body, math.Float64bits(element))
			}
		case chars:
			body = append(body, Tag(Integer, 8, len(x)))
			for _, element := range x {
				body = append(body, uint64(element))
			}
		}
	}
	start := uint64(firstArgumentWord+len(body)) * wordSize
	for _, i := range offsets {
		body[i] += start
	}
	texts += strings.Repeat("\x00", -len(texts)&(wordSize-1))
	head := []uint64{start + uint64(len(texts)), start, at[0], at[1], at[2]}
	out, _ := binary.Append(nil, binary.LittleEndian, append(head, body...))
	return append(out, texts...)
}

func printed(t *testing.T, records ...[]byte) string {
	var out strings.Builder
	if err := write(&out, bytes.Join(records, nil)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// What C also has is compared with the C library in tests/builtins/printf.c.
var examples = []struct {
	format string
	args   []any
	want   string
}{
	{"%2.2v4hlf", []any{floats{1, 2, 3, 4}}, "1.00,2.00,3.00,4.00"},
	{"%#v2hhx %v2hhd", []any{chars{-6, 7}, chars{-6, 7}}, "0xfa,0x7 -6,7"},
	{"%-4v3hhu|", []any{chars{-1, 0, 1}}, "255 ,0   ,1   |"},
	{"%v2f", []any{floats{0.5, 1}}, "0.500000,1.000000"},
	{"%zu %td", []any{int64(1 << 40), int64(-1)}, "1099511627776 -1"},
	{"%p %s %s", []any{uintptr(255), uintptr(0), "x"}, "0xff (null) x"},
	{"%f %F", []any{math.Copysign(math.NaN(), -1), math.Inf(-1)}, "nan -INF"},
	{"%a", []any{0x1p-1074}, "0x1p-1074"},
	{"%d %.1f", []any{2.5, 3}, "2 3.0"},
	{"%d %d", []any{1}, "1 %d"},
	{"%n %s %hhhd %d", []any{uintptr(8), 1, 2, 3}, "%n %s %hhhd 3"},
	{"%99999999999999999999d", []any{1}, "%99999999999999999999d"},
	{"%*d", []any{math.MinInt32, 1}, "%*d"},
	{"\xff\xfe 100%% %", []any{1}, "\xff\xfe 100% %"},
}

func TestFormats(t *testing.T) {
	for _, e := range examples {
		if got := printed(t, record(position{}, e.format, e.args...)); got != e.want {
			t.Errorf("%q gave %q, want %q", e.format, got, e.want)
		}
	}
}

func TestCallsAreSortedIntoSerialOrder(t *testing.T) {
	got := printed(t,
		record(position{1, 0, 0}, "f"), record(position{0, 0, 0}, "a"), record(position{0, 0, 1}, "c"),
		record(position{0, 0, 0}, "b"), record(position{0, 0, 1}, "d"), record(position{0, 1, 0}, "e"))
	if got != "abcdef" {
		t.Errorf("got %q", got)
	}
}

func TestFlushReportsLostCallsAndEmptiesTheBuffer(t *testing.T) {
	for _, dropped := range []uint64{3, 0} {
		b, err := NewBuffer()
		if err != nil {
			t.Fatal(err)
		}
		h := b.header()
		h.Used += uint64(copy(b.memory[headerSize+h.Used:], record(position{}, "kept")))
		h.Dropped += dropped
		var out strings.Builder
		err = b.Flush(&out)
		if lost := strings.HasPrefix(fmt.Sprint(err), "3 calls"); out.String() != "kept" || lost != (dropped > 0) {
			t.Errorf("with %d dropped: printed %q, error %v", dropped, &out, err)
		}
	}
}

func FuzzFormat(f *testing.F) {
	for _, e := range examples {
		f.Add(e.format, int64(-1), 0.1, "text")
	}
	f.Fuzz(func(t *testing.T, format string, n int64, x float64, s string) {
		format, _, _ = strings.Cut(format, "\x00")
		got := printed(t, record(position{}, format, n, x, s, floats{x, -x}, int(n)))
		if plain, _, _ := strings.Cut(format, "%"); !strings.HasPrefix(got, plain) {
			t.Errorf("%q gave %q", format, got)
		}
		if most := len(format) + len(s) + 6*2*maxField; len(got) > most {
			t.Errorf("%q gave %d bytes", format, len(got))
		}
	})
}

// A kernel's wild store can leave anything in the buffer.
func FuzzDamagedBuffer(f *testing.F) {
	for _, e := range examples {
		f.Add(record(position{}, e.format, e.args...))
	}
	f.Fuzz(func(t *testing.T, damaged []byte) {
		if got := printed(t, record(position{}, "intact"), damaged); !strings.HasPrefix(got, "intact") {
			t.Errorf("got %q", got)
		}
	})
}

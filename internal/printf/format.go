package printf

import (
	"bytes"
	"math"
	"strings"
)

// maxField bounds a field's width and its precision.
const maxField = 1<<16 - 1

// modifiers are the characters that may stand between a % and its conversion's letter. The kernel finds
// the arguments of %s by the same rule.
const modifiers = "-+ #0123456789.*vhlztjL"

// lengths gives the bits of an integer under each length modifier. Those that OpenCL C reserves mean
// what they do in C.
var lengths = map[string]int{"": 32, "hh": 8, "h": 16, "hl": 32, "l": 64, "ll": 64, "z": 64, "t": 64, "j": 64, "L": 64}

// conversion is a parsed conversion specification.
type conversion struct {
	left, plus, space, alternate, zeros bool

	width     int
	precision int // negative if there is none
	bits      int
	letter    byte
}

// appendCall appends the text of a record. A specification that is malformed, or has no argument of a
// fitting kind, is printed as it stands.
func appendCall(out []byte, record words) []byte {
	format := record.stringAt(record.at(formatWord))
	args := arguments(record[firstArgumentWord*wordSize : record.at(formatWord)])
	for {
		plain, rest, found := bytes.Cut(format, []byte{'%'})
		out = append(out, plain...)
		if !found {
			return out
		}
		end := min(len(rest)-len(bytes.TrimLeft(rest, modifiers))+1, len(rest))
		out, format = appendSpecification(out, string(rest[:end]), &args, record), rest[end:]
	}
}

func appendSpecification(out []byte, specification string, args *arguments, record words) []byte {
	if specification == "" || specification[len(specification)-1] == '%' {
		return append(out, '%')
	}
	c, valid := parse(specification, args)
	arg, present := args.next()
	if !valid || !present || !c.accepts(arg.kind) {
		return append(append(out, '%'), specification...)
	}
	for i := range arg.elements.len() {
		if i > 0 {
			out = append(out, ',')
		}
		out = c.appendElement(out, arg, arg.elements.at(i), record)
	}
	return out
}

// parse reads what follows a %. It ignores the vector length, since the argument's tag has it.
func parse(specification string, args *arguments) (conversion, bool) {
	last := len(specification) - 1
	c := conversion{letter: specification[last], precision: -1}
	rest := c.parseFlags(specification[:last])
	c.width, rest = parseField(rest, args)
	if c.width < 0 {
		c.left, c.width = true, -c.width
	}
	if digits, found := strings.CutPrefix(rest, "."); found {
		c.precision, rest = parseField(digits, args)
	}
	digits, vector := strings.CutPrefix(rest, "v")
	if vector {
		rest = strings.TrimLeft(digits, "0123456789")
	}
	bits, known := lengths[rest]
	if !vector {
		c.bits = bits
	}
	return c, known && c.width <= maxField && c.precision <= maxField
}

func (c *conversion) parseFlags(s string) string {
	rest := strings.TrimLeft(s, "-+ #0")
	has := func(flag byte) bool { return strings.IndexByte(s[:len(s)-len(rest)], flag) >= 0 }
	c.left, c.plus, c.space, c.alternate, c.zeros = has('-'), has('+'), has(' '), has('#'), has('0')
	return rest
}

// parseField reads a width or a precision: digits, or a * that takes an argument.
func parseField(s string, args *arguments) (n int, rest string) {
	if rest, found := strings.CutPrefix(s, "*"); found {
		if arg, present := args.next(); present {
			n = int(int32(arg.elements.at(0)))
		}
		return n, rest
	}
	for ; s != "" && '0' <= s[0] && s[0] <= '9'; s = s[1:] {
		n = min(n*10+int(s[0]-'0'), maxField+1)
	}
	return n, s
}

func (c conversion) accepts(kind Kind) bool {
	if c.letter == 's' {
		return kind == text || kind == Pointer
	}
	return strings.IndexByte("diouxXcpfFeEgGaA", c.letter) >= 0
}

// appendElement converts a number of the wrong kind by value, which is more useful in debugging than its bits.
func (c conversion) appendElement(out []byte, arg argument, word uint64, record words) []byte {
	integer, float := word, float64(int64(word))
	if arg.kind == Float {
		float = math.Float64frombits(word)
		integer = uint64(int64(float))
	}
	switch c.letter {
	case 's':
		if arg.kind != text {
			return c.appendString(out, []byte("(null)"))
		}
		return c.appendString(out, record.stringAt(word))
	case 'c':
		return c.appendField(out, "", []byte{byte(integer)}, false)
	case 'p':
		c.letter = 'x'
		return c.appendDigits(out, "0x", integer)
	case 'd', 'i', 'o', 'u', 'x', 'X':
		return c.appendInteger(out, integer, arg.bits)
	}
	return c.appendFloat(out, float)
}

func (c conversion) appendString(out, s []byte) []byte {
	if c.precision >= 0 {
		s = s[:min(c.precision, len(s))]
	}
	return c.appendField(out, "", s, false)
}

// appendField pads a sign or base, and what follows it, to the field's width.
func (c conversion) appendField(out []byte, prefix string, body []byte, zeros bool) []byte {
	gap := c.width - len(prefix) - len(body)
	switch {
	case c.left:
		return appendRun(append(append(out, prefix...), body...), ' ', gap)
	case zeros:
		return append(appendRun(append(out, prefix...), '0', gap), body...)
	}
	return append(append(appendRun(out, ' ', gap), prefix...), body...)
}

func appendRun(out []byte, b byte, count int) []byte {
	for range count {
		out = append(out, b)
	}
	return out
}

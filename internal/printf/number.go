package printf

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"
)

// Go's fmt differs from C in its flags, in %g and %a and in the names of special values, so numbers are
// laid out here from strconv's digits.

const defaultPrecision = 6

var bases = map[byte]int{'d': 10, 'i': 10, 'u': 10, 'o': 8, 'x': 16, 'X': 16}

func (c conversion) isUpper() bool { return c.letter < 'a' }

func (c conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.plus:
		return "+"
	case c.space:
		return " "
	}
	return ""
}

// appendInteger prints as many bits as the length modifier names, or as a vector's elements have.
func (c conversion) appendInteger(out []byte, word uint64, argumentBits int) []byte {
	unused := uint(64 - cmp.Or(c.bits, argumentBits))
	if c.letter == 'd' || c.letter == 'i' {
		n := int64(word) << unused >> unused
		return c.appendDigits(out, c.sign(n < 0), uint64(max(n, -n)))
	}
	n, prefix := word<<unused>>unused, ""
	if c.alternate && n != 0 && bases[c.letter] == 16 {
		prefix = "0" + string(c.letter)
	}
	return c.appendDigits(out, prefix, n)
}

func (c conversion) appendDigits(out []byte, prefix string, n uint64) []byte {
	var digits []byte
	if n != 0 || c.precision != 0 {
		digits = strconv.AppendUint(digits, n, bases[c.letter])
	}
	zeros := c.precision - len(digits)
	if c.alternate && c.letter == 'o' && !bytes.HasPrefix(digits, []byte{'0'}) {
		zeros = max(zeros, 1)
	}
	digits = append(appendRun(nil, '0', zeros), digits...)
	if c.isUpper() {
		digits = bytes.ToUpper(digits)
	}
	return c.appendField(out, prefix, digits, c.zeros && c.precision < 0)
}

func (c conversion) appendFloat(out []byte, x float64) []byte {
	prefix, body, finite := c.sign(math.Signbit(x)), []byte("inf"), false
	switch {
	case math.IsNaN(x):
		// The sign of a NaN depends on the instruction that made it, and is not shown.
		prefix, body = c.sign(false), []byte("nan")
	case !math.IsInf(x, 0):
		body, finite = c.finite(math.Abs(x)), true
		if digits, hexadecimal := bytes.CutPrefix(body, []byte("0x")); hexadecimal {
			prefix, body = prefix+"0x", digits
		}
	}
	if c.isUpper() {
		prefix, body = string(bytes.ToUpper([]byte(prefix))), bytes.ToUpper(body)
	}
	return c.appendField(out, prefix, body, c.zeros && finite)
}

// finite returns a number that is not negative, in lower case.
func (c conversion) finite(x float64) []byte {
	style, precision := c.letter|('a'-'A'), c.precision
	if precision < 0 && style != 'a' {
		precision = defaultPrecision
	}
	var digits, exponent []byte
	switch style {
	case 'a':
		digits, exponent = cutExponent(strconv.AppendFloat(nil, x, 'x', precision, 64), 'p')
		exponent = fmt.Appendf(nil, "p%+d", valueOfExponent(exponent))
	case 'g':
		digits, exponent = general(x, max(precision, 1), c.alternate)
	default:
		digits, exponent = cutExponent(strconv.AppendFloat(nil, x, style, precision, 64), 'e')
	}
	if c.alternate && bytes.IndexByte(digits, '.') < 0 {
		digits = append(digits, '.')
	}
	return append(digits, exponent...)
}

// general chooses between the styles e and f, as %g does.
func general(x float64, precision int, keepZeros bool) (digits, exponent []byte) {
	digits, exponent = cutExponent(strconv.AppendFloat(nil, x, 'e', precision-1, 64), 'e')
	if e := valueOfExponent(exponent); -4 <= e && e < precision {
		digits, exponent = strconv.AppendFloat(nil, x, 'f', precision-1-e, 64), nil
	}
	if !keepZeros && bytes.IndexByte(digits, '.') >= 0 {
		digits = bytes.TrimSuffix(bytes.TrimRight(digits, "0"), []byte{'.'})
	}
	return digits, exponent
}

// cutExponent returns the exponent with its mark, in memory that appending to the digits leaves alone.
func cutExponent(number []byte, mark byte) (digits, exponent []byte) {
	i := bytes.IndexByte(number, mark)
	if i < 0 {
		return number, nil
	}
	return number[:i], bytes.Clone(number[i:])
}

func valueOfExponent(exponent []byte) int {
	e, _ := strconv.Atoi(string(exponent[1:])) // strconv wrote it
	return e
}

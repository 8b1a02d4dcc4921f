package frontend

import (
	"regexp"
	"strings"

	"github.com/pkg/errors"
)

// Options are not shell words: applications paste macro definitions and paths into them unescaped.
// So only blanks and quotes mean anything, and a backslash escapes nothing but a double quote.

const blanks = " \t\n\v\f\r"

var characterConstant = regexp.MustCompile(`^'([^\\']|\\.[[:xdigit:]]*)'$`)

// splitWords cuts options at the blanks that are not in quotes.
func splitWords(text string) ([]string, error) {
	var words []string
	for text = strings.TrimLeft(text, blanks); text != ""; text = strings.TrimLeft(text, blanks) {
		word, rest, err := cutWord(text)
		if err != nil {
			return nil, err
		}
		words, text = append(words, word), rest
	}
	return words, nil
}

func cutWord(text string) (word, rest string, err error) {
	var out strings.Builder
	quoted := false
	for rest = text; rest != "" && (quoted || !isBlank(rest[0])); rest = rest[1:] {
		switch {
		case strings.HasPrefix(rest, `\"`):
			rest = rest[1:]
			out.WriteByte('"')
		case rest[0] == '"':
			quoted = !quoted
		case rest[0] == '\'' && !quoted && beginsValue(out.String()):
			if value, after, ok := cutSingleQuoted(rest); ok {
				return out.String() + value, after, nil
			}
			fallthrough
		default:
			out.WriteByte(rest[0])
		}
	}
	if quoted {
		return "", "", errors.Errorf("a double quote is not closed in the option %.80s", text)
	}
	return out.String(), rest, nil
}

func isBlank(c byte) bool { return strings.IndexByte(blanks, c) >= 0 }

// beginsValue reports whether a path or a definition may follow the start of a word. A single quote
// anywhere else is an apostrophe.
func beginsValue(start string) bool {
	return start == "" || start == "-I" || start == "-D" || strings.HasSuffix(start, "=")
}

// cutSingleQuoted takes the rest of a word, if that is in single quotes. A character constant keeps them.
func cutSingleQuoted(text string) (value, rest string, ok bool) {
	value, rest, ok = strings.Cut(text[1:], "'")
	if !ok || rest != "" && !isBlank(rest[0]) {
		return "", "", false
	}
	if whole := text[:len(value)+2]; characterConstant.MatchString(whole) {
		value = whole
	}
	return value, rest, true
}

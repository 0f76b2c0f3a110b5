package files

import (
	"bytes"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	utf "golang.org/x/text/encoding/unicode"
)

// escapes are the ways in which XML, JSON and URLs may write a name. Each pattern matches only what its function takes.
var escapes = []struct {
	mark     string
	pattern  *regexp.Regexp
	unescape func(string) string
}{
	{"&", regexp.MustCompile(`&(amp|apos|gt|lt|quot|#[0-9]{1,8}|#x[0-9A-Fa-f]{1,8});`), html.UnescapeString},
	{`\`, regexp.MustCompile(`(\\["/\\]|\\u[0-9A-Fa-f]{4})+`), func(escaped string) (plain string) {
		_ = json.Unmarshal([]byte(`"`+escaped+`"`), &plain)
		return plain
	}},
	{"%", regexp.MustCompile(`%[0-9A-Fa-f]{2}`), func(escaped string) string {
		plain, _ := url.PathUnescape(escaped)
		return plain
	}},
}

// mentions is a file's text in lower case, read in each way that a format may have escaped a name. It tells whether
// the file names another without parsing it.
type mentions []string

func mentionsOf(content []byte) mentions {
	readings := decodings(content)
	for _, escape := range escapes {
		// Only lines with an escape are read again, since a mesh can be many megabytes of numbers.
		var reading strings.Builder
		for _, text := range readings {
			for line := range strings.Lines(text) {
				if strings.Contains(line, escape.mark) {
					reading.WriteString(escape.pattern.ReplaceAllStringFunc(line, escape.unescape) + "\n")
				}
			}
		}
		readings = append(readings, reading.String())
	}
	for i, text := range readings {
		readings[i] = strings.ToLower(text)
	}
	return readings
}

// include takes only a whole name: "base.stl" does not name "se.stl".
func (m mentions) include(fileName string) bool {
	wanted := strings.ToLower(fileName)
	return slices.ContainsFunc(m, func(text string) bool {
		for start := 0; start < len(text); start++ {
			offset := strings.Index(text[start:], wanted)
			if offset < 0 {
				break
			}
			start += offset
			before, _ := utf8.DecodeLastRuneInString(text[:start])
			after, _ := utf8.DecodeRuneInString(text[start+len(wanted):])
			if !continuesAName(before) && !continuesAName(after) {
				return true
			}
		}
		return false
	})
}

func continuesAName(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || strings.ContainsRune("_-.", r)
}

func decodings(content []byte) []string {
	// These decoders replace what they cannot read, and never fail.
	decoded := func(from encoding.Encoding) string {
		text, _ := from.NewDecoder().Bytes(content)
		return string(text)
	}
	hasOneZero := len(content) >= 2 && (content[0] == 0) != (content[1] == 0)
	switch {
	case bytes.HasPrefix(content, []byte{0xff, 0xfe}), hasOneZero && content[1] == 0:
		return []string{decoded(utf.UTF16(utf.LittleEndian, utf.IgnoreBOM))}
	case bytes.HasPrefix(content, []byte{0xfe, 0xff}), hasOneZero:
		return []string{decoded(utf.UTF16(utf.BigEndian, utf.IgnoreBOM))}
	case utf8.Valid(content):
		return []string{string(content)}
	default:
		// Older exporters write their system's code page.
		return []string{string(content), decoded(charmap.Windows1252)}
	}
}

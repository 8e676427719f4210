// Package safetext makes other people's text safe to print, and reads text files.
package safetext

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Line makes text safe to print as part of one line. Control characters,
// invisible formatting and bytes that are not UTF-8 become \xNN.
func Line[T ~string | ~[]byte](text T) string {
	s := string(text)
	if !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var safe strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if unsafe(r) {
			for _, b := range []byte(s[:size]) {
				fmt.Fprintf(&safe, `\x%02x`, b)
			}
		} else {
			safe.WriteRune(r)
		}
		s = s[size:]
	}
	return safe.String()
}

// Plain drops colour codes and other terminal commands from a line that a program printed.
func Plain(line string) string {
	if !strings.Contains(line, "\x1b") {
		return line
	}
	return ansi.Strip(line)
}

// Lines is [Line] for each line of a text.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}

func unsafe(r rune) bool { return r == utf8.RuneError || !unicode.IsGraphic(r) }

// Clip is [Line], cut to at most limit characters and an ellipsis.
func Clip[T ~string | ~[]byte](text T, limit int) string {
	cut := len(text) > limit*utf8.UTFMax
	if cut {
		text = text[:limit*utf8.UTFMax]
	}
	safe := []rune(Line(text))
	if len(safe) > limit || cut {
		return string(safe[:min(limit, len(safe))]) + "…"
	}
	return string(safe)
}

// Decode reads a text file as UTF-8, or as UTF-16 if its byte order mark says so.
// It drops the mark. Other bytes, line ends included, pass unchanged.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, xunicode.BOMOverride(transform.Nop))
}

// ErrNotText is the error for a file that should be text, but contains a NUL byte.
var ErrNotText = errors.New("it contains NUL bytes, as binary files and UTF-16 without a byte order mark do; save text as UTF-8")

// Word quotes text, if need be, so that a shell takes it as one word and as nothing more.
func Word(text string) string {
	bare := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-./:,+=@", r)
	}
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !bare(r) }) {
		return text
	}
	if safe := Line(text); safe != text {
		return "$'" + strings.ReplaceAll(Line(strings.ReplaceAll(text, `\`, `\\`)), "'", `\'`) + "'"
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// AppendEscaped appends text as a transcript writes it: a backslash, and each
// byte outside printable ASCII, becomes \xNN.
func AppendEscaped(dst, text []byte) []byte {
	const digits = "0123456789abcdef"
	for _, b := range text {
		if b < ' ' || b > '~' || b == '\\' {
			dst = append(dst, '\\', 'x', digits[b>>4], digits[b&15])
		} else {
			dst = append(dst, b)
		}
	}
	return dst
}

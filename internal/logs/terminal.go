package logs

import (
	"bytes"
	"regexp"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

var (
	// scriptMark is the first or last line that the program script writes.
	scriptMark = regexp.MustCompile(`^Script (started|done)( on |, )`)
	// controlKey is a terminal's echo of Ctrl-C, Ctrl-D or Ctrl-Z. The BSD script erases ^D again.
	controlKey = regexp.MustCompile(`\^[CDZ\\]$|^\^[CDZ\\]`)
)

// visible returns what a terminal shows of a line: it has no colours, and no characters
// that were erased. Interrupted is true if the line ended with a key such as Ctrl-C,
// and may be incomplete.
func visible(line []byte) (text []byte, interrupted bool) {
	if !bytes.ContainsAny(line, "\x1b\b\r^") {
		return line, false
	}
	if bytes.IndexByte(line, '\x1b') >= 0 {
		line = bytes.TrimRight([]byte(ansi.Strip(string(line))), "\r")
	}
	text = make([]byte, 0, len(line))
	for _, b := range bytes.TrimLeft(line, "\r") {
		if b == '\b' {
			_, size := utf8.DecodeLastRune(text)
			text = text[:len(text)-size]
		} else {
			text = append(text, b)
		}
	}
	if at := controlKey.FindIndex(text); at != nil && at[0] > 0 {
		return text[:at[0]], true
	} else if at != nil {
		return text[at[1]:], false
	}
	return text, false
}

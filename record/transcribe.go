package record

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/safetext"
)

// WriteTranscript writes traffic as a transcript. Binary says whether the
// game's messages are frames rather than lines.
func WriteTranscript(out io.Writer, h Header, binary bool, traffic iter.Seq2[Line, error]) error {
	w := bufio.NewWriterSize(out, 64<<10)
	b := appendNote(nil, "game", h.Game)
	if len(h.Args) > 0 {
		b = appendNote(b, "args", strings.Join(h.Args, " "))
	}
	if h.Untimed {
		b = appendNote(b, "times", "none")
	}
	_, _ = w.Write(b) // A failed write fails the next one too.
	for l, err := range traffic {
		if err == nil {
			b = appendLine(b[:0], l, binary)
			_, err = w.Write(b)
		}
		if err != nil {
			_ = w.Flush() // Keep what came before the first error.
			return err
		}
	}
	return w.Flush()
}

// KindName returns the word that a transcript has for the line's kind, or "" if it has none.
func (l Line) KindName(binary bool) string {
	name := ""
	for _, k := range lineKinds {
		if k.kind == l.Kind && (binary || !k.frame) {
			name = k.word
		}
	}
	return name
}

func appendLine(b []byte, l Line, binary bool) []byte {
	name := l.KindName(binary)
	switch {
	case l.Note != nil:
		text := l.Note.Text
		if l.Note.Team != "" {
			text = l.Note.Team + ": " + text
		}
		return appendNote(b, l.Note.Kind, about(l.Note.Conn, text))
	case name == "":
		return appendNote(b, l.Kind.String(), about(l.Conn, ""))
	case l.Kind == game.Hangup && len(l.Data) > 0:
		b = appendNote(b, "cut-off", about(l.Conn, string(l.Data)))
		l.Data = nil
	}
	b = append(strconv.AppendInt(b, l.Micros, 10), '\t')
	b = append(strconv.AppendInt(b, int64(l.Conn), 10), '\t')
	b = append(append(b, name...), '\t')
	return append(safetext.AppendEscaped(b, l.Data), '\n')
}

// about begins a note's text with the connection that it is about, if there is one.
func about(conn game.Conn, text string) string {
	if conn == 0 {
		return text
	}
	return strings.TrimSpace(fmt.Sprintf("connection %d: %s", conn, text))
}

func appendNote(b []byte, key, value string) []byte {
	return append(safetext.AppendEscaped(append(b, "# "...), []byte(key+": "+value)), '\n')
}

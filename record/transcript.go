package record

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	"example.com/rewind/game"
	"example.com/rewind/internal/rwd/frame"
	"example.com/rewind/internal/safetext"
)

const (
	maxLineBytes    = 16 << 20 // In a text file, where one byte may take four.
	maxLeadingNotes = 1000
	zstdMagic       = "\x28\xb5\x2f\xfd"
)

// A lineKind is the third field of a transcript's line.
type lineKind struct {
	word  string
	kind  game.InputKind
	frame bool
}

var lineKinds = []lineKind{
	{"server", game.Reply, false},
	{"client", game.Message, false},
	{"open", game.Connect, false},
	{"client-close", game.Disconnect, false},
	{"server-close", game.Hangup, false},
	{"client-partial", game.Partial, false},
	{"server-partial", game.ReplyPartial, false},
	{"console", game.Console, false},
	{"client-frame", game.Message, true},
	{"server-frame", game.Reply, true},
}

var (
	transcriptLine = regexp.MustCompile(`^\s*\d+\t\d+\t`)
	noteAbout      = regexp.MustCompile(`^connection ([1-9]\d{0,8}): ?`)
)

// A Transcript is traffic being read from a text file.
type Transcript struct {
	// Header describes it as a capture. Game is "" unless a note names it.
	Header Header
	// Log is true for a plain log: the lines that a spectator was sent, and nothing else.
	Log bool

	lines   *bufio.Scanner
	release func()
	newline string
	number  int
	cut     bool   // The latest line had no newline.
	ahead   bool   // The latest line has yet to be yielded.
	notes   []Line // Those before the first line of traffic.
}

// ReadTranscript begins to read a transcript, packed with zstd or not, or a
// plain log of the lines that a spectator was sent. Either may be UTF-8, or
// UTF-16 with a byte order mark, and have CRLF or CR line ends and blank lines.
func ReadTranscript(r io.Reader) (*Transcript, error) {
	t := &Transcript{Header: Header{Capture: true}, newline: "\n", release: func() {}}
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(len(zstdMagic)); string(magic) == zstdMagic {
		packed := &counter{r: buffered}
		dec, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil, err
		}
		r, t.release = &unpacker{counter{r: dec}, packed}, dec.Close
	}
	text := bufio.NewReader(safetext.Decode(r))
	// A read error comes again with the first line.
	head, _ := text.Peek(text.Size())
	if slices.Contains(head[:min(len(head), 2)], 0) {
		t.release()
		return nil, safetext.ErrNotText
	}
	if bytes.Count(head, []byte("\r")) > 1 && !bytes.Contains(head, []byte("\n")) {
		t.newline = "\r"
	}
	t.lines = bufio.NewScanner(text)
	t.lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	t.lines.Split(t.split)
	for t.scan() && len(t.notes) < maxLeadingNotes && t.lines.Bytes()[0] == '#' {
		t.leadingNote(t.note())
	}
	if err := t.err(); err != nil {
		t.release()
		return nil, err
	}
	first := t.lines.Bytes()
	t.Log = t.ahead && first[0] != '#' && !transcriptLine.Match(first) && t.Header.Game == ""
	t.Header.Untimed = t.Header.Untimed || t.Log
	return t, nil
}

func (t *Transcript) leadingNote(l Line) {
	switch l.Note.Kind {
	case "game":
		t.Header.Game = l.Note.Text
	case "args":
		t.Header.Args = strings.Fields(l.Note.Text)
	case "times":
		t.Header.Untimed = l.Note.Text == "none"
	default:
		t.notes = append(t.notes, l)
	}
}

// split yields the next line that is not blank, and counts all lines.
func (t *Transcript) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for advance < len(data) {
		line, _, found := bytes.Cut(data[advance:], []byte(t.newline))
		if !found && !atEOF {
			break
		}
		t.number++
		t.cut, advance = !found, min(len(data), advance+len(line)+1)
		if len(bytes.TrimSpace(line)) > 0 {
			return advance, bytes.TrimRight(line, "\r"), nil
		}
	}
	return advance, nil, nil
}

func (t *Transcript) scan() bool {
	t.ahead = t.lines.Scan()
	return t.ahead
}

func (t *Transcript) err() error {
	switch err := t.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than the limit of %d bytes", t.number+1, maxLineBytes)
	case err == nil || errors.Is(err, io.ErrUnexpectedEOF): // A packed file may be cut short, like any other.
		return nil
	default:
		return fmt.Errorf("after line %d: %w", t.number, err)
	}
}

func (t *Transcript) note() Line {
	text := strings.TrimSpace(string(unescape(t.lines.Bytes()[1:])))
	note := &Note{Kind: "comment", Text: text}
	if key, value, ok := strings.Cut(text, ":"); ok && key != "" && !strings.ContainsAny(key, " \t") {
		note.Kind, note.Text = key, strings.TrimSpace(value)
	}
	if about := noteAbout.FindStringSubmatch(note.Text); about != nil {
		conn, _ := strconv.Atoi(about[1]) // It has at most nine digits.
		note.Conn, note.Text = game.Conn(conn), note.Text[len(about[0]):]
	}
	return Line{Note: note, Number: t.number}
}

// Lines yields the traffic and its notes, once, and stops at an error. A line's
// data is valid until the next. A plain log reads as connection 1.
func (t *Transcript) Lines() iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		defer t.release()
		var step, micros int64
		emit := func(l Line) bool {
			micros = max(micros, l.Micros)
			l.Step, l.Micros = step, micros
			if l.Note == nil {
				step++
			} else {
				l.Step, l.Note.Step = max(step-1, 0), step-1
			}
			return yield(l, nil)
		}
		if t.Log {
			t.notes = append(t.notes, Line{Input: game.Input{Kind: game.Connect, Conn: 1}, Number: t.number})
		}
		if slices.ContainsFunc(t.notes, func(l Line) bool { return !emit(l) }) {
			return
		}
		for ; t.ahead; t.scan() {
			l, err := t.parse()
			if err != nil && !t.cut {
				yield(Line{}, fmt.Errorf("line %d: %w", t.number, err))
				return
			}
			if err == nil && !emit(l) {
				return
			}
		}
		if err := t.err(); err != nil {
			yield(Line{}, err)
		}
	}
}

func (t *Transcript) parse() (Line, error) {
	text := t.lines.Bytes()
	l := Line{Number: t.number, Cut: t.cut}
	if t.Log {
		l.Input = game.Input{Kind: game.Reply, Conn: 1, Data: text}
		return l, nil
	}
	if text[0] == '#' {
		return t.note(), nil
	}
	tab := []byte("\t")
	when, rest, _ := bytes.Cut(text, tab)
	conn, rest, ok := bytes.Cut(rest, tab)
	word, rest, hasText := bytes.Cut(rest, tab) // An editor may trim the last tab.
	if !ok {
		return l, fmt.Errorf("expected time, connection, kind and text with tabs between them, found %q", safetext.Clip(text, 60))
	}
	micros, err := strconv.ParseUint(string(bytes.TrimSpace(when)), 10, 62)
	if err != nil {
		return l, fmt.Errorf("expected a time in whole microseconds, found %q", safetext.Clip(when, 30))
	}
	number, err := strconv.ParseUint(string(conn), 10, 31)
	if err != nil {
		return l, fmt.Errorf("expected a connection number, found %q", safetext.Clip(conn, 30))
	}
	word = bytes.TrimSpace(word)
	i := slices.IndexFunc(lineKinds, func(k lineKind) bool { return k.word == string(word) })
	if i < 0 || t.cut && !hasText && !strings.HasSuffix(lineKinds[i].word, "close") && lineKinds[i].kind != game.Connect {
		return l, fmt.Errorf("expected a kind such as open, client or server, found %q", safetext.Clip(word, 30))
	}
	// A message's own tabs are escaped, so a bare one is an empty cell from a spreadsheet.
	l.Micros, l.Input = int64(micros), game.Input{Kind: lineKinds[i].kind, Conn: game.Conn(number), Data: unescape(bytes.TrimRight(rest, "\t"))}
	return l, nil
}

// unescape decodes \xNN in place. A backslash in front of anything else stands for itself.
func unescape(text []byte) []byte {
	i := bytes.IndexByte(text, '\\')
	if i < 0 {
		return text
	}
	out := text[:i]
	for ; i < len(text); i++ {
		b := text[i]
		if b == '\\' && i+3 < len(text) && text[i+1] == 'x' {
			if n, err := strconv.ParseUint(string(text[i+2:i+4]), 16, 8); err == nil {
				b, i = byte(n), i+3
			}
		}
		out = append(out, b)
	}
	return out
}

type counter struct {
	r io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}

// An unpacker stops a packed file that unpacks to far more than any real one.
type unpacker struct {
	plain  counter
	packed *counter
}

func (u *unpacker) Read(p []byte) (int, error) {
	if u.plain.n > frame.FreeBytes/4+frame.MaxRatio*u.packed.n {
		return 0, fmt.Errorf("%d packed bytes unpack to %d, limit is %d MiB and %d times the size",
			u.packed.n, u.plain.n, frame.FreeBytes/4>>20, frame.MaxRatio)
	}
	return u.plain.Read(p)
}

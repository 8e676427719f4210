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

	"example.com/rewind/game"
	"example.com/rewind/internal/rwd/packed"
	"example.com/rewind/internal/safetext"
)

const (
	maxLineBytes    = 16 << 20 // In a text file, where one byte may take four.
	maxLeadingNotes = 1000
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
	// firstRow finds the first row of a transcript below at most five titles or header rows.
	firstRow  = regexp.MustCompile(`\A(?:\s*#.*\n|\s*\n)*((?:\s*[^\s\d#].*\n){1,5})(?:\s*#.*\n)*\s*\d+\t\d+\t(?:open|client|server)`)
	rowEnd    = regexp.MustCompile(`\t\d+\t(open|client|server)`)
	noteAbout = regexp.MustCompile(`^connection ([1-9]\d{0,8}): ?`)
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
	cut     bool     // The latest line had no newline.
	ahead   bool     // The latest line has yet to be yielded.
	titles  []string // The titles and header rows above the traffic. They are skipped.
	notes   []Line   // Those before the first line of traffic.
}

// ReadTranscript begins to read a transcript, packed with zstd or gzip or not, or a
// plain log of the lines that a spectator was sent. Either may be UTF-8, or
// UTF-16 with a byte order mark, and have CRLF or CR line ends and blank lines.
func ReadTranscript(r io.Reader) (*Transcript, error) {
	r, release, err := packed.Open(r)
	if err != nil {
		return nil, err
	}
	t := &Transcript{Header: Header{Capture: true}, newline: "\n", release: release}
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
	if found := firstRow.FindSubmatch(bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))); found != nil {
		for title := range strings.Lines(string(found[1])) {
			if !rowEnd.MatchString(title) { // A row with a wrong time must give an error.
				t.titles = append(t.titles, strings.TrimSpace(title))
			}
		}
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
	t.Log = t.ahead && first[0] != '#' && !transcriptLine.Match(first) && !rowEnd.Match(first) && t.Header.Game == ""
	t.Header.Untimed = t.Header.Untimed || t.Log
	return t, nil
}

func (t *Transcript) leadingNote(l Line) {
	switch l.Note.Kind {
	case NoteGame:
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
		if text := bytes.TrimSpace(line); len(text) > 0 && (t.titles == nil || !slices.Contains(t.titles, string(text))) {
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
//
// If several transcripts were joined in one file, each later one begins with a note of
// the kind [NoteGame], and its times start again.
func (t *Transcript) Lines() iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		defer t.release()
		var step, micros int64
		var opened game.Conn // The highest connection of this transcript.
		emit := func(l Line) bool {
			if l.Note != nil && l.Note.Kind == NoteGame {
				micros, opened = 0, 0
			} else if l.Kind == game.Connect && l.Note == nil {
				opened = max(opened, l.Conn)
			}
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
			again := err == nil && l.Note == nil && l.Kind == game.Connect && l.Conn <= opened && l.Micros < micros
			if again && !emit(Line{Note: &Note{Kind: NoteGame}, Number: l.Number}) || err == nil && !emit(l) {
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

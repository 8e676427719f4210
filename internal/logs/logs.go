// Package logs turns the logs that people have into captures. docs/logs.md lists the formats.
//
// [Read] decompresses a file, looks at its first bytes, and passes it to one reader. The
// readers of packet captures and of socat's output produce the bytes of connections, which
// package capture cuts into messages. The readers of transcripts and plain logs produce
// lines. All of them write to sessions, and each session becomes one capture.
//
// A reader refuses a file that it does not understand. Where it knows that traffic is
// missing, it writes a note of the kind [record.NoteLost], so that no server is blamed for it.
package logs

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"example.com/rewind/game"
	"example.com/rewind/internal/rwd/packed"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
)

const (
	headBytes   = 4 << 10 // This much of a file decides its format.
	maxSessions = 1000
	maxWarnings = 20
)

// A Greeter is a game whose server can be found by its first message.
type Greeter interface {
	// Greets reports whether a message is the first that a server sends on a connection.
	Greets(msg []byte) bool
}

// A Talker is a game of lines that helps to read logs which do not say who sent each line.
type Talker interface {
	game.Recognizer
	Greeter
	// Resembles is like Recognize, but it also accepts a line that might be cut short, such
	// as one that ends in free text.
	Resembles(from game.Side, line []byte) bool
	// Sorter returns a sorter for one connection.
	Sorter() Sorter
}

// A Sorter says which side sent each line of one connection.
type Sorter interface {
	// From is called for each line in order. Next is the line after it, or nil. It returns
	// false for a remark of the program that wrote the log.
	From(line, next []byte) (from game.Side, sent bool)
}

// Options say how to read a log, and where its captures go.
type Options struct {
	Catalog game.Catalog
	Game    string // The game's name, or "" to detect it.
	Port    uint16 // The server's port in a packet capture, or 0 to detect it.
	// Create is called once for each session. Read closes the writers.
	Create func(record.Header) (*record.Writer, error)
}

// Read converts a log into one capture for each of its sessions. If there is no error,
// there is at least one. Secrets are redacted. The warnings say what was left out. The
// error for a file that is not understood is [record.ErrNotRecording].
func Read(log io.Reader, o Options) (warnings []string, err error) {
	r := &reader{Options: o, games: o.Catalog}
	if o.Game != "" {
		g, err := o.Catalog.Find(o.Game)
		if err != nil {
			return nil, err
		}
		r.games = game.Catalog{g}
	}
	err = r.read(log)
	for _, s := range r.sessions {
		if err != nil && !s.closed {
			s.lose("the rest of the log: %v", err)
		}
		s.close()
		err = cmp.Or(err, s.out.Err())
	}
	if extra := r.warned - len(r.warnings); extra > 0 {
		r.warnings = append(r.warnings, fmt.Sprintf("%d more warnings are not shown", extra))
	}
	return r.warnings, err
}

// A reader holds what the readers of all formats share.
type reader struct {
	Options
	games    game.Catalog // The games that the log may be of.
	sessions []*session
	warnings []string
	warned   int
}

func (r *reader) read(log io.Reader) error {
	plain, release, err := packed.Open(log)
	if err != nil {
		return err
	}
	defer release()
	source := &endWatcher{r: plain}
	file := bufio.NewReaderSize(source, 64<<10)
	head, _ := file.Peek(headBytes) // A read error comes again with the next read.
	if isPacketCapture(head) {
		err = r.readPackets(file)
	} else {
		err = r.readText(file, bytes.Clone(head))
	}
	if source.cut {
		r.warnf("the compressed file is cut short")
	}
	return err
}

func (r *reader) readText(file io.Reader, head []byte) error {
	if kind := kindOfFile(head); kind != "" {
		return refusef("it seems to be %s", kind)
	}
	text := bufio.NewReaderSize(safetext.Decode(file), 64<<10)
	if head, _ := text.Peek(headBytes); socatMark.Match(head) {
		return r.readSocat(text)
	}
	t, err := record.ReadTranscript(text)
	switch {
	case err != nil:
		return refusef("%w", err)
	case t.Log:
		return r.readPlain(t)
	}
	return r.readTranscript(t)
}

func (r *reader) warnf(format string, args ...any) {
	if r.warned++; r.warned <= maxWarnings {
		r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
	}
}

// An endWatcher ends a compressed file that is cut short like any other file, and
// remembers that it was cut. It repeats an error, so that looking ahead cannot hide one.
type endWatcher struct {
	r   io.Reader
	err error
	cut bool
}

func (w *endWatcher) Read(p []byte) (n int, _ error) {
	if w.err == nil {
		if n, w.err = w.r.Read(p); errors.Is(w.err, io.ErrUnexpectedEOF) {
			w.err, w.cut = io.EOF, true
		}
	}
	return n, w.err
}

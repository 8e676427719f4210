package replay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"example.com/rewind/game"
	"example.com/rewind/record"
)

const (
	// sampleLines is the number of lines that are read to recognize a plain log.
	sampleLines = 32
	// maxPipeBytes limits the temporary copy of a file that can be read only once, such as
	// a pipe.
	maxPipeBytes = 4 << 30
)

var errUnknownText = fmt.Errorf("%w, a transcript, or a log of a spectator's lines", record.ErrNotRecording)

// Import converts a transcript, or a plain log of the lines that a spectator received,
// into a capture. It writes the capture to the writer that create returns, and then
// closes that writer. Name is the game's name, or "" to detect the game from the text.
// Secrets are redacted. The warnings say what was left out.
func Import(text io.Reader, catalog game.Catalog, name string, create func(record.Header) (*record.Writer, error)) (warnings []string, err error) {
	t, err := record.ReadTranscript(text)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnknownText, err)
	}
	im := importer{catalog: catalog, header: t.Header, log: t.Log, create: create}
	if name != "" && t.Header.Game != "" && name != t.Header.Game {
		return nil, fmt.Errorf("the transcript says that its game is %q, not %s", t.Header.Game, name)
	}
	im.header.Game = cmp.Or(t.Header.Game, name)
	err = im.run(t.Lines())
	if im.out != nil {
		err = cmp.Or(err, im.out.Close(nil, "imported"))
	}
	return im.warnings, err
}

type importer struct {
	catalog  game.Catalog
	header   record.Header
	log      bool
	create   func(record.Header) (*record.Writer, error)
	game     game.Game
	wire     game.Wire
	out      *record.Writer
	warnings []string
}

func (im *importer) run(lines iter.Seq2[record.Line, error]) error {
	var sample []record.Line
	for l, err := range lines {
		if err != nil {
			return err
		}
		if im.out != nil {
			im.write(l)
			continue
		}
		l.Data = bytes.Clone(l.Data)
		if sample = append(sample, l); len(sample) == sampleLines {
			if err := im.begin(sample); err != nil {
				return err
			}
		}
	}
	if im.out == nil {
		return im.begin(sample)
	}
	return nil
}

// begin decides which game this is, and starts the capture with the first lines.
func (im *importer) begin(sample []record.Line) (err error) {
	if len(sample) == 0 && im.header.Game == "" {
		return fmt.Errorf("it is empty, so %w", errUnknownText)
	}
	if im.log && im.header.Game == "" {
		if im.header.Game = recognize(im.catalog, sample); im.header.Game == "" {
			return errUnknownText
		}
	}
	if im.header.Game == "" && sample[len(sample)-1].Note != nil && sample[len(sample)-1].Note.Step < 0 {
		return errUnknownText // Many kinds of file have comment lines, so they do not identify a transcript.
	}
	im.header.Game = cmp.Or(im.header.Game, im.catalog.Default())
	if im.game, err = im.catalog.Find(im.header.Game); err != nil {
		return err
	}
	if im.wire, err = im.game.Wire(nil); err != nil {
		return err
	}
	if im.out, err = im.create(im.header); err != nil {
		return err
	}
	for _, l := range sample {
		im.write(l)
	}
	return nil
}

// recognize returns the game that recognizes the most of a log's first lines. The game
// must recognize at least a third of them.
func recognize(catalog game.Catalog, sample []record.Line) (name string) {
	best := max(0, (len(sample)-1)/3-1)
	for _, g := range catalog {
		known := 0
		for _, l := range sample {
			if r, ok := g.(game.Recognizer); ok && l.Kind == game.Reply && r.Recognize(game.FromServer, l.Data) {
				known++
			}
		}
		if known > best {
			name, best = g.Info().Name, known
		}
	}
	return name
}

func (im *importer) write(l record.Line) {
	if l.Cut && (l.Kind == game.Message || l.Kind == game.Reply) && !im.whole(l) {
		im.warnings = append(im.warnings, fmt.Sprintf("line %d has no newline and may be cut short, so it was left out", l.Number))
		return
	}
	if r, ok := im.wire.(game.Redactor); ok && (l.Kind == game.Message || l.Kind == game.Partial) {
		l.Data = r.Redact(l.Data)
	}
	im.out.Line(l)
}

func (im *importer) whole(l record.Line) bool {
	from := game.FromClient
	if l.Kind == game.Reply {
		from = game.FromServer
	}
	if r, ok := im.game.(game.Recognizer); ok {
		return r.Recognize(from, l.Data)
	}
	_, size, err := im.wire.Split(from, l.Data)
	return im.wire.Binary() && err == nil && size > 0
}

// spool returns a temporary file that has no name, so it disappears when it is closed.
func spool() (*os.File, error) {
	file, err := os.CreateTemp("", "rewind-*.rwd")
	if err != nil {
		return nil, fmt.Errorf("making a temporary file: %w", err)
	}
	return file, os.Remove(file.Name())
}

func openText(text io.Reader, catalog game.Catalog) (*Recording, error) {
	file, err := spool()
	if err != nil {
		return nil, err
	}
	warnings, err := Import(text, catalog, "", func(h record.Header) (*record.Writer, error) {
		return record.NewWriter(file, h), nil
	})
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	r, err := openFile(file, catalog)
	if err == nil {
		r.imported, r.warnings = true, warnings
	}
	return r, err
}

func openPipe(pipe io.Reader, catalog game.Catalog) (*Recording, error) {
	file, err := spool()
	if err != nil {
		return nil, err
	}
	n, err := io.Copy(file, io.LimitReader(pipe, maxPipeBytes+1))
	if n > maxPipeBytes {
		err = fmt.Errorf("a pipe may bring at most %d GiB", maxPipeBytes>>30)
	}
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return openFile(file, catalog)
}

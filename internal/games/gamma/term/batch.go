package term

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/rules"
	"example.com/rewind/internal/games/gamma/wire"
	"example.com/rewind/internal/term/screen"
)

// batch runs the rest of the script, after its B line or, if that is nil, its end.
func (p *program) batch(start *wire.Command, before preamble) error {
	switch {
	case start != nil && p.Bots > 0:
		return errors.New("batch mode has no turns for bots to take: leave out --bots, or start with an I line")
	case p.Recording:
		return p.record(before)
	case start == nil:
		return nil
	}
	board, err := engine.New(start.Spec(), p.Settings.MaxFields)
	if err != nil {
		return err
	}
	fmt.Fprintf(p.Out, "OK %d\n", p.line)
	return p.run(board)
}

// run is batch mode with nothing but the engine.
func (p *program) run(board *engine.Board) error {
	defer p.release()
	var c wire.Command
	for {
		text, err := p.script.Next()
		if err != nil {
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		p.line++
		switch c.Parse(text); c.Letter {
		case wire.Ignored:
		case wire.Invalid, 'B', 'I':
			p.release()
			fmt.Fprintf(p.Err, "ERROR %d\n", p.line)
		case 'p':
			p.release()
			for piece := range board.Text() {
				_, _ = p.Out.Write(piece) // A failed write shows at the next read.
			}
		default:
			if n := rules.Answer(board, &c); n <= 9 {
				p.answers = append(p.answers, '0'+byte(n), '\n')
			} else {
				p.answers = append(strconv.AppendInt(p.answers, n, 10), '\n')
			}
		}
	}
}

// release prints the answers that were held back.
func (p *program) release() {
	if len(p.answers) > 0 {
		_, _ = p.Out.Write(p.answers) // A failed write shows at the next read.
		p.answers = p.answers[:0]
	}
}

// Read reads the script, once all answers are out: whoever writes it may be waiting for them.
func (p *program) Read(buf []byte) (int, error) {
	p.release()
	return p.In.Read(buf)
}

// A preamble is the lines up to the B line, which a recording must hold too.
type preamble struct {
	lines  []byte
	blanks int64 // Lines beyond what is kept, of which only the number matters.
	start  []byte
}

func (p *preamble) add(line []byte) {
	const kept = 1 << 20
	if len(p.lines) < kept {
		p.lines = append(append(p.lines, line...), '\n')
	} else {
		p.blanks++
	}
}

// record runs the whole script through the machine, as its one connection.
func (p *program) record(before preamble) error {
	settings, err := rules.Settings{MaxFields: p.Settings.MaxFields, Batch: true}.Encode()
	if err != nil {
		return err
	}
	console := &relay{out: p.Out, err: p.Err, answered: p.line}
	if before.start != nil {
		before.start = append(before.start, '\n')
		console.answered--
	}
	script := io.MultiReader(
		bytes.NewReader(before.lines), io.LimitReader(newlines{}, before.blanks), bytes.NewReader(before.start),
		&shortened{script: p.script})
	return p.host.Converse(screen.Table{Settings: settings}, script, console)
}

type newlines struct{}

func (newlines) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = '\n'
	}
	return len(p), nil
}

// shortened is a script whose lines all fit the wire.
type shortened struct {
	script *wire.Script
	rest   bytes.Buffer
}

func (s *shortened) Read(p []byte) (int, error) {
	if s.rest.Len() == 0 {
		line, err := s.script.Next()
		if err != nil {
			return 0, err
		}
		s.rest.Write(line)
		s.rest.WriteByte('\n')
	}
	return s.rest.Read(p)
}

// A relay is the console of a recorded script.
type relay struct {
	out, err io.Writer
	sent     int64
	answered int64 // Lines whose errors were printed before the recording began.
}

func (*relay) Start(game.Link) {}
func (*relay) End(game.Link)   {}
func (*relay) Ready() bool     { return true }
func (*relay) Done() bool      { return false }

func (r *relay) Line(text string, link game.Link) {
	r.sent++
	link.Send([]byte(text))
}

func (r *relay) Hear(msg []byte, _ game.Link) {
	if r.sent <= r.answered {
		return
	}
	to := r.out
	if bytes.HasPrefix(msg, []byte("ERROR")) {
		to = r.err
	}
	fmt.Fprintf(to, "%s\n", msg)
}

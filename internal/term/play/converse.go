package play

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/term/screen"
)

// maxLine is how much of a typed line is kept, in bytes.
const maxLine = 64 << 10

var errHungUp = errors.New("the server closed the connection before the game was over")

// A typed line, or the end of the input, with io.EOF if nothing is wrong.
type typed struct {
	text string
	err  error
}

func (h *runner) Converse(t screen.Table, in io.Reader, c screen.Console) error {
	link, err := h.join(t, c)
	if err != nil {
		return err
	}
	lines, stop := make(chan typed, 256), make(chan struct{})
	defer close(stop)
	go readLines(in, lines, stop)
	return errors.Join(h.converse(link, lines, c), link.Leave())
}

func (h *runner) converse(link gameLink, lines <-chan typed, c screen.Console) error {
	ticker := time.NewTicker(updateEvery)
	defer ticker.Stop()
	for ended := false; ; {
		open, err := link.Update()
		switch {
		case err != nil || c.Done() || ended && c.Ready():
			return err
		case !open:
			return closedEarly(c)
		}
		next := lines
		if ended || !c.Ready() {
			next = nil
		}
		if len(next) == 0 {
			if err := h.output.flush(); err != nil {
				return err
			}
		}
		select {
		case line := <-next:
			if ended = line.err != nil; !ended {
				c.Line(line.text, link)
			} else if c.End(link); !errors.Is(line.err, io.EOF) {
				return line.err
			}
		case <-h.arrived:
		case <-ticker.C:
		case <-h.ctx.Done():
			return h.ctx.Err()
		}
	}
}

// closedEarly returns the error of a client whose connection closed before it was
// done. A [game.Quitter] can give its own reason.
func closedEarly(client game.Bot) error {
	if c, ok := client.(game.Quitter); ok && c.Err() != nil {
		return c.Err()
	}
	return errHungUp
}

func readLines(in io.Reader, lines chan<- typed, stop <-chan struct{}) {
	send := func(line typed) bool {
		select {
		case lines <- line:
			return true
		case <-stop:
			return false
		}
	}
	reader := bufio.NewReaderSize(in, maxLine)
	for {
		line, err := reader.ReadSlice('\n')
		text, some := strings.TrimSuffix(string(line), "\n"), len(line) > 0
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = reader.ReadSlice('\n')
		}
		if some && !send(typed{text: text}) {
			return
		}
		if err != nil {
			send(typed{err: fmt.Errorf("reading standard input: %w", err)})
			return
		}
	}
}

package host

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"syscall"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/server"
)

const (
	maxConsoleLine = 64 << 10
	// foregroundPoll is how often a server in the background tries its terminal again.
	foregroundPoll = time.Second
	maxSpooled     = 8 << 20
	spoolGrace     = 2 * time.Second // For the last output, when the server stops.
)

// readConsole gives the game each line of in, until in or ctx ends. Nothing can
// interrupt a read of standard input, so nobody waits for this function.
func readConsole(ctx context.Context, in io.Reader, engine *server.Engine, warn func(error)) {
	lines := bufio.NewReaderSize(in, maxConsoleLine)
	for tooLong := false; ctx.Err() == nil; {
		line, err := lines.ReadSlice('\n')
		switch {
		case errors.Is(err, syscall.EIO):
			time.Sleep(foregroundPoll)
			continue
		case errors.Is(err, bufio.ErrBufferFull):
			tooLong = true
			continue
		case tooLong:
			warn(fmt.Errorf("a console line of more than %d bytes was ignored", maxConsoleLine))
			tooLong = false
		case len(line) > 0:
			typeLine(ctx, engine, line, warn)
		}
		if err != nil {
			return
		}
	}
}

func typeLine(ctx context.Context, engine *server.Engine, line []byte, warn func(error)) {
	line = bytes.TrimRight(bytes.TrimPrefix(line, []byte("\ufeff")), "\r\n")
	applied := make(chan struct{})
	engine.Do(func() {
		defer close(applied)
		if err := engine.Apply(engine.Now(), game.Input{Kind: game.Console, Data: line}); err != nil {
			warn(err)
		}
	})
	select {
	case <-applied:
	case <-ctx.Done():
	}
}

// A spool writes on a goroutine of its own, so that a terminal that is paused,
// or a pipe that nobody reads, cannot stall the game. What does not fit is dropped.
type spool struct {
	mu      sync.Mutex
	pending []byte
	dropped int
	closed  bool
	news    chan struct{}
	done    chan struct{}
}

func newSpool(out io.Writer) *spool {
	s := &spool{news: make(chan struct{}, 1), done: make(chan struct{})}
	go func() {
		defer close(s.done)
		for range s.news {
			s.mu.Lock()
			text := s.pending
			if s.dropped > 0 {
				text = fmt.Appendf(text, "(%d bytes of output were dropped)\n", s.dropped)
			}
			s.pending, s.dropped = nil, 0
			s.mu.Unlock()
			_, _ = out.Write(text) // There is nowhere to complain.
		}
	}()
	return s
}

func (s *spool) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return 0, io.ErrClosedPipe
	}
	if len(s.pending) < maxSpooled {
		s.pending = append(s.pending, text...)
	} else {
		s.dropped += len(text)
	}
	select {
	case s.news <- struct{}{}:
	default:
	}
	return len(text), nil
}

func (s *spool) close() {
	s.mu.Lock()
	s.closed = true
	close(s.news)
	s.mu.Unlock()
	select {
	case <-s.done:
	case <-time.After(spoolGrace):
	}
}

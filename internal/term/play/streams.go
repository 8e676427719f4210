package play

import (
	"bufio"
	"io"
	"sync"
)

const (
	stdout = iota
	stderr
)

// output buffers both output streams, and keeps the order between them.
type output struct {
	mu      sync.Mutex
	writers [2]*bufio.Writer
	last    int
}

func newOutput(out, err io.Writer) *output {
	const size = 64 << 10
	return &output{writers: [2]*bufio.Writer{bufio.NewWriterSize(out, size), bufio.NewWriterSize(err, size)}}
}

// flush returns the first error that standard output has met.
func (o *output) flush() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	_ = o.writers[stderr].Flush() // There is nowhere to report that.
	return o.writers[stdout].Flush()
}

type stream struct {
	*output

	which int
}

func (s stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last != s.which {
		_ = s.writers[s.last].Flush() // The writer keeps its error for flush.
		s.last = s.which
	}
	return s.writers[s.which].Write(p)
}

// input shows all output before it waits. It never reads ahead, so a screen can take
// the terminal over from it.
type input struct {
	from   io.Reader
	output *output
}

func (in *input) Read(p []byte) (int, error) {
	if err := in.output.flush(); err != nil {
		return 0, err
	}
	return in.from.Read(p)
}

package process

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"sync"
	"syscall"

	"example.com/rewind/internal/safetext"
)

const (
	maxLine   = 4096 // A longer line comes in pieces.
	lastLines = 20   // How many lines are kept for LastWords.
	maxReads  = 64   // Bounds one drain, since a program may never stop printing.
)

// output cuts what a program prints into lines.
type output struct {
	file   *os.File
	raw    syscall.RawConn
	onLine func(string)
	ended  chan struct{}

	mu      sync.Mutex // Held from a read until its lines are delivered.
	buf     [4096]byte
	partial []byte
	tail    []string
}

func capture(file *os.File, onLine func(string)) *output {
	raw, _ := file.SyscallConn() // It fails only for a nil file.
	o := &output{file: file, raw: raw, onLine: onLine, ended: make(chan struct{})}
	go func() {
		defer close(o.ended)
		for open := true; open; {
			err := raw.Read(func(fd uintptr) bool {
				var empty bool
				empty, open = o.read(fd)
				return !empty || !open
			})
			open = open && err == nil
		}
	}()
	return o
}

// read makes one read that does not block.
func (o *output) read(fd uintptr) (empty, open bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n, err := syscall.Read(int(fd), o.buf[:])
	if n <= 0 {
		interrupted := errors.Is(err, syscall.EINTR)
		return !interrupted, interrupted || errors.Is(err, syscall.EAGAIN)
	}
	rest := append(o.partial, o.buf[:n]...)
	for {
		end := bytes.IndexByte(rest[:min(len(rest), maxLine+1)], '\n')
		switch {
		case end >= 0:
			o.deliver(rest[:end])
			rest = rest[end+1:]
		case len(rest) > maxLine:
			o.deliver(rest[:maxLine])
			rest = rest[maxLine:]
		default:
			o.partial = append(o.partial[:0], rest...)
			return false, true
		}
	}
}

func (o *output) deliver(text []byte) {
	line := safetext.Plain(string(bytes.TrimRight(text, "\r")))
	if len(o.tail) == lastLines {
		o.tail = slices.Delete(o.tail, 0, 1)
	}
	o.tail = append(o.tail, line)
	if o.onLine != nil {
		o.onLine(line)
	}
}

// drain reads what is there now; if final, an unfinished line counts as whole.
func (o *output) drain(final bool) {
	_ = o.raw.Control(func(fd uintptr) { // It fails only once the file is closed.
		for range maxReads {
			if empty, _ := o.read(fd); empty {
				return
			}
		}
	})
	o.mu.Lock()
	defer o.mu.Unlock()
	if final && len(o.partial) > 0 {
		o.deliver(o.partial)
		o.partial = nil
	}
}

func (o *output) last() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.tail)
}

func (o *output) close() {
	o.drain(true)
	o.file.Close()
	<-o.ended
}

// openOutput prefers a pseudo-terminal: on a pipe, C's stdio holds lines back
// until its buffer is full, and loses them in a crash.
func openOutput() (ours, theirs *os.File, err error) {
	if ours, theirs, err = openTerminal(); err == nil {
		return ours, theirs, nil
	}
	return os.Pipe()
}

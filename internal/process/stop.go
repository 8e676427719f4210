package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// Signals that are closer together than this count as one. The program timeout, for
	// example, signals a process and then its whole group.
	sameSignal = 100 * time.Millisecond
	// writeGrace is how long a command that is stopping waits for the reader of its output.
	writeGrace = 2 * time.Second
)

// A stopper turns signals into the end of a context.
type stopper struct {
	stop      context.CancelFunc
	interrupt atomic.Pointer[context.CancelFunc] // If set, it gets SIGINT.
}

type stopperKey struct{}

// UntilStopped returns a context that ends at the first SIGINT, SIGTERM or SIGHUP. It is
// the one way in which all our programs stop: they then finish their files and exit.
//
// A second SIGINT or SIGTERM ends the process at once. A second SIGHUP does not,
// because closing a terminal can send several. Under nohup, SIGHUP stays ignored. A
// write to a closed pipe returns an error, and does not end the process.
func UntilStopped(parent context.Context) (ctx context.Context, release func()) {
	ctx, stop := context.WithCancel(parent)
	s := &stopper{stop: stop}
	signals, pipes := make(chan os.Signal, 4), make(chan os.Signal, 1)
	signal.Notify(pipes, syscall.SIGPIPE) // Not signal.Ignore, which our children would inherit.
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	var watcher sync.WaitGroup
	watcher.Go(func() { s.watch(signals) })
	return context.WithValue(ctx, stopperKey{}, s), func() {
		signal.Stop(signals)
		signal.Stop(pipes)
		close(signals)
		watcher.Wait()
		stop()
	}
}

func (s *stopper) watch(signals <-chan os.Signal) {
	var first time.Time
	for sig := range signals {
		if interrupt := s.interrupt.Load(); interrupt != nil && sig == os.Interrupt {
			s.interrupt.Store(nil)
			(*interrupt)()
			continue
		}
		s.stop()
		switch number, _ := sig.(syscall.Signal); {
		case number == syscall.SIGHUP:
		case first.IsZero():
			first = time.Now()
		case time.Since(first) > sameSignal:
			signal.Reset(sig)
			_ = syscall.Kill(os.Getpid(), number) // A process may always signal itself.
		}
	}
}

// Interruptible returns a context for one job at a prompt. Until done is called, the
// next SIGINT ends only this context, and not that of [UntilStopped].
func Interruptible(parent context.Context) (ctx context.Context, done func()) {
	ctx, cancel := context.WithCancel(parent)
	s, ok := parent.Value(stopperKey{}).(*stopper)
	if !ok {
		return ctx, cancel
	}
	s.interrupt.Store(&cancel)
	return ctx, func() {
		s.interrupt.Store(nil)
		cancel()
	}
}

// Await returns what call returns, or the context's error if that ends first. It is
// for a call that nothing can interrupt, which is then left running until the program exits.
func Await[T any](ctx context.Context, call func() (T, error)) (value T, err error) {
	if err := ctx.Err(); err != nil {
		return value, err
	}
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := call()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

// Input returns a reader that gives up waiting, with the context's error, when the
// context ends. It never reads ahead.
func Input(ctx context.Context, from io.Reader) io.Reader { return &input{ctx: ctx, from: from} }

type input struct {
	ctx  context.Context // Read takes no context argument.
	from io.Reader
	buf  []byte // A read that was given up may still fill it.
}

func (in *input) Read(p []byte) (int, error) {
	if len(in.buf) < len(p) {
		in.buf = make([]byte, len(p))
	}
	buf := in.buf[:len(p)]
	n, err := Await(in.ctx, func() (int, error) { return in.from.Read(buf) })
	return copy(p, buf[:n]), err
}

// An Output is a program's standard output. It keeps its first error, so that a full
// disk is noticed even where a print is not checked. Once the context has ended, it
// waits only briefly for a reader that has stopped reading.
type Output struct {
	to      io.Writer
	stopped <-chan struct{}

	mu  sync.Mutex
	buf []byte // A write that was given up may still read it.
	err error
}

// NewOutput returns an Output that writes to a file or a pipe.
func NewOutput(ctx context.Context, to io.Writer) *Output {
	return &Output{to: to, stopped: ctx.Done()}
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil {
		return 0, o.err
	}
	o.buf = append(o.buf[:0], p...)
	buf, done := o.buf, make(chan error, 1)
	go func() {
		_, err := o.to.Write(buf)
		done <- err
	}()
	select {
	case o.err = <-done:
	case <-o.stopped:
		select {
		case o.err = <-done:
		case <-time.After(writeGrace):
			o.err = context.Canceled
		}
	}
	if o.err != nil {
		return 0, o.err
	}
	return len(p), nil
}

// Err returns the first error in writing, except that a closed pipe is none.
func (o *Output) Err() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if errors.Is(o.err, syscall.EPIPE) {
		return nil
	}
	return o.err
}

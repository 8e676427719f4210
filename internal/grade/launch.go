package grade

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"example.com/rewind/internal/client"
	"example.com/rewind/internal/process"
)

// StartupTime is how long a program may take to listen. Time lost to load is added to it.
const StartupTime = 5 * time.Second

const dialTimeout = 3500 * time.Millisecond

// Ports are taken in turn from below the range that systems use for outgoing
// connections, one of which could otherwise take a port before its server binds it.
const (
	firstPort = 10_000
	portCount = 22_000
)

var portTurn = func() *atomic.Uint32 {
	var turn atomic.Uint32
	turn.Store(rand.Uint32N(portCount)) // So that two graders are unlikely to try the same ports.
	return &turn
}()

// ReservePort listens on a free port.
func ReservePort(ctx context.Context) (listener net.Listener, port string, err error) {
	for range 200 {
		port = strconv.Itoa(firstPort + int(portTurn.Add(1)%portCount))
		if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", Loopback(port)); err == nil {
			return listener, port, nil
		}
	}
	return nil, "", fmt.Errorf("no free port: %w", err)
}

// starting keeps programs from being started while a port is tried. A program
// holds a copy of each of our sockets until it is loaded, and so would keep the
// port busy after we have let go of it.
var starting sync.Mutex

// FreePort returns a port that nothing listens on.
func FreePort(ctx context.Context) (string, error) {
	starting.Lock()
	defer starting.Unlock()
	listener, port, err := ReservePort(ctx)
	if err != nil {
		return "", err
	}
	return port, listener.Close()
}

// Loopback returns the address of a port on this machine.
func Loopback(port string) string { return net.JoinHostPort("127.0.0.1", port) }

// Dial connects to a server over TCP, with a time limit.
func Dial(ctx context.Context, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	return client.Dial(ctx, address)
}

// A Program is a running process in a temporary folder, watched by a [Gauge].
type Program struct {
	*process.Process
	Gauge   Gauge
	Started time.Time
	dir     string
	unwatch context.CancelFunc
	watcher sync.WaitGroup
}

// A StartError means that the system refused to run the program. That is a fault of the target, not of the grader.
type StartError struct{ error }

// Launch starts a program. The caller must call [Program.Kill].
func Launch(ctx context.Context, path string, args ...string) (*Program, error) {
	dir, err := os.MkdirTemp("", "rewind-grade-")
	if err != nil {
		return nil, err
	}
	starting.Lock()
	process, err := process.Start(append([]string{path}, args...), process.Options{Dir: dir, KeepStdin: true})
	starting.Unlock()
	if err != nil {
		_ = os.Remove(dir) // It is empty, and the other error matters more.
		if exhausted(err) {
			return nil, err
		}
		return nil, StartError{explainStartError(path, err)}
	}
	p := &Program{Process: process, Started: time.Now(), dir: dir}
	ctx, p.unwatch = context.WithCancel(ctx)
	p.watcher.Go(func() { p.Gauge.Watch(ctx, process.Pid()) })
	return p, nil
}

// explainStartError explains why the system refused to run a file.
func explainStartError(path string, err error) error {
	info, missing := os.Stat(path)
	below, _ := fs.Glob(os.DirFS(filepath.Dir(path)), "*/"+filepath.Base(path)) // A bad pattern finds nothing.
	switch {
	case errors.Is(missing, os.ErrNotExist) && len(below) > 0:
		return fmt.Errorf("%s does not exist, though %s beside it does; name the folders that hold the programs", path, below[0])
	case errors.Is(missing, os.ErrNotExist):
		return fmt.Errorf("%s does not exist", path)
	case missing == nil && info.Mode().IsRegular() && info.Mode()&0o111 == 0:
		return fmt.Errorf("%s is not executable; try chmod +x", path)
	case errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("%s needs an interpreter or a loader that is not here, or is a script with CRLF line ends", path)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("%s is no program for this machine", path)
	}
	return err
}

// exhausted reports whether the grader's machine ran out of something.
func exhausted(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.ENOMEM)
}

// EndsWithin reports whether the program ends by itself within that time.
func (p *Program) EndsWithin(ctx context.Context, within time.Duration) bool {
	return Closes(ctx, &p.Gauge, p.Done(), within)
}

// Connect returns the first connection to the program, or nil if it never listens.
// There is no trial connection, since hanging up is enough to crash some servers.
func (p *Program) Connect(ctx context.Context, address string) net.Conn {
	const longest = 6 * StartupTime
	for ctx.Err() == nil && time.Since(p.Started) < min(StartupTime+p.Gauge.Lost(), longest) {
		if conn, err := Dial(ctx, address); err == nil {
			return conn
		}
		select {
		case <-p.Done():
			return nil
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil
}

// Kill ends the program and all that it started, and removes what they wrote.
func (p *Program) Kill() process.Exit {
	p.unwatch()
	p.watcher.Wait()
	exit := p.Stop(0)
	_ = os.RemoveAll(p.dir) // A leftover in the temporary folder is no reason to stop a batch.
	return exit
}

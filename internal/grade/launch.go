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
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"example.com/rewind/internal/process"
	"example.com/rewind/internal/safetext"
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

// ExclusivePorts says whether a port that [Job.ReservePort] holds is closed to every other
// program. On macOS, a sound server can still bind it on all interfaces.
const ExclusivePorts = runtime.GOOS == "linux"

// ReservePort listens on a free port of the loopback interface.
func (j *Job) ReservePort(ctx context.Context) (listener net.Listener, port string, err error) {
	for range 200 {
		n := firstPort + int(portTurn.Add(1)%portCount)
		if listener, err = j.place.Listen(ctx, n); err == nil {
			return listener, strconv.Itoa(n), nil
		}
	}
	return nil, "", fmt.Errorf("no free port: %w", err)
}

// starting keeps programs from being started while a port is tried. A program
// holds a copy of each of our sockets until it is loaded, and so would keep the
// port busy after we have let go of it.
var starting sync.Mutex

// FreePort returns a port that nothing listens on.
func (j *Job) FreePort(ctx context.Context) (string, error) {
	starting.Lock()
	defer starting.Unlock()
	listener, port, err := j.ReservePort(ctx)
	if err != nil {
		return "", err
	}
	return port, listener.Close()
}

// Loopback returns the address of a port on this machine.
func Loopback(port string) string { return net.JoinHostPort("127.0.0.1", port) }

// Dial connects to the job's server, with a time limit.
func (j *Job) Dial(ctx context.Context, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	return j.place.Dial(ctx, address)
}

// A Program is a running process of a target, watched by a [Gauge].
type Program struct {
	*process.Process
	Gauge   *Gauge
	Started time.Time
	// CommandLine starts the program in the same way from its own folder, in a shell.
	CommandLine string

	job   *Job
	mu    sync.Mutex
	first []string // The first lines that it printed.
}

// firstLines is how many lines [Program.FirstWords] keeps.
const firstLines = 20

// A StartError means that a target could not be built or started. That is a fault of the target, not of the grader.
type StartError struct {
	Err error // What happened, as a part of a sentence.
	// CommandLine is the command that failed, FirstError the first error that it printed, and
	// Output its last lines. Each may be empty.
	CommandLine, FirstError string
	Output                  []string
}

func (e StartError) Error() string { return e.Err.Error() }

// CommandLine returns the shell command that starts the job's program from its own folder.
func (j *Job) CommandLine(env, args []string) string {
	words := slices.Concat(env, j.place.Command(), args)
	for i := len(env); i < len(words); i++ {
		words[i] = safetext.Word(words[i])
	}
	return strings.Join(words, " ")
}

// Launch starts the job's program in its [Place], with these variables added to the
// environment.
// The caller must call [Program.Kill].
func (j *Job) Launch(ctx context.Context, env []string, args ...string) (p *Program, err error) {
	p = &Program{CommandLine: j.CommandLine(env, args), job: j}
	starting.Lock()
	p.Process, err = j.place.Start(slices.Concat(j.place.Command(), args), process.Options{Env: env, KeepStdin: true, OnLine: p.hear})
	starting.Unlock()
	if exhausted(err) {
		return nil, err
	} else if err != nil {
		return nil, StartError{Err: err, CommandLine: p.CommandLine}
	}
	p.Started, p.Gauge = time.Now(), j.newGauge(ctx, p.Pid())
	return p, nil
}

func (p *Program) hear(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.first) < firstLines {
		p.first = append(p.first, line)
	}
}

// FirstWords returns the first lines that the program printed.
func (p *Program) FirstWords() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.first)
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
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.ENOMEM) || errors.Is(err, syscall.ENOSPC)
}

// EndsWithin reports whether the program ends by itself within that time.
func (p *Program) EndsWithin(ctx context.Context, within time.Duration) bool {
	return Closes(ctx, p.Gauge, p.Done(), within)
}

// Connect returns the first connection to the program, or nil if it never listens.
// There is no trial connection, since hanging up is enough to crash some servers.
func (p *Program) Connect(ctx context.Context, address string) net.Conn {
	for deadline := p.Gauge.Deadline(StartupTime); ctx.Err() == nil && deadline.Left() > 0; {
		if conn, err := p.job.Dial(ctx, address); err == nil {
			return conn
		}
		select {
		case <-p.Done():
			return nil
		case <-time.After(5 * time.Millisecond):
		}
	}
	return nil
}

// Kill ends the program and all that it started. It may be called again.
func (p *Program) Kill() process.Exit {
	p.Gauge.Stop()
	return p.Stop(0)
}

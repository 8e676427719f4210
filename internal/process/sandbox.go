package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/rewind/internal/safetext"
)

// SandboxFolder is the working folder of the programs in a sandbox. It starts empty.
const SandboxFolder = "/tmp/submission"

// ErrNoSandbox means that bubblewrap is missing, or cannot run on this machine.
var ErrNoSandbox = errors.New("the sandbox cannot start")

// SandboxOptions say what a sandbox allows. The limits are for all its programs together,
// and a limit of 0 means the default.
type SandboxOptions struct {
	Memory    int64         // In bytes. The default is 2 GiB.
	Disk      int64         // The bytes that /tmp holds, with SandboxFolder. The default is 1 GiB.
	Processes int           // Threads count too. The default is 512.
	Time      time.Duration // How long programs may run in it. The default is one hour.
	// Show lists more files and folders that programs may read, such as an interpreter in a home folder.
	Show []string
	// Hide lists folders that programs may not see, even if they are inside a system folder.
	Hide []string
}

func (o SandboxOptions) withDefaults() SandboxOptions {
	o.Memory, o.Disk = cmp.Or(o.Memory, 2<<30), cmp.Or(o.Disk, 1<<30)
	o.Processes, o.Time = cmp.Or(o.Processes, 512), cmp.Or(o.Time, time.Hour)
	return o
}

// systemFolders are what every sandbox can read.
var systemFolders = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc"}

// Shows reports whether a sandbox can read what one of our paths leads to.
func (o SandboxOptions) Shows(path string) bool {
	path, err := realPath(path)
	holds := func(folder string) bool {
		folder, err := realPath(folder)
		return err == nil && strings.HasPrefix(path+"/", folder+"/")
	}
	return err == nil && (slices.ContainsFunc(o.Show, holds) || slices.ContainsFunc(systemFolders, holds) && !slices.ContainsFunc(o.Hide, holds))
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// A Sandbox is a place where other people's programs can do no harm. It has a network of its
// own, it can only read the system's folders, and its /tmp is in memory and is thrown away.
// Give it in [Options] to start a program there. Its methods may be called at the same time.
//
// The first process inside is a copy of our own program, the agent. It starts the others, holds
// them to the limits, and opens sockets for us. It hands those sockets over, so no relay stands
// between us and a program, and their timing is as it would be without a sandbox.
type Sandbox struct {
	bubblewrap program
	done       chan struct{} // Closed when bubblewrap has ended.
	output     *output
	control    *net.UnixConn
}

// Close ends every program in the sandbox, and throws its files away.
func (s *Sandbox) Close() {
	s.control.Close()
	s.bubblewrap.end(0, s.done)
	s.output.close()
}

// Dial connects to a TCP address inside the sandbox.
func (s *Sandbox) Dial(ctx context.Context, address string) (net.Conn, error) {
	file, err := s.open(ctx, request{Kind: dialRequest, Address: address})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileConn(file)
}

// Listen opens a TCP port to which only the sandbox's programs can connect. Port 0 picks a free one.
func (s *Sandbox) Listen(ctx context.Context, port int) (net.Listener, error) {
	file, err := s.open(ctx, request{Kind: listenRequest, Address: fmt.Sprint(":", port)})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return net.FileListener(file)
}

// Folder opens [SandboxFolder], to read what programs left there. No link leads out of it.
func (s *Sandbox) Folder(ctx context.Context) (*os.Root, error) {
	file, err := s.open(ctx, request{Kind: folderRequest})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return os.OpenRoot(fmt.Sprint("/proc/self/fd/", file.Fd()))
}

// Create makes a new file inside the sandbox, with the folders above it, and opens it for
// reading and writing. It is a named pipe if the mode is [fs.ModeNamedPipe].
func (s *Sandbox) Create(path string, mode fs.FileMode) (*os.File, error) {
	return s.open(context.Background(), request{Kind: createRequest, Path: path, Mode: mode})
}

// Signal sends a signal to the process that has that id inside the sandbox. It does not wait for the result.
func (s *Sandbox) Signal(pid int, sig syscall.Signal) error {
	line, err := s.ask(request{Kind: killRequest, Pid: pid, Signal: sig})
	if err != nil {
		return err
	}
	return line.Close()
}

// CopyFolder copies what one of our folders holds into [SandboxFolder]. Links stay links.
func (s *Sandbox) CopyFolder(ctx context.Context, folder string) error {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	archive, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	packer, err := Start([]string{"tar", "-C", folder, "--exclude=./.git", "-cf", "-", "."}, Options{Stdout: writer})
	writer.Close()
	if err != nil {
		archive.Close()
		return err
	}
	err = s.Unpack(ctx, archive)
	archive.Close()
	if err = cmp.Or(err, finish(ctx, packer)); err != nil {
		packer.Stop(0)
		return fmt.Errorf("cannot copy %s into the sandbox: %w", folder, err)
	}
	return nil
}

// Unpack reads a tar archive, which is not compressed, into [SandboxFolder].
func (s *Sandbox) Unpack(ctx context.Context, archive *os.File) error {
	unpacker, err := Start([]string{"tar", "--no-same-owner", "-xf", "-"}, Options{Stdin: archive, Sandbox: s})
	if err != nil {
		return err
	}
	return finish(ctx, unpacker)
}

// finish waits for a tool of ours to end, and turns its failure into an error.
func finish(ctx context.Context, p *Process) error {
	select {
	case <-p.Done():
	case <-ctx.Done():
	}
	if exit := p.Stop(0); ctx.Err() == nil && exit.Code != 0 {
		words := p.LastWords()
		return fmt.Errorf("%v: %s", exit, safetext.Clip(strings.Join(words[:min(len(words), 2)], "; "), 300))
	}
	return ctx.Err()
}

// open asks the agent for one open file.
func (s *Sandbox) open(ctx context.Context, r request) (*os.File, error) {
	line, err := s.ask(r)
	if err != nil {
		return nil, err
	}
	defer line.Close()
	defer context.AfterFunc(ctx, func() { line.Close() })()
	file, _, err := receiveFile(line)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	_, _ = line.Read(make([]byte, 1)) // The agent hangs up once it has closed its own copy.
	return file, nil
}

// ask sends a request, and returns the socket on which the agent answers it.
func (s *Sandbox) ask(r request, files ...*os.File) (*net.UnixConn, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	if err := send(s.control, r, append([]*os.File{theirs}, files...)...); err != nil {
		ours.Close()
		return nil, fmt.Errorf("the sandbox has ended: %w", err)
	}
	return ours, nil
}

// A sandboxedProgram is a child of a sandbox's agent. Its socket first gives its process, and later its exit.
type sandboxedProgram struct {
	line    *net.UnixConn
	outerID int
	innerID int
}

func (s *Sandbox) start(argv []string, opts Options) (program, error) {
	r := request{Kind: startRequest, Argv: argv, Env: opts.Env, Dir: opts.Dir}
	line, err := s.ask(r, append([]*os.File{opts.Stdin, opts.Stdout, opts.Stderr}, opts.Files...)...)
	if err != nil {
		return nil, err
	}
	process, answer, err := receiveFile(line)
	if err != nil {
		line.Close()
		return nil, err
	}
	defer process.Close()
	return sandboxedProgram{line, processID(process), answer.Pid}, nil
}

func (p sandboxedProgram) pid() int { return p.outerID }

func (p sandboxedProgram) signal(sig syscall.Signal) error {
	return send(p.line, request{Kind: signalRequest, Signal: sig})
}

func (p sandboxedProgram) wait() Exit {
	answer, _, err := receive[answer](p.line)
	if err != nil { // The whole sandbox has ended.
		return Exit{Code: -1, Signal: syscall.SIGKILL}
	}
	return answer.Exit
}

func (p sandboxedProgram) end(grace time.Duration, done <-chan struct{}) {
	_ = send(p.line, request{Kind: stopRequest, Grace: grace}) // If that fails, so does wait.
	<-done
	_, _ = p.line.Read(make([]byte, 1)) // The agent hangs up once all is ended.
	p.line.Close()
}

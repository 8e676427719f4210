package process

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// limitsPeriod is how often the agent measures the memory and the processes.
	limitsPeriod = 100 * time.Millisecond
	// spareTasks is how far the kernel lets a sandbox go beyond its limit on processes. It is
	// enough for the agent's own threads, so the agent always sees a sandbox that is full.
	spareTasks  = 64
	sandboxPath = "/usr/local/bin:/usr/bin:/bin"
)

// Any program that has this package becomes the agent when a sandbox starts it.
func init() {
	if len(os.Args) != 2 || os.Args[0] != agentPath || os.Getpid() != 1 {
		return
	}
	if err := runAgent(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(0) // The kernel now kills everything in the sandbox.
}

// An agent is the first process of a sandbox, so the others cannot kill it.
type agent struct {
	limits  SandboxOptions
	prlimit string
	started time.Time

	mu      sync.Mutex
	running map[int]*child // By process id.
	open    int            // Programs that have been started and not yet stopped.
}

// A child is a program that the agent started.
type child struct {
	done  chan struct{}
	exit  Exit
	limit string // Why it is being killed.
}

func runAgent(limits string) (err error) {
	runtime.GOMAXPROCS(1) // With more, the threads spend longer waking each other than working.
	a := &agent{running: map[int]*child{}, started: time.Now()}
	if err := json.Unmarshal([]byte(limits), &a.limits); err != nil {
		return err
	}
	control, err := unixConn(os.NewFile(3, "the control socket"))
	if err != nil {
		return err
	}
	// If the machine runs out of memory between two measurements, the kernel kills in here first.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	// Programs run as the same user as the agent. This keeps them out of its memory and its files.
	if err := errors.Join(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), os.Setenv("PATH", sandboxPath)); err != nil {
		return err
	}
	if a.prlimit, err = exec.LookPath("prlimit"); err != nil {
		return fmt.Errorf("the program prlimit of util-linux is needed too: %w", err)
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals) // No signal ends the agent.
	go a.supervise(signals)
	for {
		r, files, err := receive[request](control)
		if err != nil || len(files) == 0 {
			return nil // The sandbox was closed.
		}
		go a.serve(r, files[0], files[1:])
	}
}

func (a *agent) serve(r request, socket *os.File, files []*os.File) {
	line, err := unixConn(socket)
	if err != nil {
		closeAll(files)
		return
	}
	defer line.Close()
	switch r.Kind {
	case startRequest:
		a.run(r, line, files)
		return
	case killRequest:
		if r.Pid > 1 {
			_ = syscall.Kill(r.Pid, r.Signal) // It fails only for what has ended already.
		}
		return
	}
	file, err := openFor(r)
	if err != nil {
		_ = send(line, failure(err)) // It fails only if nobody waits for the answer.
		return
	}
	_ = send(line, answer{}, file)
	file.Close()
}

// openFor opens the socket, the file or the folder that a request asks for.
func openFor(r request) (*os.File, error) {
	switch r.Kind {
	case dialRequest:
		conn, err := net.DialTimeout("tcp", r.Address, 10*time.Second)
		if err != nil {
			return nil, err
		}
		defer conn.Close()
		return conn.(*net.TCPConn).File()
	case listenRequest:
		listener, err := net.Listen("tcp", r.Address)
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		return listener.(*net.TCPListener).File()
	case createRequest:
		return create(r.Path, r.Mode)
	case diagRequest:
		fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
		return os.NewFile(uintptr(fd), "sock_diag"), err
	default:
		return os.OpenFile(SandboxFolder, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	}
}

func create(path string, mode fs.FileMode) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if mode != fs.ModeNamedPipe {
		return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR|syscall.O_NOFOLLOW, 0)
}

// run starts a program, reports its exit, and obeys its requests until it is stopped.
func (a *agent) run(r request, line *net.UnixConn, files []*os.File) {
	c := &child{done: make(chan struct{})}
	pid, process, err := a.start(r, files, c)
	if closeAll(files); err != nil {
		_ = send(line, failure(err))
		return
	}
	defer process.Close()
	kill := func(sig syscall.Signal) error { return unix.PidfdSendSignal(int(process.Fd()), sig, nil, 0) }
	_ = send(line, answer{Pid: pid}, process)
	var reporter sync.WaitGroup
	defer reporter.Wait()
	reporter.Go(func() {
		<-c.done
		_ = send(line, answer{Exit: c.exit})
	})
	for r, _, err = receive[request](line); err == nil && r.Kind == signalRequest; r, _, err = receive[request](line) {
		_ = kill(r.Signal) // It fails only for what has ended already.
	}
	endGroup(pid, r.Grace, c.done, func() error { return kill(syscall.SIGKILL) })
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.open--; a.open == 0 {
		_ = syscall.Kill(-1, syscall.SIGKILL) // Daemons that were left behind.
	}
}

// start runs a program under the kernel's limits, and returns its id and its pidfd.
func (a *agent) start(r request, files []*os.File, c *child) (int, *os.File, error) {
	dir := r.Dir
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(SandboxFolder, dir)
	}
	if name := r.Argv[0]; strings.Contains(name, "/") { // Prlimit would report these failures only as text.
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		if err := unix.Access(name, unix.X_OK); err != nil {
			return 0, nil, err
		}
	}
	argv := append([]string{"prlimit", fmt.Sprint("--nproc=", a.limits.Processes+spareTasks), fmt.Sprint("--fsize=", a.limits.Disk), "--core=0", "--"}, r.Argv...)
	cmd := exec.Cmd{Env: slices.Concat([]string{"PATH=" + sandboxPath, "HOME=/tmp", "LANG=C.UTF-8"}, r.Env)} // It lets the last value of a name win.
	pidfd := -1
	attributes := &syscall.ProcAttr{Dir: dir, Env: cmd.Environ(), Sys: &syscall.SysProcAttr{Setpgid: true, PidFD: &pidfd}}
	for _, file := range files {
		_ = syscall.SetNonblock(int(file.Fd()), false) // Go makes its pipes non-blocking, which programs do not expect.
		attributes.Files = append(attributes.Files, file.Fd())
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	pid, err := syscall.ForkExec(a.prlimit, argv, attributes)
	if err != nil {
		return 0, nil, err
	}
	a.running[pid] = c
	a.open++
	return pid, os.NewFile(uintptr(pidfd), "a process"), nil
}

// supervise collects the processes that have ended, and holds the others to the limits.
func (a *agent) supervise(signals <-chan os.Signal) {
	for ticks := time.Tick(limitsPeriod); ; {
		select {
		case sig := <-signals:
			if sig == syscall.SIGCHLD {
				a.enforce() // A program may have ended because the kernel refused it more.
			}
		case <-ticks:
			a.enforce()
		}
		for a.collect() {
		}
	}
}

// collect takes the exit of one process that has ended, and reports whether there was one.
func (a *agent) collect() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	var status syscall.WaitStatus
	var usage syscall.Rusage
	pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, &usage)
	if c := a.running[pid]; c != nil {
		c.exit = exitOf(status, time.Duration(usage.Utime.Nano()+usage.Stime.Nano()))
		c.exit.Limit = c.limit
		delete(a.running, pid)
		close(c.done)
	}
	return pid > 0
}

// enforce kills every program in the sandbox if together they are beyond a limit.
func (a *agent) enforce() {
	var tasks, kilobytes int64
	for _, pid := range allProcesses() {
		if pid != 1 {
			status := procFile(pid, "status")
			tasks += procNumber(status, "Threads")
			kilobytes += procNumber(status, "RssAnon") + procNumber(status, "RssShmem") + procNumber(status, "VmSwap")
		}
	}
	var limit string
	switch {
	case tasks > int64(a.limits.Processes):
		limit = fmt.Sprintf("more than %d processes and threads", a.limits.Processes)
	case kilobytes<<10 > a.limits.Memory:
		limit = fmt.Sprintf("more than %d MiB of memory", a.limits.Memory>>20)
	case time.Since(a.started) > a.limits.Time:
		limit = fmt.Sprintf("running longer than %v", a.limits.Time)
	default:
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, c := range a.running {
		c.limit = cmp.Or(c.limit, limit)
	}
	_ = syscall.Kill(-1, syscall.SIGKILL) // In here, that is all but the agent.
}

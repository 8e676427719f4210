package process

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"example.com/rewind/internal/safetext"
)

const (
	agentPath = "/rewind-sandbox-agent"
	// nobody is the user that a sandbox runs as if we are root. Root is exempt from the limit on
	// processes, and could read the secrets in /etc.
	nobody = 65534

	sandboxAdvice = "It needs bubblewrap 0.8 or later (sudo apt-get install bubblewrap, or sudo dnf install bubblewrap), " +
		"on a system that lets users make namespaces"
)

// NewSandbox starts an empty sandbox, which the caller must close. If this machine cannot have
// one, the error is [ErrNoSandbox], and says how to get bubblewrap.
func NewSandbox(ctx context.Context, o SandboxOptions) (*Sandbox, error) {
	if _, err := exec.LookPath("bwrap"); err != nil {
		return nil, fmt.Errorf("%w, because the program bwrap is not installed. %s", ErrNoSandbox, sandboxAdvice)
	}
	argv, err := bubblewrapCommand(o.withDefaults())
	if err != nil {
		return nil, err
	}
	s, err := startBubblewrap(argv)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoSandbox, err)
	}
	folder, err := s.open(ctx, request{Kind: folderRequest})
	if err == nil {
		return s, folder.Close()
	}
	s.Close()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, fmt.Errorf("%w (%s). %s", ErrNoSandbox, safetext.Clip(strings.Join(s.output.last(), "; "), 300), sandboxAdvice)
}

// bubblewrapCommand expects the control socket on descriptor 3, and our own program on 4.
func bubblewrapCommand(o SandboxOptions) ([]string, error) {
	argv := []string{
		"bwrap", "--unshare-all", "--unshare-user", "--disable-userns", "--as-pid-1", "--new-session", "--cap-drop", "ALL",
		"--hostname", "localhost", "--clearenv", "--proc", "/proc", "--dev", "/dev",
		"--size", strconv.FormatInt(o.Disk, 10), "--perms", "1777", "--tmpfs", "/tmp", "--dir", SandboxFolder,
		"--size", strconv.Itoa(64 << 20), "--tmpfs", "/dev/shm", "--perms", "0555", "--ro-bind-data", "4", agentPath,
	}
	for _, folder := range systemFolders {
		argv = append(argv, "--ro-bind-try", folder, folder)
	}
	for _, folder := range o.Hide {
		folder, err := realPath(folder)
		inside := func(system string) bool { return strings.HasPrefix(folder, system+"/") }
		if err == nil && slices.ContainsFunc(systemFolders, inside) { // Everything else is hidden anyway.
			argv = append(argv, "--tmpfs", folder, "--remount-ro", folder)
		}
	}
	for _, path := range o.Show {
		path, err := filepath.Abs(path)
		if err == nil {
			_, err = os.Stat(path)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot show a path in the sandbox: %w", err)
		}
		argv = append(argv, "--ro-bind", path, path)
	}
	o.Show, o.Hide = nil, nil // Programs can read the agent's arguments.
	limits, err := json.Marshal(o)
	return append(argv, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", SandboxFolder, agentPath, string(limits)), err
}

func startBubblewrap(argv []string) (*Sandbox, error) {
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return nil, err
	}
	defer self.Close()
	control, theirControl, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirControl.Close()
	messages, theirMessages, err := os.Pipe()
	if err != nil {
		control.Close()
		return nil, err
	}
	defer theirMessages.Close()
	attributes := &syscall.SysProcAttr{Setpgid: true} // The agent ends when the control socket closes, however we end.
	if os.Geteuid() == 0 {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	s := &Sandbox{control: control, done: make(chan struct{})}
	s.bubblewrap, err = startHere(argv, Options{Dir: "/", Stdout: theirMessages, Stderr: theirMessages, Files: []*os.File{theirControl, self}}, attributes)
	if err != nil {
		control.Close()
		messages.Close()
		return nil, err
	}
	s.output = capture(messages, nil)
	go func() {
		s.bubblewrap.wait()
		s.output.drain(true)
		close(s.done)
	}()
	return s, nil
}

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_SEQPACKET|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	theirs = os.NewFile(uintptr(pair[1]), "the sandbox's socket")
	if ours, err = unixConn(os.NewFile(uintptr(pair[0]), "our socket")); err != nil {
		theirs.Close()
	}
	return ours, theirs, err
}

// processID returns the id, as we see it, of the process that a pidfd stands for. It is 0 once that has ended.
func processID(process *os.File) int {
	return int(max(procNumber(procFile(os.Getpid(), fmt.Sprint("fdinfo/", process.Fd())), "Pid"), 0))
}

// procNumber reads a line such as "Threads: 4" from a file in /proc. It returns 0 if there is none.
func procNumber(file []byte, name string) (n int64) {
	_, rest, _ := strings.Cut(string(file), "\n"+name+":")
	_, _ = fmt.Sscan(rest, &n)
	return n
}

package cli_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"example.com/rewind/games"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
)

var must = zappytest.Must

// TestEveryLongCommandStopsCleanly sends each signal, a closed pipe and a full disk to
// each command. No file may be lost or cut short, and no process may stay.
func TestEveryLongCommandStopsCleanly(t *testing.T) {
	for _, row := range longCommands(t) {
		try := func(name string, applies bool, test func(*run)) {
			if applies {
				t.Run(row.name+"/"+name, func(t *testing.T) {
					t.Parallel()
					test(newRun(t, row))
				})
			}
		}
		for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
			try(sig.String(), row.endless != "", func(r *run) { r.testSignal(sig) })
		}
		prints := !row.silent && !strings.Contains(row.name, " ")
		try("killed", row.children, (*run).testKill)
		try("closed pipe", prints, (*run).testClosedPipe)
		try("full disk for the output", prints, (*run).testFullOutput)
		try("full disk for the files", row.recording+row.result != "", (*run).testFullFiles)
	}
}

func (r *run) testSignal(sig syscall.Signal) {
	r.start(r.row.endless, r.row.input, nil)
	r.await()
	must(r, r.cmd.Process.Signal(sig))
	if code := r.wait(); code != r.row.stopped {
		r.Errorf("the exit code is %d, want %d", code, r.row.stopped)
	}
	r.checkRecording()
	r.checkChildren()
}

func (r *run) testKill() {
	r.start(r.row.endless, r.row.input, nil)
	r.await()
	must(r, r.cmd.Process.Kill())
	r.wait()
	r.checkChildren()
}

func (r *run) testClosedPipe() {
	reader, writer, err := os.Pipe()
	must(r, err)
	reader.Close()
	if code := r.runTo(writer); code < 0 || code == 2 && r.row.short != "" || strings.Contains(r.stderr(), "broken pipe") {
		r.Errorf("the exit code is %d, want an exit with no complaint", code)
	}
	r.checkRecording()
	r.checkResult()
}

func (r *run) testFullOutput() {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		r.Skip("this system has no /dev/full")
	}
	if code := r.runTo(full); code != 2 || !strings.Contains(r.stderr(), "no space left") {
		r.Errorf("the exit code is %d, want 2 and the cause", code)
	}
	r.checkRecording()
	r.checkResult()
}

// testFullFiles forbids files to grow, which programs meet in the same place as a full disk.
func (r *run) testFullFiles() {
	if r.row.result != "" {
		must(r, os.MkdirAll(filepath.Dir(r.path(r.row.result)), 0o777))
		must(r, os.WriteFile(r.path(r.row.result), []byte("older result"), 0o666))
	}
	r.prefix = []string{"sh", "-c", `ulimit -f 0; exec "$@"`, "sh"}
	if code := r.runTo(nil); code != 2 || !strings.Contains(r.stderr(), "file too large") {
		r.Errorf("the exit code is %d, want 2 and the cause", code)
	}
	if kept, _ := os.ReadFile(r.path(r.row.result)); r.row.result != "" && string(kept) != "older result" {
		r.Errorf("the older result has become %q", kept)
	}
	if drafts, _ := filepath.Glob(r.path(r.row.result) + "*.part"); len(drafts) > 0 {
		r.Errorf("it left %v behind", drafts)
	}
}

// A run is one process of one row, in a folder of its own.
type run struct {
	*testing.T

	row       longCommand
	dir, port string
	prefix    []string
	cmd       *exec.Cmd
	stdout    *os.File // The reading end, unless the test gave its own output.
	errs      lockedBuffer
	inputRead atomic.Bool
	done      chan struct{}
}

func newRun(t *testing.T, row longCommand) *run {
	t.Helper()
	r := &run{T: t, row: row, dir: t.TempDir(), done: make(chan struct{})}
	for name, text := range scripts {
		syscall.ForkLock.RLock() // A child that is forked now would keep the script open for writing.
		err := os.WriteFile(r.path(name), []byte(strings.ReplaceAll(text, "FOLDER", r.dir)), 0o755)
		syscall.ForkLock.RUnlock()
		must(t, err)
	}
	return r
}

func (r *run) path(name string) string { return filepath.Join(r.dir, name) }
func (r *run) stderr() string          { return r.errs.String() }

func (r *run) words(line string) []string {
	words := strings.Fields("rewind " + line)
	for i, word := range words {
		switch word {
		case "GAME":
			words[i] = sampleGame(r.T)
		case "PORT":
			r.port = freePort(r.T)
			words[i] = r.port
		case "SERVER", "SERVERPORT":
			words[i], _ = zappytest.Serve(r, zappytest.Engine(r, "", strings.Fields("-x 10 -y 10 -n red -c 6")...), "127.0.0.1:0")
			if word == "SERVERPORT" {
				_, words[i], _ = net.SplitHostPort(words[i])
			}
		}
	}
	return words
}

var lastPort atomic.Int32

// freePort returns a port below those that the system gives out, so that no other test takes it.
func freePort(t *testing.T) string {
	t.Helper()
	for range 1000 {
		port := strconv.Itoa(20000 + (os.Getpid()*40+int(lastPort.Add(1)))%10000)
		syscall.ForkLock.RLock()
		listener, err := net.Listen("tcp", "127.0.0.1:"+port)
		if err == nil {
			listener.Close()
		}
		if syscall.ForkLock.RUnlock(); err == nil {
			return port
		}
	}
	t.Fatal("there is no free port")
	return ""
}

// start starts a command line. If out is nil, the output goes to a pipe that nobody reads.
func (r *run) start(line, input string, out *os.File) {
	words := append(r.prefix, r.words(line)...)
	r.cmd = exec.Command(words[0], words[1:]...)
	stdin, err := r.cmd.StdinPipe()
	must(r, err)
	if out == nil {
		r.stdout, out, err = os.Pipe()
		must(r, err)
		r.Cleanup(func() { r.stdout.Close() })
	}
	defer out.Close()
	r.cmd.Dir, r.cmd.Stdout, r.cmd.Stderr = r.dir, out, &r.errs
	r.cmd.Env = append(os.Environ(), "TMPDIR="+r.dir)
	must(r, r.cmd.Start())
	go func() {
		defer close(r.done)
		_, _ = io.WriteString(stdin, input) // It fails if the command ends first.
		if r.inputRead.Store(true); line == r.row.short {
			stdin.Close()
		}
		_ = r.cmd.Wait() // The tests read ProcessState.
	}()
	r.Cleanup(func() {
		_ = r.cmd.Process.Kill() // It has usually ended.
		if <-r.done; r.Failed() {
			r.Logf("%s\n%s", line, r.stderr())
		}
	})
}

// runTo runs the row to its end with that output, and returns the exit code.
func (r *run) runTo(out *os.File) int {
	if r.row.short != "" {
		r.start(r.row.short, r.row.shortInput, out)
		return r.wait()
	}
	r.start(r.row.endless, r.row.input, out)
	if r.prefix == nil {
		r.await()
		_ = r.cmd.Process.Signal(syscall.SIGTERM) // It may have ended by itself.
	}
	return r.wait()
}

func (r *run) ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func (r *run) await() {
	zappytest.Await(r, "the command to begin", func() bool { return r.ended() || r.row.ready(r) })
}

// wait returns the exit code, which is -1 if a signal ended the process.
func (r *run) wait() int {
	zappytest.Await(r, "the command to end", r.ended)
	return r.cmd.ProcessState.ExitCode()
}

func says(text string) func(*run) bool {
	return func(r *run) bool { return strings.Contains(r.stderr(), text) }
}

func (r *run) hasRead() bool { return r.inputRead.Load() }

func (r *run) prints() bool {
	_, err := r.stdout.Read(make([]byte, 1))
	return err == nil
}

func (r *run) exists(name string) bool {
	_, err := os.Stat(r.path(name))
	return err == nil
}

func (r *run) greets() bool {
	conn, err := net.Dial("tcp", "127.0.0.1:"+r.port)
	if err != nil {
		return false
	}
	defer conn.Close()
	must(r, conn.SetDeadline(time.Now().Add(time.Minute)))
	line, _ := bufio.NewReader(conn).ReadString('\n')
	return line == "WELCOME\n"
}

func (r *run) children() []string {
	pids, _ := os.ReadFile(r.path("children"))
	return strings.Fields(string(pids))
}

func (r *run) checkChildren() {
	if r.row.children && len(r.children()) < 2 {
		r.Fatal("the children were never started")
	}
	for _, pid := range r.children() {
		zappytest.Await(r, "process "+pid+" to end", func() bool {
			// Once we are gone, it is the system's job to remove a zombie.
			state, err := os.ReadFile(fmt.Sprintf("/proc/%s/stat", pid))
			return err != nil || bytes.Contains(state, []byte(") Z "))
		})
	}
}

func (r *run) checkRecording() {
	if r.row.recording == "" {
		return
	}
	rec, err := replay.Open(r.path(r.row.recording), games.Catalog())
	must(r, err)
	defer rec.Close()
	if !rec.Complete() {
		r.Error("the recording is incomplete")
	}
}

func (r *run) checkResult() {
	if r.row.result == "" {
		return
	}
	if result, err := os.ReadFile(r.path(r.row.result)); len(result) == 0 {
		r.Errorf("the result was not written: %v", err)
	}
}

// A lockedBuffer may be read while a process writes to it.
type lockedBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

package process

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Every guard below is tried only on files and listeners that the test itself made.

func newSandbox(tb testing.TB, o SandboxOptions) *Sandbox {
	tb.Helper()
	s, err := NewSandbox(tb.Context(), o)
	if errors.Is(err, ErrNoSandbox) {
		tb.Skip(err)
	} else if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(s.Close)
	return s
}

// inside runs a bash script in a sandbox, and returns what it printed.
func inside(tb testing.TB, s *Sandbox, script string) (string, Exit) {
	tb.Helper()
	p, err := Start([]string{"bash", "-c", script}, Options{Sandbox: s})
	if err != nil {
		tb.Fatal(err)
	}
	defer p.Stop(0)
	exit := p.Wait()
	return strings.Join(p.LastWords(), "|"), exit
}

// openFolder makes a folder that every user may read and write, so that only the sandbox can guard it.
func openFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "rewind-sandbox-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	err = os.Chmod(dir, 0o777)
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestASandboxHasOnlyACopyOfItsOwnFolder(t *testing.T) {
	other, shown := openFolder(t, map[string]string{"secret": "theirs"}), openFolder(t, map[string]string{"tool": "shown"})
	own := openFolder(t, map[string]string{"run": "#!/bin/sh\necho mine; echo changed > run"})
	if err := os.Symlink(filepath.Join(other, "secret"), filepath.Join(own, "link")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GRADERS_SECRET", "x")
	s := newSandbox(t, SandboxOptions{Show: []string{shown}})
	if err := s.CopyFolder(t.Context(), own); err != nil {
		t.Fatal(err)
	}
	got, _ := inside(t, s, fmt.Sprintf(`exec 2>&-; ./run; cat %[1]s/secret || echo hidden; cat link || echo dangling
		cat %[2]s/tool; touch %[2]s/new || echo ' read-only'; test -w /usr -o -w /etc -o -w / -o -w /dev || echo system; echo "[$GRADERS_SECRET]"`, other, shown))
	if want := "mine|hidden|dangling|shown read-only|system|[]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	folder, err := s.Folder(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	copied, _ := folder.ReadFile("run")
	original, _ := os.ReadFile(filepath.Join(own, "run"))
	if _, err := folder.ReadFile("link"); err == nil || string(copied) != "changed\n" || !strings.Contains(string(original), "mine") {
		t.Errorf("the copy holds %q and the original %q; reading the link gave %v", copied, original, err)
	}
}

func TestASandboxHasANetworkOfItsOwn(t *testing.T) {
	s := newSandbox(t, SandboxOptions{})
	outside, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer outside.Close()
	port := outside.Addr().(*net.TCPAddr).Port
	knock := fmt.Sprintf(`echo hello > /dev/tcp/127.0.0.1/%d`, port)
	if _, exit := inside(t, s, knock); exit.Code == 0 {
		t.Error("a program reached a listener outside its sandbox")
	}
	if _, err := s.Dial(t.Context(), outside.Addr().String()); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("dialling a closed port gave %v", err)
	}
	listener, err := s.Listen(t.Context(), port)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	inside(t, s, knock)
	ours, err := s.Dial(t.Context(), outside.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	ours.Close()
	for _, want := range []string{"hello\n", ""} {
		conn, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := bufio.NewReader(conn).ReadString('\n'); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		conn.Close()
	}
}

func TestASandboxHoldsItsProgramsToTheLimits(t *testing.T) {
	for want, c := range map[string]struct {
		limits SandboxOptions
		script string
	}{
		"more than 20 processes": {SandboxOptions{Processes: 20}, `for i in {1..200}; do sleep 600 & done; wait`},
		"more than 32 MiB":       {SandboxOptions{Memory: 32 << 20}, `x=$(head -c 50000000 /dev/zero | tr '\0' x); sleep 600; :`},
		"longer than 200ms":      {SandboxOptions{Time: 200 * time.Millisecond}, `sleep 600`},
		"No space left":          {SandboxOptions{Disk: 1 << 20}, `for i in 1 2 3; do head -c 500000 /dev/zero > $i; done`},
	} {
		if words, exit := inside(t, newSandbox(t, c.limits), c.script); !exit.Crashed() || !strings.Contains(words+exit.String(), want) {
			t.Errorf("got %q and %v, want %q", words, exit, want)
		}
	}
}

func TestAProgramInASandboxIsStartedAndStoppedAsAnyOther(t *testing.T) {
	s := newSandbox(t, SandboxOptions{})
	if _, err := Start([]string{"./absent"}, Options{Sandbox: s}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing program gave %v", err)
	}
	if _, exit := inside(t, s, `kill -TERM 1; kill -KILL 1; kill -SEGV $$`); exit.Signal != syscall.SIGSEGV {
		t.Errorf("ended with %v", exit)
	}
	lines := make(chan string, 1)
	p := shell(t, `trap 'exit 7' INT; (setsid sleep 600 &); echo $WORD; read x`, Options{
		Sandbox: s, KeepStdin: true, Env: []string{"WORD=ready"}, OnLine: func(line string) { lines <- line },
	})
	if line, name := <-lines, procFile(p.Pid(), "comm"); line != "ready" || string(name) != "sh\n" {
		t.Errorf("it printed %q, and its id is that of %q", line, name)
	}
	if err := p.Signal(syscall.SIGINT); err != nil || p.Wait().Code != 7 {
		t.Errorf("SIGINT gave %v and %v", err, p.Wait())
	}
	p.Stop(0)
	inside(t, s, `while grep -qx sleep /proc/*/comm; do :; done`) // The daemon has been killed.
	sleeper := shell(t, "sleep 600", Options{Sandbox: s})
	if exit := sleeper.Stop(time.Second); !exit.Stopped || exit.Signal != syscall.SIGTERM {
		t.Errorf("ended with %+v", exit)
	}
}

func TestAMissingBubblewrapIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := NewSandbox(t.Context(), SandboxOptions{}); !errors.Is(err, ErrNoSandbox) || !strings.Contains(err.Error(), "install bubblewrap") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkSandbox compares starting a program outside a sandbox, inside one, and in a new one.
func BenchmarkSandbox(b *testing.B) {
	for name, sandbox := range map[string]*Sandbox{"outside": nil, "inside": newSandbox(b, SandboxOptions{})} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				inside(b, sandbox, "true")
			}
		})
	}
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			s, err := NewSandbox(b.Context(), SandboxOptions{})
			if err != nil {
				b.Fatal(err)
			}
			inside(b, s, "true")
			s.Close()
		}
	})
}

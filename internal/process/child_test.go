package process

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func shell(t *testing.T, script string, opts Options) *Process {
	t.Helper()
	p, err := Start([]string{"sh", "-c", script}, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Stop(0) })
	return p
}

func TestSplitExpandsNothing(t *testing.T) {
	got, err := Split(`./ai -n 'red team' "$HOME" ; a\ b *`)
	if diff := cmp.Diff([]string{"./ai", "-n", "red team", "$HOME", ";", "a b", "*"}, got); err != nil || diff != "" {
		t.Errorf("error %v, difference:\n%s", err, diff)
	}
	for _, bad := range []string{"", "  ", `ai "open`} {
		if _, err := Split(bad); err == nil {
			t.Errorf("Split(%q) gave no error", bad)
		}
	}
}

func TestCrashKeepsLastWords(t *testing.T) {
	p := shell(t, `seq 100; echo oops >&2; printf unfinished; kill -SEGV $$`, Options{})
	if exit := p.Wait(); !exit.Crashed() || exit.Signal != syscall.SIGSEGV {
		t.Errorf("ended with %v", exit)
	}
	words := p.LastWords()
	if len(words) != lastLines || strings.Join(words[lastLines-3:], "|") != "100|oops|unfinished" {
		t.Errorf("last words are %q", words)
	}
}

func TestEndlessLineComesInPieces(t *testing.T) {
	total := 0
	p := shell(t, `head -c 20000 /dev/zero`, Options{OnLine: func(line string) {
		if total += len(line); len(line) > maxLine {
			t.Errorf("got a line of %d bytes", len(line))
		}
	}})
	if exit := p.Wait(); exit.Crashed() || total != 20000 {
		t.Errorf("%v after %d bytes", exit, total)
	}
}

func TestStartNamesTheCause(t *testing.T) {
	_, err := Start([]string{filepath.Join(t.TempDir(), "absent")}, Options{})
	if !errors.Is(err, os.ErrNotExist) || !strings.Contains(err.Error(), "absent") {
		t.Errorf("got %v", err)
	}
}

func TestStopEndsWhatIgnoresTerm(t *testing.T) {
	lines := make(chan string, 1)
	p := shell(t, `trap '' TERM; echo ready; cat`, Options{KeepStdin: true, OnLine: func(s string) { lines <- s }})
	<-lines
	if exit := p.Stop(time.Millisecond); exit.Crashed() || exit.Signal != syscall.SIGKILL {
		t.Errorf("ended with %+v", exit)
	}
}

func TestNothingIsLeftBehind(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can follow a program out of its process group")
	}
	sweep := Guard()
	lines := make(chan string, 3)
	const sleeper = `sh -c 'echo $$; exec sleep 600'`
	p := shell(t, sleeper+` & setsid `+sleeper+` & (setsid `+sleeper+` &); wait`,
		Options{OnLine: func(s string) { lines <- s }})
	pids := []string{<-lines, <-lines, <-lines}
	p.Stop(0)
	sweep()
	for _, text := range pids {
		if pid, err := strconv.Atoi(text); err != nil || syscall.Kill(pid, 0) == nil {
			t.Errorf("process %s is still there", text)
		}
	}
}

// daemon starts a program that leaves a daemon behind, and returns the daemon's id.
func daemon(t *testing.T, prefix string) (*Process, int) {
	t.Helper()
	lines := make(chan string, 1)
	p := shell(t, `(`+prefix+` setsid sh -c 'echo $$; exec sleep 600' &); cat`, Options{KeepStdin: true, OnLine: func(s string) { lines <- s }})
	pid, err := strconv.Atoi(<-lines)
	if err != nil {
		t.Fatal(err)
	}
	return p, pid
}

func TestADaemonEndsWithItsOwnProgram(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can follow a program out of its process group")
	}
	defer Guard()()
	exists := func(pid int) bool { return syscall.Kill(pid, 0) == nil } // A zombie exists too.
	first, firstDaemon := daemon(t, "")
	second, secondDaemon := daemon(t, "")
	third, unmarked := daemon(t, "env -i")
	second.Stop(0)
	if !exists(firstDaemon) || exists(secondDaemon) || !exists(unmarked) {
		t.Errorf("after the second program, the daemons exist: %v, %v, %v", exists(firstDaemon), exists(secondDaemon), exists(unmarked))
	}
	first.Stop(0)
	third.Stop(0)
	if exists(firstDaemon) || exists(unmarked) {
		t.Errorf("after all programs, the daemons exist: %v, %v", exists(firstDaemon), exists(unmarked))
	}
}

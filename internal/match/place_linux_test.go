package match

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/internal/process"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

// submission makes a folder with one Python program, which every user may read.
func submission(t *testing.T, body string) string {
	t.Helper()
	const start = `import os, socket, sys, time
s = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
f = s.makefile("rb", 0)
f.readline(); s.sendall(sys.argv[2].encode() + b"\n"); f.readline(); f.readline()
`
	dir, err := os.MkdirTemp("", "rewind-submission-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	if err := errors.Join(os.Chmod(dir, 0o755), os.WriteFile(filepath.Join(dir, "ai.py"), []byte(start+body), 0o644)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func python(name, folder string, args ...string) Team {
	return Team{Name: name, Players: 1, Command: append([]string{"python3", filepath.Join(folder, "ai.py"), "{port}", "{team}"}, args...)}
}

func sandboxed(t *testing.T, o Options) Options {
	t.Helper()
	s, err := process.NewSandbox(t.Context(), process.SandboxOptions{})
	if err != nil {
		t.Skip(err)
	}
	s.Close()
	if _, err := os.Stat("/usr/bin/python3"); err != nil {
		t.Skip("a sandbox has only the system's Python:", err)
	}
	o.Sandbox = &process.SandboxOptions{}
	return o
}

func notesOf(t *testing.T, g *Outcome) string {
	t.Helper()
	var text strings.Builder
	for step := range open(t, g).Cursor().Steps() {
		for _, n := range step.Notes {
			if text.WriteString(n.Text + "\n"); n.Kind == record.NoteOutput && n.Conn == 0 {
				text.WriteString("(of no player)\n")
			}
		}
	}
	return text.String()
}

func TestProbeAndLockstepWorkInASandbox(t *testing.T) {
	neighbour := submission(t, "")
	own := submission(t, `print("sees neighbour:", os.path.exists(sys.argv[3]), "and itself:", os.path.exists("ai.py"))
open("left-behind", "w").close()
s.sendall(b"Left\nRight\n")
time.sleep(0.05)
print("one read:", s.recv(100)); s.recv(100)
def stuck():
    s.recv(100)
stuck()
`)
	// At -f 1 this game ends only if the clock sees that the program is blocked.
	o := sandboxed(t, withFlags(t, options(t, "zappy", python("red", own, neighbour)), "-f", "1"))
	g := outcomes(run(t, o))[0]
	notes := notesOf(t, g)
	for _, want := range []string{"sees neighbour: False and itself: True\n", `one read: b'ok\n'` + "\n", "ai.py:11 stuck"} {
		if !strings.Contains(notes, want) || strings.Contains(notes, "of no player") {
			t.Errorf("the notes lack %q:\n%s", want, notes)
		}
	}
	if _, err := os.Stat(filepath.Join(own, "left-behind")); err == nil || g.End != server.Deserted || len(g.Crashes) > 0 {
		t.Errorf("the program wrote to its real folder, or the game is wrong: %+v", g)
	}
}

func TestProgramThatPassesALimitLosesOnlyItsOwnGame(t *testing.T) {
	greedy := submission(t, "held = b'x' * (200 << 20)\nwhile True: time.sleep(1)\n")
	modest := submission(t, "while s.sendall(b'Left\\n') or f.readline() == b'ok\\n': pass\n")
	o := sandboxed(t, options(t, "zappy", python("greedy", greedy), python("modest", modest)))
	o.Sandbox.Memory = 100 << 20
	g := outcomes(run(t, o))[0]
	if len(g.Crashes) != 1 || g.Crashes[0].Team != "greedy" || !strings.Contains(g.Crashes[0].Exit, "100 MiB of memory") || g.Duration < 1000 {
		t.Errorf("got %+v", g)
	}
}

func TestSandboxCopiesTheFolderOfTheFirstFileNamed(t *testing.T) {
	dir := submission(t, "")
	t.Chdir(filepath.Dir(dir))
	t.Setenv("HOME", t.TempDir())
	script := filepath.Join(filepath.Base(dir), "ai.py")
	folder, inside, err := findFolder([]string{"/bin/sh", "-e", script, "{port}"}, &process.SandboxOptions{})
	if want := []string{"/bin/sh", "-e", "./ai.py", "{port}"}; err != nil || folder != dir || !slices.Equal(inside, want) {
		t.Errorf("got %q, %q, %v", folder, inside, err)
	}
	t.Setenv("HOME", dir)
	for command, want := range map[string]string{"python3 -m ai": "--folder", "./missing": "no such file", script: "home folder"} {
		if _, _, err := findFolder(strings.Fields(command), &process.SandboxOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", command, err, want)
		}
	}
}

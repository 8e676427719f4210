package conform

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/shlex"

	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/replay"
)

// A user works in a folder that holds game.rwd, a match between a starter bot and ours.
type user struct {
	*testing.T

	game, dir, starter string
	result             string // The match's JSON.
	player             game.Player
	commands           []int64 // The steps in which the starter sent something.
}

func newUser(t *testing.T, name string) *user {
	if _, ok := samples[name]; !ok {
		t.Fatal("the game needs an entry in samples")
	}
	script := filepath.Join(testkit.Root(t), "examples", "python", name+".py")
	u := &user{T: t, game: name, dir: t.TempDir(), starter: "python3 " + strconv.Quote(script) + " -h {host} -p {port} -n {team}"}
	u.result = u.run("match %s %s --team 'mine=%s' --team ours=builtin --games 1 --patience forever --keep all -o . --json", name, samples[name].match, u.starter)
	check(t, os.Rename(filepath.Join(u.dir, name+"-seed-1.rwd"), filepath.Join(u.dir, "game.rwd")))
	for c := u.open("game.rwd").Cursor(); c.Next(); {
		if in := c.Step().Input; in.Kind == game.Message && c.Machine().Client(in.Conn).Team == "mine" {
			u.player, u.commands = c.Machine().Client(in.Conn).Player, append(u.commands, c.At())
		}
	}
	if len(u.commands) < 3 {
		t.Fatalf("the starter sent %d commands", len(u.commands))
	}
	return u
}

func (u *user) command(format string, args ...any) *exec.Cmd {
	words, err := shlex.Split(fmt.Sprintf(format, args...))
	check(u.T, err)
	ctx, cancel := context.WithTimeout(u.Context(), 2*time.Minute)
	u.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "rewind", words...)
	cmd.Dir, cmd.Env = u.dir, append(os.Environ(), "PYTHONDONTWRITEBYTECODE=1")
	return cmd
}

// run returns what a command prints. It must succeed.
func (u *user) run(format string, args ...any) string { return u.runOrLack("", format, args...) }

// runOrLack is like run, but skips the test if the command is refused with those words.
func (u *user) runOrLack(refusal, format string, args ...any) string {
	u.Helper()
	cmd := u.command(format, args...)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && refusal != "" && exit.ExitCode() == 2 && strings.Contains(string(exit.Stderr), refusal) {
		u.Skipf("%s", exit.Stderr)
	} else if ok {
		u.Fatalf("%v: %v\n%s%s", cmd.Args, err, out, exit.Stderr)
	}
	check(u.T, err)
	return string(out)
}

// listen starts a command that listens, and returns its port. Stop ends it as Ctrl-C does.
func (u *user) listen(format string, args ...any) (port string, stop func()) {
	u.Helper()
	cmd := u.command(format, args...)
	out, err := cmd.StdoutPipe()
	check(u.T, errors.Join(err, cmd.Start()))
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if found := listening.FindStringSubmatch(lines.Text()); found != nil {
			return found[1], func() {
				_ = cmd.Process.Signal(os.Interrupt) // It may have ended with its game.
				for lines.Scan() {
				}
				check(u.T, cmd.Wait())
			}
		}
	}
	u.Fatalf("%v did not listen: %v", cmd.Args, cmd.Wait())
	return "", nil
}

func (u *user) open(name string) *replay.Recording {
	rec, err := replay.Open(filepath.Join(u.dir, name), games.Catalog())
	check(u.T, err)
	u.Cleanup(func() { rec.Close() })
	return rec
}

func (u *user) expect(text string, wanted ...string) {
	u.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			u.Errorf("%q is not in\n%s", want, text)
		}
	}
}

// lastTurn returns the turn of the last event of a team's players in a recording.
func (u *user) lastTurn(name, team string) (turn int64) {
	for c := u.open(name).Cursor(); c.Next(); {
		if slices.ContainsFunc(c.Step().Output.Events, func(e game.Event) bool { return e.Team == team && e.Player != game.Nobody }) {
			turn = c.Turn()
		}
	}
	return turn
}

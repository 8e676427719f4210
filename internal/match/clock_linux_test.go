package match

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/server"
)

// At -f 1 a time unit takes a second, so these games end only if the clock does not wait.

func TestSlowThinkerLosesTimeOnlyToAShortPatience(t *testing.T) {
	for patience, loses := range map[time.Duration]bool{0: false, time.Millisecond: true} {
		o := options(t, "zappy", scripted(t, "red", "Left", "think", "Left"))
		o.Limit, o.Patience = 100, patience
		red := run(t, o).Teams[0]
		if c := red.Clock; c == nil || c.Slowest.Slowest < thinkTime.Seconds() || c.Slowest.SlowestAt != 7 || c.Lost > 0 != loses {
			t.Errorf("with a patience of %v, got %+v", patience, c)
		}
	}
}

func TestBlockedPlayerIsNotWaitedForAndIsReported(t *testing.T) {
	for _, wait := range []string{"listen", "poll"} {
		o := withFlags(t, options(t, "zappy", Team{Name: "red", Players: 1, Command: []string{
			"bash", "-c", `exec 3<>/dev/tcp/127.0.0.1/{port}; printf 'red\nLeft\nLook' >&3
				if [ $0 = listen ]; then cat <&3; else while read -t 0.05 -u 3 || [ $? -gt 128 ]; do :; done; fi`, wait,
		}}), "-f", "1")
		o.Stall = time.Minute
		g := outcomes(run(t, o))[0]
		if absences := g.Teams[0].Absences; g.End != server.Deserted || len(absences) != 1 || absences[0] != (Absence{0, Quiet, 7}) {
			t.Errorf("%s: it ended %s, with %+v", wait, g.End, absences)
		}
		partial := ""
		for line, err := range open(t, g).Traffic() {
			if err != nil {
				t.Fatal(err)
			}
			if line.Kind == game.Partial {
				partial += string(line.Data)
			}
		}
		if partial != "Look" {
			t.Errorf("%s: the bytes that made no line are recorded as %q", wait, partial)
		}
	}
}

func TestPlayerThatLeavesIsReportedAndOneThatHangsStallsAtOnce(t *testing.T) {
	g := outcomes(run(t, options(t, "zappy", scripted(t, "red", "Left", "crash"))))[0]
	if absences := g.Teams[0].Absences; len(absences) != 1 || absences[0] != (Absence{0, Left, 7}) {
		t.Errorf("got %+v", absences)
	}
	script := filepath.Join(t.TempDir(), "mute")
	if err := os.WriteFile(script, []byte("exec 3<>/dev/tcp/127.0.0.1/$1; echo join mute >&3; cat <&3"), 0o666); err != nil {
		t.Fatal(err)
	}
	o := options(t, "gamma", Team{Name: "red"}, Team{Name: "mute", Command: []string{"bash", script, "{port}"}})
	o.Stall = time.Hour
	if g := outcomes(run(t, o))[0]; g.End != server.Stalled || g.gaveUp(1) != "it went quiet" {
		t.Errorf("got %+v", g)
	}
}

// The client waits for something other than the server before its first move, as one that opens a window does.
// It logs in three times, and uses the two other connections only to look at the map.
const clientWithAWindow = `
import socket, struct, sys, threading
def ask(s, action, body=b"{}"):
    s.sendall(struct.pack("<II", action, len(body)) + body)
    s.recv(struct.unpack("<II", s.recv(8, socket.MSG_WAITALL))[1], socket.MSG_WAITALL)
main, *helpers = [socket.create_connection(("127.0.0.1", int(sys.argv[1]))) for _ in range(3)]
for s in [main] + helpers:
    ask(s, 1, b'{"name":"me"}')
window, display = socket.socketpair()
threading.Timer(0.5, lambda: display.send(b"x")).start()
window.recv(1)
for tick in range(10):
    if helpers:
        ask(helpers[0], 10, b'{"layer":1}')
    if tick == 5:
        helpers.pop(0).close()
    ask(main, 5)
main.recv(1)
`

func TestRailsClientWithAWindowAndSeveralConnectionsLosesNoTick(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not installed")
	}
	o := options(t, "rails", Team{Name: "me", Command: []string{"python3", "-c", clientWithAWindow, "{port}"}}, Team{Name: "ours"})
	o.Limit = 10
	me := outcomes(run(t, o))[0].Teams[0]
	if len(me.Absences) > 0 || len(me.Players) != 1 || me.Players[0].Lost > 0 || me.Players[0].Slowest < 0.5 {
		t.Errorf("got the absences %+v and the clocks %+v", me.Absences, me.Players)
	}
}

package conform

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // For image.Decode.
	_ "image/png"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
)

// samples has, for each game, what a user would type to get a short game of it.
var samples = map[string]struct {
	match    string // Flags of a match.
	lasts    string // What info says of its length.
	alone    string // Flags of a server for one client.
	leave    string // Flags that make a bot's game end.
	play     string
	program  string // What grade tests,
	scenario string // and how.
}{
	"gal4xy":        {match: "--turns 12", lasts: " 12 turns", alone: "--bots 1 --turns 6"},
	"gamma":         {match: "--width 6 --height 6", lasts: " moves", alone: "--bots 1 --width 4 --height 4", play: "--bots 1 --width 4", program: "play gamma --plain", scenario: "lines"},
	"rails":         {match: "--turns 60", lasts: " 60 ticks", leave: "--turns 20", program: "serve rails --no-record", scenario: "crashes"},
	"zappy":         {match: "-x 10 -y 10 --limit 400 --processes 1", lasts: " 400 time units", alone: "-x 10 -y 10 -n ada -c 1 -f 2000", leave: "--solo", program: "serve zappy --no-record", scenario: "walk"},
	"zerozeroseven": {match: "--rounds 30", lasts: " round", alone: "--bots 1"},
}

// A tool is one row of the table. Its test ends the check, or skips it if the game does not have the tool.
type tool struct {
	name, does string
	test       func(*user)
}

var tools = []tool{
	{"demo", "plays a game, and verifies it", (*user).demo},
	{"match", "plays a starter bot over a socket, and gives scores", (*user).scores},
	{"compare", "gives a verdict on two versions", (*user).compare},
	{"tournament", "ranks three teams", (*user).tournament},
	{"serve, tap, bot", "record a game through a proxy, with the player's moves", (*user).tap},
	{"play", "shows a game in a terminal, and records it", (*user).play},
	{"info, verify, log, show, diff", "read the match", (*user).read},
	{"blame, debug", "find a change, and run backwards", (*user).debug},
	{"why", "tells why a team did not win", (*user).why},
	{"profile", "finds the starter's functions", (*user).profile},
	{"feed", "repeats every command of the starter", (*user).feed},
	{"branch", "hands a player to a program in the middle of the game", (*user).branch},
	{"export, import", "keep the players' moves through a transcript", (*user).transcript},
	{"export", "draws a picture, an animation and a page, as the window does", (*user).pictures},
	{"check", "judges the server's traffic", (*user).check},
	{"grade", "passes our own program", (*user).grade},
	{"cast", "serves the recording to a GUI", (*user).cast},
}

// TestEveryToolOnEveryGame runs the program from outside, and writes the table of docs/games.md.
func TestEveryToolOnEveryGame(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("the starter bots need python3")
	}
	names := games.Catalog().Names()
	cells := make([][]string, len(tools))
	for i := range cells {
		cells[i] = make([]string, len(names))
	}
	t.Run("games", func(t *testing.T) {
		for column, name := range names {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				u := newUser(t, name)
				for row, tool := range tools {
					t.Run(strings.ReplaceAll(tool.name, ", ", "-"), func(t *testing.T) {
						u.T, cells[row][column] = t, "no"
						tool.test(u)
						cells[row][column] = "yes"
					})
				}
			})
		}
	})
	if t.Failed() || slices.ContainsFunc(cells, func(row []string) bool { return slices.Contains(row, "") }) {
		return // Some did not run.
	}
	text := "# Games and tools\n\n<!-- Made from the conformance tests by `make docs`. -->\n\n" +
		"For each \"yes\", a test has run the `rewind` program on that game, over real sockets, and has checked the result.\n" +
		"For each \"no\", it has checked that the program says so.\n\n" +
		"| command | what the test saw it do | " + strings.Join(names, " | ") + " |\n|---|---|" + strings.Repeat("---|", len(names)) + "\n"
	for i, tool := range tools {
		text += fmt.Sprintf("| `%s` | %s | %s |\n", strings.ReplaceAll(tool.name, ", ", "`, `"), tool.does, strings.Join(cells[i], " | "))
	}
	compareFile(t, "docs/games.md", text)
}

func (u *user) demo() {
	u.run("demo %s --no-gui --seed 1 -o demo.rwd", u.game)
	if verdict, err := u.open("demo.rwd").Verify(u.Context()); err != nil || verdict.Divergence != nil || verdict.Steps < 10 {
		u.Errorf("got %+v, %v", verdict, err)
	}
}

func (u *user) scores() { u.expect(u.result, `"score"`, `"mine"`) }

func (u *user) compare() {
	u.expect(u.run("compare %s %s --old builtin --new builtin --games 2 --keep 0 --json", u.game, samples[u.game].match), `"cannot-tell"`)
}

func (u *user) tournament() {
	var result struct{ Games, Standings []json.RawMessage }
	out := u.run("tournament %s %s --team a=builtin --team b=builtin --team 'c=%s' --seeds 1 -o cup --json", u.game, samples[u.game].match, u.starter)
	if check(u.T, json.Unmarshal([]byte(out), &result)); len(result.Games) != 6 || len(result.Standings) != 3 {
		u.Errorf("got %s", out)
	}
}

func (u *user) tap() {
	server, stopServer := u.listen("serve %s -p 0 --seed 1 --record served.rwd %s", u.game, samples[u.game].alone)
	proxy, stopTap := u.listen("tap --game %s --server 127.0.0.1:%s -o tapped.rwd", u.game, server)
	bot := u.command("bot %s -h 127.0.0.1 -p %s -n ada --seed 1 %s", u.game, proxy, samples[u.game].leave)
	check(u.T, bot.Start())
	zappytest.Await(u.T, "the bot's moves", func() bool { return u.lastTurn("tapped.rwd", "ada") >= 2 })
	stopServer()
	_ = bot.Wait() // It may mind that the server has gone.
	stopTap()
	if served, tapped := u.lastTurn("served.rwd", "ada"), u.lastTurn("tapped.rwd", "ada"); served < 2 || tapped < 2 {
		u.Errorf("the bot played until turn %d, but the tap saw it until %d", served, tapped)
	}
}

func (u *user) play() {
	if !strings.Contains(u.run("play --help"), "\n  "+u.game+" ") {
		u.runOrLack("is not played in the terminal", "play %s", u.game)
	}
	terminal, inside, err := process.OpenTerminal(80, 24)
	if errors.Is(err, errors.ErrUnsupported) {
		return
	}
	check(u.T, err)
	defer terminal.Close()
	cmd := u.command("play %s --record played.rwd -n ada %s", u.game, samples[u.game].play)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = inside, inside, inside, append(cmd.Env, "TERM=xterm")
	check(u.T, errors.Join(cmd.Start(), inside.Close()))
	screen, chunk := "", make([]byte, 4096)
	for left := false; err == nil; {
		var n int
		n, err = terminal.Read(chunk)
		if screen += string(chunk[:n]); !left && strings.Contains(screen, "\x1b[?25l") && len(screen) > 300 {
			_, err = terminal.WriteString("\x03")
			left = true
		}
	}
	if err := cmd.Wait(); err != nil || u.open("played.rwd").Last() < 2 {
		u.Errorf("it ended with %v, and showed %q", err, screen)
	}
}

func (u *user) read() {
	u.expect(u.run("info game.rwd"), u.game, samples[u.game].lasts)
	u.run("verify game.rwd")
	u.expect(u.run("log game.rwd --player %d", u.player), fmt.Sprint("#", u.player))
	u.expect(u.run("show game.rwd --players --at step:%d", u.commands[1]), "mine")
	out, _ := u.command("diff game.rwd --from step:%d", u.commands[0]).Output() // It exits with 1 for a difference.
	u.expect(string(out), "players.")
}

func (u *user) debug() {
	u.expect(u.run("blame game.rwd players.%d", u.player), "step:")
	cmd := u.command("debug game.rwd")
	cmd.Stdin = strings.NewReader(fmt.Sprintf("goto end\nwatch players.%d\nrc\n", u.player))
	out, err := cmd.CombinedOutput()
	check(u.T, err)
	u.expect(string(out), fmt.Sprintf("players.%d.", u.player))
}

func (u *user) why() { u.expect(u.run("why game.rwd"), " did not win: ") }

func (u *user) profile() { u.expect(u.run("profile game.rwd --team mine"), u.game+".py") }

func (u *user) feed() { u.run("feed game.rwd --player %d -- %s", u.player, u.starter) }

// branch hands the starter's seat to our bot, which plays in another way.
func (u *user) branch() {
	at, end := u.commands[len(u.commands)/3], u.open("game.rwd").Cursor()
	check(u.T, end.Go(replay.End()))
	u.run("branch game.rwd --at step:%d --player %d --fresh --clock lockstep --limit %d -o branch.rwd -- rewind bot %s -h {host} -p {port} -n mine --seed 2 %s",
		at, u.player, end.Turn(), u.game, samples[u.game].leave)
	sent := func(name string) (messages []string) {
		for c := u.open(name).Cursor(); c.Next(); {
			if in := c.Step().Input; c.At() > at && in.Kind == game.Message && c.Machine().Client(in.Conn).Player == u.player {
				messages = append(messages, string(in.Data))
			}
		}
		return messages
	}
	if old, fresh := sent("game.rwd"), sent("branch.rwd"); len(fresh) == 0 || len(fresh) >= len(old) && slices.Equal(fresh[:len(old)], old) {
		u.Errorf("after the fork, the player sent %.300q, and in the old game %.300q", fresh, old)
	}
}

func (u *user) transcript() {
	u.run("export game.rwd -o game.tsv")
	u.run("import game.tsv -o imported.rwd")
	if played, imported := u.lastTurn("game.rwd", "mine"), u.lastTurn("imported.rwd", "mine"); imported < played*9/10 || imported == 0 {
		u.Errorf("the starter played until turn %d, but in the import only until %d", played, imported)
	}
	u.expect(u.run("why imported.rwd"), " did not win: ")
}

func (u *user) pictures() {
	for _, name := range []string{"x.png", "x.gif", "x.html"} {
		u.run("export game.rwd -o %s --size 320x240 --to step:%d", name, u.commands[2])
		file, err := os.Open(filepath.Join(u.dir, name))
		check(u.T, err)
		defer file.Close()
		if size, _, err := image.DecodeConfig(file); name != "x.html" && (err != nil || size.Width != 320) {
			u.Errorf("%s is %+v: %v", name, size, err)
		}
	}
}

func (u *user) check() { u.expect(u.runOrLack("has no compliance rules", "check game.rwd"), " 0 fail") }

func (u *user) grade() {
	sample := samples[u.game]
	check(u.T, os.Mkdir(filepath.Join(u.dir, "ada"), 0o777))
	check(u.T, os.WriteFile(filepath.Join(u.dir, "ada", "program"), []byte("#!/bin/sh\nexec rewind "+sample.program+` "$@"`), 0o777))
	out := u.runOrLack("cannot be graded", "grade --game %s ada/program --only=%s -o marks", u.game, sample.scenario)
	u.expect(out, " 0 fail", "\npass ")
}

func (u *user) cast() {
	if u.game != games.Catalog().Default() {
		u.runOrLack("cast", "cast game.rwd -p 0")
	}
	port, stop := u.listen("cast game.rwd -p 0")
	defer stop()
	conn, err := net.Dial("tcp", "127.0.0.1:"+port)
	check(u.T, err)
	defer conn.Close()
	fmt.Fprintln(conn, u.open("game.rwd").Game().Info().Spectate)
	for lines := bufio.NewScanner(conn); !strings.Contains(lines.Text(), "mine"); {
		if !lines.Scan() {
			u.Fatal("the GUI was not told of the team")
		}
	}
}

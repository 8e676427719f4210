package play

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"io"
	"net"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"go.uber.org/goleak"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/internal/term/screen"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func program(t *testing.T, name string, flags ...string) (game.Game, func(screen.Host) error) {
	t.Helper()
	g, err := games.Catalog().Find(name)
	must(t, err)
	playable, _ := g.(screen.TerminalGame)
	fs := flag.NewFlagSet(name, flag.ContinueOnError)
	run := playable.PlayFlags(fs)
	must(t, fs.Parse(flags))
	return g, run
}

// A puppeteer is a host with a terminal of 80x24, whose screen a test drives.
type puppeteer struct {
	*runner

	drive func(*model)
}

func (puppeteer) Size() (width, height int) { return 80, 24 }

func (p puppeteer) Show(t screen.Table, s screen.Screen) error {
	link, err := p.join(t, s)
	if err != nil {
		return err
	}
	m := &model{host: p.runner, link: link, screen: s, width: 80, height: 24}
	m.updateGame()
	p.drive(m)
	defer s.Farewell(p.setup.Out)
	return errors.Join(m.err, link.Leave())
}

// perform plays a game's screen, and returns what stays on the terminal.
func perform(t *testing.T, name, typed string, flags []string, drive func(*model)) string {
	t.Helper()
	g, run := program(t, name, flags...)
	var out strings.Builder
	must(t, Run(t.Context(), Options{Game: g, Name: "ada", In: strings.NewReader(typed), Out: &out, Err: &out}, func(h screen.Host) error {
		own, _ := h.(*runner)
		own.setup.Keyboard, own.setup.Display = true, true
		return run(puppeteer{own, drive})
	}))
	return out.String()
}

func press(m *model, keys ...rune) {
	for _, key := range keys {
		m.Update(tea.KeyPressMsg{Code: key})
	}
}

func shows(t *testing.T, m *model, want string) {
	t.Helper()
	if got := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(m.View().Content, ""); !strings.Contains(got, want) {
		t.Errorf("the screen lacks %q:\n%s", want, got)
	}
}

func TestGammaAtOneKeyboard(t *testing.T) {
	got := perform(t, "gamma", "I 81 2 2 1\nI 3 2 10 1\n", []string{"--plain"}, func(m *model) {
		press(m, tea.KeyLeft, tea.KeySpace, tea.KeySpace, 'x')
		shows(t, m, " .  .  .\n 1  .  .\nPlayer 2  busy 0  free 5  golden yes")
		press(m, 'g', 'c', tea.KeyUp, tea.KeyUp, tea.KeyRight, tea.KeySpace)
		if view := m.View().Content; !strings.Contains(view, "\x1b[7m 4") {
			t.Errorf("the whole cell is not in reverse video: %q", view)
		}
		m.Update(tea.WindowSizeMsg{Width: 30, Height: 24})
		shows(t, m, "too small")
		m.Update(tea.KeyPressMsg{Code: 'd', Mod: tea.ModCtrl})
	})
	if !strings.HasPrefix(got, "ERROR 1\n .  4  .\n 2  .  .\nPlayer 1: 0\nPlayer 2: 1\n") || !strings.HasSuffix(got, "Player 10: 0\nPlayers 2, 4 share the win.\n") {
		t.Errorf("the terminal is left with:\n%s", got)
	}
}

func TestGammaAgainstABotToTheEnd(t *testing.T) {
	got := perform(t, "gamma", "", []string{"--bots", "1", "--width", "1", "--height", "1"}, func(m *model) {
		press(m, tea.KeySpace, 'g')
	})
	if want := "1\nPlayer 1: 1\nPlayer 2 (bot1): 0\nPlayer 1 wins.\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGammaGivesAHintAxesAndScores(t *testing.T) {
	got := perform(t, "gamma", "I 3 2 2 1\n", nil, func(m *model) {
		press(m, tea.KeySpace)
		shows(t, m, "1 | .  .  . \n0 | 1  .  . \n    0  1  2\n")
		shows(t, m, "Fields:  Player 1: 1  Player 2: 0")
	})
	if !strings.HasPrefix(got, "Type a line that starts a game") {
		t.Errorf("there is no hint in:\n%s", got)
	}
}

func TestGal4XyShowsTheNewsBesideTheMap(t *testing.T) {
	typeLine := func(m *model, line string) { press(m, append([]rune(line), tea.KeyEnter)...) }
	got := perform(t, "gal4xy", "", []string{"--economy", "--manual-build", "--ship-types", "--players", "8", "--turns", "2"}, func(m *model) {
		shows(t, m, "Goal: take every enemy planet.")
		press(m, '?')
		shows(t, m, "Press any key to go back.")
		press(m, 'x')
		home := regexp.MustCompile(`home is (\(\d,\d\))`).FindStringSubmatch(m.View().Content)[1]
		typeLine(m, "1 scout from "+home+" to (9,9)")
		shows(t, m, "You sent 1 scout from "+home+" to (9,9).")
		press(m, tea.KeyLeft, tea.KeyDown, tea.KeySpace)
		shows(t, m, "1 settler on the way")
		press(m, tea.KeySpace)
		shows(t, m, "You have no more ships to send.")
		typeLine(m, "t")
		shows(t, m, "Turn 2 of 2")
		shows(t, m, "You found ")
		typeLine(m, "t")
	})
	if !strings.Contains(got, " in turn ") {
		t.Errorf("the outcome is not left on the terminal:\n%s", got)
	}
}

func TestPlayEndsWhenTheTerminalIsGone(t *testing.T) {
	perform(t, "gamma", "I 2 2 2 1\n", nil, func(m *model) {
		if m.Update(tick{}); !m.over { // The puppeteer's input is no terminal.
			t.Error("play goes on")
		}
	})
}

func TestZerozerosevenOffersOnlyWhatIsAllowed(t *testing.T) {
	flags := []string{"--bots", "2", "--style", "remembering", "--pause", "0s", "--countdown", "0s", "--window", "24h"}
	got := perform(t, "zerozeroseven", "", flags, func(m *model) {
		shows(t, m, "Press Enter")
		press(m, tea.KeyEnter, '1')
		shows(t, m, "Your gun is empty.")
		shows(t, m, " 2   bot3 ")
		press(m, tea.KeySpace)
		shows(t, m, "Your choice: ▲ shield")
		m.Update(tea.KeyPressMsg{Code: 'c', Mod: tea.ModCtrl})
		if !m.over {
			t.Error("Ctrl-C does not end play")
		}
	})
	if got != "You left in round 1.\n" {
		t.Errorf("got %q", got)
	}
}

// serve hosts a game of Gal4Xy in which a bot has the first seat.
func serve(t *testing.T, g game.Game) (address string) {
	t.Helper()
	settings, err := game.Configure(g, "--timeout", "0s")
	must(t, err)
	engine, err := server.New(server.Config{Game: g, Settings: settings, Seed: 1})
	must(t, err)
	bot, err := ai.New("gal4xy", ai.Options{})
	must(t, err)
	engine.Join(bot)
	must(t, engine.Apply(0, game.Input{}))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		_, _ = engine.Serve(t.Context(), listener, server.ServeOptions{}) // The test's end interrupts it.
	}()
	t.Cleanup(func() {
		<-stopped
		must(t, engine.Close())
	})
	return listener.Addr().String()
}

func TestAConsoleOnAServerIsRecordedAsItsOwnView(t *testing.T) {
	g, run := program(t, "gal4xy")
	var out, capture bytes.Buffer
	o := Options{Game: g, Name: "ada", Address: serve(t, g), In: strings.NewReader("c\nt\nt\n"), Out: &out, Err: &out}
	_, stranger := program(t, "gal4xy", "--key", "1")
	if err := Run(t.Context(), Options{Game: g, Address: o.Address, In: strings.NewReader(""), Out: io.Discard}, stranger); err == nil ||
		!strings.Contains(err.Error(), "no seat has that key") {
		t.Errorf("a wrong key gets %v", err)
	}
	o.Record = func(h record.Header) (*record.Writer, error) { return record.NewWriter(&capture, h), nil }
	must(t, Run(t.Context(), o, run))
	for _, want := range []string{"You have seat 2 of 2", "Refused: the cheat view is only for solo games", "Turn 3"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the console lacks %q:\n%s", want, &out)
		}
	}
	rec, err := replay.New(bytes.NewReader(capture.Bytes()), games.Catalog())
	must(t, err)
	defer rec.Close()
	c := rec.Cursor()
	must(t, c.Go(replay.End()))
	state := c.Machine().State()
	if own, other := game.Resolve(state, "players.2.home").Value(), game.Resolve(state, "players.1.home").Value(); own.Kind != game.Text || other.Kind != game.Absent {
		t.Errorf("the capture has the homes %v and %v", own, other)
	}
}

func TestAnswersComeBeforeMoreInputAndAnInterruptEndsTheWait(t *testing.T) {
	for _, c := range []struct{ name, line, answer string }{{"gamma", "B 1 1 1 1\n", "OK 1"}, {"gal4xy", "f\n", "Fleet at"}} {
		g, run := program(t, c.name)
		in, typist := io.Pipe()
		reader, out := io.Pipe()
		ctx, interrupt := context.WithCancel(t.Context())
		done := make(chan error)
		go func() { done <- Run(ctx, Options{Game: g, Name: "ada", In: in, Out: out, Err: out}, run) }()
		go func() { _, _ = io.WriteString(typist, c.line) }() // A failure shows as a missing answer.
		for heard, buf := "", make([]byte, 64<<10); !strings.Contains(heard, c.answer); {
			n, err := reader.Read(buf)
			must(t, err)
			heard += string(buf[:n])
		}
		interrupt()
		must(t, reader.Close())
		if err := <-done; err == nil {
			t.Errorf("%s was not interrupted", c.name)
		}
		must(t, typist.Close())
	}
}

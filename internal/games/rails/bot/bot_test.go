package bot_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails"
	bot "example.com/rewind/internal/games/rails/bot"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/server"
)

// A tally sums up games of 500 ticks between planners.
type tally struct {
	towns, alive, topLevel int // Alive: never without people.
	peopled                int // At the end.
	crashes, refusals      int
	rating                 int
}

func (s tally) String() string {
	return fmt.Sprintf("%d towns: %d never died, %d peopled at the end, %d at level 3, mean rating %d; %d crashes, %d refusals",
		s.towns, s.alive, s.peopled, s.topLevel, s.rating/s.towns, s.crashes, s.refusals)
}

func playGames(t *testing.T, seeds, players int, args ...string) (s tally) {
	t.Helper()
	settings, err := game.Configure(rails.Game{}, append(args, "--turns", "500", "--players", strconv.Itoa(players))...)
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(seeds) {
		dead := map[game.Player]bool{}
		engine, err := server.New(server.Config{
			Game: rails.Game{}, Settings: settings, Seed: seed,
			Watch: func(_ game.Time, _ game.Input, out *game.Output) { s.count(out.Events, dead) },
		})
		if err != nil {
			t.Fatal(err)
		}
		for i := range uint64(players) {
			engine.Join(bot.New(bot.Options{Name: fmt.Sprint("bot", i), Seed: seed*8 + i}))
		}
		if result, err := engine.Run(context.Background()); err != nil || result.Turn != 500 {
			t.Fatalf("seed %d: the game stopped at tick %d: %v", seed, result.Turn, err)
		}
		room := engine.Machine().(rules.Viewer).Room()
		for seat := range room.Seats {
			if s.rating += room.Rating(seat); room.Home(seat).Level == wire.MaxLevel {
				s.topLevel++
			}
			if room.Home(seat).Population > 0 {
				s.peopled++
			}
		}
		s.towns, s.alive = s.towns+players, s.alive+players-len(dead)
		engine.Close()
	}
	return s
}

func (s *tally) count(events []game.Event, dead map[game.Player]bool) {
	for _, e := range events {
		switch e.Kind {
		case rules.EventCrash:
			s.crashes++
		case rules.EventMoveRefused, rules.EventUpgradeRefused:
			s.refusals++
		case rules.EventFamine, rules.EventKilled:
			if e.Args[1] == 0 {
				dead[e.Player] = true
			}
		}
	}
}

// seeds is a few, or with REWIND_SOAK=1 the full number.
func seeds(few, full int) int {
	if os.Getenv("REWIND_SOAK") != "" {
		return full
	}
	return few
}

func TestTournamentMapSoak(t *testing.T) {
	path := testkit.Path(t, "rails/maps/map04.yaml")
	for _, dialect := range []string{"contest", "final"} {
		for _, players := range []int{1, 4} {
			s := playGames(t, seeds(1, 200/players), players, "--dialect", dialect, "--map", path)
			t.Logf("%s, %d players: %v", dialect, players, s)
			if 100*s.alive < 98*s.towns || 100*s.topLevel < 98*s.towns || s.crashes > s.towns/10 || s.refusals > 0 {
				t.Errorf("%s, %d players: %v", dialect, players, s)
			}
		}
	}
}

// In classic, refugees empty one town in eight before any train can be back
// from a market, and two trains cannot fetch food and armor at once.
func TestTournamentMapInClassicSoak(t *testing.T) {
	path := testkit.Path(t, "rails/maps/map04.yaml")
	s := playGames(t, seeds(2, 200), 1, "--map", path)
	t.Logf("2 trains: %v", s)
	if 100*s.peopled < 90*s.towns || s.topLevel < s.towns || s.crashes+s.refusals > 0 {
		t.Errorf("2 trains: %v", s)
	}
	s = playGames(t, seeds(2, 200), 1, "--map", path, "--trains", "8")
	t.Logf("8 trains: %v", s)
	if 100*s.alive < 80*s.towns || s.peopled < s.towns || s.topLevel < s.towns || s.crashes+s.refusals > 0 {
		t.Errorf("8 trains: %v", s)
	}
}

func TestBotLearnsTheOddsOfItsServer(t *testing.T) {
	s := playGames(t, 2, 1, "--dialect", "contest", "--trains", "4", "--event", "refugees=30")
	if s.alive < s.towns || s.topLevel < s.towns {
		t.Error(s)
	}
}

func TestDefaultMapSoak(t *testing.T) {
	for _, dialect := range []string{"classic", "contest", "final"} {
		s := playGames(t, seeds(2, 200), 1, "--dialect", dialect)
		t.Logf("%s: %v", dialect, s)
		// Classic has two trains, and now and then refugees outrun them.
		if deaths := s.towns - s.alive; deaths > 0 && (dialect != "classic" || deaths > s.towns/50) || s.topLevel < s.towns || s.crashes+s.refusals > 0 {
			t.Errorf("%s: %v", dialect, s)
		}
	}
}

func TestOwnTrainsNeverCrashOnAnyMap(t *testing.T) {
	for _, name := range []string{"wheel", "yard", "random:7:2", "testdata/spurs.yaml"} {
		for _, dialect := range []string{"classic", "final"} {
			s := playGames(t, 1, 1, "--dialect", dialect, "--map", name, "--trains", "4")
			if s.crashes+s.refusals > 0 || s.topLevel == 0 {
				t.Errorf("%s, %s: %v", name, dialect, s)
			}
		}
	}
}

func TestPlannersKeepClearOfEachOther(t *testing.T) {
	for _, dialect := range []string{"classic", "contest"} {
		if s := playGames(t, 1, 2, "--dialect", dialect, "--map", "wheel", "--trains", "3"); s.crashes > 1 || s.topLevel < 2 {
			t.Errorf("%s: %v", dialect, s)
		}
	}
}

// A script is a link that keeps what a bot does.
type script struct {
	sent   [][]byte
	closed bool
}

func (s *script) Send(msg []byte) { s.sent = append(s.sent, bytes.Clone(msg)) }
func (s *script) Close()          { s.closed = true }
func (s *script) Spawn(game.Bot)  {}

func TestRefusedLoginIsAnError(t *testing.T) {
	for dialect, want := range map[wire.Dialect]string{wire.Final: "the game is full", wire.Classic: "result 5: the name may have another key"} {
		b, link := bot.New(bot.Options{Name: "ada"}), new(script)
		b.Start(link)
		b.Hear(dialect.AppendRefusal(nil, wire.Denied, "the game is full"), link)
		if !link.closed || b.Err() == nil || !strings.Contains(b.Err().Error(), want) {
			t.Errorf("%s: closed %v with error %v", dialect, link.closed, b.Err())
		}
	}
}

// The course's server handles one request for each read, so a second one would wait for ever.
func TestBotSendsOneRequestAtATime(t *testing.T) {
	for _, random := range []bool{false, true} {
		settings, err := game.Configure(rails.Game{}, "--dialect", "final", "--turns", "20")
		if err != nil {
			t.Fatal(err)
		}
		b := &counted{Bot: bot.New(bot.Options{Name: "ada", Random: random})}
		if _, err := server.Play(t.Context(), server.Config{Game: rails.Game{}, Settings: settings}, b); err != nil {
			t.Fatal(err)
		}
		if b.most != 1 || b.sent < 50 {
			t.Errorf("of %d requests, %d were unanswered at one time", b.sent, b.most)
		}
	}
}

// A counted bot counts its requests, and the most that were unanswered at one time.
type counted struct {
	game.Bot
	game.Link
	sent, heard, most int
}

func (c *counted) Start(link game.Link) {
	c.Link = link
	c.Bot.Start(c)
}

func (c *counted) Hear(msg []byte, _ game.Link) {
	c.heard++
	c.Bot.Hear(msg, c)
}

func (c *counted) Send(msg []byte) {
	c.sent++
	c.most = max(c.most, c.sent-c.heard)
	c.Link.Send(msg)
}

// FuzzHear gives a bot a real login and then any graph and any layer 1.
func FuzzHear(f *testing.F) {
	stored, _ := game.Configure(rails.Game{}, "--map", "yard", "--dialect", "contest", "--trains", "2")
	settings, _ := rules.Parse(stored)
	room := rules.NewRoom(settings)
	room.Join(rules.Seat{ID: "a", Name: "ada"}, 2)
	room.Join(rules.Seat{ID: "b", Name: "bob"}, 2)
	login := wire.Contest.AppendPlayer(nil, &wire.Player{ID: "a", Name: "ada", Town: room.Posts[0].Post})
	f.Add(wire.Contest.AppendGraph(nil, settings.Map), room.AppendSituation(nil))
	f.Fuzz(func(_ *testing.T, graph, situation []byte) {
		for _, random := range []bool{false, true} {
			b, link := bot.New(bot.Options{Name: "ada", Random: random}), new(script)
			b.Start(link)
			b.Hear(login, link)
			b.Hear(graph, link)
			for i := 0; i < 30 && !link.closed; i++ {
				b.Hear(situation, link)
			}
		}
	})
}

package bot_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy"
	"example.com/rewind/internal/games/gal4xy/bot"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/server"
)

// A simple opponent leaves some ships on each planet, sends a fixed number to each
// enemy planet, and one to each unexplored sector.
type simple struct {
	wire.Chart

	keep, attack int
	exploreFirst bool
	dice         *rand.Rand
}

var simpleOpponents = map[string]simple{
	"scatter":  {attack: 1},
	"pairs":    {attack: 2},
	"fists":    {attack: 4},
	"explorer": {attack: 2, exploreFirst: true},
	"turtle":   {attack: 2, keep: 1},
}

func (*simple) Start(link game.Link) { link.Send([]byte("join rival")) }

func (s *simple) Hear(msg []byte, link game.Link) {
	switch s.Chart.Hear(msg).Word(0) {
	case wire.Over:
		link.Close()
	case wire.Turn:
		var ships, hidden, enemies []wire.Sector
		for _, n := range s.dice.Perm(wire.Sectors) {
			at, spare := wire.Sector(n), s.Fleets[n].Total()
			switch {
			case !s.Explored(at):
				hidden = append(hidden, at)
			case s.Owner(at) == s.Me && s.Turn > 12:
				spare = max(spare-s.keep, 0)
			case s.Owner(at) != 0 && s.Owner(at) != s.Me:
				enemies = append(enemies, slices.Repeat([]wire.Sector{at}, s.attack)...)
			}
			ships = append(ships, slices.Repeat([]wire.Sector{at}, spare)...)
		}
		attacks := enemies[:min(len(enemies), len(ships)/s.attack*s.attack)]
		targets := slices.Concat(attacks, hidden, slices.Repeat(enemies, len(ships)))
		if s.exploreFirst {
			targets = slices.Concat(hidden, slices.Repeat(enemies, len(ships)))
		}
		for i, from := range ships[:min(len(ships), len(targets))] {
			link.Send(fmt.Appendf(nil, "move %s %s 1", from.Words(), targets[i].Words()))
		}
		link.Send([]byte(wire.End))
	}
}

// wins counts the games that the expert wins. Each galaxy is played from both seats.
func wins(t *testing.T, rival string, games uint64, flags ...string) (won uint64) {
	t.Helper()
	settings, err := game.Configure(gal4xy.Game{}, flags...)
	if err != nil {
		t.Fatal(err)
	}
	for n := range games {
		bots := []game.Bot{bot.New("expert", "", bot.Expert, n), bot.New("rival", "", rival, n+games)}
		if s, ok := simpleOpponents[rival]; ok {
			s.dice = rand.New(rand.NewPCG(n, 1))
			bots[1] = &s
		}
		if n%2 == 1 {
			slices.Reverse(bots)
		}
		result, err := server.Play(t.Context(), server.Config{Game: gal4xy.Game{}, Settings: settings, Seed: 5000 + n/2}, bots...)
		if err != nil {
			t.Fatal(err)
		}
		if result.Winner == "expert" {
			won++
		}
	}
	return won
}

func TestTheExpertBeatsManyKindsOfOpponentSoak(t *testing.T) {
	if os.Getenv("REWIND_SOAK") == "" {
		t.Skip("luck decides many games, so this needs thousands of them: set REWIND_SOAK")
	}
	const games = 200
	rivals := []string{
		"scatter", "pairs", "fists", "explorer", "turtle", bot.Dumb, bot.Average, bot.Smart,
		bot.Smart + " --economy", bot.Smart + " --ship-types",
	}
	var total uint64
	for _, rival := range rivals {
		words := strings.Fields(rival)
		won := wins(t, words[0], games, words[1:]...)
		t.Logf("it beats %s in %d of %d games", rival, won, games)
		total += won
	}
	if total*100 < 55*games*uint64(len(rivals)) {
		t.Error("that is less than 55% in all")
	}
}

type orders struct {
	game.Link

	sent map[string]int // Ships, by target.
}

func (o *orders) Send(msg []byte) {
	if l := wire.ParseLine(string(msg)); l.Word(0) == wire.Move {
		o.sent[l.At(3).Key()] += l.Int(5)
	}
}

// A planet builds before the battles, so one ship cannot take it in a turn in which it builds.
func TestTheExpertCountsTheShipsThatALostPlanetBuilds(t *testing.T) {
	var lines []string
	position := func(row string, rest ...string) {
		lines = append(lines, "position", "map 0 "+row)
		for y := 1; y < wire.Size; y++ {
			lines = append(lines, fmt.Sprintf("map %d ..........", y))
		}
		lines = append(lines, rest...)
	}
	lines = append(lines, "gal4xy 2 200", "seat 1 1")
	position("111.......", "planet 0 0 1000 0 auto ship", "planet 0 1 600 0 auto ship", "planet 0 2 100 0 auto ship", "turn 1 0", "lost 0 0", "lost 0 1")
	position("221.......", "planet 0 2 100 100 auto ship", "fleet 5 5 3 ship", "turn 2 0")
	expert, link := bot.New("", "", bot.Expert, 1), &orders{sent: map[string]int{}}
	for _, line := range lines {
		expert.Hear([]byte(line), link)
	}
	if want := map[string]int{"0,0": 2, "0,1": 1}; !maps.Equal(link.sent, want) {
		t.Errorf("it sends %v, want %v", link.sent, want)
	}
}

package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/spectate"
)

// loaded dice give the same number every time, as far as the bound allows.
type loaded int

func (d loaded) Draw(_ string, bound int) int { return int(d) % bound }

// A scene is a game under way in an empty galaxy. Player n is on connection n,
// and has a home at (9,n) that earns next to nothing.
type scene struct {
	*World

	t    *testing.T
	dice game.Dice
}

func stage(t *testing.T, seats int, o wire.Options) scene {
	t.Helper()
	w := New(Settings{Options: o, Seats: seats, Turns: 200})
	w.phase, w.turn, w.due = playing, 1, game.Never
	s := scene{w, t, loaded(0)}
	for i := range w.players {
		p := &w.players[i]
		p.name, p.conn, p.home = string(rune('A'+i)), game.Conn(p.id), wire.At(9, i+1)
		s.planet(p.home, p.id, 1)
	}
	return s
}

func (s scene) planet(at wire.Sector, owner game.Player, income int) *sector {
	s.sectors[at] = sector{Planet: wire.Planet{Income: income, Builds: s.settings.Standard()}, owner: owner}
	if owner != 0 {
		s.player(owner).knows[at] = explored
	}
	return &s.sectors[at]
}

// say returns what a player is answered, but for positions.
func (s scene) say(id game.Player, line string) []string {
	var out game.Output
	s.Step(0, game.Input{Kind: game.Message, Conn: game.Conn(id), Data: []byte(line)}, s.dice, &out)
	var told []string
	for send := range out.Sends() {
		if text := string(send.Wire); send.To == game.Conn(id) && !strings.HasPrefix(text, wire.Position) {
			told = append(told, strings.TrimSpace(text))
		}
	}
	return told
}

// endTurn ends the turn for everybody, and checks player 1's notices.
func (s scene) endTurn(want ...string) {
	s.t.Helper()
	for id := game.Player(len(s.players)); id > 1; id-- {
		s.say(id, wire.End)
	}
	if diff := cmp.Diff(strings.Join(want, "\n"), strings.Join(s.say(1, wire.End)[1:], "\n")); diff != "" {
		s.t.Errorf("the notices of turn %d (-want +got):\n%s", s.turn, diff)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func plain(n int) wire.Fleet { return wire.Fleet{wire.Plain: n} }

func TestRings(t *testing.T) {
	for _, c := range []struct {
		powers       [3]int
		draw         loaded // 0 is A B C, 1 is A C B and 3 is B C A.
		winner, left int
	}{
		{[3]int{5, 3, 4}, 0, 3, 2},
		{[3]int{5, 3, 4}, 1, 2, 2},
		{[3]int{5, 3, 4}, 3, 1, 4},
		{[3]int{2, 2, 1}, 0, 3, 1},
		{[3]int{5, 3, 2}, 0, 0, 0},
	} {
		s := stage(t, 3, wire.Options{})
		s.dice = c.draw
		for i, power := range c.powers {
			s.players[i].sent[0] = plain(power)
		}
		s.endTurn(fmt.Sprintf("battle 0 0 %d 1 %d 2 %d 3 %d", c.winner, c.powers[0], c.powers[1], c.powers[2]))
		equal(t, "the fleet left", s.sectors[0].ships, plain(c.left))
	}
}

func TestNewShipsDefendAndATieKeepsThePlanet(t *testing.T) {
	s := stage(t, 2, wire.Options{})
	s.planet(0, 2, 600).Stock = 1500
	s.players[0].sent[0] = plain(2)
	s.endTurn("battle 0 0 0 1 2 2 2")
	equal(t, "the sector", s.sectors[0], sector{Planet: wire.Planet{Income: 600, Stock: 100}, owner: 2})
	equal(t, "the map", s.cell(s.player(1), 0), wire.Tied)
}

func TestADefeatRevealsThePlanetToAllButTheDumb(t *testing.T) {
	for dumb, want := range map[bool]byte{false: '2', true: wire.Unexplored} {
		s := stage(t, 2, wire.Options{})
		s.planet(0, 2, 1000).Stock = 1000
		s.players[0].sent[0], s.players[0].dumb = plain(1), dumb
		s.endTurn("battle 0 0 2 1 1 2 2")
		equal(t, "the map", s.cell(s.player(1), 0), want)
	}
}

func TestABonusGoesHomeAndBuildsAtOnce(t *testing.T) {
	for nearest, credited := range map[bool]string{false: "9 1", true: "0 2"} {
		s := stage(t, 2, wire.Options{BonusNearest: nearest})
		s.planet(wire.At(0, 2), 1, 100).Stock = 800
		s.planet(wire.At(2, 0), 1, 100) // As near, but later in sector order.
		s.sectors[s.player(1).home].Stock = 900
		s.sectors[0].bonus, s.players[0].sent[0] = 150, plain(1)
		s.endTurn("bonus 0 0 150 "+credited, "built "+credited+" 1 ship")
		equal(t, "the bonus left", s.sectors[0].bonus, 0)
	}
}

func TestAHomelessPlayerLeavesBonusesAndMayTakeANewHome(t *testing.T) {
	s := stage(t, 2, wire.Options{})
	s.sectors[wire.At(9, 1)].Stock, s.sectors[wire.At(9, 5)].bonus = 500, 50
	s.planet(wire.At(9, 7), 0, 300)
	s.players[1].sent[wire.At(9, 1)] = plain(1)
	s.players[0].sent[wire.At(9, 5)], s.players[0].sent[wire.At(9, 7)] = plain(1), plain(1)
	s.endTurn("lost 9 1", "gained 9 7 300")
	equal(t, "the home", s.player(1).home, wire.At(9, 7))
	equal(t, "the bonus", s.sectors[wire.At(9, 5)].bonus, 50)
	equal(t, "the captured stock", s.sectors[wire.At(9, 1)].Stock, 0)
}

func TestTheEliminatedGiveNoOrdersButTheirFleetsFight(t *testing.T) {
	s := stage(t, 3, wire.Options{})
	s.sectors[0].holder, s.sectors[0].ships = 2, plain(5)
	s.players[0].sent[wire.At(9, 2)] = plain(1)
	s.endTurn("gained 9 2 1", "out 2")
	equal(t, "the answer", s.say(2, "move 0 0 1 1 1")[0], "refused eliminated you are out of the game")
	s.players[0].sent[0], s.players[0].sent[wire.At(9, 3)] = plain(1), plain(1)
	s.endTurn("battle 0 0 2 1 1 2 5", "gained 9 3 1", "out 3")
	equal(t, "the status", s.Status(), game.Status{Turn: 3, Rate: 1000, Over: true, Winner: "A"})
}

func TestTheTurnLimitRanksPlanetsThenShips(t *testing.T) {
	for want, arrange := range map[string]func(scene){
		"A and B": func(scene) {},
		"B":       func(s scene) { s.players[1].sent[0] = plain(1) },
		"A":       func(s scene) { s.players[1].sent[0] = plain(9); s.planet(1, 1, 1) },
	} {
		s := stage(t, 2, wire.Options{})
		s.settings.Turns = 1
		arrange(s)
		s.endTurn()
		equal(t, "the winner", s.Status().Winner, want)
	}
}

func TestManualBuilding(t *testing.T) {
	s := stage(t, 2, wire.Options{ManualBuild: true})
	planet := s.planet(0, 1, 900)
	planet.Stock = 1200
	s.say(1, "auto 0 0")
	s.endTurn()
	equal(t, "the answer", s.say(1, "build 0 0 3")[0], "refused too-poor 3 ships would cost 3000, and there is only 2100")
	s.say(1, "build 0 0 2")
	equal(t, "the stock", planet.Stock, 100)
	s.endTurn("built 0 0 2 ship")
	s.players[1].sent[0] = plain(3)
	s.endTurn("battle 0 0 2 1 2 2 3", "lost 0 0")
	equal(t, "the captured planet", planet.Planet, wire.Planet{Income: 900})
}

func TestTheEconomyBuildsRoundThePlanetsWhileThereIsOre(t *testing.T) {
	s := stage(t, 2, wire.Options{Economy: true, BonusNearest: true})
	light, heavy := s.planet(0, 1, 100), s.planet(1, 1, 100)
	light.Ore, light.Gravity, heavy.Ore, heavy.Gravity = 1, wire.Low, 5, wire.High
	s.players[0].treasury = 3000
	s.sectors[wire.At(9, 0)].bonus, s.players[0].sent[wire.At(9, 0)] = 50, plain(1)
	s.endTurn("built 0 0 1 ship", "built 0 1 2 ship", "bonus 9 0 50 9 1")
	equal(t, "the treasury", s.players[0].treasury, 3000+201-900-2*1100+50)
	equal(t, "the ore", [3]int{light.Ore, heavy.Ore, s.sectors[wire.At(9, 1)].Ore}, [3]int{0, 3, 1})
}

func TestGeneration(t *testing.T) {
	planets := 0
	for seed := range uint64(200) {
		w := New(Settings{Seats: 8, Turns: 1, Options: wire.Options{Economy: true}})
		w.Step(0, game.Input{}, &game.SeededDice{Seed: seed}, new(game.Output))
		for _, p := range w.players {
			if home := w.sectors[p.home]; home.owner != p.id || home.Ore != 30 || home.Income%100 != 0 || home.ships != plain(1) {
				t.Fatalf("seed %d: a home is %+v", seed, home)
			}
		}
		for _, s := range w.sectors {
			if s.hasPlanet() {
				planets++
			}
			if s.hasPlanet() == (s.bonus >= 50 && s.bonus <= 250) || s.hasPlanet() && !slices.Contains([]int{15, 20, 25, 30, 35, 40}, s.Ore) {
				t.Fatalf("seed %d: a sector is %+v", seed, s)
			}
		}
	}
	if planets < 4800 || planets > 5200 {
		t.Errorf("%d of 20,000 sectors have a planet", planets)
	}
}

func TestShipTypes(t *testing.T) {
	s := stage(t, 2, wire.Options{ShipTypes: true})
	// Damage 9 takes the guard in place (6) and the one arriving (2), and stops at a raider.
	s.sectors[0].holder, s.sectors[0].ships = 1, wire.Fleet{wire.Guard: 1, wire.Raider: 1, wire.Settler: 1}
	s.players[0].sent[0], s.players[1].sent[0] = wire.Fleet{wire.Guard: 1}, wire.Fleet{wire.Raider: 1, wire.Guard: 2}
	// A scout sees around it, but settles nothing and takes no bonus there.
	s.planet(wire.At(5, 5), 0, 100)
	s.sectors[wire.At(4, 4)].bonus, s.players[0].sent[wire.At(5, 5)] = 50, wire.Fleet{wire.Scout: 1}
	s.endTurn("battle 0 0 1 1 12 2 9")
	equal(t, "the fleet left", s.sectors[0].ships, wire.Fleet{wire.Raider: 1, wire.Settler: 1})
	equal(t, "the map", string([]byte{s.cell(s.player(1), 44), s.cell(s.player(1), 55), s.cell(s.player(1), 57)}), ".o?")
	equal(t, "the answer", s.say(1, "move 0 0 5 5 1")[0], "refused bad-type name a type: scout, settler, raider or guard")
	s.say(1, "move 0 0 5 5 1 settler")
	s.say(1, "produce 9 1 scout")
	s.sectors[wire.At(9, 1)].Stock = 800
	s.endTurn("built 9 1 2 scout", "gained 5 5 100")
	equal(t, "the fleet on the new planet", s.sectors[55].ships, wire.Fleet{wire.Scout: 1})
}

func flatten(node game.Node) string {
	text := node.Value().String()
	for _, key := range node.Keys() {
		text += " (" + key + " " + flatten(node.Child(key)) + ")"
	}
	return text
}

// Whatever a player may not know can be changed without changing what they, or a spectator under fog, are shown.
func TestSecretsEnterNoView(t *testing.T) {
	s := stage(t, 2, wire.Options{Economy: true, ManualBuild: true, ShipTypes: true})
	s.settings.Fog = true
	seen, hidden, rival := s.planet(0, 2, 500), s.planet(1, 2, 500), s.player(2)
	s.players[0].knows[0], s.players[0].knows[2], s.players[0].sent[1] = explored, explored, plain(1)
	shown := func() string {
		return string(s.position(nil, s.player(1))) + flatten(s.View(1)) + flatten(s.View(spectate.Public))
	}
	before, truth := shown(), flatten(s.State())
	for name, change := range map[string]func(){
		"a seen planet's wealth": func() {
			seen.Income, seen.Ore, seen.Gravity, seen.Manual, seen.Builds = 900, 9, wire.High, true, wire.Guard
		},
		"its ships":            func() { seen.holder, seen.ships, seen.Queued = 2, plain(3), plain(1) },
		"an unexplored planet": func() { hidden.owner = 0 },
		"a fleet in the open":  func() { s.sectors[2].holder, s.sectors[2].ships = 2, plain(1) },
		"a bonus":              func() { s.sectors[2].bonus = 50 },
		"orders":               func() { rival.sent[0], rival.sent[7] = plain(2), plain(2) },
		"the rival's own":      func() { rival.home, rival.treasury, rival.knows[2] = 0, 70, explored },
	} {
		change()
		if shown() != before {
			t.Fatalf("a change of %s shows", name)
		}
		if now := flatten(s.State()); now == truth {
			t.Errorf("a change of %s is not in the state", name)
		} else {
			truth = now
		}
	}
	equal(t, "the answer", s.say(1, wire.Cheat)[0][:16], "refused no-cheat")
}

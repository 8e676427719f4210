package rules_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/rules"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

var mayhemFlags = strings.Fields("-x 3 -y 2 -n red blue -c 6 --display-eggs true --match_duration 50")

// mayhemLines are all that is said in a mayhem; each %d becomes a small number.
var mayhemLines = []string{
	"red", "blue", "red", "blue", "GRAPHIC", "Forward", "Left", "Right", "Look", "Inventory", "Connect_nbr", "Fork", "Eject",
	"Incantation", "Incantation", "Incantation", "Take food", "Take food", "Take linemate", "Set linemate", "Set food",
	"Broadcast a b", "Take x", "Fork x", "", "mct", "pin #%d", "sst 1%d0", "sst 9%d",
	"/pause", "/noFood true", "/noFood false", "/noRefill true", "/noRefill false", "/setFreq 10%d",
	"/setTile linemate 9 %d 0", "/setTile deraumere 9 %d 0", "/setTile sibur 9 %d 0", "/setLevel %d 2", "/setLevel %d 8",
	"/tp %d 0 0", "/kill 1%d", "/fork red 0 %d", "/fork blue 0 %d", "/incantate 1 %d 0", "/broadcast hi 0 0",
	"/setInventory %d food 0", "/clients", "/start",
}

// mayhem makes one random step of any kind.
func mayhem(t *table, chance game.Dice) {
	roll := func(bound int) int { return chance.Draw("", bound) }
	if then := t.now + game.Time(roll(3)*roll(200)); t.world.Due() <= then {
		t.now = max(t.now, t.world.Due())
		t.step(game.Input{})
		return
	} else if t.world.Status().Rate > 0 {
		t.now = then
	}
	line := strings.ReplaceAll(mayhemLines[roll(len(mayhemLines))], "%d", fmt.Sprint(roll(8)))
	in := game.Input{Kind: game.Message, Conn: game.Conn(1 + roll(12)), Data: []byte(line)}
	switch n := roll(200); {
	case n < 20:
		in.Kind = game.Connect
	case n < 22:
		in.Kind, in.Data = game.Disconnect, in.Data[:min(n%2, len(line))]
	case n < 24:
		in.Kind = game.Takeover
	case t.world.Setup().Paused && n < 40:
		in.Kind, in.Data = game.Console, []byte([]string{"/pause", "/start"}[n%2])
	case strings.HasPrefix(line, "/"):
		in.Kind = game.Console
	}
	t.step(in)
}

// TestRestoreContinuesIdenticallySoak plays a world beside a twin that is rebuilt from a
// snapshot at every step, and beside a mute one; and holds the events to the state.
func TestRestoreContinuesIdenticallySoak(t *testing.T) {
	seeds := 4
	if os.Getenv("REWIND_SOAK") != "" {
		seeds = 200
	}
	kinds := map[string]bool{}
	for seed := range uint64(seeds) {
		flags := append(slices.Clone(mayhemFlags), "--auto-start", []string{"on", "on", "off"}[seed%3])
		played, twin, mute := newTable(t, flags...), newTable(t, flags...), newTable(t, flags...)
		mute.out.Mute = true
		books := ledger{tiles: map[wire.Point]wire.Stock{}, places: map[game.Player]wire.Point{}}
		played.watch = func(in game.Input, out *game.Output) {
			for _, other := range []*table{twin, mute} {
				other.now = played.now
				other.step(in)
				if !bytes.Equal(out.Encoded(), other.out.Encoded()) || other.world.Due() != played.world.Due() ||
					!bytes.Equal(played.world.Snapshot(nil), other.world.Snapshot(nil)) {
					t.Fatalf("seed %d, time %d: the worlds part at %v %q", seed, played.now, in.Kind, in.Data)
				}
			}
			if !slices.Equal(out.Events, twin.out.Events) {
				t.Fatalf("seed %d: %s", seed, cmp.Diff(out.Events, twin.out.Events))
			}
			if err := twin.world.Restore(played.world.Snapshot(nil)); err != nil {
				t.Fatalf("seed %d, time %d: %v", seed, played.now, err)
			}
			for _, e := range out.Events {
				kinds[e.Kind] = true
				books.enter(e)
			}
			if err := books.audit(played.world); err != nil {
				t.Fatalf("seed %d, time %d: %v", seed, played.now, err)
			}
		}
		chance := &game.SeededDice{Seed: seed}
		for range 6000 {
			mayhem(played, chance)
		}
	}
	for _, kind := range []string{view.RitualEnd, view.RitualFailed, view.Starved, view.Pushed, view.CommandDropped, view.Speed, view.Win} {
		if !kinds[kind] {
			t.Errorf("no game had a %s", kind)
		}
	}
}

// A ledger follows tiles and positions by events alone, as package view promises that one can.
type ledger struct {
	tiles  map[wire.Point]wire.Stock
	places map[game.Player]wire.Point
}

func (l ledger) enter(e game.Event) {
	switch at := view.PointOf(e.Place); e.Kind {
	case view.Take, view.Set, view.Refill, view.Consume, view.TileSet:
		stock := l.tiles[at]
		stock[e.Args[0]] += e.Args[2]
		l.tiles[at] = stock
	case view.Join, view.Move, view.Teleport:
		l.places[e.Player] = at
	case view.Pushed:
		l.places[e.Other] = at
	case view.Starved, view.Death:
		delete(l.places, e.Player)
	}
}

func (l ledger) audit(w *rules.World) error {
	players, eggs := 0, 0
	for i := range w.Size().Area() {
		at := w.Size().Point(i)
		tile := w.Tile(at)
		if tile.Stock != l.tiles[at] || slices.Min(tile.Stock[:]) < 0 {
			return fmt.Errorf("tile %v holds %v, and events tell %v", at, tile.Stock, l.tiles[at])
		}
		for p := range w.PlayersAt(at) {
			if tile.Players--; l.places[p.ID] != at {
				return fmt.Errorf("#%d is at %v, and events tell %v", p.ID, at, l.places[p.ID])
			}
			players++
		}
		if eggs += tile.Eggs; tile.Players != 0 {
			return fmt.Errorf("tile %v miscounts its players", at)
		}
	}
	if players != len(l.places) || eggs != w.Slots(0)+w.Slots(1) {
		return fmt.Errorf("the tiles hold %d players and %d eggs", players, eggs)
	}
	return nil
}

func TestAnIdleGameSleeps(t *testing.T) {
	table := newTable(t, mayhemFlags[:9]...)
	table.input(game.Connect, 1, "")
	table.input(game.Message, 1, wire.Graphic)
	if due := table.world.Due(); due != game.Never {
		t.Errorf("with only a GUI, a timer is due at %d", due)
	}
	table.input(game.Connect, 2, "")
	table.input(game.Message, 2, "red")
	if due := table.world.Due(); due != wire.FoodUnits*wire.Unit {
		t.Errorf("with an idle player, a timer is due at %d, before its meal", due)
	}
}

func TestTheGroundHoldsItsShare(t *testing.T) {
	for side, want := range map[string]wire.Stock{
		"1":   {1, 1, 1, 1, 1, 1, 1},
		"10":  {50, 30, 15, 10, 10, 8, 5},
		"11":  {60, 36, 18, 12, 12, 9, 6},
		"200": {20000, 12000, 6000, 4000, 4000, 3200, 2000},
	} {
		table := newTable(t, "-x", side, "-y", side, "-n", "red", "-c", "1")
		table.until(0)
		var got wire.Stock
		for i := range table.world.Size().Area() {
			for r, n := range table.world.Tile(table.world.Size().Point(i)).Stock {
				got[r] += n
			}
		}
		if got != want {
			t.Errorf("side %s: got %v, want %v", side, got, want)
		}
	}
}

func TestABadSnapshotChangesNothing(t *testing.T) {
	table, chance := newTable(t, mayhemFlags...), &game.SeededDice{Seed: 1}
	for range 1500 {
		mayhem(table, chance)
	}
	good := table.world.Snapshot(nil)
	for n := range good {
		if table.world.Restore(good[:n]) == nil {
			t.Fatalf("the first %d bytes of %d were accepted", n, len(good))
		}
		if !bytes.Equal(table.world.Snapshot(nil), good) {
			t.Fatalf("refusing the first %d bytes changed the world", n)
		}
	}
}

// FuzzRestore shows that whatever Restore accepts can be played on.
func FuzzRestore(f *testing.F) {
	table, chance := newTable(f, mayhemFlags...), &game.SeededDice{Seed: 1}
	for step := range 3000 {
		if step%300 == 0 {
			f.Add(table.world.Snapshot(nil))
		}
		mayhem(table, chance)
	}
	f.Fuzz(func(t *testing.T, snapshot []byte) {
		table, chance := newTable(t, mayhemFlags...), &game.SeededDice{}
		if table.world.Restore(snapshot) != nil {
			return
		}
		table.now = table.world.Now()
		for range 200 {
			mayhem(table, chance)
		}
		if err := table.world.Restore(table.world.Snapshot(nil)); err != nil {
			t.Fatal(err)
		}
	})
}

// FuzzLines says each line as a newcomer, a player, a GUI and the console.
func FuzzLines(f *testing.F) {
	for _, line := range mayhemLines {
		f.Add(strings.ReplaceAll(line, "%d", "0"))
	}
	f.Fuzz(func(t *testing.T, line string) {
		table := newTable(t, mayhemFlags...)
		table.watch = func(_ game.Input, out *game.Output) {
			for _, e := range out.Events {
				if text := view.Describe(e); strings.ContainsAny(text, "\x1b\n\r") {
					t.Fatalf("%q is not safe on a terminal", text)
				}
			}
		}
		for i, name := range []string{"nobody", "red", wire.Graphic} {
			table.input(game.Connect, game.Conn(i+1), "")
			table.input(game.Message, game.Conn(i+1), name)
			table.input(game.Message, game.Conn(i+1), line)
		}
		table.input(game.Console, 0, line)
		table.until(400 * wire.Unit)
		if err := table.world.Restore(table.world.Snapshot(nil)); err != nil {
			t.Fatal(err)
		}
	})
}

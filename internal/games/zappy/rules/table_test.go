package rules_test

import (
	"fmt"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/rules"
	"example.com/rewind/internal/games/zappy/wire"
)

// loadedDice give set values for a purpose while they last, then seeded ones.
type loadedDice struct {
	game.SeededDice
	loaded map[string][]int
}

func (d *loadedDice) Draw(purpose string, bound int) int {
	if values := d.loaded[purpose]; len(values) > 0 {
		d.loaded[purpose] = values[1:]
		return values[0]
	}
	return d.SeededDice.Draw(purpose, bound)
}

// A table is a world that a test steps by hand.
type table struct {
	world *rules.World
	dice  loadedDice
	now   game.Time
	out   game.Output
	watch func(game.Input, *game.Output) // Or nil.
}

func configure(flags ...string) (game.Settings, error) { return game.Configure(onlyFlags{}, flags...) }

func newWorld(tb testing.TB, flags ...string) *rules.World {
	tb.Helper()
	settings, err := configure(flags...)
	if err != nil {
		tb.Fatal(err)
	}
	world, err := rules.New(settings, rules.Revision)
	if err != nil {
		tb.Fatal(err)
	}
	return world
}

func newTable(tb testing.TB, flags ...string) *table {
	tb.Helper()
	return &table{world: newWorld(tb, flags...), dice: loadedDice{loaded: map[string][]int{}}}
}

func (t *table) step(in game.Input) {
	t.out.Reset()
	t.world.Step(t.now, in, &t.dice, &t.out)
	if t.watch != nil {
		t.watch(in, &t.out)
	}
}

func (t *table) input(kind game.InputKind, conn game.Conn, data string) {
	t.until(t.now)
	t.step(game.Input{Kind: kind, Conn: conn, Data: []byte(data)})
}

// until fires the timers that are due by then.
func (t *table) until(then game.Time) {
	for t.world.Due() <= then {
		t.now = max(t.now, t.world.Due())
		t.step(game.Input{})
	}
	t.now = max(t.now, then)
}

func (t *table) setTile(at wire.Point, stock wire.Stock) {
	for r := range wire.Resources {
		if t.world.Tile(at).Stock[r] != stock[r] {
			t.input(game.Console, 0, fmt.Sprintf("/setTile %v %d %d %d", r, stock[r], at.X, at.Y))
		}
	}
}

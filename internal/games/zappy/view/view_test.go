package view_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/rules"
	"example.com/rewind/internal/games/zappy/view"
)

func leaves(node game.Node) string {
	if node.Value().Kind != game.Branch {
		return node.Value().String()
	}
	var parts []string
	for _, key := range node.Keys() {
		parts = append(parts, key+":"+leaves(node.Child(key)))
	}
	return "{" + strings.Join(parts, " ") + "}"
}

func TestNodesAreLive(t *testing.T) {
	world, err := rules.New(game.Settings(`{"width":1,"height":1,"teams":["a.b"],"slots":2,"frequency":5}`), rules.Revision)
	if err != nil {
		t.Fatal(err)
	}
	root, empty := world.State(), world.Snapshot(nil)
	food := game.Resolve(root, "players.0.inventory.food")
	var out game.Output
	dice := &game.SeededDice{}
	world.Step(0, game.Input{Kind: game.Connect, Conn: 1}, dice, &out)
	for _, line := range []string{"a.b", "Incantation", "Take  food"} {
		world.Step(64, game.Input{Kind: game.Message, Conn: 1, Data: []byte(line)}, dice, &out)
	}
	const stones = "linemate:%[1]d deraumere:%[1]d sibur:%[1]d mendiane:%[1]d phiras:%[1]d thystame:%[1]d"
	want := `{width:1 height:1 frequency:5 paused:false over:false ` +
		`teams:{a_b:{slots:1 players:1 levels:{1:1 2:0 3:0 4:0 5:0 6:0 7:0 8:0}}} ` +
		`players:{0:{team:"a.b" conn:1 level:1 x:0 y:0 facing:"east" inventory:{food:9 ` + fmt.Sprintf(stones, 0) +
		`} next_meal:127 frozen:true ritual:0 queue:{0:"Take food"}}} ` +
		`tiles:{0,0:{food:1 ` + fmt.Sprintf(stones, 1) + ` players:1 eggs:1}} eggs:{0:{team:"a.b" x:0 y:0}} ` +
		`rituals:{0:{x:0 y:0 level:1 caller:0 members:{0:0} start:1 end:301}}}`
	if got := leaves(root); got != want || food.Value() != game.Int(9) {
		t.Errorf("food is %v in\n%s\n%s", food.Value(), got, cmp.Diff(want, got))
	}
	if err := world.Restore(empty); err != nil || food.Value().Kind != game.Absent {
		t.Errorf("before the player joined, its food is %v (%v)", food.Value(), err)
	}
	for _, path := range []string{"players.x", "players.-1", "players.0.age", "tiles.1,0", "tiles.0", "tiles.0,0.gold", "width.x"} {
		if game.Resolve(root, path) != nil {
			t.Errorf("%s resolves", path)
		}
	}
}

func TestDescribeAdmitsWhatIsUnknown(t *testing.T) {
	for want, e := range map[string]game.Event{
		"#3 took 1 linemate at (?,?), leaving ?":           {Kind: view.Take, Player: 3, Args: [4]int32{1, view.Unknown}},
		"somebody began ritual 2→3 at (1,2) with 1 player": {Kind: view.RitualStart, Player: game.Nobody, Place: game.At(1, 2), Args: [4]int32{0, 2, 1}},
		"#0 died at (0,0), at level 1":                     {Kind: view.Death, Place: game.At(0, 0), Args: [4]int32{1}},
		`team "\x1b[2J" won: time is up`:                   {Kind: view.Win, Team: "\x1b[2J", Args: [4]int32{3: int32(view.TimeUp)}},
		"odd-line eht #1":                                  {Kind: "odd-line", Text: "eht #1"},
	} {
		if got := view.Describe(e); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

package rules_test

import (
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

func TestOnlyAPlayerThatGaveItsFoodAwayHasResigned(t *testing.T) {
	const giver, eater game.Conn = 1, 2
	table := newTable(t, "-x", "5", "-y", "5", "-n", "red", "-c", "2")
	say := func(conn game.Conn, line string) {
		table.step(game.Input{Kind: game.Message, Conn: conn, Data: []byte(line)})
	}
	table.step(game.Input{})
	for _, conn := range []game.Conn{giver, eater} {
		table.step(game.Input{Kind: game.Connect, Conn: conn})
		say(conn, "red")
	}
	for range wire.StartingFood {
		say(giver, "Set food")
	}
	for table.world.Client(eater).Role == game.Playing {
		given := table.world.Client(giver)
		if want := given.Role == game.Playing && !given.Waiting; given.Resigned != want || table.world.Client(eater).Resigned {
			t.Fatalf("at %d the giver is %+v and the eater %+v", table.now/wire.Unit, given, table.world.Client(eater))
		}
		table.now = table.world.Due()
		table.step(game.Input{})
	}
}

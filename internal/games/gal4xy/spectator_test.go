package gal4xy_test

import (
	"bytes"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy"
)

func TestALiveSpectatorSeesTheSectorsUnlessThereIsFog(t *testing.T) {
	for _, c := range []struct {
		flags             string
		revision, sectors int
	}{{"", 2, 100}, {"--fog", 2, 0}, {"", 1, 0}} {
		settings, err := game.Configure(gal4xy.Game{}, strings.Fields(c.flags)...)
		if err != nil {
			t.Fatal(err)
		}
		m, err := gal4xy.Game{}.New(settings, c.revision)
		if err != nil {
			t.Fatal(err)
		}
		var out game.Output
		dice := &game.SeededDice{Seed: 1}
		m.Step(0, game.Input{}, dice, &out)
		for i, hello := range []string{"GRAPHIC", "join ada", "join bob"} {
			m.Step(0, game.Input{Kind: game.Connect, Conn: game.Conn(i + 1)}, dice, &out)
			m.Step(0, game.Input{Kind: game.Message, Conn: game.Conn(i + 1), Data: []byte(hello)}, dice, &out)
		}
		if got := bytes.Count(out.Encoded(), []byte(".planet ")); got != c.sectors {
			t.Errorf("revision %d with %q: the spectator is sent %d sectors, want %d", c.revision, c.flags, got, c.sectors)
		}
	}
}

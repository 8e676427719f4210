package inspect_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/inspect"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// On a row of seven fields, ada starts with most of the ground, and bob cuts it off.
func TestTheDiagnosisTellsWhenAndHowTheLeadWasLost(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	g, err := games.Catalog().Find("gamma")
	check(err)
	settings, err := game.Configure(g, "--width", "7", "--height", "1", "--areas", "2")
	check(err)
	var file bytes.Buffer
	cfg := server.Config{Game: g, Settings: settings}
	cfg.Journal = record.NewWriter(&file, cfg.Header())
	engine, err := server.New(cfg)
	check(err)
	for i, line := range []string{"", "", "join ada", "join bob", "move 1 0", "move 0 0", "pass", "move 2 0", "pass", "move 3 0"} {
		in := game.Input{Kind: game.Message, Conn: game.Conn(1 + i%2), Data: []byte(line)}
		if line == "" {
			in.Kind = game.Connect
		}
		check(engine.Apply(0, in))
	}
	check(engine.Close())
	rec, err := replay.New(bytes.NewReader(file.Bytes()), games.Catalog())
	check(err)
	defer rec.Close()
	d, err := inspect.Diagnose(t.Context(), rec, nil)
	check(err)
	var got []string
	for _, team := range d.Teams {
		got = append(got, team.Name+": "+team.Blocker.Text)
		for _, clue := range team.Blocker.Clues {
			got = append(got, fmt.Sprint(clue.Time, " ", clue.Text))
		}
	}
	want := []string{
		"ada: it was behind from move 4 on, and the recording ends before the game does, at 1 to 3 (fields) against bob",
		"2 ada had its largest lead, 6 to 1",
		"4 the score of ada against bob went from 6:1 to 1:6",
		"4   #1 passed",
		"4   #2 took (2,0)",
		"bob: it was not behind, and the recording ends before the game does, at 3 to 1 (fields) against ada",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

package zappy_test

import (
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy"
)

func TestOnlyALineOfOneDialectNamesIt(t *testing.T) {
	const french, lower = "French", "lower-case English"
	for from, lines := range map[game.Side]map[string]string{
		game.FromClient: {"avance": french, "prend nourriture": french, "see": lower, "fork": "", "Forward": "", "": "", "hello": ""},
		game.FromServer: {
			"BIENVENUE": french, "{joueur,,}": french, "{player food,}": lower, "elevation in progress": lower,
			"{linemate 1}": "", "WELCOME": "", "[ player ]": "", "message 1, mort": "", "ok": "",
		},
	} {
		for line, want := range lines {
			if got := (zappy.Game{}).NameDialect(from, []byte(line)); got != want {
				t.Errorf("%q is named %q, want %q", line, got, want)
			}
		}
	}
}

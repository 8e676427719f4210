package rules_test

import (
	"errors"
	"flag"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/rules"
)

// onlyFlags is as much of a game as [game.Configure] needs.
type onlyFlags struct{ game.Game }

func (onlyFlags) Info() game.Info                                      { return game.Info{Name: "zappy"} }
func (onlyFlags) Flags(fs *flag.FlagSet) func() (game.Settings, error) { return rules.Flags(fs) }

func TestFlagsAsTyped(t *testing.T) {
	stored, err := configure(strings.Fields("-x 99 -n red blue -x 200 -y 1 -c 10000 --auto-start off " +
		"--display-eggs true --match_duration 10 --verbose --quirks reference --lock-speed")...)
	if err != nil {
		t.Fatal(err)
	}
	got, err := rules.Parse(stored)
	want := rules.Settings{
		Width: 200, Height: 1, Teams: []string{"red", "blue"}, Slots: 10000, Frequency: 100,
		Held: true, DisplayEggs: true, Duration: 10, Verbose: true, Quirks: true, LockSpeed: true,
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestBadFlagsNameTheirCause(t *testing.T) {
	const good = "-x 10 -y 10 -n red -c 2 "
	for flags, want := range map[string]string{
		"-y 10 -n red -c 2":              "the flag -x is missing",
		"-x 10 -y 10 -c 2":               "the flag -n is missing",
		"-x 10 -y 10 -n red":             "the flag -c is missing",
		good + "-x 10x":                  `-x: "10x" is not a whole number`,
		good + "-f 1.5":                  `-f: "1.5" is not a whole number`,
		good + "-y 201":                  "-y: Value must be between 1 and 200",
		good + "-c -1":                   "-c: Value must be between 1 and 10000",
		good + "-f 99999999999999999999": "-f: Value must be between 1 and 1000000",
		good + "--match_duration 0":      "Value must be between 10 and",
		good + "-n red":                  `two teams are named "red"`,
		good + "-n GRAPHIC":              "reserved",
		good + "-n a\x1bb":               "not one printable word",
		good + "--auto-start yes":        "expected off or on",
		good + "--quirks all":            "expected reference or none",
		good + "--game_duration 20":      "not defined",
		good + "-c 10000 -n " + alphabet: "limit of 250000 eggs",
	} {
		_, err := configure(strings.Fields(flags)...)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", flags, err, want)
		}
		if _, isRange := errors.AsType[*rules.RangeError](err); isRange != strings.Contains(want, "between") {
			t.Errorf("%s: is a range error: %v", flags, isRange)
		}
	}
}

const alphabet = "a b c d e f g h i j k l m n o p q r s t u v w x y z"

func TestStoredSettingsAreCheckedAgain(t *testing.T) {
	for _, stored := range []string{
		``, `{}`, `[1]`,
		`{"width":9999,"height":10,"teams":["a"],"slots":1,"frequency":1}`,
		`{"width":10,"height":10,"teams":["a\n"],"slots":1,"frequency":1}`,
		`{"width":10,"height":10,"teams":["a"],"slots":1,"frequency":1,"dragons":true}`,
	} {
		if _, err := rules.New(game.Settings(stored), rules.Revision); err == nil {
			t.Errorf("%s was accepted", stored)
		}
	}
}

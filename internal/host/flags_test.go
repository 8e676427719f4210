package host_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"

	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/server"
)

func parse(args string) (host.Options, error) {
	var o host.Options
	o.Declare(pflag.NewFlagSet("", pflag.ContinueOnError), host.Loopback)
	err := o.Parse(zappy.Game{}, strings.Fields(args))
	return o, err
}

func TestOwnFlagsAreToldFromTheGames(t *testing.T) {
	o, err := parse("-n seed port -seed=9 -x 5 --no-record -v --y=6 -p 0 -c 2 --clock lockstep --patience forever")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Fields("-n seed port -x 5 -v --y=6 -c 2"), o.Args); diff != "" {
		t.Error(diff)
	}
	if o.Seed != 9 || o.Port != 0 || !o.NoRecord || o.Clock != (host.Clock{Kind: host.Lockstep, Patience: -1}) {
		t.Errorf("got %+v", o)
	}
}

func TestFlagsFollowGetopt(t *testing.T) {
	for args, want := range map[string]string{
		"-p4242 -x10 -y10 -c1 -nred blue --seed 10":              "-x 10 -y 10 -c 1 -n red blue",
		"-p 04242 -vx10 -y=10 -c 1 -n a -seed=010 --":            "-v=true -x 10 -y=10 -c 1 -n a",
		"--p 4242 --x 10 -y 10 -c 1 -n 007 -verbose -seed 0xa":   "--x 10 -y 10 -c 1 -n 007 -verbose",
		"-port=004242 -x 9 -y 9 -c 1 -n a -record -x9 --seed 10": "-x 9 -y 9 -c 1 -n a",
	} {
		o, err := parse(args)
		if got := strings.Join(o.Args, " "); err != nil || got != want || o.Port != 4242 || o.Seed != 10 {
			t.Errorf("%s: got port %d, seed %d, game flags %q and error %v", args, o.Port, o.Seed, got, err)
		}
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"--seed":                   "the flag --seed needs a value",
		"--seed -1":                `--seed: "-1" is not a whole number`,
		"--seed 1 b":               `unexpected argument "b"`,
		"--clock fast":             `--clock: expected real or lockstep, found "fast"`,
		"--patience 5":             "such as 50ms or 2s, or forever",
		"--wait-for 2":             "needs --clock lockstep",
		"--record a --no-record":   "contradict",
		"--bots 10001":             "from 0 to 10000",
		"--bot-style solo":         "applies to no bot",
		"--frequency 1":            "unknown flag --frequency",
		"--no-record=maybe":        "--no-record",
		"-v stray":                 `unexpected argument "stray"`,
		"--lock-speed --seed 1 -é": "unknown flag -é",
	} {
		if _, err := parse("-x 5 -y 5 -c 1 -n a " + args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

func TestBotsAreFittedToTheSeats(t *testing.T) {
	for args, want := range map[string]string{
		"rails --bots 2":                        "one game of 3",
		"rails --bots 4":                        "one game of 4, until tick 500",
		"rails --bots 2 --players 2 --turns 9":  "one game of 2, until tick 9",
		"rails --bots 1 --players 4":            "one game of 4",
		"rails --bots 5":                        `--bots: 5 do not fit in a game of 4; map "grid" seats 4`,
		"gal4xy --turns 010":                    "2 seats, until turn 10, timeout 1m0s",
		"gamma --bots 2":                        "10x10 board, 2 seats, area limit 3",
		"gamma --bots 3":                        "--bots: 3 do not fit in a game of 2: raise --players",
		"gal4xy --bots 3 --players 3 --economy": "3 seats, until turn 200, timeout 1m0s, economy",
		"gal4xy --bots 3":                       "--bots: 3 do not fit in a game of 2: raise --players",
		"zerozeroseven --bots 3":                "clients 1, bots 3, until round 200, window 2s",
	} {
		words := strings.Fields(args)
		g, err := games.Catalog().Find(words[0])
		if err != nil {
			t.Fatal(err)
		}
		var o host.Options
		var got string
		o.Declare(pflag.NewFlagSet("", pflag.ContinueOnError), host.Loopback)
		if err := o.Parse(g, words[1:]); err != nil {
			got = err.Error()
		} else {
			got = game.DescribeSettings(g, o.Settings).Summary
		}
		if !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q, want it to end in %q", args, got, want)
		}
	}
}

func TestOverrideReplacesLists(t *testing.T) {
	got := host.Override(zappy.Game{}, strings.Fields("-n red blue -x 20 -y 20"), strings.Fields("--x=9 -n y"))
	if diff := cmp.Diff(strings.Fields("-y 20 --x=9 -n y"), got); diff != "" {
		t.Error(diff)
	}
}

// The game's share of any flags that parse must give the same settings by itself.
func FuzzParseFlags(f *testing.F) {
	f.Add("-p 1 -x 5 -y 5 -n a b --seed=3 -c 1 -v")
	f.Add("- -- --=x")
	f.Fuzz(func(t *testing.T, args string) {
		o, err := parse(args)
		if err != nil {
			return
		}
		again, err := parse(strings.Join(o.Args, " "))
		if err != nil || string(again.Settings) != string(o.Settings) {
			t.Errorf("%q gave %s, and then %s, %v", o.Args, o.Settings, again.Settings, err)
		}
	})
}

func TestBotsFillOneTeamFirstAndThenAllEvenly(t *testing.T) {
	for bots, want := range map[string][2]int64{"8": {2, 6}, "30": {15, 15}} {
		o, err := parse("-x 10 -y 10 -n a b -c 15 --bots " + bots)
		zappytest.Must(t, err)
		made, err := host.NewBots(o)
		zappytest.Must(t, err)
		joined := map[string]int64{}
		_, err = server.Play(t.Context(), server.Config{Game: o.Game, Settings: o.Settings, Limit: 1, Watch: func(_ game.Time, _ game.Input, out *game.Output) {
			for _, e := range out.Events {
				if e.Kind == "join" {
					joined[e.Team]++
				}
			}
		}}, made...)
		if got := [2]int64{joined["a"], joined["b"]}; err != nil || got != want {
			t.Errorf("of %s bots, %v joined, want %v: %v", bots, got, want, err)
		}
	}
}

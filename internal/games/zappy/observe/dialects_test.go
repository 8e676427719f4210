package observe_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/observe"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/internal/testkit/zappytest"
)

// opening has a GUI on connection 1, and #0 at (1,1) facing north on connection 2.
const opening = `
0 1 open|<WELCOME|>GRAPHIC|<msz 5 5|<sgt 100|<bct 1 1 1 1 0 0 0 0 0|<bct 1 0 0 0 0 0 0 0 0|<tna red|<enw #0 #-1 1 1
500 2 open|<WELCOME|>red|<0|<5 5
500 1 <pnw #0 1 1 1 1 red|<pin #0 1 1 9 0 0 0 0 0 0|<ebo #0
`

var dialects = []struct {
	name, lines string
	events      []string // Those after the opening.
	state       map[string]string
}{{
	name: "north is y+1, and numbers have no hash",
	lines: `600 2 >Forward
		670 1 <ppo 0 1 2 1
		670 2 <ok`,
	events: []string{"#0 moved north to (1,2)"},
	state:  map[string]string{"observer.dialect.north_up": "true"},
}, {
	name: "moves and takes are not announced",
	lines: `600 2 >Take food|>Take linemate|>Set food|>Forward|>Right|>Forward
		900 2 <ok|<ok|<ok|<ok|<ok|<ok`,
	events: []string{
		"#0 took 1 food at (1,1), leaving 0", "#0 took 1 linemate at (1,1), leaving 0", "#0 set 1 food at (1,1), making 1",
		"#0 moved north to (1,0)", "#0 turned east at (1,0)", "#0 moved east to (2,0)",
	},
	state: map[string]string{"players.0.inventory.linemate": "1"},
}, {
	name: "pic gives the new level and loses its newline, pie says ok, and no plv follows",
	lines: `600 2 >Incantation|<Elevation underway
		700 1 <pic 1 1 2 0bct 4 4 1 0 0 0 0 0 0
		3600 1 <pie 1 1 ok`,
	events: []string{
		"odd-line malformed: pic 1 1 2 0bct 4 4 1 0 0 0 0 0 0", "#0 began ritual 1→2 at (1,1) with 1 player",
		"ritual 1→2 at (1,1) succeeded for 1 player", "a ritual used 1 linemate at (1,1), leaving 0", "#0 reached level 2",
	},
	state: map[string]string{"tiles.4,4.food": "1", "observer.malformed_lines": "1"},
}, {
	name: "pie gives the level, so that 1 is a failure",
	lines: `600 1 <pic 1 1 1 #0
		3600 1 <pie 1 1 1|<pic 1 1 1 #0
		6600 1 <plv #0 2|<pie 1 1 2|<pie 1 1 0`,
	events: []string{
		"#0 began ritual 1→2 at (1,1) with 1 player", "ritual 1→2 at (1,1) failed: no reason is known", "#0 did not rise in ritual 1→2",
		"#0 began ritual 1→2 at (1,1) with 1 player", "#0 reached level 2", "ritual 1→2 at (1,1) succeeded for 1 player",
		"a ritual used 1 linemate at (1,1), leaving 0", "odd-line unexpected: pie 1 1 0",
	},
}, {
	name: "pex comes before its ppo",
	lines: `600 1 <pnw #1 1 1 2 1 red
		700 1 <pex #1|<ppo #0 2 1 1`,
	events: []string{"#1 joined team red at (1,1), facing east", "#1 ejected east at (1,1): 1 pushed, 0 destroyed", "#1 pushed #0 from (1,1) to (2,1)"},
}, {
	name: "pex has no ppo",
	lines: `600 1 <pnw #1 1 1 2 1 red
		700 1 <pex #1`,
	events: []string{"#1 joined team red at (1,1), facing east", "#1 ejected east at (1,1): 1 pushed, 0 destroyed", "#1 pushed #0 from (1,1) to (2,1)"},
}, {
	name: "a Look finds a silent refill, and a wrong Look is not believed",
	lines: `600 2 >Look|>Look
		670 2 <[player food linemate,,sibur,]
		740 2 <[food linemate,,sibur sibur,player]`,
	events: []string{"1 sibur appeared at (1,0), making 1", "#0 looked north from (1,1)", "#0 looked north from (1,1)"},
	state:  map[string]string{"tiles.0,0.food": "0", "tiles.3,3.food": "unknown"},
}, {
	name: "a ko waits for the GUI to show the move before it",
	lines: `600 2 >Forward|>Incantation
		670 2 <ok|<ko
		710 1 <ppo #0 1 0 1`,
	events: []string{"#0 moved north to (1,0)", "#0's ritual 1→2 at (1,0) was refused: stones are missing"},
}, {
	name: "a ko is placed where the player was, though the GUI has shown its next move",
	lines: `600 2 >Take sibur|>Forward
		740 1 <ppo #0 1 0 1
		750 2 <ko|<ok`,
	events: []string{"#0 moved north to (1,0)", `#0's "Take sibur" was refused: the tile has none`},
}, {
	name: "the queue has no limit",
	lines: "600 2 " + strings.Repeat(">Connect_nbr|", 12) + ">Set sibur\n" +
		"700 2 " + strings.Repeat("<0|", 12) + "<ko",
	events: append(slices.Repeat([]string{"#0 counted its team's slots: 0"}, 12), `#0's "Set sibur" was refused: the player carries none`),
}, {
	name: "the eleventh command gets ko at once",
	lines: "600 2 >Fork|" + strings.Repeat(">Connect_nbr|", 9) + ">Look|<ko\n" +
		"1020 2 <ok|<1",
	events: []string{`#0's "Look" was dropped: ten commands were already waiting`, "#0 counted its team's slots: 1"},
}, {
	name: "a command paused by another's ritual fails just after it",
	lines: `600 2 >Incantation|<Elevation underway
		600 1 <pic 1 1 1 #0
		3600 1 <plv #0 2|<pie 1 1 1
		3600 2 <Current level: 2|>Take sibur
		3665 1 <pic 1 1 2 #0 #1
		3665 2 <Elevation underway
		6665 1 <pie 1 1 0
		6665 2 <ko
		6670 2 <ko`,
	events: []string{
		"#0 began ritual 1→2 at (1,1) with 1 player", "#0 reached level 2", "ritual 1→2 at (1,1) succeeded for 1 player",
		"a ritual used 1 linemate at (1,1), leaving 0", "sighted #1 at (1,1)", "1 linemate appeared at (1,1), making 1",
		"1 deraumere appeared at (1,1), making 1", "somebody began ritual 2→3 at (1,1) with 2 players",
		"ritual 2→3 at (1,1) failed: stones are missing", "#0 did not rise in ritual 2→3", "#1 did not rise in ritual 2→3",
		`#0's "Take sibur" was refused: the tile has none`,
	},
}, {
	name: "f changes",
	lines: `1000 1 >sst 1000|<sgt 1000
		2000 1 <pic 1 1 1 #0`,
	events: []string{"f went from 100 to 1000", "#0 began ritual 1→2 at (1,1) with 1 player"},
	state:  map[string]string{"rituals.0.start": "1100"},
}, {
	name: "the GUI reconnects, and #0 has gone meanwhile",
	lines: `600 1 server-close
		900 3 open|<WELCOME|>GRAPHIC|<msz 5 5|<pnw #1 2 2 1 3 red|<enw #4 #1 0 0|<ppo #1 2 1 1`,
	events: []string{"sighted #1 at (2,2)", "#0 died at (1,1), at level 1", "#1 moved north to (2,1)"},
	state:  map[string]string{"teams.red.slots": "1"},
}, {
	name: "nonsense is counted and changes nothing",
	lines: `600 1 <hello|<ppo #0 9 9 1|<ppo #0 x 1 1|<bct 1 1 -5 0 0 0 0 0 0|<plv #0 99|<msz 9 9|<pgt #0 7|<sgt 0
		600 2 <ok|<\x1b[2J`,
	events: []string{
		"odd-line unknown: hello", "odd-line unexpected: ppo #0 9 9 1", "odd-line malformed: ppo #0 x 1 1",
		"odd-line unexpected: bct 1 1 -5 0 0 0 0 0 0", "odd-line unexpected: plv #0 99", "odd-line unexpected: msz 9 9",
		"odd-line malformed: pgt #0 7", "odd-line unexpected: sgt 0", "odd-line unexpected: ok", `odd-line "unknown: \x1b[2J"`,
	},
	state: map[string]string{
		"observer.unknown_lines": "2", "observer.malformed_lines": "2", "observer.unexpected_lines": "6",
		"players.0.x": "1", "players.0.level": "1", "tiles.1,1.food": "1", "width": "5",
	},
}}

func TestDialects(t *testing.T) {
	for _, d := range dialects {
		t.Run(d.name, func(t *testing.T) {
			rec := zappytest.Text(t, zappytest.Transcript(opening+d.lines))
			if diff := cmp.Diff(d.events, events(t, rec)[1:]); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			c := atEnd(t, rec)
			for path, want := range d.state {
				if got := value(t, c, path); got != want {
					t.Errorf("%s is %s, want %s", path, got, want)
				}
			}
		})
	}
}

func TestALogCutAtItsHeadGuessesNothing(t *testing.T) {
	c := atEnd(t, zappytest.Text(t, "ppo #7 3 4 2\npgt #7 1\npie 2 2 0\npbc #9 hello\nbct 3 4 1 0 0 0 0 0 0\n"))
	for path, want := range map[string]string{
		"width": "unknown", "frequency": "unknown", "players.7.x": "3", "players.7.level": "unknown", "players.7.team": "unknown",
		"players.7.inventory.linemate": "unknown", "players.7.next_meal": "unknown", "players.9.x": "unknown",
		"tiles.3,4.food": "1", "tiles.2,2.food": "unknown",
	} {
		if got := value(t, c, path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}

func TestTheReferenceServerMakesSense(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Path(t, "zappy/reference"), "*.tsv*"))
	field, _ := filepath.Glob(filepath.Join(testkit.Path(t, "zappy/field"), "reference-*"))
	for _, path := range append(paths, field...) {
		if strings.Contains(path, "broadcast-directions") { // A table, not a transcript.
			continue
		}
		rec := zappytest.File(t, path)
		if odd := atEnd(t, rec).Machine().(*observe.Observer).Odd(); odd.Total() > 0 {
			t.Errorf("%s: %+v", filepath.Base(path), odd)
		}
		taken := map[game.Player]bool{game.Nobody: true}
		for conn, player := range seats(rec) {
			if taken[player] {
				t.Errorf("%s: connection %d is taken for #%d", filepath.Base(path), conn, player)
			}
			taken[player] = true
		}
	}
}

func TestDialectsOfRealServers(t *testing.T) {
	const yes, no = observe.Yes, observe.No
	type traits struct {
		NorthUp, NoSibur, PicNewLevel, Takes observe.Told
		StartFood, Measured                  int
		LevelResult                          bool
	}
	for name, want := range map[string]traits{
		"reference-failed-rituals": {no, yes, no, yes, 9, 500, false},
		"dfmy-commands":            {yes, observe.Untold, yes, yes, 10, 100, false},
		"sigmapitech-commands":     {no, observe.Untold, no, no, 10, 100, true},
	} {
		d := zappytest.File(t, testkit.Path(t, "zappy/field/"+name+".tsv.zst")).Cursor().Machine().(*observe.Observer).Dialect()
		if got := (traits{d.NorthUp, d.NoSibur, d.PicNewLevel, d.Takes, d.StartFood, d.Measured, d.LevelResult}); got != want {
			t.Errorf("%s has %+v, want %+v", name, got, want)
		}
	}
}

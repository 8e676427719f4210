package explain_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

const scene = `
player red 2,2 north 1
player blue 2,1 east 1
player blue 4,4 west 2
player blue 4,4 west 2
tile 2,1 food 2 sibur 1
tile 2,2 linemate 1
at 100 #0 Look
at 110 #1 Take food|Broadcast \x1b[2Jmine
at 130 #0 Incantation|Forward|Forward|Look
at 140 #3 hangs up
`

var steps = regexp.MustCompile(`, step:\d+`)

func both(t *testing.T, script string) map[string]*replay.Recording {
	journal := zappytest.Script(t, script)
	return map[string]*replay.Recording{"journal": journal, "capture": zappytest.Capture(t, zappytest.Lines(t, journal))}
}

func cursorAt(t *testing.T, rec *replay.Recording, turn int64) *replay.Cursor {
	c := rec.Cursor()
	if err := c.Go(replay.AtTurn(turn)); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestPortrait(t *testing.T) {
	const want = `#0 of team red, level 1, at (2,2) facing north, 1120 time units to live
carries: 8 food
frozen in ritual 1→2 at (2,2) until 430
queue: Forward ×2, Look
last Look (107), at (2,2) facing north:
  tile         it saw                     there now
  0     (2,2)  1 player, 1 linemate       the same
  2     (2,1)  1 player, 2 food, 1 sibur  1 player, 1 food, 1 sibur
broadcasts heard last:
  from 1 (ahead): \x1b[2Jmine (124)
`
	for name, rec := range both(t, scene) {
		step := cursorAt(t, rec, 200).At()
		got, err := zappy.Game{}.DescribePlayer(t.Context(), rec, step, 0)
		if diff := cmp.Diff(want, steps.ReplaceAllString(got, "")); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
		if got, _ := (zappy.Game{}).DescribePlayer(t.Context(), rec, step, 3); !strings.HasPrefix(got, "#3 disconnected at (4,4), at level 2 (140") {
			t.Errorf("%s: the player who left is portrayed as %q", name, got)
		}
		if _, err := (zappy.Game{}).DescribePlayer(t.Context(), rec, step, 9); err == nil {
			t.Errorf("%s: a player who never was is portrayed", name)
		}
	}
}

func TestTextMap(t *testing.T) {
	for name, rec := range both(t, scene) {
		text := zappy.Game{}.TextMap(cursorAt(t, rec, 135).Machine(), game.At(2, 2))
		lines := strings.Split(text, "\n")
		cell := func(x, line int) string {
			return strings.Trim((lines[line] + strings.Repeat(" ", 80))[5+7*x:][:7], " o")
		}
		if got, want := []string{cell(2, 3), cell(2, 4), cell(2, 5), cell(4, 9)}, []string{"1>", "fs", "@0^*", "2p"}; !slices.Equal(got, want) {
			t.Errorf("%s: the cells are %q, want %q, in\n%s", name, got, want, text)
		}
	}
	wide := zappytest.Text(t, "msz 200 200\nbct 199 0 2 2 2 2 2 2 2\nppo #123456 0 0 1\n").Cursor()
	if err := wide.Go(replay.End()); err != nil {
		t.Fatal(err)
	}
	text := zappy.Game{}.TextMap(wide.Machine(), game.At(0, 0))
	if !strings.Contains(text, "FLDSMPT") {
		t.Errorf("the map does not wrap round its focus:\n%s", text)
	}
	for line := range strings.Lines(text) {
		if utf8.RuneCountInString(line) > 80 {
			t.Errorf("a line is too wide: %q", line)
		}
	}
}

func TestRepliesArePairedWithTheirCommands(t *testing.T) {
	const script = `
player red 2,2 north 2
player red 2,2 north 2
player blue 2,2 east 1
tile 2,2 linemate 1 deraumere 1 sibur 1
at 100 #1 Incantation
at 101 #0 Incantation|Inventory
at 110 #2 Broadcast hi
at 500 #0 Fork|Left|Left|Left|Left|Left|Left|Left|Left|Left|Look
at 700 #0 Connect_nbr
`
	want := map[game.Player][]string{
		0: slices.Concat(
			[]string{"Elevation underway ← ", "message 0, hi ← ", "Current level: 3 ← ", "ko ← Incantation", "[ ← Inventory", "ok ← Fork"},
			slices.Repeat([]string{"ok ← Left"}, 9), []string{"7 ← Connect_nbr"}),
		1: {"Elevation underway ← Incantation", "message 0, hi ← ", "Current level: 3 ← Incantation"},
	}
	for name, rec := range both(t, script) {
		for player, want := range want {
			if diff := cmp.Diff(want, conversation(t, rec, player)); diff != "" {
				t.Errorf("%s, #%d (-want +got):\n%s", name, player, diff)
			}
		}
	}
}

// conversation words the replies to a player from time 100 on, each with its command.
func conversation(t *testing.T, rec *replay.Recording, player game.Player) (pairs []string) {
	err := report.Log(t.Context(), rec, report.Query{Filter: inspect.Filter{Players: []game.Player{player}}, To: rec.Last()}, func(e report.Entry) bool {
		if e.Time >= 100 && (e.Answers != nil || e.Unasked) {
			command := ""
			if e.Answers != nil {
				command = e.Answers.Text
			}
			text, _, _ := strings.Cut(e.Text, " food")
			pairs = append(pairs, fmt.Sprint(text, " ← ", command))
		}
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	return pairs
}

// everything uses all of the package on a recording.
func everything(t *testing.T, rec *replay.Recording) {
	failures := why(t, rec)
	if !slices.IsSortedFunc(failures, func(a, b told) int { return int(a.Step - b.Step) }) {
		t.Error("the failures are out of order")
	}
	c := rec.Cursor()
	if c.Go(replay.End()) != nil {
		return
	}
	zappy.Game{}.TextMap(c.Machine(), game.At(1, 1))
	_, _ = zappy.Game{}.DescribePlayer(t.Context(), rec, c.At(), 0) // There may be no such player.
	pairing := zappy.Game{}.Pairing()
	for _, l := range zappytest.Lines(t, rec) {
		if step := (&replay.Step{Number: l.Step}); l.Conn == 2 && l.Kind == game.Message {
			pairing.Asked(l.Data, step)
		} else if l.Conn == 2 {
			pairing.Told(l.Data, step)
		}
	}
}

func TestManglingNeverPanicsSoak(t *testing.T) {
	lines := zappytest.Lines(t, zappytest.Hostile(t, 1, 1000))
	for seed := range games(10) {
		mangled := slices.DeleteFunc(zappytest.Mangle(slices.Clone(lines), seed), func(l record.Line) bool { return l.Conn == 0 })
		everything(t, zappytest.Capture(t, mangled))
	}
}

// FuzzWhy reads lines that begin with a connection's digit and a side.
func FuzzWhy(f *testing.F) {
	f.Add("1<msz 3 3\n1<bct 1 1 0 1 0 0 0 0 0\n2>red\n2<1\n1<pnw #0 1 1 1 1 red\n2>Look\n2<[player food,,,]\n2>Incantation\n" +
		"2<Elevation underway\n1<pic 1 1 1 #0\n1<pgt #1 1\n1<pex #1\n1<pie 1 1 0\n2<ko\n2>Take food\n2<ko\n2<dead\n1<pdi #0")
	f.Add("2>red\n2<1\n2<3 3\n2>Look\n2<[player,,,]\n2>Incantation\n2<ko\n2<Elevation underway\n2<eject: 1\n2<ko\n2<Current level: 8")
	f.Fuzz(func(t *testing.T, text string) {
		var lines []record.Line
		for i, line := range strings.Split(text, "\n") {
			if len(line) >= 2 {
				in := game.Input{Kind: game.Reply, Conn: 1 + game.Conn(line[0]-'1')%4, Data: []byte(line[2:])}
				if line[1] == '>' {
					in.Kind = game.Message
				}
				lines = append(lines, record.Line{Input: in, Micros: int64(i) * 70_000})
			}
		}
		everything(t, zappytest.Capture(t, lines))
	})
}

package rules_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/record"
)

// TestSaysWhatTheReferenceSaid plays the clients' side of captures of the
// reference server, with dice loaded to give the same world, and expects every
// connection to be told the very same lines.
func TestSaysWhatTheReferenceSaid(t *testing.T) {
	for _, name := range []string{
		"handshake", "bad-commands", "queue-limit", "gui-commands", "movement", "starvation", "broadcast",
		"eject", "eject-directions", "fork-slots", "look-cone", "end-of-game", "bug-level2-sibur", "bug-time-unit-change",
		"incantation-solo", "incantation-solo-robbed", "incantation-group", "incantation-both-ask", "incantation-ejected",
		"incantation-frozen", "incantation-leader-dies", "incantation-participant-leaves", "incantation-stone-returned",
		"incantation-two-levels",
	} {
		t.Run(name, func(t *testing.T) {
			flags, lines := readCapture(t, name)
			want, got := map[game.Conn][]string{}, imitate(t, flags, lines)
			for _, line := range lines {
				if line.Note == nil && line.Kind == game.Reply {
					want[line.Conn] = append(want[line.Conn], string(line.Data))
				}
			}
			for conn := range want {
				if diff := cmp.Diff(streams(want[conn]), streams(got[conn])); diff != "" {
					t.Errorf("connection %d (-reference +ours):\n%s", conn, diff)
				}
			}
		})
	}
}

// streams sets each player's pin lines apart, since meals race with everything else.
func streams(lines []string) map[string][]string {
	apart := map[string][]string{}
	for _, line := range lines {
		key := ""
		if strings.HasPrefix(line, "pin ") {
			key = strings.Fields(line)[1]
		}
		apart[key] = append(apart[key], line)
	}
	return apart
}

func readCapture(t *testing.T, name string) (flags []string, lines []record.Line) {
	t.Helper()
	text, err := os.ReadFile(testkit.Path(t, "zappy/reference/"+name+".tsv"))
	if err != nil {
		t.Fatal(err)
	}
	// Our f goes higher, so it takes a higher one to be refused.
	transcript, err := record.ReadTranscript(strings.NewReader(strings.ReplaceAll(string(text), "sst 10001", "sst 1000001")))
	if err != nil {
		t.Fatal(err)
	}
	for line, err := range transcript.Lines() {
		if err != nil {
			t.Fatal(err)
		}
		line.Data = slices.Clone(line.Data)
		lines = append(lines, line)
	}
	return append(transcript.Header.Args, "--quirks", "reference"), lines
}

// imitate returns what our rules tell each connection of a capture.
func imitate(t *testing.T, flags []string, lines []record.Line) map[game.Conn][]string {
	t.Helper()
	table := newTable(t, flags...)
	loadDice(table, lines)
	table.input(game.Console, 0, "/noRefill true")
	told, gone := map[game.Conn][]string{}, map[game.Conn]bool{}
	table.watch = func(_ game.Input, out *game.Output) {
		for send := range out.Sends() {
			for line := range strings.Lines(string(send.Wire)) {
				if !gone[send.To] {
					told[send.To] = append(told[send.To], strings.TrimSuffix(line, "\n"))
				}
			}
		}
	}
	var micros, since int64
	var base game.Time
	pass := func(to int64) {
		micros = max(micros, to)
		table.until(base + game.Time((micros-since)*table.world.Status().Rate/1e6))
	}
	for i, line := range lines {
		switch {
		case line.Note != nil && line.Note.Kind == "staged":
			if next := slices.IndexFunc(lines[i:], func(l record.Line) bool { return l.Note == nil }); next > 0 {
				pass(lines[i+next].Micros)
			}
			table.input(game.Console, 0, line.Note.Text)
		case line.Note == nil && line.Kind < game.Reply:
			pass(line.Micros)
			base, since, gone[line.Conn] = table.now, micros, line.Kind == game.Disconnect
			table.input(line.Kind, line.Conn, string(line.Data))
		}
	}
	pass(lines[len(lines)-1].Micros + 10_000)
	return told
}

// loadDice makes the draws that give the world which connection 1 was told of.
func loadDice(table *table, lines []record.Line) {
	size, loaded := table.world.Size(), table.dice.loaded
	var items [wire.Resources][]int
	var g wire.GUILine
	tiles := 0
	for _, line := range lines {
		if line.Conn != 1 || line.Kind != game.Reply {
			continue
		}
		switch g.Parse(line.Data); {
		case g.Tag == wire.Bct && tiles < size.Area():
			tiles++
			for r, n := range g.Stock {
				items[r] = append(items[r], slices.Repeat([]int{size.Index(g.At)}, int(n))...)
			}
		case g.Tag == wire.Enw:
			loaded["egg-tile"] = append(loaded["egg-tile"], size.Index(g.At))
		case g.Tag == wire.Pnw:
			loaded["hatch-egg"] = append(loaded["hatch-egg"], 0) // The reference takes the oldest.
			loaded["hatch-facing"] = append(loaded["hatch-facing"], int(g.Facing-wire.North))
		}
	}
	loaded["refill-tile"] = slices.Concat(items[:]...)
}

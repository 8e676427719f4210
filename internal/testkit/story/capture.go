package story

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// A Clumsy bot sends one of its mistakes, in turn, before some of its own messages.
type Clumsy struct {
	game.Bot

	Mistakes []string
	sent     int
}

type clumsyLink struct {
	game.Link

	bot *Clumsy
}

// Hear implements [game.Bot].
func (c *Clumsy) Hear(msg []byte, link game.Link) { c.Bot.Hear(msg, clumsyLink{link, c}) }

func (l clumsyLink) Send(msg []byte) {
	if c := l.bot; c.sent%3 == 2 {
		l.Link.Send([]byte(c.Mistakes[c.sent/3%len(c.Mistakes)]))
	}
	l.bot.sent++
	l.Link.Send(msg)
}

// SurvivesImport plays a game, exports it as a transcript and imports that. The capture
// must have the journal's failures, its outcome, and its values under the given paths.
func SurvivesImport(t *testing.T, g game.Game, seed uint64, flags string, paths []string, bots ...game.Bot) {
	t.Helper()
	settings, err := game.Configure(g, strings.Fields(flags)...)
	must(t, err)
	var file, text, imported bytes.Buffer
	cfg := server.Config{Game: g, Settings: settings, Seed: seed}
	cfg.Journal = record.NewWriter(&file, cfg.Header())
	_, err = server.Play(t.Context(), cfg, bots...)
	must(t, err)
	journal, want := summarize(t, g, &file, paths)
	must(t, record.WriteTranscript(&text, journal.Header(), journal.Wire().Binary(), journal.Traffic()))
	_, err = replay.Import(&text, game.Catalog{g}, "", func(h record.Header) (*record.Writer, error) { return record.NewWriter(&imported, h), nil })
	must(t, err)
	if _, got := summarize(t, g, &imported, paths); !slices.Equal(want, got) {
		t.Errorf("seed %d: the capture differs (-journal +capture):\n%s", seed, cmp.Diff(want, got))
	}
	if len(want) <= len(paths)+1 {
		t.Errorf("seed %d: the game has no failure to compare", seed)
	}
}

func summarize(t *testing.T, g game.Game, file *bytes.Buffer, paths []string) (*replay.Recording, []string) {
	t.Helper()
	rec, err := replay.New(bytes.NewReader(file.Bytes()), game.Catalog{g})
	must(t, err)
	t.Cleanup(func() { must(t, rec.Close()) })
	var facts []string
	_, err = inspect.Why(t.Context(), rec, func(f inspect.Failure, tell func() inspect.Story) {
		facts = append(facts, fmt.Sprint(f.Time, f.Kind, f.Causes, tell().Text))
	})
	must(t, err)
	slices.Sort(facts)
	c := rec.Cursor()
	for c.Next() && !c.Machine().Status().Over {
		must(t, c.Machine().Restore(c.Machine().Snapshot(nil)))
	}
	must(t, c.Go(replay.End()))
	status := c.Machine().Status()
	facts = append(facts, fmt.Sprint(status.Turn, status.Over, status.Winner))
	for _, path := range paths {
		facts = append(facts, path+": "+spell(game.Resolve(c.Machine().State(), path)))
	}
	return rec, facts
}

// Overhear gives a game's observer a script of traffic, for fuzzing. A line is a
// connection's digit, then > and a client's message, < and the server's, or - to hang up.
// The observer must not panic, and its snapshots must restore.
func Overhear(t *testing.T, g game.Observable, script string) {
	t.Helper()
	survey := g.Survey(nil, true)
	m, again := survey.Observer(), survey.Observer()
	kinds := map[byte]game.InputKind{'>': game.Message, '<': game.Reply, '-': game.Disconnect}
	for line := range strings.SplitSeq(script, "\n") {
		if len(line) >= 2 && kinds[line[1]] != game.Timer {
			m.Step(0, game.Input{Kind: kinds[line[1]], Conn: game.Conn(line[0] % 4), Data: []byte(line[2:])}, nil, new(game.Output))
		}
	}
	must(t, again.Restore(m.Snapshot(nil)))
	if a, b := spell(m.State()), spell(again.State()); a != b {
		t.Errorf("the state is %s, and %s after a restore", a, b)
	}
}

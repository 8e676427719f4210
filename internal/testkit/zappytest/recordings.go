// Package zappytest makes recordings for tests: games on our own server, and what
// a tap or a GUI would have captured of them.
package zappytest

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// Catalog holds Zappy alone.
var Catalog = game.Catalog{zappy.Game{}}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func open(tb testing.TB, file *bytes.Buffer) *replay.Recording {
	tb.Helper()
	rec, err := replay.New(bytes.NewReader(file.Bytes()), Catalog)
	must(tb, err)
	return rec
}

// Journal records the game that play conducts on a server with those flags.
func Journal(tb testing.TB, cfg server.Config, flags []string, play func(*server.Engine)) *replay.Recording {
	tb.Helper()
	settings, err := game.Configure(zappy.Game{}, flags...)
	must(tb, err)
	var file bytes.Buffer
	cfg.Game, cfg.Settings = zappy.Game{}, settings
	cfg.Journal = record.NewWriter(&file, cfg.Header())
	engine, err := server.New(cfg)
	must(tb, err)
	play(engine)
	must(tb, engine.Close())
	return open(tb, &file)
}

// Hostile records a crowded game of so many time units between hostile bots, with
// a GUI on connection 1. With an odd seed, their messages are delayed at random.
func Hostile(tb testing.TB, seed uint64, units int64) *replay.Recording {
	tb.Helper()
	const players = 12
	return Journal(tb, server.Config{Seed: seed, Limit: units, Chaos: seed%2 == 1}, Flags, func(e *server.Engine) {
		for i, bot := range Crowd(seed, players, "red", "blue") {
			if e.Join(bot); i == 0 { // The GUI is given time to miss nothing.
				must(tb, e.Apply(wire.RefillUnits*wire.Unit/2, game.Input{}))
			}
		}
		_, err := e.Run(tb.Context())
		must(tb, err)
	})
}

// Lines returns the traffic of a recording, less its notes.
func Lines(tb testing.TB, rec *replay.Recording) (lines []record.Line) {
	tb.Helper()
	for line, err := range rec.Traffic() {
		if must(tb, err); line.Note == nil {
			line.Data = bytes.Clone(line.Data)
			lines = append(lines, line)
		}
	}
	return lines
}

// Capture records traffic as a tap does.
func Capture(tb testing.TB, lines []record.Line) *replay.Recording {
	tb.Helper()
	var file bytes.Buffer
	w := record.NewWriter(&file, record.Header{Game: "zappy", Capture: true})
	for _, line := range lines {
		w.Input(game.Time(line.Micros), line.Input)
	}
	must(tb, w.Close(nil, "rehearsed"))
	return open(tb, &file)
}

// Text opens a transcript or a plain GUI log.
func Text(tb testing.TB, text string) *replay.Recording {
	tb.Helper()
	var file bytes.Buffer
	_, err := replay.Import(strings.NewReader(text), Catalog, "zappy", func(h record.Header) (*record.Writer, error) {
		return record.NewWriter(&file, h), nil
	})
	must(tb, err)
	return open(tb, &file)
}

// File opens a file until the test ends.
func File(tb testing.TB, path string) *replay.Recording {
	tb.Helper()
	rec, err := replay.Open(path, Catalog)
	must(tb, err)
	tb.Cleanup(func() { must(tb, rec.Close()) })
	return rec
}

// GUILog returns what nc would have saved of one connection.
func GUILog(lines []record.Line, conn game.Conn) string {
	var log strings.Builder
	for _, line := range lines {
		if line.Conn == conn && line.Kind == game.Reply {
			log.Write(line.Data)
			log.WriteByte('\n')
		}
	}
	return log.String()
}

// Jitter delays the server's lines by up to so many microseconds, as a network
// would. Each connection keeps its order, and what a server sent at one instant
// to one connection arrives together.
func Jitter(lines []record.Line, seed uint64, most int) []record.Line {
	lines = slices.Clone(lines)
	dice := game.SeededDice{Seed: seed}
	type pace struct{ sent, read int64 }
	last := map[game.Conn]pace{}
	for i := range lines {
		l := &lines[i]
		if l.Kind != game.Reply && l.Kind != game.Hangup {
			continue
		}
		if p, seen := last[l.Conn]; !seen || l.Micros != p.sent {
			last[l.Conn] = pace{l.Micros, max(p.read, l.Micros+int64(dice.Draw("", most)))}
		}
		l.Micros = last[l.Conn].read
	}
	// A client's line may answer any reply before it, so those cannot come later.
	next := map[game.Conn]int64{}
	for i := range slices.Backward(lines) {
		l := &lines[i]
		if limit, bound := next[l.Conn]; bound {
			l.Micros = min(l.Micros, limit)
		}
		next[l.Conn] = l.Micros
	}
	slices.SortStableFunc(lines, func(a, b record.Line) int { return cmp.Compare(a.Micros, b.Micros) })
	return lines
}

// Mangle spoils traffic as a very faulty server might: one line in twenty is lost,
// sent to another connection, swapped with another, or has a digit changed.
func Mangle(lines []record.Line, seed uint64) []record.Line {
	dice := game.SeededDice{Seed: seed}
	for range len(lines) / 20 {
		l, other := &lines[dice.Draw("", len(lines))], lines[dice.Draw("", len(lines))]
		switch dice.Draw("", 5) {
		case 0:
			l.Conn = 0
		case 1:
			l.Conn = other.Conn
		case 2:
			l.Input = other.Input
		case 3:
			l.Data = slices.Concat(l.Data, other.Data)
		default:
			if l.Data = bytes.Clone(l.Data); len(l.Data) > 0 {
				l.Data[dice.Draw("", len(l.Data))] = byte('0' + dice.Draw("", 10))
			}
		}
	}
	return lines
}

// Transcript expands lines such as "500 2 open|<WELCOME|>red": a time in milliseconds,
// a connection, and what it was sent (<), what it sent (>) or a kind of line.
func Transcript(short string) string {
	var text strings.Builder
	for line := range strings.Lines(strings.TrimSpace(short)) {
		when, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		conn, rest, _ := strings.Cut(rest, " ")
		for part := range strings.SplitSeq(rest, "|") {
			part = strings.NewReplacer(">", "client\t", "<", "server\t").Replace(part[:1]) + part[1:]
			fmt.Fprintf(&text, "%s000\t%s\t%s\n", when, conn, part)
		}
	}
	return text.String()
}

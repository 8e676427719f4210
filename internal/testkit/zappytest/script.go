package zappytest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

type silent struct{}

func (silent) Start(game.Link)        {}
func (silent) Hear([]byte, game.Link) {}

// Script plays a script on a bare 5x5 map with no refills, and a GUI on connection 1. Its lines are
//
//	slots COUNT                    of each team; 8 by default
//	player TEAM X,Y FACING LEVEL   players are #0, #1... and are ready by time 30
//	tile X,Y RESOURCE COUNT...
//	carry #N RESOURCE COUNT...
//	at TIME #N LINE[|LINE...]      or "hangs up", or "ends with BYTES"; Go escapes are read
//	at TIME /CONSOLE
//	every GAP FROM TO #N LINE...   as "at", again and again
//	end TIME                       by default, 320 time units after the last line
//
// FACING may be "any", and #N may be a list such as #0,#1. It ignores other lines.
func Script(tb testing.TB, script string) *replay.Recording {
	tb.Helper()
	flags := []string{"-x", "5", "-y", "5", "-n", "red", "blue", "-c", "8"}
	for line := range strings.Lines(script) {
		if count, ok := strings.CutPrefix(line, "slots "); ok {
			flags[len(flags)-1] = strings.TrimSpace(count)
		}
	}
	return Journal(tb, server.Config{Seed: 1}, flags, func(e *server.Engine) {
		s := stage{tb: tb, engine: e}
		s.apply(0, game.Message, e.Join(silent{}), wire.Graphic)
		s.console("/noRefill true")
		for tile := range 25 {
			for r := range wire.Resources {
				s.console("/setTile %s 0 %d %d", r, tile%5, tile/5)
			}
		}
		for line := range strings.Lines(script) {
			s.read(strings.Fields(line))
		}
		slices.SortStableFunc(s.cues, func(a, b cue) int { return a.units - b.units })
		last := 0
		for _, c := range s.cues {
			s.play(c)
			last = c.units
		}
		s.apply(cmp.Or(s.end, last+320), game.Console, 0, "/clients")
	})
}

type stage struct {
	tb     testing.TB
	engine *server.Engine
	conns  []game.Conn
	cues   []cue
	end    int
}

// A cue is something that happens at a time: a player's number or a console command, and its text.
type cue struct {
	units     int
	who, text string
}

func (s *stage) apply(units int, kind game.InputKind, conn game.Conn, format string, args ...any) {
	must(s.tb, s.engine.Apply(game.Time(units)*wire.Unit, game.Input{Kind: kind, Conn: conn, Data: fmt.Appendf(nil, format, args...)}))
}

func (s *stage) console(format string, args ...any) { s.apply(0, game.Console, 0, format, args...) }

func (s *stage) number(word string) int {
	n, err := strconv.Atoi(strings.TrimPrefix(word, "#"))
	must(s.tb, err)
	return n
}

func (s *stage) player(team, tile, facing, level string) {
	id, conn := len(s.conns), s.engine.Join(silent{})
	s.conns = append(s.conns, conn)
	s.apply(0, game.Message, conn, "%s", team)
	s.console("/tp %d %s", id, strings.Replace(tile, ",", " ", 1))
	s.console("/setLevel %d %s", id, level)
	p, _ := s.engine.Machine().(view.World).Player(game.Player(id))
	for f := p.Facing; facing != "any" && f.String() != facing; f = f.Right() {
		s.apply(0, game.Message, conn, "Right")
	}
}

func (s *stage) read(words []string) {
	if len(words) < 2 {
		return
	}
	switch words[0] {
	case "player":
		s.player(words[1], words[2], words[3], words[4])
	case "tile":
		for pair := range slices.Chunk(words[2:], 2) {
			s.console("/setTile %s %s %s", pair[0], pair[1], strings.Replace(words[1], ",", " ", 1))
		}
	case "carry":
		for pair := range slices.Chunk(words[2:], 2) {
			for who := range strings.SplitSeq(words[1], ",") {
				s.console("/setInventory %d %s %s", s.number(who), pair[0], pair[1])
			}
		}
	case "at":
		s.cue(s.number(words[1]), words[2:])
	case "every":
		for units := s.number(words[2]); units <= s.number(words[3]); units += s.number(words[1]) {
			s.cue(units, words[4:])
		}
	case "end":
		s.end = s.number(words[1])
	}
}

func (s *stage) cue(units int, words []string) {
	for who := range strings.SplitSeq(words[0], ",") {
		s.cues = append(s.cues, cue{units, who, strings.Join(words[1:], " ")})
	}
}

func (s *stage) play(c cue) {
	if c.who[0] == '/' {
		s.apply(c.units, game.Console, 0, "%s %s", c.who, c.text)
		return
	}
	conn := s.conns[s.number(c.who)]
	rest, unfinished := strings.CutPrefix(c.text, "ends with ")
	if unfinished {
		s.apply(c.units, game.Partial, conn, "%s", rest)
	}
	if unfinished || c.text == "hangs up" {
		s.apply(c.units, game.Disconnect, conn, "")
		return
	}
	for command := range strings.SplitSeq(c.text, "|") {
		command, _ = strconv.Unquote(`"` + command + `"`)
		s.apply(c.units, game.Message, conn, "%s", command)
	}
}

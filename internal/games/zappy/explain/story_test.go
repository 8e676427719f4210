package explain_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the stories in the scripts")

const storyMark = "-- story --\n"

type told struct {
	inspect.Failure
	inspect.Story
}

// verdict is "KIND CAUSE[+CAUSE] [CULPRIT...]".
func (t told) verdict() string {
	text := t.Kind + " " + t.Cause
	if len(t.Causes) > 0 {
		text = t.Kind + " " + strings.Join(t.Causes, "+")
	}
	for _, culprit := range t.Culprits {
		text += fmt.Sprint(" #", culprit)
	}
	return text
}

func why(tb testing.TB, rec *replay.Recording, kinds ...string) (failures []told) {
	tb.Helper()
	_, err := inspect.Why(tb.Context(), rec, func(f inspect.Failure, tell func() inspect.Story) {
		if len(kinds) == 0 || slices.Contains(kinds, f.Kind) {
			failures = append(failures, told{f, tell()})
		}
	})
	if err != nil {
		tb.Fatal(err)
	}
	return failures
}

func verdicts(tb testing.TB, rec *replay.Recording, kinds ...string) (lines []string) {
	tb.Helper()
	failures := why(tb, rec, kinds...)
	for _, f := range failures {
		lines = append(lines, f.verdict())
	}
	return lines
}

type silent struct{}

func (silent) Start(game.Link)        {}
func (silent) Hear([]byte, game.Link) {}

// A stage plays a script on a bare 5x5 map with no refills. Its lines are
//
//	player TEAM X,Y FACING LEVEL   players are #0, #1... and are ready by time 30
//	tile X,Y RESOURCE COUNT...
//	at TIME #N LINE[|LINE...]      or "hangs up"; Go escapes are read
//	at TIME /CONSOLE
//	expect VERDICT                 one for each failure, in order
type stage struct {
	t      *testing.T
	engine *server.Engine
	conns  []game.Conn
}

func (s *stage) apply(units int, kind game.InputKind, conn game.Conn, format string, args ...any) {
	in := game.Input{Kind: kind, Conn: conn, Data: fmt.Appendf(nil, format, args...)}
	if err := s.engine.Apply(game.Time(units)*wire.Unit, in); err != nil {
		s.t.Fatal(err)
	}
}

func (s *stage) console(format string, args ...any) { s.apply(0, game.Console, 0, format, args...) }

func (s *stage) number(word string) int {
	n, err := strconv.Atoi(strings.TrimPrefix(word, "#"))
	if err != nil {
		s.t.Fatal(err)
	}
	return n
}

func (s *stage) player(team, tile, facing, level string) {
	id, conn := len(s.conns), s.engine.Join(silent{})
	s.conns = append(s.conns, conn)
	s.apply(0, game.Message, conn, "%s", team)
	s.console("/tp %d %s", id, strings.Replace(tile, ",", " ", 1))
	s.console("/setLevel %d %s", id, level)
	p, _ := s.engine.Machine().(view.World).Player(game.Player(id))
	for f := p.Facing; f.String() != facing; f = f.Right() {
		s.apply(0, game.Message, conn, "Right")
	}
}

func (s *stage) line(line string) (units int) {
	switch words := strings.Fields(line); words[0] {
	case "player":
		s.player(words[1], words[2], words[3], words[4])
	case "tile":
		for pair := range slices.Chunk(words[2:], 2) {
			s.console("/setTile %s %s %s", pair[0], pair[1], strings.Replace(words[1], ",", " ", 1))
		}
	case "at":
		units = s.number(words[1])
		switch text := strings.Join(words[3:], " "); {
		case words[2][0] == '/':
			s.apply(units, game.Console, 0, "%s %s", words[2], text)
		case text == "hangs up":
			s.apply(units, game.Disconnect, s.conns[s.number(words[2])], "")
		default:
			for command := range strings.SplitSeq(text, "|") {
				command, _ = strconv.Unquote(`"` + command + `"`)
				s.apply(units, game.Message, s.conns[s.number(words[2])], "%s", command)
			}
		}
	}
	return units
}

// play records a script, and 320 time units more.
func play(t *testing.T, script string) *replay.Recording {
	t.Helper()
	flags := []string{"-x", "5", "-y", "5", "-n", "red", "blue", "-c", "8"}
	return zappytest.Journal(t, server.Config{Seed: 1}, flags, func(e *server.Engine) {
		s := stage{t: t, engine: e}
		s.apply(0, game.Message, e.Join(silent{}), wire.Graphic)
		s.console("/noRefill true")
		for tile := range 25 {
			for r := range wire.Resources {
				s.console("/setTile %s 0 %d %d", r, tile%5, tile/5)
			}
		}
		last := 0
		for line := range strings.Lines(script) {
			if strings.TrimSpace(line) != "" {
				last = max(last, s.line(line))
			}
		}
		s.apply(last+320, game.Console, 0, "/clients")
	})
}

// TestStories plays each script of testdata. The journal must give the verdicts
// that it expects, and so must a capture, with and without delays. A plain GUI log
// must give those of the rituals that failed.
func TestStories(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no scripts")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { testStory(t, path) })
	}
}

func testStory(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	script, story, _ := strings.Cut(string(text), storyMark)
	var want []string
	for line := range strings.Lines(script) {
		if verdict, ok := strings.CutPrefix(line, "expect "); ok {
			want = append(want, strings.TrimSpace(verdict))
		}
	}
	journal := play(t, script)
	lines := zappytest.Lines(t, journal)
	for name, rec := range map[string]*replay.Recording{
		"journal": journal, "capture": zappytest.Capture(t, lines),
		"delayed capture": zappytest.Capture(t, zappytest.Jitter(lines, 1, 45_000)),
	} {
		if diff := cmp.Diff(want, verdicts(t, rec)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	want = slices.DeleteFunc(want, func(v string) bool { return !strings.HasPrefix(v, "ritual-failed") })
	if got := verdicts(t, zappytest.Text(t, zappytest.GUILog(lines, 1)), "ritual-failed"); !slices.Equal(want, got) {
		t.Errorf("the GUI log gives %q, want %q", got, want)
	}

	var got strings.Builder
	failures := why(t, journal)
	for _, f := range failures {
		fmt.Fprintf(&got, "%d  %s\n", f.Time, f.Text)
		for _, clue := range f.Clues {
			fmt.Fprintf(&got, "     %d  %s\n", clue.Time, clue.Text)
		}
	}
	if *rewrite {
		if err := os.WriteFile(path, []byte(script+storyMark+got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(story, got.String()); diff != "" {
		t.Errorf("the story (-want +got):\n%s", diff)
	}
}

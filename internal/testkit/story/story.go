// Package story tests a game by scripts that read as conversations.
//
// A story is a text file. Indented lines are what the game answers, and the
// flag -rewrite writes them. The others are comments, or:
//
//	flags --players 2   the game's flags; only as the first command
//	ada: join ada       ada sends a message, connecting first if need be; a
//	                    message in double quotes is a Go string
//	ada hangs up
//	ada is taken over
//	wait 2000           so much machine time passes
//	only ada bob        from here on, only what these are sent is shown
//	state PATH          shows the state under a path
//	why                 ends the game, and shows its failures
package story

import (
	"bytes"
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
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the answers in the stories")

// Run tells every story in testdata.
func Run(t *testing.T, g game.Game) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("testdata", "*.story"))
	if len(paths) == 0 {
		t.Fatal("there are no stories")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, err := os.ReadFile(path)
			must(t, err)
			got := (&teller{t: t, game: g}).tell(string(want))
			if *rewrite {
				must(t, os.WriteFile(path, []byte(got), 0o600))
			} else if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("the story went otherwise (-want +got):\n%s", diff)
			}
		})
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

type teller struct {
	t       *testing.T
	game    game.Game
	wire    game.Wire
	engine  *server.Engine
	journal bytes.Buffer
	names   []string // By connection, from index 0.
	only    []string
	told    strings.Builder
}

func (s *teller) tell(story string) string {
	for line := range strings.Lines(story) {
		if strings.HasPrefix(line, " ") {
			continue
		}
		s.told.WriteString(line)
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			s.do(line)
		}
	}
	return s.told.String()
}

func (s *teller) answer(format string, args ...any) {
	fmt.Fprintf(&s.told, "    "+format+"\n", args...)
}

func (s *teller) do(line string) {
	word, rest, _ := strings.Cut(line, " ")
	switch name, speaks := strings.CutSuffix(word, ":"); {
	case word == "flags":
		s.begin(strings.Fields(rest))
	case s.engine == nil:
		s.t.Fatal("a story starts with its flags")
	case speaks:
		if text, err := strconv.Unquote(rest); err == nil {
			rest = text
		}
		s.apply(name, game.Message, rest)
	case rest == "hangs up":
		s.apply(name, game.Disconnect, "")
	case rest == "is taken over":
		s.apply(name, game.Takeover, "")
	case word == "wait":
		length, err := strconv.Atoi(rest)
		must(s.t, err)
		must(s.t, s.engine.Apply(s.engine.Now()+game.Time(length), game.Input{}))
	case word == "only":
		s.only = strings.Fields(rest)
	case word == "state":
		s.answer("%s", spell(game.Resolve(s.engine.Machine().State(), rest)))
	case word == "why":
		s.why()
	default:
		s.t.Fatalf("%q is no command", line)
	}
}

func (s *teller) begin(flags []string) {
	settings, err := game.Configure(s.game, flags...)
	must(s.t, err)
	s.wire, err = s.game.Wire(settings)
	must(s.t, err)
	cfg := server.Config{Game: s.game, Settings: settings, Seed: 1, Watch: s.watch}
	cfg.Journal = record.NewWriter(&s.journal, cfg.Header())
	s.engine, err = server.New(cfg)
	must(s.t, err)
	s.t.Cleanup(func() { must(s.t, s.engine.Close()) })
}

func (s *teller) apply(name string, kind game.InputKind, data string) {
	if !slices.Contains(s.names, name) {
		s.names = append(s.names, name)
		s.apply(name, game.Connect, "")
	}
	conn := game.Conn(slices.Index(s.names, name) + 1)
	must(s.t, s.engine.Apply(s.engine.Now(), game.Input{Kind: kind, Conn: conn, Data: []byte(data)}))
}

func (s *teller) watch(_ game.Time, _ game.Input, out *game.Output) {
	for send := range out.Sends() {
		switch name := s.names[send.To-1]; {
		case s.only != nil && !slices.Contains(s.only, name):
		case send.Close:
			s.answer("%s is closed", name)
		case s.wire.Binary():
			s.answer("%s < %+q", name, send.Wire)
		default:
			for line := range bytes.Lines(send.Wire) {
				s.answer("%s < %s", name, bytes.TrimSuffix(line, []byte("\n")))
			}
		}
	}
}

// spell writes all that is under a node on one line.
func spell(node game.Node) string {
	if node.Value().Kind != game.Branch {
		return node.Value().String()
	}
	var parts []string
	for _, key := range node.Keys() {
		parts = append(parts, key+": "+spell(node.Child(key)))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (s *teller) why() {
	must(s.t, s.engine.Close())
	rec, err := replay.New(bytes.NewReader(s.journal.Bytes()), game.Catalog{s.game})
	must(s.t, err)
	defer rec.Close()
	_, err = inspect.Why(s.t.Context(), rec, func(f inspect.Failure, tell func() inspect.Story) {
		story := tell()
		s.answer("turn %d, %s %v by %v: %s", f.Time, f.Kind, f.Causes, f.Culprits, story.Text)
		for _, clue := range story.Clues {
			s.answer("  turn %d: %s", clue.Time, clue.Text)
		}
	})
	must(s.t, err)
}

package rules_test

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
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the expected output in testdata/stories")

// TestStories plays the scripts in testdata/stories. An indented line is what
// the lines above it must bring about, with its time; any other line is one of:
//
//	game FLAGS                   a new game, whose map is then stripped bare
//	stocked FLAGS                a new game, as it is drawn
//	player NAME TEAM X Y FACING  a player joins, unseen
//	gui NAME                     a GUI joins, unseen
//	stage /COMMAND               a console command, unseen
//	at TIME                      time passes
//	NAME: LINE                   a client sends a line, which may be quoted as in Go
//	/COMMAND                     a console command
//	open|close|cut|takeover NAME
//	show PATH                    prints a value of the state tree
//	events                       from now on, print events too
//
// Every step is made from a snapshot of the one before.
func TestStories(t *testing.T) {
	paths, _ := filepath.Glob("testdata/stories/*.txt")
	if len(paths) == 0 {
		t.Fatal("no stories")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			s := &story{t: t}
			for line := range strings.Lines(string(want)) {
				if !strings.HasPrefix(line, " ") {
					s.told.WriteString(line)
					s.play(strings.TrimSuffix(line, "\n"))
				}
			}
			if *rewrite {
				if err := os.WriteFile(path, []byte(s.told.String()), 0o600); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(want), s.told.String()); diff != "" {
				t.Errorf("the story went otherwise (-want +got):\n%s", diff)
			}
		})
	}
}

type story struct {
	t *testing.T
	*table
	names  []string // By connection.
	told   strings.Builder
	unseen bool
	events bool
}

func (s *story) play(line string) {
	verb, rest, _ := strings.Cut(line, " ")
	switch {
	case line == "" || verb == "#":
	case line[0] == '/':
		s.input(game.Console, game.Terminal, line)
	case strings.HasSuffix(verb, ":"):
		if unquoted, err := strconv.Unquote(rest); err == nil {
			rest = unquoted
		}
		s.input(game.Message, s.conn(verb[:len(verb)-1]), rest)
	default:
		s.direct(verb, rest)
	}
}

func (s *story) direct(verb, rest string) {
	s.unseen = slices.Contains([]string{"game", "stocked", "player", "gui", "stage"}, verb)
	defer func() { s.unseen = false }()
	switch words := strings.Fields(rest); verb {
	case "game", "stocked":
		s.begin(words, verb == "game")
	case "player":
		facing := slices.Index([]string{"north", "east", "south", "west"}, words[4])
		s.dice.loaded["hatch-facing"] = []int{facing}
		conn := s.open(words[0])
		s.input(game.Message, conn, words[1])
		s.input(game.Console, 0, fmt.Sprintf("/tp %d %s %s", s.world.Client(conn).Player, words[2], words[3]))
	case "gui":
		s.input(game.Message, s.open(rest), wire.Graphic)
	case "stage":
		s.input(game.Console, 0, rest)
	case "at":
		units, err := strconv.ParseFloat(rest, 64)
		if err != nil {
			s.t.Fatal(err)
		}
		s.until(game.Time(units * float64(wire.Unit)))
	case "open":
		s.open(rest)
	case "close":
		s.input(game.Disconnect, s.conn(rest), "")
	case "cut":
		s.input(game.Disconnect, s.conn(rest), "it reads nothing")
	case "takeover":
		s.input(game.Takeover, s.conn(rest), "")
	case "show":
		s.print("= %v", game.Resolve(s.world.State(), rest).Value())
	case "events":
		s.events = true
	default:
		s.t.Fatalf("no such direction: %s", verb)
	}
}

func (s *story) begin(flags []string, bare bool) {
	s.table, s.names, s.events = newTable(s.t, flags...), []string{"terminal"}, false
	s.watch = s.observe
	s.dice.loaded["egg-tile"] = make([]int, 100) // All on (0,0).
	s.until(0)
	if bare {
		s.input(game.Console, 0, "/noRefill true")
		for i := range s.world.Size().Area() {
			s.setTile(s.world.Size().Point(i), wire.Stock{})
		}
	}
}

func (s *story) open(name string) game.Conn {
	s.names = append(s.names, name)
	s.input(game.Connect, s.conn(name), "")
	return s.conn(name)
}

func (s *story) conn(name string) game.Conn {
	if !slices.Contains(s.names, name) {
		s.t.Fatalf("nobody is called %s", name)
	}
	return game.Conn(slices.Index(s.names, name))
}

func (s *story) print(format string, a ...any) {
	if !s.unseen {
		fmt.Fprintf(&s.told, "    %-6g %s\n", float64(s.now)/float64(wire.Unit), fmt.Sprintf(format, a...))
	}
}

func (s *story) observe(_ game.Input, out *game.Output) {
	for _, e := range out.Events {
		if s.events {
			s.print("* %s", view.Describe(e))
		}
	}
	for send := range out.Sends() {
		if send.Close {
			s.print("%s is closed", s.names[send.To])
		}
		for line := range strings.Lines(string(send.Wire)) {
			s.print("%s < %s", s.names[send.To], strings.NewReplacer("\n", "", "\x1b", `\e`).Replace(line))
		}
	}
	if err := s.world.Restore(s.world.Snapshot(nil)); err != nil {
		s.t.Fatal(err)
	}
}

package viewer

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// wonGame has red win at time 300, and its server run on until 2000.
func wonGame(t *testing.T) *replay.Recording {
	return zappytest.Journal(t, server.Config{}, []string{"-x", "10", "-y", "10", "-n", "red", "blue", "-c", "6"}, func(e *server.Engine) {
		say := func(kind game.InputKind, conn game.Conn, text string) {
			must(t, e.Apply(0, game.Input{Kind: kind, Conn: conn, Data: []byte(text)}))
		}
		for i := range 6 {
			say(game.Connect, game.Conn(i+1), "")
			say(game.Message, game.Conn(i+1), "red")
			say(game.Console, 0, fmt.Sprintf("/tp %d 3 3", i))
			say(game.Console, 0, fmt.Sprintf("/setLevel %d 7", i))
		}
		for _, stone := range strings.Fields("linemate deraumere sibur mendiane phiras thystame") {
			say(game.Console, 0, "/setTile "+stone+" 2 3 3")
		}
		say(game.Message, 1, "Incantation")
		must(t, e.Apply(2000*wire.Unit, game.Input{Kind: game.Connect, Conn: 9}))
	})
}

func TestAFinishedGameOpensOnItsWinAndEndsThere(t *testing.T) {
	s := start(t, &Source{Rec: wonGame(t)}, SessionOptions{})
	if wantAt(t, s, 300); s.Outline().Winner != "red" || int(s.End()) != 300 || s.Step() == s.Rec.Last() {
		t.Errorf("%q won, and the timeline ends at %v", s.Outline().Winner, s.End())
	}
	if news, _ := s.Caption(); news.Text != "red wins" {
		t.Errorf("the caption is %q", news.Text)
	}
	s.Go(replay.AtTurn(260))
	first := s.Ranking().Rows[0]
	if first.Name != "red" || !slices.Equal(first.Best, []int{7, 7, 7, 7, 7, 7}) || !strings.HasPrefix(first.Task.Text, "7→8, ") {
		t.Errorf("the first team is %+v", first)
	}
}

func TestTheCameraFollowsTheAction(t *testing.T) {
	s := start(t, &Source{Rec: wonGame(t)}, SessionOptions{At: "100"})
	s.Direct(true)
	for now := time.Now(); s.Tick(now); {
		now = now.Add(time.Second / 10)
	}
	if at, _ := s.Where("tiles.3,3"); at.Sub(board.Pt(300, 300)).Len() > 30 {
		t.Errorf("the ritual is at %v of a picture of 600x600", at)
	}
}

func TestSearchingForKoFindsAPlayersRefusals(t *testing.T) {
	s := openFile(t, zappytest.Robbery(t), SessionOptions{})
	for _, c := range []struct {
		filter Filter
		found  bool
	}{{Filter{Words: "#0 ko"}, true}, {Filter{Words: "#1 ko"}, false}, {Filter{Words: "ko", Team: "blue"}, true}, {Filter{Words: "ko", Team: "red"}, false}} {
		s.Filter = c.filter
		if got := events(t, s); len(got) > 0 != c.found || c.found && got[0].Team != "blue" {
			t.Errorf("%+v finds %+v", c.filter, got)
		}
	}
}

func TestSteppingByAPlayersCommands(t *testing.T) {
	s := openFile(t, zappytest.Robbery(t), SessionOptions{})
	s.Select("players.1")
	var seen []string
	for range 4 {
		step := s.Step()
		s.StepCommand(false)
		await(t, s, "the command", func() bool { return s.Step() < step })
		seen = append(seen, strings.Fields(s.Finding())[2])
	}
	if !slices.Equal(seen, []string{"Broadcast", "Forward", "Forward", "Take"}) {
		t.Errorf("going back, the commands are %q", seen)
	}
}

func TestABroadcastsHearersAreFollowed(t *testing.T) {
	s := openFile(t, zappytest.Robbery(t), SessionOptions{})
	s.Filter = Filter{Words: "broadcast from"}
	s.Show(events(t, s)[0])
	await(t, s, "the hearers", func() bool { return s.Call() != nil })
	if h := s.Call().Hearers[0]; h.Player != 0 || h.Direction < 1 || h.Side == "" || h.Next != "did not move" {
		t.Errorf("the hearer is %+v", h)
	}
}

func TestChangesAreFoldedByThingAndFollowTheSelection(t *testing.T) {
	s := openFile(t, zappytest.Robbery(t), SessionOptions{At: "50"})
	s.Pin()
	s.Go(replay.AtTurn(200))
	s.Select("players.1")
	var diff Diff
	await(t, s, "the comparison", func() (fresh bool) {
		diff, fresh = s.Diff()
		return fresh
	})
	if selected, _ := s.Groups(diff); selected == nil || selected.Team != "red" || !strings.HasPrefix(selected.Summary(), "moved (3,3) → ") {
		t.Errorf("the selection's changes are %+v", selected)
	}
	s.Filter.Words = "tile linemate"
	if selected, others := s.Groups(diff); selected != nil || len(others) != 1 || others[0].Title != "Tile (3,3)" {
		t.Errorf("the filter leaves %+v and %+v", selected, others)
	}
}

func TestATournamentGoesOnByItself(t *testing.T) {
	path, now, shown := zappytest.Robbery(t), time.Now(), 0
	cup := Tournament{Results: Results{Planned: 2, Games: []Result{{Path: path}}}}
	cup.Read = func() (Results, error) { return Results{Planned: 2, Games: []Result{{Path: path}, {Path: path}}}, nil }
	cup.Show = func(path string) (*Session, error) {
		shown++
		return openFile(t, path, SessionOptions{At: "start"}), nil
	}
	for ticks := 0; !cup.Finished(); ticks++ {
		if now = now.Add(longestTick); ticks > 1000 {
			t.Fatalf("it stays at game %d", cup.Next+1)
		}
		if cup.Tick(now); !cup.Between() {
			cup.playing.Tick(now)
		}
	}
	if shown != 2 {
		t.Errorf("%d games were shown", shown)
	}
}

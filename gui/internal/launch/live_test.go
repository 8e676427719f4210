package launch

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/gui/internal/live"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

func watch(tb testing.TB, address string) *viewer.Session {
	tb.Helper()
	src, err := Connect(tb.Context(), Seat{Address: address, Game: "zappy"}, games.Catalog())
	must(tb, err)
	return start(tb, src, viewer.SessionOptions{})
}

func valueAt(s *viewer.Session, path string) game.Value {
	if node := game.Resolve(s.Cursor().Machine().State(), path); node != nil {
		return node.Value()
	}
	return game.Value{}
}

func TestWatchingALiveGame(t *testing.T) {
	e := zappytest.Engine(t, "", "-x", "8", "-y", "8", "-n", "red", "-c", "2", "-f", "200")
	must(t, e.Apply(0, game.Input{Kind: game.Console, Data: []byte("/noFood true")}))
	e.Join(wanderer{})
	address, stop := zappytest.Serve(t, e, "127.0.0.1:0")
	s := watch(t, address)
	await(t, s, "the player who was there before", func() bool { return valueAt(s, "players.0.team") == game.String("red") && s.Now() > 30 })

	must(t, s.SetServerSpeed(500))
	await(t, s, "the new speed", func() bool { return s.ServerSpeed() == 500 })

	s.Scrub(10)
	s.Drop()
	held, end := s.Step(), s.End()
	await(t, s, "the game to go on meanwhile", func() bool { return s.End() > end+20 })
	if s.Live() || s.Step() != held {
		t.Fatalf("the picture left step %d for %d", held, s.Step())
	}
	if s.GoLive(); !s.Live() || s.Now() < end+20 {
		t.Fatalf("back to live is at %v", s.Now())
	}

	stop()
	await(t, s, "the loss", func() bool { return !s.Growing() && s.Cursor().Step().Input.Kind == game.Hangup })
	var saved bytes.Buffer
	must(t, s.Save(t.Context(), &saved))
	kept, err := replay.New(bytes.NewReader(saved.Bytes()), games.Catalog())
	must(t, err)
	if !kept.Complete() || kept.Last() != s.Rec.Last() || kept.Header().Created != s.Rec.Header().Created {
		t.Errorf("the saved file has %d steps of %d, complete: %v", kept.Last(), s.Rec.Last(), kept.Complete())
	}
	if s.Go(replay.AtStep(held)); s.Notice() != "" {
		t.Errorf("the history is gone: %s", s.Notice())
	}
}

// oddServer greets each spectator with the next script, and tells what it is asked.
// It hangs up on a spectator that says "sst 1".
func oddServer(t *testing.T, scripts ...string) (address string, asked func(string) bool) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	var mu sync.Mutex
	var heard []string
	done := make(chan struct{})
	go func() {
		defer close(done)
		for _, script := range scripts {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			fmt.Fprint(conn, "WELCOME\r\n")
			for lines := bufio.NewScanner(conn); lines.Scan() && lines.Text() != "sst 1"; {
				if lines.Text() == "GRAPHIC" {
					fmt.Fprint(conn, script)
				}
				mu.Lock()
				heard = append(heard, lines.Text())
				mu.Unlock()
			}
			conn.Close()
		}
	}()
	t.Cleanup(func() {
		listener.Close()
		<-done
	})
	return listener.Addr().String(), func(line string) bool {
		mu.Lock()
		defer mu.Unlock()
		return slices.Contains(heard, line)
	}
}

func TestAnOddServerIsPolledCountedAndRejoined(t *testing.T) {
	address, asked := oddServer(t,
		"msz 4 4\r\ntna red\nhello there\npnw 1 x\n\x00\xff\x1b[2J\npnw 0 1 1 1 1 red\n",
		"msz 6 5\nsgt 50\ntna blue\npnw #0 5 4 1 3 blue\n")
	s := watch(t, address)
	await(t, s, "the lines, and our requests", func() bool {
		return valueAt(s, "players.0.x") == game.Int(1) && asked("mct") && asked("sgt") && asked("ppo #0")
	})
	if o := s.Outline(); o.BadLineCount != 3 || len(o.BadLines) != 3 || !strings.Contains(o.BadLines[0].Text, "hello there") || strings.Contains(o.BadLines[2].Text, "\x1b") {
		t.Errorf("%d odd lines: %+v", o.BadLineCount, o.BadLines)
	}
	first := s.Step()
	must(t, s.SetServerSpeed(1))
	await(t, s, "the loss", func() bool { return s.Link.Err() != nil })
	if s.CanSetServerSpeed() || errors.Is(s.Link.Err(), net.ErrClosed) {
		t.Errorf("the link ended with %v, want %v or a reset", s.Link.Err(), live.ErrHungUp)
	}
	next := start(t, AwaitGame(t.Context(), Seat{Address: address}, games.Catalog()), viewer.SessionOptions{})
	await(t, next, "the new game", func() bool {
		return next.Live() && valueAt(next, "players.0.team") == game.String("blue") && valueAt(next, "width") == game.Int(6)
	})
	if s.Go(replay.AtStep(first)); valueAt(s, "players.0.team") != game.String("red") {
		t.Errorf("the first game's history is gone: %v", valueAt(s, "players.0.team"))
	}
}

func TestPlayingGal4XyByClicks(t *testing.T) {
	src, err := PlayLocal(t.Context(), games.Catalog(), LocalGame{Game: "gal4xy", Player: "ada", Bots: "1"})
	must(t, err)
	s := start(t, src, viewer.SessionOptions{})
	await(t, s, "the first turn", func() bool { return s.Cursor().Turn() == 1 })
	home, ok := s.Where("sectors." + valueAt(s, "players.1.home").Text)
	if !ok {
		t.Fatal("our home is not on the board")
	}
	s.Click(home, false)
	s.Click(home.Toward(board.Pt(300, 300), 70/home.Sub(board.Pt(300, 300)).Len()), false)
	await(t, s, "the order", func() bool {
		return slices.ContainsFunc(s.Scene().Events, func(e board.Past) bool { return strings.Contains(e.Text, "sent 1 ship") })
	})
	s.Press("t")
	await(t, s, "the next turn", func() bool { return s.Cursor().Turn() == 2 })
}

func TestAGal4XyPlayerReturnsToItsSeat(t *testing.T) {
	g, err := games.Catalog().Find("gal4xy")
	must(t, err)
	settings, err := game.Configure(g, "--timeout", "0")
	must(t, err)
	e, err := server.New(server.Config{Game: g, Settings: settings})
	must(t, err)
	address, _ := zappytest.Serve(t, e, "127.0.0.1:0")
	join := func(name string) *viewer.Session {
		src, err := Connect(t.Context(), Seat{Address: address, Game: "gal4xy", Player: name}, games.Catalog())
		must(t, err)
		return start(t, src, viewer.SessionOptions{})
	}
	canMove := func(s *viewer.Session) func() bool {
		return func() bool {
			_, actions := s.Controls.Prompt(s.Scene())
			return s.Playing() && len(actions) > 0
		}
	}
	ada, bob := join("ada"), join("bob")
	await(t, ada, "ada's turn", canMove(ada))
	await(t, bob, "bob's turn", canMove(bob))
	elsewhere := join(valueAt(ada, "key").String())
	await(t, elsewhere, "the seat, in another window", canMove(elsewhere))
	await(t, ada, "the first window to lose it", func() bool { return ada.Link.Err() != nil && !ada.Growing() })
	must(t, ada.Reconnect()(t.Context()))
	ada.GoLive()
	await(t, elsewhere, "the seat to go back", func() bool { return elsewhere.Link.Err() != nil })
	await(t, ada, "ada's turn again", canMove(ada))
	ada.Press("t")
	bob.Press("t")
	await(t, ada, "the next turn", func() bool { return ada.Cursor().Turn() == 2 })
}

func TestPlayingGammaAgainstABot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mine.rwd")
	src, err := PlayLocal(t.Context(), games.Catalog(), LocalGame{Game: "gamma", Player: "ada", Bots: "1", Record: path})
	must(t, err)
	t.Run("play", func(t *testing.T) {
		s := start(t, src, viewer.SessionOptions{})
		for turn := int64(0); turn < 4; turn += 2 {
			await(t, s, "our turn", func() bool {
				_, actions := s.Controls.Prompt(s.Scene())
				return len(actions) > 0 && s.Cursor().Turn() == turn
			})
			if turn > 0 {
				s.Press("c")
			} else if !s.Press(board.Right) || !s.Press(board.Space) {
				t.Fatal("the game did not take its keys")
			}
		}
		await(t, s, "the bot's answer", func() bool { return s.Cursor().Turn() >= 3 })
		if s.StepBy(false); s.Press(board.Space) {
			t.Error("a key is a move while the past is shown")
		}
	})
	s := openFile(t, path, viewer.SessionOptions{At: "end"})
	if rows := s.Board().(board.Summarizer).Standings(s.Cursor().Machine()).Rows; !s.Rec.Complete() || rows[1].Score > 2 || !strings.Contains(rows[0].Name, "ada") {
		t.Errorf("the recording has %+v", rows)
	}
	if _, err := PlayLocal(t.Context(), games.Catalog(), LocalGame{Game: "gamma", Player: "ada", Bots: "1", Record: path}); err == nil {
		t.Error("a recording was overwritten")
	}
}

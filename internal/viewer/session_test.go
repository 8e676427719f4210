package viewer

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"example.com/rewind/ai"
	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/demo"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var must = zappytest.Must

func start(tb testing.TB, src *Source, o SessionOptions) *Session {
	tb.Helper()
	o.Theme, o.Wake = board.Dark, func() {}
	s, err := NewSession(src, o)
	must(tb, err)
	tb.Cleanup(func() { must(tb, s.Close()) })
	await(tb, s, "the outline", func() bool { return s.Outline().Done || s.Outline().CaughtUp && s.Rec.End() == nil })
	s.Draw(image.NewRGBA(image.Rect(0, 0, 600, 600)), 1)
	return s
}

func openFile(tb testing.TB, path string, o SessionOptions) *Session {
	tb.Helper()
	src, err := OpenFile(path, games.Catalog())
	must(tb, err)
	return start(tb, src, o)
}

func await(tb testing.TB, s *Session, what string, done func() bool) {
	tb.Helper()
	zappytest.Await(tb, what, func() bool {
		s.Tick(time.Now())
		return done()
	})
}

// play ticks through so much time of a clock of its own.
func play(s *Session, length time.Duration) {
	for at := time.Duration(0); at <= length; at += 20 * time.Millisecond {
		s.Tick(time.Unix(0, 0).Add(at))
	}
}

func wantAt(t *testing.T, s *Session, turn int) {
	t.Helper()
	if int(s.Now()+1e-6) != turn {
		t.Fatalf("the moment is %v, want %d; notice %q", s.Now(), turn, s.Notice())
	}
}

func TestTransport(t *testing.T) {
	s := openFile(t, zappytest.Robbery(t), SessionOptions{})
	s.Toggle()
	play(s, time.Second)
	wantAt(t, s, 100)
	s.Faster(2)
	s.Pause()
	s.Toggle()
	play(s, time.Second+10*time.Millisecond)
	if s.Now() < 498 || s.Now() > 501 {
		t.Fatalf("a second at 4x led to %v", s.Now())
	}
	must(t, s.GoTo("600"))
	s.Reverse()
	play(s, 500*time.Millisecond)
	wantAt(t, s, 400)
	s.Pause()
	s.TurnBy(1) // Nothing happens in these turns, and time must still move.
	s.TurnBy(1)
	wantAt(t, s, 402)
	step := s.Step()
	if s.StepBy(false); s.Step() != step-1 {
		t.Fatalf("a step back from %d led to %d", step, s.Step())
	}
	if s.Faster(99); s.Speed() != 64 {
		t.Fatalf("the top speed is %v", s.Speed())
	}
	s.Toggle()
	if play(s, time.Second); s.Moving() || s.Step() != s.Rec.Last() {
		t.Fatalf("playing past the end left step %d, moving: %v", s.Step(), s.Moving())
	}
	if s.Tick(time.Now()) {
		t.Error("a paused session wants more frames")
	}
	if err := s.GoTo("99999"); err == nil || s.Step() != s.Rec.Last() {
		t.Errorf("going beyond the end gave %v", err)
	}
}

func TestAFailureLeadsToItsCulprit(t *testing.T) {
	s := openFile(t, zappytest.Robbery(t), SessionOptions{})
	s.NextFailure(true)
	wantAt(t, s, zappytest.Failure)
	failed := s.Step()
	s.Inspect(s.Failure())
	wantAt(t, s, zappytest.Theft)
	if scene := s.Scene(); !slices.Equal(scene.Accused, []string{"players.1"}) || scene.Selected != "players.0" {
		t.Errorf("accused %q, selected %q", scene.Accused, scene.Selected)
	}
	if s.NextFailure(false); s.Notice() == "" {
		t.Error("nothing says that there is no earlier failure")
	}
	opened := openFile(t, s.Path, SessionOptions{At: replay.AtStep(failed).String(), Cause: true})
	wantAt(t, opened, zappytest.Theft)
}

func TestAFailureIsCentredThoughItsCulpritHasLeft(t *testing.T) {
	s := openFile(t, zappytest.Robbery(t), SessionOptions{})
	s.NextFailure(true)
	s.Draw(image.NewRGBA(image.Rect(0, 0, 600, 600)), 1)
	if at, _ := s.Where("tiles.3,3"); at.Sub(board.Pt(300, 290)).Len() > 10 {
		t.Errorf("the ritual's tile is at %v", at)
	}
}

func TestWherePlayersHaveNoPositionAFailureSelectsItsPlace(t *testing.T) {
	g, err := games.Catalog().Find("gal4xy")
	must(t, err)
	take, err := demo.Play(t.Context(), g, 3)
	must(t, err)
	rec, err := replay.New(bytes.NewReader(take.Journal), games.Catalog())
	must(t, err)
	s := start(t, &Source{Rec: rec}, SessionOptions{})
	f := s.Failures()[0]
	s.Inspect(f)
	if sector, ok := strings.CutPrefix(s.Selected(), "sectors."); !ok || !strings.Contains(f.Text, "("+sector+")") {
		t.Errorf("%q is selected for %q", s.Selected(), f.Text)
	}
}

func TestDiffAndBlame(t *testing.T) {
	s := openFile(t, zappytest.Robbery(t), SessionOptions{At: "50"})
	s.Pin()
	s.Go(replay.AtTurn(120))
	s.Pin()
	s.Go(replay.AtTurn(300))
	var diff Diff
	await(t, s, "the comparison", func() (fresh bool) {
		diff, fresh = s.Diff()
		return fresh
	})
	const path = "tiles.3,3.linemate"
	if !slices.Contains(diff.Paths, path) {
		t.Fatalf("the theft is not among %v", diff.Paths)
	}
	for _, turn := range []int{zappytest.Theft, 1} {
		s.Blame(path, diff.To)
		await(t, s, "the last change", func() bool { return strings.Contains(s.Notice(), "changed here") })
		wantAt(t, s, turn)
	}
}

func texts(entries []Entry) (all []string) {
	for _, e := range entries {
		all = append(all, e.Text)
	}
	return all
}

func events(t *testing.T, s *Session) (entries []Entry) {
	await(t, s, "the events", func() (ready bool) {
		entries, ready = s.Events()
		return ready
	})
	return entries
}

func TestAnAIsOutputShowsBesideWhatItDid(t *testing.T) {
	s := openFile(t, zappytest.Robbery(t), SessionOptions{At: "end"})
	var talk []Entry
	await(t, s, "the conversation", func() (ready bool) {
		talk, ready = s.Conversation(1)
		return ready
	})
	if got := strings.Join(texts(talk), "|"); !strings.Contains(got, `Take linemate|Forward|Forward|Broadcast mine\x1b[2J|ok|ok|ok|ok|stealing it`) || strings.Contains(got, "Incantation") {
		t.Errorf("the conversation is %s", got)
	}
	s.Filter = Filter{Words: "#1 STEAL"}
	if got := texts(events(t, s)); !slices.Equal(got, []string{"#1 output: stealing it"}) {
		t.Errorf("the filter leaves %q", got)
	}
	s.Filter = Filter{Notable: true, Words: "ritual -began"}
	if got := texts(events(t, s)); len(got) != 2 {
		t.Errorf("the two outcomes are %q", got)
	}
}

func TestTheEventsAroundAStepAreThoseOfAWholeReading(t *testing.T) {
	s := start(t, &Source{Rec: zappytest.Hostile(t, 2, 1500)}, SessionOptions{})
	for _, filter := range []Filter{{}, {Words: "#2 took"}} {
		s.Filter = filter
		var all []Entry
		for c, list := s.Rec.Cursor(), (topic{Filter: filter, talker: game.Nobody}).lister(s.Board(), ""); c.Next(); {
			all = list(c, all)
		}
		for _, share := range []float64{0.5, 0.51, 0.49, 1, 0.02, 0.1, 0} {
			s.Go(replay.AtStep(int64(share * float64(s.Rec.Last()))))
			got, here := events(t, s), Split(all, s.Step())
			first := here - Split(got, s.Step())
			if len(got) > 5*logSide || first > max(0, here-logSide/3) || first+len(got) < min(len(all), here+logSide/3) || !slices.Equal(got, all[first:first+len(got)]) {
				t.Fatalf("%+v at step %d: %d entries from %d of %d, around %d", filter, s.Step(), len(got), first, len(all), here)
			}
		}
	}
}

func TestTheOutlineIsBounded(t *testing.T) {
	x := &indexer{outline: Outline{Last: -1, Width: 1, Tally: map[Cause]int64{}}, weightFloor: -1, story: &historian{}}
	o := &x.outline
	for step := range int64(100_000) {
		o.count(step, float64(3*step))
		x.failed(inspect.Failure{Step: step, Weight: int(step % 7 / 6 * (step / 90_000) * 90)}, func() inspect.Story { return inspect.Story{} })
		if o.Markers = append(o.Markers, Marker{Moment: o.End, Pin: board.Note + board.Pin(step%4)}); len(o.Markers) >= maxMarkers {
			o.thinMarkers()
		}
	}
	worst := len(slices.DeleteFunc(slices.Clone(o.Failures), func(f Failure) bool { return f.Weight == 0 }))
	if len(o.before) > maxBuckets || len(o.Markers) > maxMarkers || len(o.Failures) > maxFailures || worst < 1428 || o.Tally[Cause{}] != 100_000 {
		t.Errorf("%d buckets, %d markers, %d failures of which %d weigh", len(o.before), len(o.Markers), len(o.Failures), worst)
	}
	if step, _ := o.hint(150_000); step >= 50_000 || step < 49_900 {
		t.Errorf("the hint is step %d", step)
	}
}

func TestBookmarksFollowARenamedRecording(t *testing.T) {
	path, store := zappytest.Robbery(t), Store(filepath.Join(t.TempDir(), "window.json"))
	openFile(t, path, SessionOptions{At: "310", Store: store}).ToggleBookmark()
	must(t, os.Rename(path, path+".kept"))
	s := openFile(t, path+".kept", SessionOptions{Store: store})
	s.NextBookmark()
	wantAt(t, s, 310)
	if s.ToggleBookmark(); len(store.Load().Bookmarks) != 0 {
		t.Error("the bookmark was not removed")
	}
}

func TestTheCameraFollowsAPlayer(t *testing.T) {
	s := openFile(t, zappytest.Robbery(t), SessionOptions{At: "50"})
	img := image.NewRGBA(image.Rect(0, 0, 600, 600))
	at, _ := s.Where("players.1")
	if s.Click(at, false); s.Selected() != "players.1" {
		t.Fatalf("a click on #1 selected %q", s.Selected())
	}
	s.ZoomCentered(3)
	s.ToggleFollow()
	s.Go(replay.AtTurn(200))
	s.Draw(img, 1)
	if at, _ := s.Where("players.1"); at.Sub(board.Pt(300, 290)).Len() > 10 {
		t.Errorf("the followed player is at %v", at)
	}
	if s.Pan(board.Pt(5000, 0)); s.Following() {
		t.Error("dragging did not let go")
	}
}

func TestAGrowingFileIsFollowed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "growing.rwd")
	e := zappytest.Engine(t, path, "-x", "5", "-y", "5", "-n", "red", "-c", "1", "-f", "1000")
	_, stop := zappytest.Serve(t, e, "127.0.0.1:0")
	s := openFile(t, path, SessionOptions{})
	e.Do(func() { e.Join(wanderer{}) })
	await(t, s, "the game to go on", func() bool { return s.Live() && s.Now() > 60 })
	stop()
	await(t, s, "the end", func() bool { return !s.Moving() && s.Outline().Done })
	if s.Step() != s.Rec.Last() || s.Growing() {
		t.Errorf("it stopped on step %d of %d", s.Step(), s.Rec.Last())
	}
}

func TestAFileCutShortLongAgoIsNotFollowed(t *testing.T) {
	path := zappytest.Robbery(t)
	info, err := os.Stat(path)
	must(t, err)
	must(t, os.Truncate(path, info.Size()-20))
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	if s := openFile(t, path, SessionOptions{}); s.Live() || s.Step() != s.Rec.Last() || len(s.Failures()) == 0 {
		t.Errorf("it opens on step %d, with %d failures", s.Step(), len(s.Failures()))
	}
}

func TestEachRoomHasItsOwnBoardAndEvents(t *testing.T) {
	g, err := games.Catalog().Find("rails")
	must(t, err)
	settings, err := game.Configure(g)
	must(t, err)
	path, cfg := filepath.Join(t.TempDir(), "rooms.rwd"), server.Config{Game: g, Settings: settings, Limit: 10}
	cfg.Journal, err = record.Create(path, cfg.Header())
	must(t, err)
	var bots []game.Bot
	for _, o := range []ai.Options{{Name: "ada", Room: "north", Players: 1, Turns: 12}, {Name: "bob", Room: "south", Players: 1, Turns: 12}} {
		bot, err := ai.New("rails", o)
		must(t, err)
		bots = append(bots, bot)
	}
	_, err = server.Play(t.Context(), cfg, bots...)
	must(t, err)
	s := openFile(t, path, SessionOptions{At: "end"})
	s.Filter = Filter{}
	for _, c := range [][3]string{{"north", "ada", "bob"}, {"south", "bob", "ada"}} {
		s.SetRoom(c[0])
		await(t, s, "the room's outline", func() bool { return s.Outline().Done })
		told := fmt.Sprint(texts(events(t, s)), s.Outline().Samples, s.Board().(board.Summarizer).Standings(s.Cursor().Machine()))
		if s.Room() != c[0] || !strings.Contains(told, c[1]) || strings.Contains(told, c[2]) {
			t.Errorf("room %s of %q tells %s", s.Room(), s.Outline().Rooms, told)
		}
	}
}

// A wanderer joins team red and walks.
type wanderer struct{}

func (wanderer) Start(game.Link) {}

func (wanderer) Hear(msg []byte, link game.Link) {
	if string(msg) == wire.Welcome {
		link.Send([]byte("red"))
	} else {
		link.Send([]byte("Forward"))
	}
}

func TestWhatCannotBeShownIsNamed(t *testing.T) {
	for want, o := range map[string]SessionOptions{"is not a moment": {At: "soon"}, "not in the recording": {At: "5000"}, "has no rooms": {Room: "hall"}} {
		src, err := OpenFile(zappytest.Robbery(t), games.Catalog())
		must(t, err)
		o.Wake = func() {}
		if _, err := NewSession(src, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
}

func FuzzFilter(f *testing.F) {
	f.Add("#7 -look took", "#7 took 1 food")
	f.Add("# - #99999999999", "")
	f.Fuzz(func(t *testing.T, words, text string) {
		if s := (Filter{Words: words}).parse(nil); len(s.want) > 0 && s.passes("", "", text) && !strings.Contains(strings.ToLower(text), s.want[0]) {
			t.Errorf("%q passes without %q", text, s.want[0])
		}
	})
}

package panels

import (
	"bytes"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

var must = zappytest.Must

func start(t *testing.T, src *viewer.Source) *viewer.Session {
	s, err := viewer.NewSession(src, viewer.SessionOptions{Theme: board.Dark, Wake: func() {}})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	zappytest.Await(t, "the outline", func() bool { return !s.Tick(time.Now()) && s.Outline().Done })
	return s
}

func selection(s *viewer.Session) sheet.Page { return Selection(s, Actions{}) }
func result(s *viewer.Session) sheet.Page    { return Result(s, Actions{}) }

// outline writes a page's rows as lines.
func outline(page sheet.Page) string {
	var text strings.Builder
	for _, row := range page.Rows {
		fmt.Fprintln(&text, strings.Repeat("  ", row.Indent)+strings.TrimSpace(row.Text+" "+row.Value))
	}
	return text.String()
}

func TestWhatThePanelsSayOfARobbery(t *testing.T) {
	src, err := viewer.OpenFile(zappytest.Robbery(t), games.Catalog())
	must(t, err)
	s := start(t, src)
	s.Inspect(s.Failures()[0])
	for _, c := range []struct {
		page func(*viewer.Session) sheet.Page
		want []string
	}{
		{Changes, []string{"#1 took 1 linemate", "▼ Tile (3,3)\n  linemate 1 → 0\n", "▼ #1\n  linemate 0 → 1\n"}},
		{Players, []string{"player level food doing\n▼ blue 1 player\n#0 1 9 in a ritual until 310\n"}},
		{result, []string{"Nobody had won by time unit", "blue did not win", "The worst failures"}},
		{selection, []string{"Player #0 · team blue", "life left 1153 units", "linemate 0 of 1 needed", "Command queue", "Field of view · 4 tiles"}},
		{Failures, []string{"needed 1 linemate, found 0\n  #0 began it"}},
		{Events, []string{"#0 began ritual 1→2"}},
		{Teams, []string{"Race to six at level 8\nchart\nPlayers by level\nblue\nred\n"}},
	} {
		got := outline(c.page(s))
		for ; strings.Contains(got, "…\n"); got = outline(c.page(s)) {
			time.Sleep(time.Millisecond)
		}
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%q is not in\n%s", want, got)
			}
		}
	}
}

// played returns a short game between bots.
func played(t *testing.T, g game.Game) *replay.Recording {
	contest, _ := g.(game.Contest)
	teams := []string{"ada", "bob"}
	settings, err := game.Configure(g, contest.TeamFlags(teams)...)
	must(t, err)
	seating, err := contest.Seating(settings)
	must(t, err)
	var bots []game.Bot
	for i, name := range slices.Repeat(teams, seating.PerTeam) {
		bot, err := game.NewBot(g, game.BotOptions{Name: name, Seed: uint64(i), Players: len(teams), Dialect: seating.Dialect})
		must(t, err)
		bots = append(bots, bot)
	}
	var file bytes.Buffer
	cfg := server.Config{Game: g, Settings: settings, Seed: 1, Limit: 30}
	cfg.Journal = record.NewWriter(&file, cfg.Header())
	_, err = server.Play(t.Context(), cfg, bots...)
	must(t, err)
	rec, err := replay.New(bytes.NewReader(file.Bytes()), games.Catalog())
	must(t, err)
	return rec
}

func TestEveryGameFillsEveryPanel(t *testing.T) {
	for _, g := range games.Catalog() {
		t.Run(g.Info().Name, func(t *testing.T) {
			s := start(t, &viewer.Source{Rec: played(t, g)})
			img, renderer := image.NewRGBA(image.Rect(0, 0, 400, 400)), new(board.Renderer)
			for _, moment := range []replay.Moment{replay.Start(), replay.AtStep(s.Rec.Last() / 2), replay.End()} {
				s.Go(moment)
				s.NextViewer()
				s.Draw(img, 1)
				s.Click(board.Pt(200, 200), false)
				for _, panel := range []func(*viewer.Session) sheet.Page{result, Teams, selection, Players, Changes, Failures, Events} {
					page := panel(s)
					if new(sheet.Sheet).Draw(renderer.Canvas(img, 1, s.Theme), s.Theme, page); len(page.Rows) == 0 || s.Notice() != "" {
						t.Errorf("at %v a panel is empty, or there is the notice %q", moment, s.Notice())
					}
				}
			}
			if new(Timeline).Draw(renderer.Canvas(img, 1, s.Theme), s); len(lanes(s)) < 3 {
				t.Errorf("the timeline has %d lanes, for two teams and a chart", len(lanes(s)))
			}
			if symbols := outline(sheet.Page{Rows: Symbols(s)}); !strings.HasPrefix(symbols, "On the board") {
				t.Errorf("the help explains only\n%s", symbols)
			}
			s.Projector = true
			new(Projector).Draw(img, 1, s, "")
			s.Select("")
			if got := outline(selection(s)); strings.Count(got, "\n") < 4 {
				t.Errorf("with no selection, the state is only\n%s", got)
			}
		})
	}
}

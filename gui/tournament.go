package gui

import (
	"context"
	"fmt"
	"time"

	"fyne.io/fyne/v2"

	"example.com/rewind/board"
	"example.com/rewind/gui/internal/launch"
	"example.com/rewind/gui/internal/panels"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/viewer"
)

// A tournamentView plays the folder of a tournament. Between two games it shows the standings.
type tournamentView struct {
	viewer.Tournament

	standings *surface
	alarm     *time.Timer
}

func (t *tournamentView) gameTitle() string { return fmt.Sprintf("Game %d of %d", t.Next+1, t.Planned) }

func (w *window) openTournament(folder string) {
	t := &tournamentView{}
	t.Read = func() (viewer.Results, error) { return launch.ReadResults(folder) }
	t.Show = func(path string) (*viewer.Session, error) {
		src, err := viewer.OpenFile(path, w.catalog)
		if err == nil {
			err = w.replaceView(src, launch.Request{At: "start"})
		}
		if err != nil {
			return nil, err
		}
		return w.view.s, nil
	}
	w.background("Opening "+folder, func(context.Context) (err error) {
		t.Results, err = t.Read()
		return err
	}, func() {
		t.standings = w.newDrawing(fyne.NewSize(320, 200), func(c *board.Canvas) { panels.DrawStandings(c, w.theme, &t.Tournament) })
		t.alarm = time.AfterFunc(0, w.wake)
		w.tournament, w.projecting = t, true
	})
}

// tickTournament moves a tournament on. It waits while the user studies a game in the ordinary view.
func (w *window) tickTournament() {
	t := w.tournament
	if t == nil || !w.projecting {
		return
	}
	if wait := t.Tick(time.Now()); wait > 0 {
		t.alarm.Reset(wait)
	}
	if !t.Between() {
		return
	}
	if w.win.Content() != t.standings {
		w.closeView()
		w.win.SetTitle(safetext.Line(t.Title) + " · Rewind")
		w.win.SetContent(t.standings)
	}
	t.standings.Refresh()
}

// pressInTournament handles the keys that control a tournament, and reports whether this is one.
func (w *window) pressInTournament(key board.Key) bool {
	t := w.tournament
	if t == nil || !w.projecting {
		return false
	}
	switch key = plainKey(key); {
	case key == board.Space:
		t.Toggle()
	case key == "n" || key == "p":
		t.Skip(key == "n")
	case !t.Between():
		return false
	case key == "t":
		w.toggleTheme()
	case key == "F5" || key == "F11" || key == board.Escape:
		w.win.SetFullScreen(key != board.Escape && !w.win.FullScreen())
	}
	return true
}

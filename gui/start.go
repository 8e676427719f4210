package gui

import (
	"context"
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"example.com/rewind/board"
	"example.com/rewind/gui/internal/launch"
	"example.com/rewind/gui/internal/panels"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/internal/viewer"
)

const startWidth = 640

// showStart closes the session, and offers the ways to begin another.
func (w *window) showStart() {
	w.closeView()
	w.tournament, w.projecting = nil, false
	banner := w.newDrawing(fyne.NewSize(startWidth, 170), func(c *board.Canvas) {
		middle, t := c.Visible().Center().X, w.theme
		c.Fill(c.Visible(), t.Panel)
		name := board.Font{Size: 54, Bold: true, Color: t.Text, Align: board.Start}
		left := middle - (c.Measure("Rewind", name)+84)/2
		panels.Logo(c, board.Pt(left+34, 62), 32, t)
		c.Text(board.Pt(left+84, 62), "Rewind", name)
		c.Text(board.Pt(middle, 124), "Watch a network game, rewind it, and see what went wrong.", board.Font{Size: 16, Color: t.Muted})
	})
	demo := widget.NewButtonWithIcon("Run the demo", playIcon, w.runDemo)
	demo.Importance = widget.HighImportance
	buttons := []fyne.CanvasObject{
		widget.NewButtonWithIcon("Open a file", theme.FolderOpenIcon(), w.askFile),
		widget.NewButtonWithIcon("Connect", theme.ComputerIcon(), w.askServer),
	}
	if len(launch.Playable(w.catalog)) > 0 {
		buttons = append(buttons, widget.NewButtonWithIcon("Play", theme.AccountIcon(), w.askLocalGame))
	}
	buttons = append(buttons, demo)
	count := float32(len(buttons))
	choices := container.NewGridWrap(fyne.NewSize((startWidth-28-(count-1)*theme.Padding())/count, 52), buttons...)
	rows := w.recentRows()
	w.recent = w.newList(fyne.NewSize(startWidth, float32(60+24*len(rows))), func() sheet.Page { return sheet.Page{Rows: rows} })
	w.win.SetTitle("Rewind")
	head := stack(banner, container.New(layout.NewCustomPaddedLayout(0, 14, 14, 10), choices), nil)
	w.win.SetContent(container.New(centred(320), stack(head, w.recent.surface, nil)))
}

func (w *window) recentRows() (rows []sheet.Row) {
	for _, path := range w.store.Load().Recent {
		rows = append(rows, sheet.Row{
			Text: filepath.Base(path), Value: filepath.Dir(path), Strong: true, Color: w.theme.Muted,
			Click: func() { w.open(launch.Request{File: path}) },
		})
	}
	if len(rows) > 0 {
		rows = append([]sheet.Row{{Heading: true, Text: "Recent files"}}, append(rows, sheet.Row{})...)
	}
	return append(rows, sheet.Row{Text: "Drop a recording, a log or a tournament's folder on this window to open it.", Color: w.theme.Muted})
}

func (w *window) runDemo() {
	var src *viewer.Source
	w.background("Bots are playing a game of "+w.catalog.Default(), func(ctx context.Context) (err error) {
		src, err = launch.Demo(ctx, w.catalog)
		return err
	}, func() {
		w.show(src, launch.Request{Cause: true})
	})
}

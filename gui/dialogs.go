package gui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/storage"
	"fyne.io/fyne/v2/widget"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/gui/internal/launch"
	"example.com/rewind/gui/internal/panels"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/viewer"
)

const dialogWidth = 520

func (w *window) present(d dialog.Dialog, width float32) {
	w.dialog = d
	d.Resize(fyne.NewSize(min(width, w.win.Canvas().Size().Width-20), d.MinSize().Height))
	d.Show()
}

// newText returns a paragraph that scrolls if it is long.
func (w *window) newText(text string) fyne.CanvasObject {
	const perLine = 62
	lines := min(1+len(text)/perLine, 12)
	return w.newList(fyne.NewSize(300, float32(24+18*lines)), func() sheet.Page {
		return sheet.Page{Rows: []sheet.Row{{Text: text, Wrap: true}}}
	}).surface
}

func (w *window) showError(err error) {
	w.logError(err)
	w.present(dialog.NewCustom("That did not work", "OK", w.newText(strings.ReplaceAll(err.Error(), "\n", "; ")), w.win), dialogWidth)
}

func (w *window) showWaiting(title string, cancel func()) dialog.Dialog {
	bar := widget.NewProgressBarInfinite()
	d := dialog.NewCustom(safetext.Clip(title, 56)+"…", "Cancel", bar, w.win)
	d.SetOnClosed(func() {
		bar.Stop() // A hidden bar would keep repainting the window.
		cancel()
	})
	w.present(d, dialogWidth)
	return d
}

// ask shows a form whose entries Enter submits and Escape leaves. If submit
// fails, the form comes back as it was after the error has been read.
func (w *window) ask(title, verb string, items []*widget.FormItem, submit func() error) {
	form := dialog.NewForm(title, verb, "Cancel", items, func(confirmed bool) {
		for _, item := range items {
			if entry, ok := item.Widget.(*escapingEntry); ok {
				entry.FocusLost() // Fyne leaves its cursor blinking, and repainting the window.
			}
		}
		if !confirmed {
			return
		}
		if err := submit(); err != nil {
			w.showError(err)
			w.dialog.SetOnClosed(func() { w.ask(title, verb, items, submit) })
		}
		w.frame(true)
	}, w.win)
	w.present(form, dialogWidth)
	focused := false
	for _, item := range items {
		if entry, ok := item.Widget.(*escapingEntry); ok {
			entry.escape, entry.OnSubmitted = form.Hide, func(string) { form.Submit() }
			if !focused {
				w.win.Canvas().Focus(entry)
				entry.TypedShortcut(&fyne.ShortcutSelectAll{})
				focused = true
			}
		}
	}
}

func field(label, text, hint string) (*escapingEntry, *widget.FormItem) {
	entry := newEscapingEntry(nil)
	entry.SetText(text)
	return entry, &widget.FormItem{Text: label, Widget: entry, HintText: hint}
}

func (w *window) askMoment() {
	entry, item := field("Moment", "", "A time such as 4312, step:90210, start or end")
	w.ask("Go to a moment", "Go", []*widget.FormItem{item}, func() error { return w.view.s.GoTo(entry.Text) })
}

func (w *window) askServerSpeed() {
	s := w.view.s
	if !s.CanSetServerSpeed() {
		return
	}
	entry, item := field("Speed", strconv.Itoa(s.ServerSpeed()), s.Unit()+"s a second, for every player and spectator")
	w.ask("Set the server's speed", "Set", []*widget.FormItem{item}, func() error {
		speed, _ := strconv.Atoi(strings.TrimSpace(entry.Text)) // Text that is not a number gives 0, which is refused.
		return s.SetServerSpeed(speed)
	})
}

func (w *window) askServer() {
	const byPort = "by its port"
	address, addressItem := field("Server", cmp.Or(w.store.Load().Address, launch.DefaultAddress(w.catalog)), "HOST:PORT")
	hint := "Leave empty to watch."
	if playable := launch.Playable(w.catalog); len(playable) > 0 {
		hint += " People can play " + strings.Join(playable, ", ")
	}
	name, nameItem := field("Play as", "", hint)
	chosen := widget.NewSelect(append([]string{byPort}, w.catalog.Names()...), nil)
	chosen.SetSelectedIndex(0)
	w.ask("Connect to a server", "Connect", []*widget.FormItem{addressItem, widget.NewFormItem("Game", chosen), nameItem}, func() error {
		seat := launch.Seat{Address: strings.TrimSpace(address.Text), Game: strings.TrimPrefix(chosen.Selected, byPort), Player: strings.TrimSpace(name.Text)}
		if seat.Address == "" {
			return errors.New("give the server's address, such as " + launch.DefaultAddress(w.catalog))
		}
		w.open(launch.Request{Seat: seat})
		return nil
	})
}

func (w *window) askLocalGame() {
	name, nameItem := field("Your name", cmp.Or(os.Getenv("USER"), "player"), "")
	bots, botsItem := field("Bots", "2", "")
	flags, flagsItem := field("Game flags", "", "The same flags as for the serve command; leave empty for the defaults")
	file, fileItem := field("Record to", "", "A new file, such as game.rwd; leave empty to record nothing")
	style := widget.NewSelect(nil, nil)
	chosen := widget.NewSelect(launch.Playable(w.catalog), func(name string) {
		if g, err := w.catalog.Find(name); err == nil {
			style.SetOptions(game.BotStyles(g))
		}
		style.SetSelectedIndex(0)
	})
	chosen.SetSelectedIndex(0)
	items := []*widget.FormItem{widget.NewFormItem("Game", chosen), nameItem, botsItem, widget.NewFormItem("Their style", style), flagsItem, fileItem}
	w.ask("Play against bots", "Play", items, func() error {
		src, err := launch.PlayLocal(w.ctx, w.catalog, launch.LocalGame{
			Game: chosen.Selected, Player: name.Text, Bots: bots.Text, Style: style.Selected, Flags: flags.Text, Record: file.Text,
		})
		if err == nil {
			w.show(src, launch.Request{})
		}
		return err
	})
}

func (w *window) reconnect() {
	s := w.view.s
	w.background("Connecting to "+s.Name, s.Reconnect(), s.GoLive)
}

// browse shows a file dialog, in the folder of the file shown or else the working one.
func (w *window) browse(d *dialog.FileDialog) {
	dir, _ := os.Getwd() // Without it, the dialog starts at home.
	if w.view != nil && w.view.s.Path != "" {
		dir = filepath.Dir(w.view.s.Path)
	}
	if folder, err := storage.ListerForURI(storage.NewFileURI(dir)); err == nil {
		d.SetLocation(folder)
	}
	w.dialog = d
	d.SetView(dialog.ListView)
	d.Show()
	d.Resize(fyne.NewSize(860, 560).Min(w.win.Canvas().Size()))
}

func (w *window) askFile() {
	w.browse(dialog.NewFileOpen(func(file fyne.URIReadCloser, err error) {
		if err != nil {
			w.showError(err)
		} else if file != nil {
			_ = file.Close() // It was not even read.
			w.open(launch.Request{File: file.URI().Path()})
		}
	}, w.win))
}

func (w *window) askSave() {
	if w.view == nil || w.view.s.Link == nil {
		return
	}
	s := w.view.s
	d := dialog.NewFileSave(func(file fyne.URIWriteCloser, err error) {
		if err != nil {
			w.showError(err)
		} else if file != nil {
			w.save(s, file)
		}
	}, w.win)
	d.SetFileName(fmt.Sprintf("%s-%s.rwd", s.Rec.Header().Game, time.Now().Format("20060102-150405")))
	w.browse(d)
}

func (w *window) save(s *viewer.Session, file fyne.URIWriteCloser) {
	w.background("Saving "+file.URI().Name(), func(ctx context.Context) error { return errors.Join(s.Save(ctx, file), file.Close()) }, func() {
		s.Saved(file.URI().Path())
	})
}

func (w *window) showBadLines() {
	s := w.view.s
	lines := w.newList(fyne.NewSize(300, 320), func() sheet.Page { return panels.BadLines(s) })
	w.present(dialog.NewCustom("Lines that were unknown or malformed", "Close", lines.surface, w.win), 760)
}

func (w *window) showHelp() {
	var columns [2][]sheet.Row
	for i, group := range keyGroups() {
		columns[i/2] = append(columns[i/2], sheet.Row{Heading: true, Text: group.title})
		for _, b := range group.bindings {
			columns[i/2] = append(columns[i/2], sheet.Row{Text: b.help, Value: keyNames(b.keys)})
		}
	}
	columns[1] = append(columns[1], sheet.Row{Heading: true, Text: "Window"})
	for _, s := range w.shortcuts() {
		columns[1] = append(columns[1], sheet.Row{Text: s.help, Value: "Ctrl+" + string(s.key)})
	}
	columns[1] = append(columns[1], sheet.Row{Heading: true, Text: "While you play"},
		sheet.Row{Wrap: true, Color: w.theme.Muted, Text: "The keys are the game's own, shown under the board. Drag the timeline, or press PageUp, to look back; End returns to the game."})
	grid := container.NewGridWithColumns(2)
	for _, rows := range columns {
		grid.Add(w.newList(fyne.NewSize(200, min(548, w.win.Canvas().Size().Height-150)), func() sheet.Page { return sheet.Page{Rows: rows} }).surface)
	}
	w.present(dialog.NewCustom("Keys", "Close", grid, w.win), 840)
}

func keyNames(keys []board.Key) string {
	names := make([]string, len(keys))
	for i, key := range keys {
		if names[i] = string(key); len(key) == 1 {
			names[i] = strings.ToUpper(names[i])
		}
	}
	return strings.Join(names, "   ")
}

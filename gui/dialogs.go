package gui

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"example.com/rewind/game"
	"example.com/rewind/gui/internal/launch"
	"example.com/rewind/gui/internal/panels"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/internal/safetext"
)

const dialogWidth = 520

func (w *window) present(d dialog.Dialog, width float32) {
	w.dialog = d
	d.Resize(fyne.NewSize(min(width, w.win.Canvas().Size().Width-20), d.MinSize().Height))
	d.Show()
}

// newText returns a paragraph that scrolls if it is long. It has room for some spare lines.
func (w *window) newText(text string, spare int) fyne.CanvasObject {
	const perLine = 62
	lines := min(1+spare+len(text)/perLine, 12)
	return w.newList(fyne.NewSize(300, float32(24+18*lines)), func() sheet.Page {
		return sheet.Page{Rows: []sheet.Row{{Text: text, Wrap: true}}}
	}).surface
}

func (w *window) showError(err error) {
	w.logError(err)
	w.present(dialog.NewCustom("That did not work", "OK", w.newText(strings.ReplaceAll(err.Error(), "\n", "; "), 0), w.win), dialogWidth)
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
	items := []*widget.FormItem{item}
	if warning := s.SpeedWarning(); warning != "" {
		items = append(items, widget.NewFormItem("Warning", w.newText(warning, 1)))
	}
	w.ask("Set the server's speed", "Set", items, func() error {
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
		w.askOpen(launch.Request{Seat: seat})
		return nil
	})
}

func (w *window) askLocalGame() { w.leave(w.askLocalSettings) }

func (w *window) askLocalSettings() {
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
	if s := w.view.s; s.Spectating() {
		s.GoLive() // The next frame then shows the game that was found.
	} else {
		w.background("Connecting to "+s.Name, s.Reconnect(), s.GoLive)
	}
}

func (w *window) showBadLines() {
	s := w.view.s
	lines := w.newList(fyne.NewSize(300, 320), func() sheet.Page { return panels.BadLines(s) })
	w.present(dialog.NewCustom("Lines that were unknown or malformed", "Close", lines.surface, w.win), 760)
}

package gui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/storage"
	"fyne.io/fyne/v2/widget"

	"example.com/rewind/gui/internal/launch"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/viewer"
)

// ordinaryFiles hides pipes and devices from a file dialog. Fyne reads each file that it lists,
// and would wait for ever on those.
type ordinaryFiles struct{}

// Matches implements [storage.FileFilter].
func (ordinaryFiles) Matches(file fyne.URI) bool {
	info, err := os.Stat(file.Path())
	return err == nil && info.Mode().IsRegular()
}

// browse shows a file dialog, in the folder of the file shown or else the working one.
func (w *window) browse(d *dialog.FileDialog) {
	d.SetFilter(ordinaryFiles{})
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
			w.askOpen(launch.Request{File: file.URI().Path()})
		}
	}, w.win))
}

func (w *window) askOpen(r launch.Request) { w.leave(func() { w.open(r) }) }
func (w *window) askStart()                { w.leave(w.showStart) }
func (w *window) askQuit()                 { w.leave(w.app.Quit) }

// leave does something that closes the game shown. If that would lose the game, it asks first.
func (w *window) leave(then func()) {
	if w.view == nil || !w.view.s.Unsaved() {
		then()
		return
	}
	text := w.newText("This game is not in any file. If you do not save it, it is lost.", 0)
	w.offer("Save this game?", text, choice{"Do not save", then}, choice{"Save", func() { w.askSave(then) }})
}

// A choice is a button of a dialog.
type choice struct {
	label string
	do    func()
}

// offer shows a dialog with Cancel and some choices, of which the last is the usual one.
func (w *window) offer(title string, content fyne.CanvasObject, choices ...choice) {
	d := dialog.NewCustomWithoutButtons(title, content, w.win)
	buttons := []fyne.CanvasObject{widget.NewButton("Cancel", d.Hide)}
	for i, c := range choices {
		b := widget.NewButton(c.label, w.act(func() {
			d.Hide()
			c.do()
		}))
		if buttons = append(buttons, b); i == len(choices)-1 {
			b.Importance = widget.HighImportance
		}
	}
	d.SetButtons(buttons)
	w.present(d, dialogWidth+120)
}

// askSave saves a live game where the user says, and then goes on.
func (w *window) askSave(then func()) {
	if w.view == nil || w.view.s.Link == nil {
		return
	}
	s := w.view.s
	d := dialog.NewFileSave(func(file fyne.URIWriteCloser, err error) {
		if err != nil {
			w.showError(err)
		} else if file != nil {
			w.save(s, file, then)
		}
	}, w.win)
	d.SetFileName(fmt.Sprintf("%s-%s.rwd", s.Rec.Header().Game, time.Now().Format("20060102-150405")))
	w.browse(d)
}

func (w *window) save(s *viewer.Session, file fyne.URIWriteCloser, then func()) {
	last := s.Rec.Last()
	w.background("Saving "+file.URI().Name(), func(ctx context.Context) error { return errors.Join(s.Save(ctx, file), file.Close()) }, func() {
		s.Saved(file.URI().Path(), last)
		then()
	})
}

// askShare saves what the window shows as a page or as a picture.
func (w *window) askShare() {
	if w.view == nil {
		return
	}
	const asPage, asPicture = "A page that works without Rewind", "A picture"
	s := w.view.s
	s.Pause()
	page, picture := s.SharePage(), s.SharePicture()
	file, fileItem := field("File", s.FreeName("moment", ".html"), "")
	kind := widget.NewRadioGroup([]string{asPage, asPicture}, func(chosen string) {
		file.SetText(strings.TrimSuffix(file.Text, filepath.Ext(file.Text)) + map[string]string{asPage: ".html", asPicture: ".png"}[chosen])
	})
	kind.Required, kind.Selected = true, asPage
	items := []*widget.FormItem{widget.NewFormItem("Save", kind), widget.NewFormItem("The page tells", w.newText(page.About, 1)), fileItem}
	w.ask("Share this moment", "Save", items, func() error {
		share, path := page, strings.TrimSpace(file.Text)
		if kind.Selected == asPicture {
			share = picture
		}
		if _, err := os.Lstat(path); err == nil || path == "" {
			return fmt.Errorf("give the name of a new file, not %q", path)
		}
		w.background("Writing "+filepath.Base(path), func(ctx context.Context) error {
			return report.WriteFile(path, func(out io.Writer) error { return share.Write(ctx, out) })
		}, func() { s.Notify("Saved as " + path) })
		return nil
	})
}

package gui

import (
	"context"
	"errors"
	"os"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"example.com/rewind/gui/internal/launch"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/viewer"
)

// askCommand asks how the user's AI is started, shows the command that build makes of the answer,
// and offers to copy it or to run it.
func (w *window) askCommand(title, about, runLabel string, build func(typed string) (viewer.Command, error), run func(viewer.Command)) {
	w.view.s.Pause()
	if _, err := build(""); err != nil {
		w.showError(err)
		return
	}
	entry, item := field("Your AI", w.store.Load().AI, "Such as: python3 my_ai.py -p {port} -n {team}")
	preview := w.newList(fyne.NewSize(300, 150), func() sheet.Page {
		command, err := build(entry.Text)
		row := sheet.Row{Text: command.String(), Wrap: true, Strong: true}
		if err != nil {
			row = sheet.Row{Text: err.Error(), Wrap: true, Color: w.theme.Bad}
		}
		return sheet.Page{Rows: []sheet.Row{{Text: about, Wrap: true, Color: w.theme.Muted}, row}}
	})
	entry.OnChanged = func(string) { preview.Refresh() }
	use := func(do func(viewer.Command)) func() {
		return func() {
			w.remember(func(p *viewer.Prefs) { p.AI = entry.Text })
			if command, err := build(entry.Text); err != nil {
				w.showError(err)
			} else {
				do(command)
			}
		}
	}
	w.offer(title, stack(widget.NewForm(item), preview.surface, nil), choice{"Copy", use(w.copyCommand)}, choice{runLabel, use(run)})
	w.dialog.SetOnClosed(entry.FocusLost) // Fyne leaves its cursor blinking, and repainting the window.
	entry.escape = w.dialog.Hide
	entry.OnSubmitted = func(string) {
		entry.escape()
		w.act(use(run))()
	}
	w.win.Canvas().Focus(entry)
}

func (w *window) copyCommand(command viewer.Command) {
	w.app.Clipboard().SetContent(command.String())
	w.view.s.Notify("Copied: " + command.String())
}

func (w *window) askDebug() {
	if w.view == nil {
		return
	}
	const about = "Your AI lives through this player's past again, at full speed. A Python AI then stops in the debugger, " +
		"on the line that sent its latest command."
	w.askCommand("Debug my AI here", about, "Run in a terminal", w.view.s.DebugCommand, func(command viewer.Command) {
		if err := process.StartInTerminal(command); err != nil {
			w.showError(err)
		}
	})
}

func (w *window) askBranch() {
	if w.view == nil {
		return
	}
	const about = "The game goes on from this moment, into a new file. Your AI takes over the selected player. " +
		"With no AI, built-in bots play everybody."
	s, output := w.view.s, ""
	build := func(typed string) (command viewer.Command, err error) {
		command, output, err = s.BranchCommand(typed)
		return command, err
	}
	w.askCommand("Branch from here", about, "Run", build, func(command viewer.Command) {
		w.load("Playing the branch", launch.Request{}, func(ctx context.Context) (*viewer.Source, error) {
			if err := process.RunCommand(ctx, command); err != nil {
				if _, missing := os.Stat(output); missing == nil {
					err = errors.Join(err, errors.New("what was played is in "+output))
				}
				return nil, err
			}
			return viewer.OpenFile(output, w.catalog)
		})
	})
}

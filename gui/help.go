package gui

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"

	"example.com/rewind/board"
	"example.com/rewind/gui/internal/panels"
	"example.com/rewind/gui/internal/sheet"
)

// showHelp lists the keys, and explains the symbols of the board and of the timeline.
func (w *window) showHelp() {
	var columns [3][]sheet.Row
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
	columns[2] = panels.Symbols(w.view.s)
	grid := container.NewGridWithColumns(len(columns))
	for _, rows := range columns {
		grid.Add(w.newList(fyne.NewSize(200, min(640, w.win.Canvas().Size().Height-130)), func() sheet.Page { return sheet.Page{Rows: rows} }).surface)
	}
	w.present(dialog.NewCustom("Keys and symbols", "Close", grid, w.win), 1240)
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

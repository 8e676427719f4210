package explain

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

const (
	cellWidth = 7 // With the gap after it.
	mapSpan   = 10
	mapLegend = "4> player 4, facing east   3p three players   * ritual   o egg   @ focus\n" +
		"f l d s m p t  food and the six stones, in capitals if several   ? unknown\n"
)

// TextMap draws up to ten by ten tiles, two lines each: who is there, and what.
func TextMap(w view.World, focus game.Place) string {
	size := w.Size()
	if size.Area() == 0 {
		return "nothing is known of the map yet\n"
	}
	if !size.Contains(view.PointOf(focus)) {
		focus = game.Place{}
	}
	columns, rows := span(size.Width, focus.X, focus.Known), span(size.Height, focus.Y, focus.Known)
	var text strings.Builder
	line := func(label string, cell func(x int) string) {
		row := fmt.Sprintf("%3s  ", label)
		for _, x := range columns {
			row += fmt.Sprintf("%-*s", cellWidth, cell(x))
		}
		text.WriteString(strings.TrimRight(row, " ") + "\n")
	}
	line("", func(x int) string { return fmt.Sprint(x) })
	for _, y := range rows {
		line(fmt.Sprint(y), func(x int) string { return occupants(w, wire.Point{X: x, Y: y}, focus) })
		line("", func(x int) string { return letters(w.Tile(wire.Point{X: x, Y: y}).Stock) })
	}
	if len(columns) < size.Width || len(rows) < size.Height {
		fmt.Fprintf(&text, "part of a map of %dx%d\n", size.Width, size.Height)
	}
	return text.String() + mapLegend
}

// span returns the coordinates to show along one axis, which wraps.
func span(side int, focus int32, focused bool) (shown []int) {
	first := 0
	if side > mapSpan && focused {
		first = int(focus) - mapSpan/2 + side
	}
	for i := range min(side, mapSpan) {
		shown = append(shown, (first+i)%side)
	}
	return shown
}

func occupants(w view.World, at wire.Point, focus game.Place) string {
	var cell string
	if view.PlaceOf(at) == focus {
		cell = "@"
	}
	t := w.Tile(at)
	switch players := slices.Collect(w.PlayersAt(at)); {
	case len(players) == 1 && players[0].ID < 1000:
		arrows := "?^>v<"
		if w.Setup().NorthUp {
			arrows = "?v>^<"
		}
		cell += fmt.Sprintf("%d%c", players[0].ID, arrows[players[0].Facing])
	case len(players) > 0:
		cell += fmt.Sprintf("%dp", min(len(players), 999))
	case t.Eggs == 0 && cell == "":
		cell = "."
	}
	if slices.ContainsFunc(w.Rituals(), func(r view.Ritual) bool { return r.At == at }) {
		cell += "*"
	}
	if t.Eggs > 0 {
		cell += "o"
	}
	return cell[:min(len(cell), cellWidth-1)]
}

func letters(stock wire.Stock) string {
	if stock == view.UnknownStock {
		return "?"
	}
	var cell []byte
	for r, n := range stock {
		switch initial := wire.Resource(r).String()[0]; {
		case n > 1:
			cell = append(cell, initial-'a'+'A')
		case n == 1:
			cell = append(cell, initial)
		}
	}
	return string(cell)
}

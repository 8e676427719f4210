package term

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"

	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/term/screen"
)

// extraRows is how many rows the wide layout adds: the goal, the x axis and the scores.
const extraRows = 3

var faint = lipgloss.NewStyle().Faint(true)

// widePitch returns the columns for each field in the layout with axes, or 0 if that does not fit.
func (b *board) widePitch(f screen.Frame) int {
	spec := b.Board.Spec()
	if b.plain || int64(spec.Height)+statusRows+extraRows > int64(f.Height) {
		return 0
	}
	for pitch := spec.CellWidth() + 2; pitch > spec.CellWidth(); pitch-- {
		if int64(b.margin())+int64(spec.Width)*int64(pitch) <= int64(f.Width) {
			return pitch
		}
	}
	return 0
}

// margin returns the columns that the y axis takes up.
func (b *board) margin() int { return len(strconv.Itoa(int(b.Board.Spec().Height)-1)) + len(" |") }

// wideBoard draws the goal, and the whole board with its axes.
func (b *board) wideBoard(pitch, width int) string {
	spec := b.Board.Spec()
	var view strings.Builder
	goal := fmt.Sprintf("Take the most fields. Yours may form at most %d separate areas.", spec.Areas)
	if spec.Areas == 1 {
		goal = "Take the most fields. Yours must all be connected."
	}
	view.WriteString(lipgloss.NewStyle().MaxWidth(width).Render(goal) + "\n")
	for y := spec.Height; y > 0; y-- {
		view.WriteString(faint.Render(fmt.Sprintf("%*d |", b.margin()-len(" |"), y-1)))
		for x := range spec.Width {
			owner := b.Board.Owner(x, y-1)
			text := fmt.Sprintf("%-*s", pitch, " "+string(engine.AppendCell(nil, owner, spec.CellWidth())))
			view.WriteString(b.style(owner).Reverse(x == b.x && y-1 == b.y).Render(text))
		}
		view.WriteString("\n")
	}
	axis := ""
	for x := range int(spec.Width) {
		// A number ends under its field's last digit. One that would touch the last number is left out.
		label := strconv.Itoa(x)
		if gap := b.margin() + x*pitch + 1 + spec.CellWidth() - len(label) - len(axis); gap > 0 {
			axis += strings.Repeat(" ", gap) + label
		}
	}
	return view.String() + faint.Render(axis) + "\n"
}

// scores tells each player's fields. Of many players, it tells the leaders'.
func (b *board) scores() string {
	const mostListed = 9
	players := b.Board.Movers()
	if count := b.Board.Spec().Players; count <= mostListed {
		players = nil
		for p := range engine.Player(count) {
			players = append(players, p+1)
		}
	} else {
		slices.SortStableFunc(players, func(p, q engine.Player) int { return int(b.Board.Busy(q) - b.Board.Busy(p)) })
	}
	line := "Fields:"
	for _, p := range players[:min(len(players), mostListed)] {
		name := fmt.Sprint("#", p)
		if len(players) <= 3 {
			name = b.title(p)
		}
		line += fmt.Sprintf("  %s: %d", b.style(p).Render(name), b.Board.Busy(p))
	}
	return line
}

// Package draw is Gamma's board in the window and as text. It reads the state
// tree, so it draws a journal and a spectator's stream alike.
package draw

import (
	"fmt"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/rules"
	"example.com/rewind/internal/spectate"
)

// A position is the state tree, with the size of the board read.
type position struct {
	spectate.Reader

	machine       game.Machine
	width, height int
}

func read(m game.Machine) position {
	p := position{Reader: spectate.Reader{Node: m.State()}, machine: m}
	size := func(path string) int { return min(max(p.Int(path), 0), engine.CeilingFields) }
	p.width, p.height = size("width"), size("height")
	return p
}

func (p position) inside(x, y int) bool { return x >= 0 && y >= 0 && x < p.width && y < p.height }

func (p position) player(n int) spectate.Reader { return p.At("players").Item(n) }

func fieldPath(x, y int) string { return "fields." + rules.FieldKey(uint32(x), uint32(y)) }

// field returns the field that a state path names.
func (p position) field(path string) (x, y int, ok bool) {
	key, isField := strings.CutPrefix(path, "fields.")
	column, row, ok := rules.ParseFieldKey(key)
	return int(column), int(row), isField && ok && p.inside(int(column), int(row))
}

// owners returns a function that gives a field's owner. It picks the fastest method for
// the expected number of calls.
func (p position) owners(questions float64) func(x, y int) engine.Player {
	if world, ok := p.machine.(*rules.World); ok && world.Board() != nil {
		return func(x, y int) engine.Player { return world.Board().Owner(uint32(x), uint32(y)) }
	}
	const few = 4096
	fields := p.At("fields")
	if questions <= few {
		return func(x, y int) engine.Player { return engine.Player(fields.Int(rules.FieldKey(uint32(x), uint32(y)))) }
	}
	held := map[[2]uint32]engine.Player{}
	for _, key := range fields.Keys() {
		if x, y, ok := rules.ParseFieldKey(key); ok {
			held[[2]uint32{x, y}] = engine.Player(fields.Int(key))
		}
	}
	return func(x, y int) engine.Player { return held[[2]uint32{uint32(x), uint32(y)}] }
}

// TextMap draws the board, or the part of it around the focus, with numbered rows.
func TextMap(m game.Machine, focus game.Place) string {
	p := read(m)
	if p.width == 0 || p.height == 0 {
		return "no game has started\n"
	}
	const room, mostRows = 68, 30
	pitch := engine.Spec{Players: uint32(p.Value("seats").Int)}.CellWidth() + 1
	columns, rows := min(p.width, room/pitch), min(p.height, mostRows)
	left := min(max(int(focus.X)-columns/2, 0), p.width-columns)
	bottom := min(max(int(focus.Y)-rows/2, 0), p.height-rows)
	owner, margin := p.owners(0), len(fmt.Sprint(bottom+rows-1))
	var text []byte
	for y := bottom + rows - 1; y >= bottom; y-- {
		text = fmt.Appendf(text, "%*d |", margin, y)
		for x := left; x < left+columns; x++ {
			text = engine.AppendCell(text, owner(x, y), pitch)
		}
		text = append(text, '\n')
	}
	return fmt.Sprintf("%s%*s   x from %d to %d, of %dx%d\n", text, margin, "", left, left+columns-1, p.width, p.height)
}

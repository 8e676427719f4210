package explain

import (
	"bytes"
	"fmt"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/internal/safetext"
)

// The size of a text map, in characters.
const columns, rows = 73, 22

// A sheet is a text map being drawn.
type sheet struct {
	cells     [rows][]byte
	low, high wire.Point
}

func (s *sheet) at(x, y int) (column, row int) {
	scale := func(v, low, high, size int) int {
		extent := int64(max(high-low, 1))
		return int((int64(v-low)*int64(size-1) + extent/2) / extent)
	}
	return scale(x, s.low.X, s.high.X, columns-2), scale(y, s.low.Y, s.high.Y, rows)
}

func (s *sheet) write(p game.Place, text string) {
	column, row := s.at(int(p.X), int(p.Y))
	if p.Known && column >= 0 && column < columns && row >= 0 && row < rows {
		copy(s.cells[row][column:], text)
	}
}

func (s *sheet) line(from, to *wire.Point) {
	x0, y0 := s.at(from.X, from.Y)
	x1, y1 := s.at(to.X, to.Y)
	dx, dy := x1-x0, y1-y0
	mark, wide, tall := byte('/'), max(dx, -dx), max(dy, -dy)
	switch {
	case wide >= 5*tall:
		mark = '-'
	case tall >= wide:
		mark = '|'
	case dx*dy > 0:
		mark = '\\'
	}
	steps := max(tall, 1)
	if mark == '-' {
		steps = max(wide, 1)
	}
	for i := range steps {
		s.cells[y0+dy*i/steps][x0+dx*i/steps] = mark
	}
}

// TextMap draws the room in focus, scaled to fit a terminal.
func TextMap(m game.Machine) string {
	r := m.(rules.Viewer).Room()
	if r == nil || r.Map == nil {
		return "no map is known yet\n"
	}
	s := sheet{low: r.Map.Points[0], high: r.Map.Points[0]}
	for _, p := range r.Map.Points {
		s.low.X, s.low.Y, s.high.X, s.high.Y = min(s.low.X, p.X), min(s.low.Y, p.Y), max(s.high.X, p.X), max(s.high.Y, p.Y)
	}
	for row := range s.cells {
		s.cells[row] = bytes.Repeat([]byte(" "), columns)
	}
	for _, l := range r.Map.Lines {
		s.line(r.Map.Point(l.From), r.Map.Point(l.To))
	}
	for _, p := range r.Map.Points {
		s.write(game.At(p.X, p.Y), "+")
	}
	for i := range r.Trains {
		s.write(r.TrainPlace(&r.Trains[i]), fmt.Sprint(r.Trains[i].ID))
	}
	for _, p := range r.Posts {
		s.write(r.PlaceOf(p.Point), fmt.Sprint(strings.ToUpper(p.Kind.String()[:1]), p.ID))
	}
	var text strings.Builder
	for _, row := range s.cells {
		fmt.Fprintf(&text, "%s\n", bytes.TrimRight(row, " "))
	}
	return text.String() + "T town, M market, S storage, each with its post's id; a bare number is a train\n"
}

// DescribePlayer tells a player's town and trains.
func DescribePlayer(m game.Machine, player game.Player) (string, error) {
	r := m.(rules.Viewer).Room()
	for seat := 0; r != nil && seat < len(r.Seats); seat++ {
		if home := r.Home(seat); r.Seats[seat].Player == player && home != nil {
			return safetext.Lines(portray(r, seat, home)), nil
		}
	}
	return "", fmt.Errorf("player %d is not in this room at this moment", player)
}

func portray(r *rules.Room, seat int, home *rules.Post) string {
	var text strings.Builder
	events := func(list []wire.Event) {
		for _, e := range list[max(len(list)-rules.FinalEvents, 0):] {
			fmt.Fprintf(&text, "  unread event of %s\n", e)
		}
	}
	s := r.Seats[seat]
	fmt.Fprintf(&text, "#%d %s, rating %d\n", s.Player, safetext.Line(s.Name), r.Rating(seat))
	fmt.Fprintf(&text, "town %d at point %d, level %d: population %d/%d, product %d/%d, armor %d/%d\n", home.ID, home.Point,
		home.Level, home.Population, home.PopulationCap, home.Product, home.ProductCap, home.Armor, home.ArmorCap)
	events(home.Events)
	placed := r.Playable()
	for i := range r.Trains {
		t := &r.Trains[i]
		if t.Seat != seat {
			continue
		}
		where := fmt.Sprintf("at position %d of line %d", t.Position, t.Line)
		if placed && r.PointOf(t) != 0 {
			where = fmt.Sprintf("%s on line %d", r.Where(t), t.Line)
		}
		fmt.Fprintf(&text, "train %d, level %d: %s, speed %d", t.ID, t.Level, where, t.Speed)
		if t.NextLine != 0 {
			fmt.Fprintf(&text, ", then line %d with speed %d", t.NextLine, t.NextSpeed)
		}
		if t.Cargo != wire.NoCargo {
			fmt.Fprintf(&text, ", %d/%d %s", t.Goods, t.GoodsCap, t.Cargo.Goods())
		}
		if t.Cooldown > 0 {
			fmt.Fprintf(&text, ", cooldown %d", t.Cooldown)
		}
		text.WriteString("\n")
		events(t.Events)
	}
	return text.String()
}

package draw

import (
	"cmp"
	"slices"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/board"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

const (
	glideUnits   = 7   // As long as the next step takes, so that a walk is smooth.
	readable     = 6.5 // The radius, in points, at which a level can be read.
	smallestDot  = 3.2 // The radius of a player on the density map.
	largestToken = 0.27
)

// A seat is where on its tile a player is drawn.
type seat struct {
	view.Player

	at     board.Point
	radius float64
	hidden bool // The tile is too crowded, and shows a head count instead.
}

// formations are the columns, rows and radii in which players share a tile.
var formations = [...]struct {
	columns, rows int
	radius        float64
}{{1, 1, largestToken}, {2, 1, 0.2}, {3, 1, 0.15}, {2, 2, 0.145}, {3, 2, 0.142}, {4, 2, 0.11}, {4, 3, 0.098}, {6, 4, 0.068}, {8, 5, 0.052}}

// seatTile places the players of one tile. Where they cannot all be read, those
// of the highest levels are shown. The result is good until the next call.
func (b *Board) seatTile(w view.World, tile wire.Point, zoom float64) []seat {
	b.seats = b.seats[:0]
	if !w.Size().Contains(tile) {
		return nil
	}
	for player := range w.PlayersAt(tile) {
		b.seats = append(b.seats, seat{Player: player, at: middle(tile), radius: largestToken, hidden: true})
	}
	form := formations[0]
	for _, next := range formations[1:] {
		// Beyond six, players hide the stones, which is worth it only close up.
		if size := next.radius * zoom; form.columns*form.rows < len(b.seats) && size >= readable && (next.columns <= 3 || size >= 1.5*readable) {
			form = next
		}
	}
	shown := min(len(b.seats), form.columns*form.rows)
	if shown < len(b.seats) {
		slices.SortStableFunc(b.seats, func(a, b seat) int { return cmp.Compare(b.Level, a.Level) })
	}
	radius := max(form.radius, readable/zoom)
	if zoom < densityBelow {
		radius = max(0.6, smallestDot/zoom)
	}
	for i := range shown {
		row := i / form.columns
		inRow := min(form.columns, shown-row*form.columns)
		rows := (shown + form.columns - 1) / form.columns
		offset := board.Pt(float64(i%form.columns)-float64(inRow-1)/2, float64(row)-float64(rows-1)/2)
		seat := &b.seats[i]
		seat.at, seat.radius, seat.hidden = seat.at.Add(board.Pt(offset.X*radius*2.25, offset.Y*radius*2.05)), radius, false
	}
	return b.seats
}

// mover returns the player that an event moves by one tile, or Nobody.
func mover(e board.Past) game.Player {
	switch e.Kind {
	case view.Move:
		return e.Player
	case view.Pushed:
		return e.Other
	}
	return game.Nobody
}

func lastMove(s *board.Scene, id game.Player) board.Past {
	for _, e := range slices.Backward(s.Events) {
		if s.Still || s.Now-e.At >= glideUnits {
			break
		}
		if mover(e) == id {
			return e
		}
	}
	return board.Past{}
}

// gliding returns where a player is on its way to its seat.
func gliding(s *board.Scene, w view.World, seat seat, move board.Past) board.Point {
	from := wire.Point{X: int(move.Args[0]), Y: int(move.Args[1])}
	if !move.Place.Known || view.PointOf(move.Place) != seat.At || !w.Size().Contains(from) {
		return seat.at
	}
	dx, dy := w.Size().Delta(seat.At, from)
	return middle(seat.At).Add(board.Pt(float64(dx), float64(dy))).Toward(seat.at, s.Glide(move, glideUnits))
}

func (p painter) players() {
	if p.moves == nil {
		p.moves = map[game.Player]board.Past{}
	}
	clear(p.moves)
	for _, e := range p.s.Events {
		if p.s.Now-e.At < glideUnits && mover(e) != game.Nobody {
			p.moves[mover(e)] = e
		}
	}
	p.crowd = slices.AppendSeq(p.crowd[:0], p.w.Players())
	slices.SortFunc(p.crowd, func(a, b view.Player) int { return cmp.Or(a.At.Y-b.At.Y, a.At.X-b.At.X) })
	for i, player := range p.crowd {
		if i > 0 && p.crowd[i-1].At == player.At {
			continue
		}
		seats := p.seatTile(p.w, player.At, p.s.Zoom)
		for _, seat := range seats {
			if !seat.hidden {
				p.player(seat)
			}
		}
		if len(seats) > 0 && seats[len(seats)-1].hidden && p.s.Zoom >= densityBelow {
			p.headCount(player.At, len(seats))
		}
	}
}

func (p painter) player(seat seat) {
	team := p.teamColor(seat.Team)
	for at := range p.s.Copies(p.c, gliding(p.s, p.w, seat, p.moves[seat.ID]), 2*seat.radius) {
		if p.s.Zoom < densityBelow {
			p.c.Stamp(board.Sprite{Name: "dot", Color: team}, at, 2.6*seat.radius, func(c *board.Canvas) {
				c.Circle(board.Point{}, 1, p.theme.Background.Alpha(0.8))
				c.Circle(board.Point{}, 0.72, team)
			})
			continue
		}
		stampPlayer(p.c, p.theme, team, seat.Level, ahead(p.w, seat.Facing), at, seat.radius)
		if life := seat.Life(p.w.Now()); life != view.Unknown && life < wire.FoodUnits*wire.Unit {
			left := float64(life) / float64(wire.FoodUnits*wire.Unit)
			p.c.Arc(at, seat.radius*1.12, seat.radius*0.2, 0, left, p.theme.Bad)
		}
		if p.s.Zoom >= namesFrom && seat.radius*p.s.Zoom >= 14 {
			font := board.Font{Size: p.c.Px(board.Clamp(seat.radius*p.s.Zoom*0.4, 9, 13)), Color: p.theme.Text, Bold: true}
			p.c.Label(at.Add(board.Pt(0, seat.radius*0.9)), "#"+strconv.Itoa(int(seat.ID)), font, p.theme.Background.Alpha(0.85))
		}
	}
}

func (p painter) headCount(tile wire.Point, n int) {
	font := board.Font{Size: p.c.Px(9), Color: p.theme.Background, Bold: true}
	corner := board.Pt(max(0.4, p.c.Px(11)), -max(0.3, p.c.Px(9)))
	for at := range p.s.Copies(p.c, middle(tile).Add(corner), p.c.Px(20)) {
		p.c.Label(at, "×"+strconv.Itoa(n), font, p.theme.Text)
	}
}

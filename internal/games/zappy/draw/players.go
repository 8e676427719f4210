package draw

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

const (
	glideUnits   = 7   // As long as the next step takes, so that a walk is smooth.
	readable     = 6.5 // The radius, in points, at which a level can be read.
	smallestDot  = 4.2 // The radius of a player on the density map.
	largestToken = 0.27
	// widestRing is how many tiles a ring of leaders may reach beyond its own.
	widestRing = 3
)

// A seat is where on its tile a player is drawn.
type seat struct {
	view.Player

	at     board.Point
	radius float64
	rank   int
	hidden bool // The tile is too crowded, and shows a head count instead.
	// leading means that the tile has a leader, and so is drawn larger and over its neighbours.
	leading bool
}

// formations are the columns, rows and radii in which players share a tile.
var formations = [...]struct {
	columns, rows int
	radius        float64
}{{1, 1, largestToken}, {2, 1, 0.2}, {3, 1, 0.15}, {2, 2, 0.145}, {3, 2, 0.142}, {4, 2, 0.11}, {4, 3, 0.098}, {6, 4, 0.068}, {8, 5, 0.052}}

// seatTile places the players of one tile. If they cannot all be read, the last
// place goes to a count of the rest. The result is good until the next call.
func (b *Board) seatTile(s *board.Scene, tile wire.Point) []seat {
	w := world(s.Machine)
	if !w.Size().Contains(tile) {
		return nil
	}
	b.seats = b.seats[:0]
	for player := range w.PlayersAt(tile) {
		b.seats = append(b.seats, seat{Player: player})
	}
	leader := slices.ContainsFunc(b.seats, func(seat seat) bool { return leads(w, seat.Player) })
	if leader && s.Zoom >= densityBelow && s.Zoom < namesFrom {
		return b.seatInRing(s, tile)
	}
	form := formations[0]
	for _, next := range formations[1:] {
		// Beyond six, players hide the stones, which is worth it only close up.
		if size := next.radius * s.Zoom; form.columns*form.rows < len(b.seats) && size >= readable && (next.columns <= 3 || size >= 2*readable) {
			form = next
		}
	}
	places := min(len(b.seats), form.columns*form.rows)
	shown, radius := places, max(form.radius, readable/s.Zoom)
	if places < len(b.seats) {
		b.rank(s)
		shown = max(places-1, 1)
	}
	if s.Zoom < densityBelow {
		radius = max(0.6, smallestDot/s.Zoom)
	} else if !leader {
		radius = min(radius, followerRadius(s.Zoom))
	}
	for i := range b.seats {
		place := min(i, places-1)
		row, rows := place/form.columns, (places+form.columns-1)/form.columns
		inRow := min(form.columns, places-row*form.columns)
		offset := board.Pt((float64(place%form.columns)-float64(inRow-1)/2)*2.25, (float64(row)-float64(rows-1)/2)*2.05)
		seat := &b.seats[i]
		seat.at, seat.radius, seat.hidden = middle(tile).Add(offset.Mul(radius)), radius, i >= shown
	}
	return b.seats
}

// leads reports whether a player has risen, and no teammate is higher. These players decide the game.
func leads(w view.World, p view.Player) bool {
	if p.Level <= 1 || p.Level > wire.MaxLevel {
		return false
	}
	heads := w.Heads(p.Team)
	return !slices.ContainsFunc(heads[p.Level+1:], func(n int) bool { return n > 0 })
}

// followerRadius is the largest radius of a player that does not lead. From close by, it is that
// of six players on one tile.
func followerRadius(zoom float64) float64 {
	if zoom >= namesFrom {
		return formations[4].radius
	}
	return max(0.22, min(0.38, 1.3*readable/zoom), readable/zoom)
}

// seatInRing places the first players of a tile that has a leader. They stand in a ring that may
// be wider than the tile, and the count of the others is in its middle.
func (b *Board) seatInRing(s *board.Scene, tile wire.Point) []seat {
	const most = 8
	w, shown := world(s.Machine), min(len(b.seats), wire.Winners)
	b.rank(s)
	for shown < min(len(b.seats), most) && b.seats[shown].rank <= 1 {
		shown++
	}
	top := slices.MaxFunc(b.seats, func(a, b seat) int { return a.Level - b.Level }).Level
	small := followerRadius(s.Zoom)
	large := min(small*(1.1+0.06*float64(top)), max(small, 0.75))
	distance := 0.0
	if shown > 1 {
		distance = large * 1.08 / math.Sin(math.Pi/float64(shown))
	}
	for i := range b.seats {
		seat := &b.seats[i]
		seat.at, seat.radius, seat.hidden, seat.leading = middle(tile), large, i >= shown, true
		if !seat.hidden {
			seat.at = seat.at.Add(board.Polar(distance, 0.75+float64(i)/float64(shown)))
			if !leads(w, seat.Player) {
				seat.radius = small
			}
		}
	}
	return b.seats
}

// rank puts first the players that a crowded tile must show: those being looked
// at, the best of each team, six leaders of each (rank 1), and then the others by turns.
func (b *Board) rank(s *board.Scene) {
	slices.SortStableFunc(b.seats, func(a, b seat) int { return cmp.Or(a.Team-b.Team, b.Level-a.Level) })
	for i, inTeam := 0, 0; i < len(b.seats); i, inTeam = i+1, inTeam+1 {
		if i > 0 && b.seats[i-1].Team != b.seats[i].Team {
			inTeam = 0
		}
		if b.seats[i].rank = 2 * inTeam; inTeam > 0 && inTeam < wire.Winners && leads(world(s.Machine), b.seats[i].Player) {
			b.seats[i].rank = 1
		}
	}
	for i, path := range append([]string{s.Selected}, s.Accused...) {
		if at := slices.IndexFunc(b.seats, func(seat seat) bool { return seat.ID == board.PlayerOf(b, path) }); at >= 0 {
			b.seats[at].rank = -1 - i
		}
	}
	slices.SortStableFunc(b.seats, func(a, b seat) int { return cmp.Or(a.rank-b.rank, b.Level-a.Level) })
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

// players draws them, and returns the tiles that have more than it could draw.
func (p painter) players() (crowded []wire.Point) {
	p.crowd = slices.AppendSeq(p.crowd[:0], p.w.Players())
	slices.SortFunc(p.crowd, func(a, b view.Player) int { return cmp.Or(a.At.Y-b.At.Y, a.At.X-b.At.X) })
	p.leaders = p.leaders[:0]
	for i, player := range p.crowd {
		if i > 0 && p.crowd[i-1].At == player.At {
			continue
		}
		seats := p.seatTile(p.s, player.At)
		for _, seat := range seats {
			switch {
			case seat.hidden:
			case seat.leading:
				p.leaders = append(p.leaders, seat)
			default:
				p.player(seat)
			}
		}
		if len(seats) > 0 && seats[len(seats)-1].hidden && p.s.Zoom >= densityBelow {
			crowded = append(crowded, player.At)
		}
	}
	slices.SortStableFunc(p.leaders, func(a, b seat) int { return a.Level - b.Level })
	for _, seat := range p.leaders {
		p.player(seat)
	}
	return crowded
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
		if p.s.Zoom >= namesFrom && seat.radius*p.s.Zoom >= 20 {
			font := board.Font{Size: p.c.Px(board.Clamp(seat.radius*p.s.Zoom*0.4, 9, 13)), Color: p.theme.Text, Bold: true}
			p.c.Label(at.Add(board.Pt(0, seat.radius*0.9)), "#"+strconv.Itoa(int(seat.ID)), font, p.theme.Background.Alpha(0.85))
		}
	}
}

// headCount tells how many of a tile's players are not drawn.
func (p painter) headCount(seats []seat) {
	last := seats[len(seats)-1]
	hidden := len(seats) - slices.IndexFunc(seats, func(s seat) bool { return s.hidden })
	font := board.Font{Size: max(p.c.Px(9), last.radius*0.85), Color: p.theme.Background, Bold: true}
	if last.at == seats[0].at {
		last.at = last.at.Add(board.Pt(last.radius+p.c.Px(5), -last.radius))
	}
	for at := range p.s.Copies(p.c, last.at, p.c.Px(20)) {
		text := "+" + strconv.Itoa(hidden)
		half := board.Pt(p.c.Measure(text, font)/2+p.c.Px(2), font.Size*0.68)
		p.c.Round(board.Rect{Min: at.Sub(half), Max: at.Add(half)}, half.Y, p.theme.Text)
		p.c.Text(at, text, font)
	}
}

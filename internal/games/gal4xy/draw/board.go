package draw

import (
	"math"
	"strconv"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/rules"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/spectate"
)

// Board draws Gal4Xy. A sector is one unit.
type Board struct{}

const margin = 0.45 // For the numbers of rows and columns.

// Traits implements [board.Board].
func (Board) Traits() board.Traits {
	return board.Traits{Pace: 1, Memory: 1, Footer: board.LegendHeight}
}

// Marker implements [board.EventMarker]. Planets change hands every turn, so they get no marker.
func (Board) Marker(e game.Event) board.Pin {
	switch e.Kind {
	case rules.EventRing:
		return board.Note
	case rules.EventEnd:
		return board.Success
	case rules.EventOut:
		return board.Loss
	case rules.EventRefused, rules.EventTimeout:
		return board.Failure
	}
	return board.NoPin
}

// Bounds implements [board.Board].
func (Board) Bounds(*board.Scene) board.Rect {
	return board.Box(-margin, -margin, wire.Size+margin+0.1, wire.Size+margin+0.1)
}

func square(at wire.Sector) board.Rect { return board.Cell(at.Column(), at.Row()) }

// Pick implements [board.Board].
func (Board) Pick(_ *board.Scene, p board.Point) string {
	if at := wire.At(int(math.Floor(p.Y)), int(math.Floor(p.X))); at != wire.Nowhere {
		return sectorPath(at)
	}
	return ""
}

// Locate implements [board.Board]. Under a fog, what changed is not located, since that would show through it.
func (Board) Locate(s *board.Scene, path string) (board.Rect, bool) {
	at := sectorOf(path)
	if strings.HasPrefix(path, "players.") && strings.Count(path, ".") == 1 && path == s.Selected {
		at = wire.ParseKey(read(s.Machine, s.Viewer).Text(path + ".home"))
	}
	return square(at), at != wire.Nowhere && (s.Viewer == game.Nobody || path == s.Selected)
}

// PlacePath implements [board.PlaceSelector].
func (Board) PlacePath(p game.Place) string { return sectorPath(rules.SectorOf(game.Event{Place: p})) }

// A painter draws one scene.
type painter struct {
	galaxy

	c     *board.Canvas
	scene *board.Scene
	theme *board.Theme
	seats [wire.MaxSeats + 1]seat
}

func (p *painter) color(seat int) board.Color { return p.theme.Team(p.seats[seat].hue) }

// Draw implements [board.Board].
func (Board) Draw(c *board.Canvas, s *board.Scene) {
	g := read(s.Machine, s.Viewer)
	p := &painter{g, c, s, s.Theme, g.seats()}
	var sectors [wire.Sectors]spectate.Reader
	known := g.At("sectors")
	for _, key := range known.Keys() {
		if at := wire.ParseKey(key); at != wire.Nowhere {
			sectors[at] = known.At(key)
		}
	}
	for i := range wire.Size {
		font := board.Font{Size: 0.24, Color: s.Theme.Muted}
		c.Text(board.Pt(float64(i)+0.5, -margin/2), strconv.Itoa(i), font)
		c.Text(board.Pt(-margin/2, float64(i)+0.5), strconv.Itoa(i), font)
	}
	for at, here := range sectors {
		p.ground(wire.Sector(at), here)
	}
	p.events()
	for at, here := range sectors {
		p.planet(wire.Sector(at), here)
		p.ships(wire.Sector(at), here)
	}
	if ctl, ok := s.Controls.(*controls); ok && ctl.source != wire.Nowhere {
		c.Outline(square(ctl.source).Inset(0.05), 0.1, 0.05, s.Theme.Good)
	}
	if len(known.Keys()) == 0 && g.Text("phase") == "playing" {
		c.Label(board.Pt(wire.Size/2, wire.Size/2), "A spectator sees the galaxy once the game is over", board.Font{Size: 0.32, Color: s.Theme.Text}, s.Theme.Panel)
	}
	c.Legend(s, symbols)
}

func (p *painter) ground(at wire.Sector, here spectate.Reader) {
	tile := square(at).Inset(0.025)
	if !here.Has("planet") {
		p.c.Round(tile, 0.08, p.theme.Background.Mix(p.theme.Line, 0.18))
		mark, font := "?", board.Font{Size: 0.3, Color: p.theme.Line.Mix(p.theme.Muted, 0.25)}
		if here.Has("tie") {
			mark, font = "x", board.Font{Size: 0.42, Bold: true, Color: p.theme.Changed}
		}
		p.c.Text(tile.Center(), mark, font)
		return
	}
	ground := p.theme.Ground.Mix(p.theme.Line, 0.12)
	if owner := seatAt(here, "owner"); owner != 0 {
		ground = ground.Mix(p.color(owner), 0.16)
	}
	p.c.Round(tile, 0.08, ground)
	if bonus := here.Int("bonus"); bonus > 0 {
		p.c.Star(tile.Center(), 0.05+float64(min(bonus, 250))/2500, 0.03, 4, 0, p.theme.Muted.Alpha(0.7))
	}
}

// planet draws a disc that grows with its income, where that is known. A home has a ring.
func (p *painter) planet(at wire.Sector, here spectate.Reader) {
	if !here.Bool("planet") {
		return
	}
	centre, owner, radius := square(at).Center(), seatAt(here, "owner"), 0.23
	if here.Has("income") {
		radius = 0.16 + 0.15*board.Clamp(float64(here.Int("income"))/1000, 0, 1.2)
	}
	col := p.color(owner)
	p.c.Circle(centre, radius, col.Mix(board.RGB(0), 0.25))
	p.c.Circle(centre.Sub(board.Pt(radius, radius).Mul(0.08)), radius*0.88, col)
	if owner == 0 {
		return
	}
	if p.seats[owner].Text("home") == at.Key() {
		p.c.Ring(centre, radius+0.07, 0.03, col)
	}
	p.c.Text(centre, p.seats[owner].symbol, board.Font{Size: radius * 1.45, Bold: true, Color: col.Ink()})
}

// ships draws the fleet's size at the bottom left, and what is on its way along the top.
func (p *painter) ships(at wire.Sector, here spectate.Reader) {
	corner := square(at).Min
	if holder := seatAt(here, "holder"); holder != 0 {
		text := strconv.Itoa(readFleet(here.At("ships")).Total())
		if holder != seatAt(here, "owner") {
			text = p.seats[holder].symbol + text
		}
		font := board.Font{Size: 0.2, Bold: true, Color: p.color(holder).Ink(), Align: board.Start}
		p.c.Label(corner.Add(board.Pt(0.14, 0.8)), text, font, p.color(holder))
	}
	spot := corner.Add(board.Pt(0.86, 0.18))
	for _, id := range here.At("incoming").Numbers() {
		if id >= 1 && id <= wire.MaxSeats {
			text := "+" + strconv.Itoa(readFleet(here.At("incoming").Item(id)).Total())
			font := board.Font{Size: 0.19, Bold: true, Color: p.color(id).Mix(p.theme.Text, 0.25), Align: board.End}
			spot.Y += p.c.Label(spot, text, font, p.theme.Background.Alpha(0.85)).Size().Y
		}
	}
}

// events draws this turn's orders, and the battles that opened it, as far as the viewer knows of them.
func (p *painter) events() {
	viewer := p.scene.Viewer
	for _, e := range p.scene.Events {
		at, mine := rules.SectorOf(e.Event), viewer == game.Nobody || e.Player == viewer
		if at == wire.Nowhere || !mine || int(e.At) != p.Int("turn") {
			continue
		}
		centre := square(at).Center()
		switch from := wire.Sector(e.Args[0]); {
		case e.Kind == rules.EventOrder && from >= 0 && from < wire.Sectors && from != at && e.Player >= 1 && e.Player <= wire.MaxSeats:
			start, col := square(from).Center(), p.color(int(e.Player))
			end := centre.Toward(start, 0.3/centre.Sub(start).Len())
			width, opacity := 0.016+0.006*board.Clamp(float64(e.Args[1]), 1, 8), 0.45
			if selected := sectorOf(p.scene.Selected); selected == at || selected == from {
				width, opacity = width+0.025, 1
			}
			p.c.Line(start, end, width, col.Alpha(opacity))
			p.c.Regular(start.Toward(end, p.scene.Glide(e, 1)), 0.09, 3, math.Atan2(end.X-start.X, start.Y-end.Y)/(2*math.Pi), col)
		case e.Kind == rules.EventBattle || e.Kind == rules.EventDefeat && viewer != game.Nobody:
			p.c.Star(centre, 0.48, 0.3, 9, 0, p.theme.Bad.Alpha(0.75-0.45*p.scene.Age(e, 1)))
		}
	}
}

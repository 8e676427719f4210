package draw

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/rules"
	"example.com/rewind/internal/games/zerozeroseven/wire"
)

// Board draws Zerozeroseven: black circles of radius 1 around a table, oneself
// at the bottom, each with a status bar on its right.
type Board struct{}

var (
	black = board.RGB(0x000000)
	red   = board.RGB(0xf03a47)
	blue  = board.RGB(0x3b8cff)
	green = board.RGB(0x2fbf62)
)

// Traits implements [board.Board].
func (Board) Traits() board.Traits {
	return board.Traits{Pace: 0.5, Memory: 1, Footer: board.LegendHeight}
}

// Marker implements [board.EventMarker].
func (Board) Marker(e game.Event) board.Pin {
	switch {
	case e.Kind == rules.EventDeath:
		return board.Loss
	case e.Kind == rules.EventEnd:
		return board.Success
	case e.Mark == game.Setback:
		return board.Failure
	}
	return board.NoPin
}

// radius returns that of the ring of players.
func (t table) radius() float64 { return max(4.6, float64(len(t.players))*4.1/(2*math.Pi)) }

// place returns the centre of the player at an index.
func (t table) place(i int) board.Point {
	return board.Polar(t.radius(), 0.5+float64(i-max(t.index(t.me), 0))/float64(len(t.players)))
}

// Bounds implements [board.Board].
func (Board) Bounds(s *board.Scene) board.Rect {
	r := read(s.Machine, s.Viewer).radius()
	return board.Box(-r-2.6, -r-2, 2*r+5.2, 2*r+4)
}

// Pick implements [board.Board].
func (Board) Pick(s *board.Scene, at board.Point) string {
	t := read(s.Machine, s.Viewer)
	for i, p := range t.players {
		if at.Sub(t.place(i)).Len() <= 1.25 {
			return p.path()
		}
	}
	return ""
}

// Locate implements [board.Board].
func (Board) Locate(s *board.Scene, path string) (board.Rect, bool) {
	t := read(s.Machine, s.Viewer)
	if i := slices.IndexFunc(t.players, func(p seat) bool { return p.path() == path }); i >= 0 {
		return board.Around(t.place(i), 1.05), true
	}
	return board.Rect{}, false
}

// A painter draws one scene.
type painter struct {
	table

	c     *board.Canvas
	theme *board.Theme
	keys  bool    // A person is playing.
	flown float64 // How far this round's shots have got.
}

// Draw implements [board.Board].
func (Board) Draw(c *board.Canvas, s *board.Scene) {
	p := painter{table: read(s.Machine, s.Viewer), c: c, theme: s.Theme, keys: s.Controls != nil, flown: 1}
	for _, e := range s.Events {
		if e.Kind == rules.EventFire && !p.keys {
			p.flown = s.Glide(e, 0.25)
		}
	}
	c.Circle(board.Point{}, p.radius(), s.Theme.Ground)
	c.Ring(board.Point{}, p.radius(), c.Px(1.5), s.Theme.Line)
	p.chant()
	for i := range p.players {
		p.shot(i)
	}
	for i := range p.players {
		p.player(i)
		p.status(i)
	}
	c.Legend(s, symbols)
}

// shown returns the action to draw for a player, and how strongly: a choice is
// faint while it can still change.
func (p painter) shown(who seat) (wire.Choice, float64) {
	if p.phase == "choosing" || p.phase == "countdown" {
		return who.choice, 0.55
	}
	return who.did, 1
}

func (p painter) chant() {
	small, large, found := strings.Cut(p.caption(), ": ")
	if !found {
		small, large = "", small
	} else if p.phase == "lobby" || p.phase == "" {
		small, large = fmt.Sprintf("%d seated", len(p.players)), "Lobby"
	}
	size := p.radius() / 4.6
	font := board.Font{Size: 0.85 * size, Bold: true, Color: p.theme.Text.Alpha(0.85)}
	p.c.Text(board.Pt(0, -0.7*size), small, board.Font{Size: 0.42 * size, Color: p.theme.Muted})
	p.c.Text(board.Pt(0, 0.2*size), p.c.Shorten(large, 5.6*size, font), font)
}

// shot draws the red line to a player's target. The line is moved a little to the right,
// so that two players who fire at each other get two lines.
func (p painter) shot(i int) {
	c, strength := p.shown(p.players[i])
	target := p.index(int(c.Target))
	if c.Action != wire.Fire || target < 0 || target == i {
		return
	}
	from, to := p.place(i), p.place(target)
	along := to.Sub(from).Mul(1 / to.Sub(from).Len())
	aside := board.Pt(-along.Y, along.X).Mul(0.2)
	from, to = from.Add(aside).Add(along.Mul(0.9)), to.Add(aside).Sub(along.Mul(1.1))
	p.c.Arrow(from, from.Toward(to, max(p.flown, 0.15)), max(0.09, p.c.Px(1.5)), red.Alpha(strength))
}

func (p painter) player(i int) {
	c, who, at := p.c, p.players[i], p.place(i)
	body, rim := black, p.theme.Team(who.hue)
	if who.died != 0 {
		body, rim = p.theme.Line.Mix(p.theme.Background, 0.4), p.theme.Line
	}
	if who.id == p.winner {
		c.Star(at, 1.5, 1.12, 14, 0, p.theme.Changed)
	}
	c.Circle(at, 1, body)
	c.Ring(at, 1, 0.07, rim)
	choice, strength := p.shown(who)
	switch choice.Action {
	case wire.Fire:
		c.Circle(at, 0.48, red.Alpha(strength))
	case wire.Shield:
		c.Regular(at.Add(board.Pt(0, 0.04)), 0.64, 3, 0, blue.Alpha(strength))
	case wire.Load:
		c.Round(board.Box(at.X-0.52, at.Y-0.34, 1.04, 0.68), 0.05, green.Alpha(strength))
	case wire.None:
		if p.phase == "choosing" && who.died == 0 && who.id != p.me {
			c.Text(at, "?", board.Font{Size: 0.9, Bold: true, Color: board.Dark.Muted})
		}
	}
	if who.died != 0 && (who.died < p.round || p.flown == 1) {
		for _, angle := range []float64{0.125, 0.375} {
			arm := board.Polar(0.85, angle)
			c.Line(at.Sub(arm), at.Add(arm), 0.1, p.theme.Muted)
		}
	}
}

// status draws what lies around a player: their name, their key, and the bar with their gun and shields.
func (p painter) status(i int) {
	c, who, at := p.c, p.players[i], p.place(i)
	font, note := board.Font{Size: 0.4, Bold: who.id == p.me, Color: p.theme.Text}, ""
	switch {
	case who.died != 0:
		font.Color = p.theme.Muted
	case who.absent && p.winner == 0:
		note = " (gone)"
	case who.id == p.me && p.keys:
		note = " (you)"
	}
	outward := board.Pt(0, math.Copysign(1.5, at.Y+1)) // Away from the shots.
	c.Label(at.Add(outward), c.Shorten(who.name, 2.4, font)+note, font, p.theme.Background.Alpha(0.8))
	if p.phase == "lobby" {
		word, color := "waiting", board.Dark.Muted
		if who.ready {
			word, color = "ready", green
		}
		c.Text(at, word, board.Font{Size: 0.42, Bold: true, Color: color})
	}
	if p.phase == "lobby" || who.died != 0 {
		return
	}
	if p.keys && who.key != "" {
		c.Label(at.Add(board.Pt(-1.05, -0.85)), who.key, board.Font{Size: 0.46, Bold: true, Color: p.theme.Background}, p.theme.Text)
	}
	c.Round(board.Box(at.X+1.18, at.Y-0.92, 0.5, 1.84), 0.14, p.theme.Panel)
	c.Outline(board.Box(at.X+1.18, at.Y-0.92, 0.5, 1.84), 0.14, c.Px(1), p.theme.Line)
	lit := func(on bool, color board.Color) board.Color {
		if on {
			return color
		}
		return p.theme.Line
	}
	c.Circle(at.Add(board.Pt(1.43, -0.63)), 0.15, lit(who.Loaded, red))
	for n := range wire.MaxShields {
		c.Regular(at.Add(board.Pt(1.43, 0.68-0.41*float64(n))), 0.19, 3, 0, lit(n < who.Shields, blue))
	}
}

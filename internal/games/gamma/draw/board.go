package draw

import (
	"fmt"
	"math"
	"strconv"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/rules"
	"example.com/rewind/internal/safetext"
)

// Board draws Gamma. A field is one unit, and y is turned over so that row 0 is at the bottom.
type Board struct{}

const (
	margin = 0.6  // For the numbers of rows and columns.
	gap    = 0.07 // Between a token and the edge of its field.
	// detailed is the size in points from which fields are drawn as tokens.
	detailed = 14
)

// Traits implements [board.Board].
func (Board) Traits() board.Traits {
	return board.Traits{Pace: 4, Memory: 3, Footer: board.LegendHeight}
}

// Bounds implements [board.Board].
func (Board) Bounds(s *board.Scene) board.Rect {
	p := read(s.Machine)
	if p.width == 0 || p.height == 0 {
		return board.Rect{}
	}
	return p.frame().Inset(-margin)
}

func (p position) frame() board.Rect { return board.Box(0, 0, float64(p.width), float64(p.height)) }

func (p position) square(x, y int) board.Rect { return board.Cell(x, p.height-1-y) }

// Pick implements [board.Board].
func (Board) Pick(s *board.Scene, at board.Point) string {
	if p := read(s.Machine); p.frame().Contains(at) {
		return fieldPath(int(at.X), p.height-1-int(at.Y))
	}
	return ""
}

// Locate implements [board.Board].
func (Board) Locate(s *board.Scene, path string) (board.Rect, bool) {
	p := read(s.Machine)
	x, y, ok := p.field(path)
	return p.square(x, y), ok
}

// PlacePath implements [board.PlaceSelector].
func (Board) PlacePath(p game.Place) string { return fieldPath(int(p.X), int(p.Y)) }

// hues returns each player's number for [board.Theme.Team]. The first few get the colour that their name asks for.
func (p position) hues() func(engine.Player) int {
	names := make([]string, 12)
	for i := range min(len(names), max(p.Int("seats"), 0)) {
		names[i] = p.player(i + 1).Text("name")
	}
	named := board.TeamColors(names)
	return func(who engine.Player) int {
		if who >= 1 && who <= engine.Player(len(named)) {
			return named[who-1]
		}
		return int((who - 1) % math.MaxInt32)
	}
}

// Draw implements [board.Board].
func (Board) Draw(c *board.Canvas, s *board.Scene) {
	p := read(s.Machine)
	seen := c.Visible().Intersect(p.frame())
	owner, hue := p.owners(seen.Size().X*seen.Size().Y), p.hues()
	color := func(who engine.Player) board.Color { return s.Theme.Team(hue(who)) }
	if c.Px(detailed) > 1 {
		c.Grid(seen, func(x, row int) board.Color {
			if who := owner(x, p.height-1-row); who != 0 {
				return color(who)
			}
			return s.Theme.Ground
		})
	} else {
		c.Round(p.frame().Inset(-gap), 0.2, s.Theme.Line)
		t := tokens{c, s.Theme, p, owner, color, p.mover(s)}
		x0, row0, x1, row1 := seen.Cells()
		for _, layer := range []func(x, y int){t.ground, t.token, t.number} {
			for row := row0; row < row1; row++ {
				for x := x0; x < x1; x++ {
					layer(x, p.height-1-row)
				}
			}
		}
		t.axes(seen)
	}
	for _, e := range s.Events {
		if e.Place.Known {
			effect(c, s, e, p.square(int(e.Place.X), int(e.Place.Y)).Center())
		}
	}
	c.Legend(s, symbols)
}

// mover returns the person playing in the window, while it is their turn; else 0.
func (p position) mover(s *board.Scene) int {
	if s.Controls != nil && p.Int("you") == p.Int("current") {
		return p.Int("you")
	}
	return 0
}

// tokens draws fields one by one.
type tokens struct {
	c     *board.Canvas
	theme *board.Theme
	position
	owner func(x, y int) engine.Player
	color func(engine.Player) board.Color
	mover int
}

func (t tokens) ground(x, y int) {
	if t.owner(x, y) == 0 {
		t.c.Round(t.square(x, y).Inset(gap/3), 0.1, t.theme.Ground)
	}
	if t.mover == 0 || t.owner(x, y) != 0 {
		return
	}
	me := engine.Player(t.mover)
	beside := t.owner(x+1, y) == me || t.owner(x-1, y) == me || t.owner(x, y+1) == me || t.owner(x, y-1) == me
	if beside || t.player(t.mover).Int("areas") < t.Int("area_limit") {
		t.c.Circle(t.square(x, y).Center(), 0.07, t.color(me).Alpha(0.7))
	}
}

// token draws a field joined to its neighbours, so that an area is one shape.
func (t tokens) token(x, y int) {
	who := t.owner(x, y)
	if who == 0 {
		return
	}
	col, square := t.color(who), t.square(x, y)
	body, centre := square.Inset(gap), square.Center()
	t.c.Round(t.c.Aligned(body), 0.22, col)
	right, below := t.owner(x+1, y) == who, t.owner(x, y-1) == who
	if right {
		t.c.Round(t.c.Aligned(board.Box(body.Min.X, body.Min.Y, 2-2*gap, 1-2*gap)), 0.22, col)
	}
	if below {
		t.c.Round(t.c.Aligned(board.Box(body.Min.X, body.Min.Y, 1-2*gap, 2-2*gap)), 0.22, col)
	}
	if right && below && t.owner(x+1, y-1) == who {
		t.c.Fill(board.Box(centre.X, centre.Y, 1, 1), col)
	}
}

func (t tokens) number(x, y int) {
	if who := t.owner(x, y); who != 0 {
		text := strconv.FormatUint(uint64(who), 10)
		size := min(0.4, 1.1/float64(len(text)))
		t.c.Text(t.square(x, y).Center(), text, board.Font{Size: size, Bold: true, Color: t.color(who).Ink().Alpha(0.75)})
	}
}

func (t tokens) axes(seen board.Rect) {
	font := board.Font{Size: min(0.36, t.c.Px(14)), Color: t.theme.Muted}
	x0, row0, x1, row1 := seen.Cells()
	for x := x0; x < x1; x++ {
		t.c.Text(board.Pt(float64(x)+0.5, float64(t.height)+margin*0.6), strconv.Itoa(x), font)
	}
	for row := row0; row < row1; row++ {
		t.c.Text(board.Pt(-margin*0.6, float64(row)+0.5), strconv.Itoa(t.height-1-row), font)
	}
}

// effect marks a recent move, fading with its age.
func effect(c *board.Canvas, s *board.Scene, e board.Past, at board.Point) {
	fade, size := 1-s.Age(e, 2), max(1, c.Px(16))
	switch e.Kind {
	case rules.EventMove:
		c.Ring(at, size*(0.6-0.28*s.Glide(e, 0.6)), size*0.06, s.Theme.Text.Alpha(fade))
	case rules.EventGolden:
		fade, size = 1-s.Age(e, 3)*s.Age(e, 3), size*(2-s.Glide(e, 0.6))
		c.Star(at, size*0.5, size*0.24, 5, 0, board.Dark.Background.Alpha(fade))
		c.Star(at, size*0.4, size*0.18, 5, 0, board.Dark.Changed.Alpha(fade))
	case rules.EventRefused:
		if fade = 1 - s.Age(e, 1); fade > 0 {
			c.Circle(at, size*0.34, s.Theme.Background.Alpha(fade*0.85))
			for _, angle := range []float64{0.125, 0.375} {
				arm := board.Polar(size*0.22, angle)
				c.Line(at.Sub(arm), at.Add(arm), size*0.09, s.Theme.Bad.Alpha(fade))
			}
		}
	}
}

func (p position) title(n int) string {
	name := safetext.Clip(p.player(n).Text("name"), 32)
	if number := strconv.Itoa(n); name != "player "+number {
		return "#" + number + " " + name
	}
	return name
}

// Caption implements [board.Summarizer].
func (Board) Caption(s *board.Scene) string {
	p, moves := read(s.Machine), s.Machine.Status().Turn
	switch phase := p.Text("phase"); {
	case phase == "over" && p.Has("winner"):
		return "Over: " + safetext.Clip(p.Text("winner"), 80) + " won"
	case phase == "over":
		return "Over: nobody won"
	case phase == "playing" && p.Has("current"):
		return fmt.Sprintf("After move %d: %s to play", moves, p.title(p.Int("current")))
	case phase == "playing":
		return fmt.Sprintf("After move %d of a batch game", moves)
	}
	return "Waiting for players"
}

// Standings implements [board.Summarizer].
func (Board) Standings(m game.Machine) board.Standings {
	const mostRows = 24
	p, standings := read(m), board.Standings{Title: "Fields held"}
	numbers, hue := p.At("players").Numbers(), p.hues()
	for _, n := range numbers[:min(len(numbers), mostRows)] {
		player, golden := p.player(n), "golden move in hand"
		if player.Bool("golden_used") {
			golden = "golden move used"
		}
		standings.Rows = append(standings.Rows, board.Standing{
			Name: p.title(n), Color: hue(engine.Player(n)), Score: player.Value("busy").Int, Path: "players." + strconv.Itoa(n),
			Text: fmt.Sprintf("%d of %d areas, %s", player.Int("areas"), p.Value("area_limit").Int, golden),
		})
	}
	return standings
}

// Details implements [board.SelectionDescriber].
func (Board) Details(s *board.Scene, path string) []board.Section {
	p := read(s.Machine)
	x, y, ok := p.field(path)
	if !ok {
		return nil
	}
	facts := []board.Fact{{Label: "Held by", Value: "nobody", Path: path}}
	if owner := p.Int(path); owner != 0 {
		facts[0].Value = p.title(owner)
	}
	if world, whole := s.Machine.(*rules.World); whole && p.Has(path) {
		pieces := world.Board().Split(uint32(x), uint32(y))
		left := p.player(p.Int(path)).Int("areas") - 1 + pieces
		facts = append(facts, board.Fact{
			Label: "Their areas without it", Value: fmt.Sprintf("%d, and the limit is %d", left, p.Value("area_limit").Int),
			Alarm: int64(left) > p.Value("area_limit").Int,
		})
	}
	return []board.Section{{Title: fmt.Sprintf("Field (%d,%d)", x, y), Facts: facts}}
}

package draw

import (
	"strconv"

	"example.com/rewind/board"
	"example.com/rewind/internal/games/zappy/wire"
)

// resourceColors has each resource's colour on dark ground and on light.
var resourceColors = [wire.Resources][2]uint32{
	wire.Food:      {0x7fc96b, 0x4d9e38},
	wire.Linemate:  {0xb9c4d6, 0x7b889e},
	wire.Deraumere: {0x4fd0d8, 0x0f9aa6},
	wire.Sibur:     {0xf2c14e, 0xd49a0c},
	wire.Mendiane:  {0xf08fc0, 0xd4559a},
	wire.Phiras:    {0xff7a59, 0xe04e2a},
	wire.Thystame:  {0xb08cff, 0x7d4fe0},
}

func resourceColor(theme *board.Theme, r wire.Resource) board.Color {
	if theme.Dark {
		return board.RGB(resourceColors[r][0])
	}
	return board.RGB(resourceColors[r][1])
}

// stampResource draws one item. Each has a shape of its own, so colour is never needed.
func stampResource(c *board.Canvas, theme *board.Theme, r wire.Resource, at board.Point, size float64) {
	c.Stamp(board.Sprite{Name: "resource", Variant: int(r)}, at, size, func(c *board.Canvas) {
		color, o := resourceColor(theme, r), board.Point{}
		shine := board.RGB(0xffffff).Alpha(0.32)
		switch r {
		case wire.Food:
			c.Circle(board.Pt(0, 0.16), 0.7, color)
			c.Line(board.Pt(0.02, -0.45), board.Pt(0.36, -0.82), 0.22, color.Mix(theme.Ground, 0.25))
			c.Circle(board.Pt(-0.24, -0.06), 0.2, shine)
		case wire.Linemate:
			c.Round(board.Around(o, 0.68), 0.14, color)
			c.Polygon(shine, board.Pt(-0.6, -0.6), board.Pt(0.6, -0.6), board.Pt(-0.6, 0.6))
		case wire.Deraumere:
			c.Regular(board.Pt(0, 0.2), 1.02, 3, 0, color)
			c.Polygon(shine, board.Pt(0, -0.82), board.Pt(0, 0.71), board.Pt(-0.88, 0.71))
		case wire.Sibur:
			c.Polygon(color, board.Pt(0, -0.98), board.Pt(0.72, 0), board.Pt(0, 0.98), board.Pt(-0.72, 0))
			c.Polygon(shine, board.Pt(0, -0.98), board.Pt(0, 0.98), board.Pt(-0.72, 0))
		case wire.Mendiane:
			c.Regular(o, 0.9, 6, 1.0/12, color)
			c.Regular(o, 0.42, 6, 1.0/12, theme.Ground)
		case wire.Phiras:
			c.Line(board.Pt(-0.6, 0), board.Pt(0.6, 0), 0.52, color)
			c.Line(board.Pt(0, -0.6), board.Pt(0, 0.6), 0.52, color)
			c.Circle(o, 0.2, shine)
		default:
			c.Star(board.Pt(0, 0.06), 1.03, 0.48, 5, 0, color)
			c.Star(board.Pt(0, 0.06), 0.5, 0.23, 5, 0, shine)
		}
	})
}

func stampEgg(c *board.Canvas, theme *board.Theme, team board.Color, at board.Point, size float64) {
	c.Stamp(board.Sprite{Name: "egg", Color: team}, at, size, func(c *board.Canvas) {
		shell := func(scale float64, color board.Color) {
			var outline [24]board.Point
			for i := range outline {
				p := board.Polar(scale, float64(i)/float64(len(outline)))
				outline[i] = board.Pt(p.X*(0.74+0.14*p.Y), p.Y)
			}
			c.Polygon(color, outline[:]...)
		}
		shell(0.96, team)
		shell(0.68, board.RGB(0xfff8e8).Mix(theme.Ground, 0.05))
		c.Circle(board.Pt(0.1, 0.2), 0.2, team)
	})
}

// stampPlayer draws a drop of the team's colour that points the way it faces,
// with its level on it.
func stampPlayer(c *board.Canvas, theme *board.Theme, team board.Color, level int, facing, at board.Point, radius float64) {
	const body = 0.68 // Of the sprite, which has room for the point.
	level = min(max(level, 0), 99)
	variant := level*9 + int(facing.X+1)*3 + int(facing.Y+1)
	c.Stamp(board.Sprite{Name: "player", Variant: variant, Color: team}, at, 2*radius/body, func(c *board.Canvas) {
		drop := func(radius, tip float64, color board.Color) {
			c.Circle(board.Point{}, radius, color)
			side, base := board.Pt(-facing.Y, facing.X).Mul(radius*0.78), facing.Mul(radius*0.62)
			c.Polygon(color, facing.Mul(tip), base.Add(side), base.Sub(side))
		}
		drop(body+0.04, 1, theme.Background.Mix(board.RGB(0x000000), 0.55).Alpha(0.85))
		drop(body-0.04, 0.95, team.Mix(board.RGB(0xffffff), 0.6))
		c.Circle(board.Point{}, body-0.09, team)
		text := "?"
		if level > 0 {
			text = strconv.Itoa(level)
		}
		c.Text(board.Point{}, text, board.Font{Size: 0.98, Bold: true, Color: team.Ink()})
	})
}

// cross draws an X.
func cross(c *board.Canvas, at board.Point, reach, width float64, color board.Color) {
	c.Line(at.Add(board.Pt(-reach, -reach)), at.Add(board.Pt(reach, reach)), width, color)
	c.Line(at.Add(board.Pt(-reach, reach)), at.Add(board.Pt(reach, -reach)), width, color)
}

// burst draws a ring with rays.
func burst(c *board.Canvas, at board.Point, radius, width float64, color board.Color) {
	c.Ring(at, radius, width, color)
	for i := range 12 {
		angle := (float64(i) + 0.5) / 12
		c.Line(at.Add(board.Polar(radius*1.12, angle)), at.Add(board.Polar(radius*1.32, angle)), width*0.85, color)
	}
}

func brokenRing(c *board.Canvas, at board.Point, radius, width float64, color board.Color) {
	for i := range 8 {
		c.Arc(at, radius, width, (float64(i)+0.2)/8, (float64(i)+0.8)/8, color)
	}
}

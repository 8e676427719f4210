package draw

import (
	"slices"
	"strconv"

	"example.com/rewind/board"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

func (p painter) tileAt(x, y int) wire.Point { return p.w.Size().Move(wire.Point{}, x, y) }

func (p painter) ground() {
	c, seen := p.c, p.c.Visible()
	c.Grid(seen, func(x, y int) board.Color {
		if at := p.tileAt(x, y); (at.X+at.Y)%2 == 1 {
			return p.theme.Ground2
		}
		return p.theme.Ground
	})
	if p.s.Zoom < freeMiddleFrom {
		return
	}
	x0, y0, x1, y1 := seen.Cells()
	for x := x0; x <= x1; x++ {
		c.Fill(board.Box(float64(x)-c.Px(1), seen.Min.Y, c.Px(2), seen.Size().Y), p.theme.Background)
	}
	for y := y0; y <= y1; y++ {
		c.Fill(board.Box(seen.Min.X, float64(y)-c.Px(1), seen.Size().X, c.Px(2)), p.theme.Background)
	}
}

// seams marks the map's own edges, which lie anywhere once it is panned.
func (p painter) seams() {
	c, seen, line := p.c, p.c.Visible(), p.theme.Muted.Alpha(0.55)
	x0, y0, x1, y1 := seen.Cells()
	inside := seen.Inset(c.Px(2))
	for x := x0; x <= x1; x++ {
		if p.tileAt(x, 0).X == 0 && float64(x) > inside.Min.X && float64(x) < inside.Max.X {
			c.Fill(board.Box(float64(x)-c.Px(1), seen.Min.Y, c.Px(2), seen.Size().Y), line)
		}
	}
	for y := y0; y <= y1; y++ {
		if p.tileAt(0, y).Y == 0 && float64(y) > inside.Min.Y && float64(y) < inside.Max.Y {
			c.Fill(board.Box(seen.Min.X, float64(y)-c.Px(1), seen.Size().X, c.Px(2)), line)
		}
	}
}

// slot returns where item i (a resource, or after them the eggs) lies from its
// tile's corner, and its size. Each always has the same place.
func slot(i int, zoom float64) (board.Point, float64) {
	if zoom >= freeMiddleFrom {
		return board.Pt(0.155+0.23*float64(i%4), 0.14+0.72*float64(i/4)), 0.215
	}
	if i >= 4 {
		i++ // The middle of the nine is the player's.
	}
	return board.Pt(0.2+0.3*float64(i%3), 0.2+0.3*float64(i/3)), max(0.28, min(0.36, 6.5/zoom))
}

func (p painter) resources() {
	x0, y0, x1, y1 := p.c.Visible().Cells()
	for y := y0; y < y1; y++ {
		for x := x0; x < x1; x++ {
			tile, corner := p.w.Tile(p.tileAt(x, y)), board.Pt(float64(x), float64(y))
			if tile.Stock[wire.Food] == view.Unknown {
				p.c.Text(corner.Add(board.Pt(0.5, 0.5)), "?", board.Font{Size: 0.4, Color: p.theme.Line, Bold: true})
			}
			for r, n := range tile.Stock {
				if n > 0 {
					at, size := slot(r, p.s.Zoom)
					stampResource(p.c, p.theme, wire.Resource(r), corner.Add(at), size)
					p.count(corner.Add(at), int(n))
				}
			}
		}
	}
}

// count writes a pile's size at its corner.
func (p painter) count(pile board.Point, n int) {
	if p.s.Zoom < countsFrom || n == 1 && p.s.Zoom < namesFrom {
		return
	}
	font := board.Font{Size: max(0.105, p.c.Px(9)), Color: p.theme.Text, Bold: true}
	at, text := pile.Add(board.Pt(0.09, 0.065)), strconv.Itoa(min(n, 999))
	p.c.Round(board.Around(at, font.Size*0.45), font.Size*0.3, p.theme.Ground.Alpha(0.7))
	p.c.Text(at, text, font)
}

func (p painter) eggs() {
	offset, size := slot(int(wire.Resources), p.s.Zoom)
	for egg := range p.w.Eggs() {
		if !p.w.Size().Contains(egg.At) {
			continue
		}
		place := board.Pt(float64(egg.At.X), float64(egg.At.Y)).Add(offset)
		for at := range p.s.Copies(p.c, place, 1) {
			stampEgg(p.c, p.theme, p.teamColor(egg.Team), at, max(size*1.2, p.c.Px(3.5)))
			if n := p.w.Tile(egg.At).Eggs; n > 1 {
				p.count(at, n)
			}
		}
	}
}

const blurRadius = 2

// densityMap colours each tile by the items on and around it.
func (p painter) densityMap() {
	size := p.w.Size()
	p.density = slices.Grow(p.density[:0], size.Area())[:size.Area()]
	p.blurred = slices.Grow(p.blurred[:0], size.Area())[:size.Area()]
	p.w.Items(p.density)
	for i, sum := range p.density {
		p.density[i] = min(max(sum, 0), 1000)
	}
	blur(p.blurred, p.density, size.Width, size.Height)
	blur(p.density, p.blurred, size.Height, size.Width)
	var ramp [80]board.Color // A refilled map has 32 items on 25 tiles.
	for i := range ramp {
		ramp[i] = densityColor(p.theme, float64(i)/float64(len(ramp)-1))
	}
	p.c.Grid(p.c.Visible(), func(x, y int) board.Color {
		return ramp[min(int(p.density[modulo(y, size.Height)*size.Width+modulo(x, size.Width)]), len(ramp)-1)]
	})
}

// modulo is quick for the numbers near 0 to n that a canvas gives.
func modulo(i, n int) int {
	for i < 0 {
		i += n
	}
	for i >= n {
		i -= n
	}
	return i
}

// blur sums each value with its neighbours along its wrapped row, and transposes.
func blur(dst, src []int32, width, height int) {
	for y := range height {
		row, sum := src[y*width:][:width], int32(0)
		for x := -blurRadius; x <= blurRadius; x++ {
			sum += row[modulo(x, width)]
		}
		for x := range width {
			dst[x*height+y] = sum
			if in, out := x+blurRadius+1, x-blurRadius; in < width && out >= 0 {
				sum += row[in] - row[out]
			} else {
				sum += row[modulo(in, width)] - row[modulo(out, width)]
			}
		}
	}
}

func densityColor(theme *board.Theme, t float64) board.Color {
	if theme.Dark {
		return board.RGB(0x121927).Mix(board.RGB(0x4f8f96), t*t*1.3)
	}
	return board.RGB(0xffffff).Mix(board.RGB(0x3d8088), t*t*1.3)
}

// sight returns the tiles that a player sees, in the order of a Look.
func sight(w view.World, player view.Player) []wire.Point {
	size := w.Size()
	if !size.Contains(player.At) || !player.Facing.Valid() || player.Level < 1 || player.Level > wire.MaxLevel {
		return nil
	}
	if !w.Setup().NorthUp {
		return size.Cone(nil, player.At, player.Facing, player.Level)
	}
	cone := size.Cone(nil, size.Mirror(player.At), player.Facing, player.Level)
	for i, at := range cone {
		cone[i] = size.Mirror(at)
	}
	return cone
}

// fieldOfView tints what the selected player sees.
func (p painter) fieldOfView() {
	player, ok := p.w.Player(board.PlayerOf(p.Board, p.s.Selected))
	if !ok {
		return
	}
	cone := sight(p.w, player)
	for i, tile := range cone {
		if slices.Index(cone, tile) < i {
			continue
		}
		for at := range p.s.Copies(p.c, middle(tile), 0.5) {
			p.c.Fill(board.Around(at, 0.5), p.theme.Accent.Alpha(0.14))
		}
	}
}

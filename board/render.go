package board

import (
	"image"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/game"
)

// A Renderer draws pictures, and caches sprites and glyphs between them. It is
// for one goroutine at a time. The zero value is ready for use.
type Renderer struct {
	cache cache
	theme *Theme
	scale float64
	lit   map[Rect]bool
}

// Canvas returns a canvas on img in points, each of scale pixels.
func (r *Renderer) Canvas(img *image.RGBA, scale float64, theme *Theme) *Canvas {
	if r.cache.sprites == nil || r.cache.bytes > maxCachedBytes || theme != r.theme || scale != r.scale {
		r.cache.clear()
		r.theme, r.scale = theme, scale
	}
	return (&Canvas{img: img, scale: scale, cache: &r.cache}).Screen()
}

// Focus returns the lens for a picture of that size in points. It also sets the scene's zoom.
func Focus(b Board, s *Scene, cam Camera, size Point) Lens {
	lens := newLens(b, s, cam, size)
	s.Zoom, s.period = lens.points, Point{}
	if lens.wrap {
		s.period = lens.bounds.Size()
	}
	return lens
}

// Render draws a scene over the whole of img. Scale is the number of pixels in one point.
func (r *Renderer) Render(img *image.RGBA, scale float64, b Board, s *Scene, cam Camera) Lens {
	screen := r.Canvas(img, scale, s.Theme)
	whole := screen.Visible()
	screen.Fill(whole, s.Theme.Background)
	lens := Focus(b, s, cam, whole.Size())
	if lens.bounds.Empty() {
		screen.Text(whole.Center(), "Nothing to show yet", Font{Size: 16, Color: s.Theme.Muted})
		return lens
	}
	c := screen.Clip(lens.shown())
	c.zoom = lens.points * scale
	c.origin = c.origin.Sub(lens.unit(Point{}).Mul(c.zoom))
	r.cache.tags.begin()
	b.Draw(c, s)
	r.highlight(c, b, s)
	room := lens.frame
	if lens.wrap { // Its rulers stay in the margin.
		room.Min = Pt(lens.margin, lens.margin)
	}
	r.cache.tags.draw(screen, room)
	return lens
}

// maxLit is the most changed paths that are highlighted in one picture.
const maxLit = 4000

func (r *Renderer) highlight(c *Canvas, b Board, s *Scene) {
	outline := func(place Rect, pad float64, draw func(place Rect, radius float64)) {
		size := place.Size()
		place = place.Inset(min(-c.Px(pad), (min(size.X, size.Y)-c.Px(7))/2))
		for p := range s.Copies(c, place.Center(), max(size.X, size.Y)/2+c.Px(60)) {
			draw(place.Add(p.Sub(place.Center())), c.Px(5))
		}
	}
	if r.lit == nil {
		r.lit = map[Rect]bool{}
	}
	clear(r.lit)
	for _, path := range s.Changed[:min(len(s.Changed), maxLit)] {
		if place, ok := Find(b, s, path); ok && !r.lit[place] {
			r.lit[place] = true
			outline(place, -1, func(place Rect, radius float64) {
				c.Round(place, radius, s.Theme.Changed.Alpha(0.13))
				c.Outline(place, radius, c.Px(1.5), s.Theme.Changed.Alpha(0.9))
			})
		}
	}
	if place, ok := Find(b, s, s.Selected); ok {
		outline(place, 1, func(place Rect, radius float64) {
			c.Outline(place, radius, c.Px(4.5), s.Theme.Background.Alpha(0.6))
			c.Outline(place, radius, c.Px(2), s.Theme.Accent)
		})
	}
	for _, path := range s.Accused {
		if place, ok := Find(b, s, path); ok {
			outline(place, 2, func(place Rect, _ float64) { markCulprit(c, s.Theme, place, PlayerOf(b, path)) })
		}
	}
}

// markCulprit draws a red ring and a label around a culprit.
func markCulprit(c *Canvas, theme *Theme, place Rect, culprit game.Player) {
	center, radius := place.Center(), max(place.Size().X, place.Size().Y)/2+c.Px(0.5)
	c.Ring(center, radius, c.Px(5), theme.Background.Alpha(0.6))
	c.Ring(center, radius, c.Px(2.5), theme.Bad)
	for i := range 4 { // On the diagonals, where they cover no neighbour.
		angle := (float64(i) + 0.5) / 4
		c.Line(center.Add(Polar(radius, angle)), center.Add(Polar(radius+c.Px(6), angle)), c.Px(2.5), theme.Bad)
	}
	if !c.Visible().Contains(center) { // The tag would seem to belong to a player at this edge.
		return
	}
	way := -1.0
	if center.Y-radius-c.Px(30+margin) < c.Visible().Min.Y {
		way = 1
	}
	font, ring := Font{Size: c.Px(13), Bold: true, Color: RGB(0xffffff)}, center.Add(Pt(0, way*radius))
	name := c.newTag(ring.Add(Pt(0, way*c.Px(19))), way, "culprit #"+strconv.Itoa(int(culprit)), font, Light.Bad)
	name.from = new(c.OnScreen(ring))
	c.cache.tags.waiting = slices.Insert(c.cache.tags.waiting, 0, name)
}

// Find locates a state path, or else the nearest branch above it that the board draws.
func Find(b Board, s *Scene, path string) (Rect, bool) {
	for path != "" {
		if place, ok := b.Locate(s, path); ok {
			return place, true
		}
		path = path[:max(strings.LastIndexByte(path, '.'), 0)]
	}
	return Rect{}, false
}

func playersBranch(b Board) string {
	if branch := b.Traits().Players; branch != "" {
		return branch + "."
	}
	return "players."
}

// PlayerPath returns the state path of a player.
func PlayerPath(b Board, player game.Player) string {
	return playersBranch(b) + strconv.Itoa(int(player))
}

// PlayerOf returns the player that a state path is or lies under, or Nobody.
func PlayerOf(b Board, path string) game.Player {
	if rest, ok := strings.CutPrefix(path, playersBranch(b)); ok {
		key, _, _ := strings.Cut(rest, ".")
		if n, err := strconv.ParseInt(key, 10, 32); err == nil {
			return game.Player(n)
		}
	}
	return game.Nobody
}

// Snapshot draws one still picture of a whole board, as a test or an export needs.
func Snapshot(b Board, m game.Machine, theme *Theme, width, height int) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	scene := &Scene{Machine: m, Now: float64(m.Status().Turn), Still: true, Theme: theme, Viewer: game.Nobody}
	new(Renderer).Render(img, 1, b, scene, Camera{})
	return img
}

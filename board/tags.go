package board

import "slices"

// maxPlates is the most tags in one picture, and the most labels that they avoid.
const maxPlates = 256

// tags holds the tags of one picture until they are placed. Their units are points.
type tags struct {
	open    bool // A picture is being rendered.
	waiting []tag
	taken   []Rect
}

type tag struct {
	at    Point
	way   float64
	text  string
	font  Font
	plate Color
	from  *Point // If set, a line joins this point to the tag, and the tag is never left out.
}

// Tag is a [Canvas.Label] that is drawn last, on top of everything, and inside the picture. If it
// would cover other text, it moves up (way -1) or down (way 1). If there is no free place, it is
// left out. Call it only from a board's Draw.
func (c *Canvas) Tag(at Point, way float64, text string, f Font, plate Color) {
	if t := &c.cache.tags; len(t.waiting) < maxPlates {
		t.waiting = append(t.waiting, c.newTag(at, way, text, f, plate))
	}
}

func (c *Canvas) newTag(at Point, way float64, text string, f Font, plate Color) tag {
	f.Size, f.Align = f.Size/c.Px(1), Middle
	return tag{at: c.OnScreen(at), way: way, text: text, font: f, plate: plate}
}

// reserve stops tags from covering a label.
func (c *Canvas) reserve(plate Rect) {
	if t := &c.cache.tags; t.open && len(t.taken) < maxPlates && !plate.Intersect(c.Visible()).Empty() {
		t.taken = append(t.taken, Rect{c.OnScreen(plate.Min), c.OnScreen(plate.Max)})
	}
}

func (t *tags) begin() { t.open, t.waiting, t.taken = true, t.waiting[:0], t.taken[:0] }

// draw gives each tag in turn the nearest free place within room.
func (t *tags) draw(screen *Canvas, room Rect) {
	t.open = false
	for i, next := range t.waiting {
		if slices.ContainsFunc(t.waiting[:i], func(old tag) bool { return old.text == next.text && old.at == next.at }) {
			continue
		}
		plate, free := t.place(screen.plate(next.at, next.text, next.font), next.way, room)
		if !free && next.from == nil {
			continue
		}
		if next.from != nil && plate.Contains(next.at) { // A longer line would cross other text.
			screen.Line(*next.from, next.at, 2, next.plate)
		}
		t.taken = append(t.taken, screen.Label(plate.Center(), next.text, next.font, next.plate))
	}
}

func (t *tags) place(wanted Rect, way float64, room Rect) (plate Rect, free bool) {
	half := wanted.Size().Mul(0.5)
	for _, rows := range [...]float64{0, 0.5, 1, 1.5, 2, 2.5, 3, -1, -2, -3} {
		at := wanted.Center().Add(Pt(0, way*rows*(2*half.Y+2)))
		at = Pt(Clamp(at.X, room.Min.X+half.X, room.Max.X-half.X), Clamp(at.Y, room.Min.Y+half.Y, room.Max.Y-half.Y))
		plate = Rect{at.Sub(half), at.Add(half)}
		if !slices.ContainsFunc(t.taken, func(r Rect) bool { return !r.Intersect(plate).Empty() }) {
			return plate, true
		}
	}
	return wanted, false
}

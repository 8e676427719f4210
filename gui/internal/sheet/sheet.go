// Package sheet lays out and draws a scrolling list of rows, of which every
// panel is made. It knows no widgets: it draws on a canvas and is told of clicks.
package sheet

import (
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/internal/safetext"
)

const (
	pad       = 14
	textSize  = 13
	lineStep  = 18
	rowPad    = 3
	indent    = 14
	chipStep  = 31
	maxLines  = 12   // Of one wrapped text.
	maxText   = 1000 // Characters of it.
	maxCached = 4096
)

// IconSize is the side of a row's icon, in points.
const IconSize = 22

// A Row is one item of a sheet. Its text may come from a client, so it is escaped when drawn.
type Row struct {
	Lead  string // A narrow first column, for a moment.
	Text  string
	Value string // At the right.
	// Tag is a team's name, which is drawn small at the right, beside a dot of its colour.
	Tag      string
	TagColor board.Color

	Heading bool
	Strong  bool
	Wrap    bool                                  // Text takes more lines rather than being cut.
	Color   board.Color                           // Of Value if there is one, else of Text; the zero value is the usual.
	Dot     board.Color                           // A mark before the text.
	Icon    func(c *board.Canvas, at board.Point) // If not nil, draws a picture of IconSize before the text.
	Gauge   float64                               // If above 0, a bar filled to that share.
	Indent  int
	Lit     bool // Has the selection's background.
	Anchor  bool // Is scrolled into view whenever the sheet's place changes.
	Click   func()

	Chips []Chip // Instead of text, buttons.

	// Paint, if not nil, draws a row of that Height by itself, and ClickAt is told
	// the share of its width at which it was clicked.
	Paint   func(c *board.Canvas, r board.Rect)
	Height  float64
	ClickAt func(share float64)
}

// A Chip is a small button.
type Chip struct {
	Label string
	On    bool
	Click func()
}

// A Page is what a sheet shows.
type Page struct {
	Rows []Row
	// Topic names what the rows are about; a new one starts at the top. Place
	// changes when the anchor should be brought into view.
	Topic string
	Place int64
}

// A Sheet remembers how far it is scrolled, and where its rows were last drawn.
type Sheet struct {
	scroll, total, height float64
	topic                 string
	place                 int64
	anchored              bool

	pointer board.Point
	over    bool
	spots   []spot
	wraps   map[wrapKey][]string
}

// A spot is something that was drawn and can be clicked.
type spot struct {
	label string
	area  board.Rect
	click func(share float64)
}

type wrapKey struct {
	text  string
	width float64
	bold  bool
}

// Scroll moves the rows up by that many points.
func (s *Sheet) Scroll(by float64) {
	s.scroll = board.Clamp(s.scroll+by, 0, max(0, s.total-s.height))
}

// Drag scrolls as a drag at that point should: the rows follow it, and so does the bar at their right.
func (s *Sheet) Drag(at board.Point, by, width float64) {
	if at.X > width-pad {
		s.Scroll(by * s.total / max(s.height, 1))
	} else {
		s.Scroll(-by)
	}
}

func (s *Sheet) spotAt(p board.Point) int {
	for i, spot := range s.spots {
		if spot.area.Contains(p) {
			return i
		}
	}
	return -1
}

// Hover tells where the pointer is, and reports whether that changes the picture.
func (s *Sheet) Hover(p board.Point, over bool) bool {
	changed := over != s.over || s.spotAt(p) != s.spotAt(s.pointer)
	s.pointer, s.over = p, over
	return changed
}

// Clickable reports whether the pointer is on something to click.
func (s *Sheet) Clickable() bool { return s.over && s.spotAt(s.pointer) >= 0 }

// Click clicks a point of the last picture.
func (s *Sheet) Click(p board.Point) {
	if i := s.spotAt(p); i >= 0 {
		area := s.spots[i].area
		s.spots[i].click(board.Clamp((p.X-area.Min.X-pad)/(area.Size().X-2*pad), 0, 1))
	}
}

// Find returns where the last picture has something to click whose words hold that text.
func (s *Sheet) Find(text string) (board.Point, bool) {
	for _, spot := range s.spots {
		if strings.Contains(spot.label, text) {
			return spot.area.Center(), true
		}
	}
	return board.Point{}, false
}

// Height returns the height of all the rows last drawn.
func (s *Sheet) Height() float64 { return s.total }

// A pen draws one picture of a sheet.
type pen struct {
	*Sheet

	c     *board.Canvas
	theme *board.Theme
	width float64
	lead  float64 // The width of the first column.
}

// Draw draws a page over the whole canvas.
func (s *Sheet) Draw(c *board.Canvas, theme *board.Theme, page Page) {
	whole := c.Visible()
	c.Fill(whole, theme.Panel)
	p := pen{Sheet: s, c: c, theme: theme, width: whole.Size().X}
	for _, row := range page.Rows {
		p.lead = max(p.lead, float64(len(row.Lead))*textSize*0.56+10)
	}
	if page.Topic != s.topic {
		s.topic, s.scroll, s.anchored = page.Topic, 0, false
	}
	tops := make([]float64, len(page.Rows)+1)
	tops[0] = 6
	for i := range page.Rows {
		tops[i+1] = tops[i] + p.measure(&page.Rows[i])
	}
	s.total, s.height, s.spots = tops[len(page.Rows)]+6, whole.Size().Y, s.spots[:0]
	for i, row := range page.Rows {
		if row.Anchor && (page.Place != s.place || !s.anchored) {
			if s.place, s.anchored = page.Place, true; tops[i] < s.scroll || tops[i+1] > s.scroll+s.height-lineStep {
				s.scroll = tops[i+1] - s.height*0.72
			}
		}
	}
	s.Scroll(0)
	for i := range page.Rows {
		if area := board.Box(0, tops[i]-s.scroll, p.width, tops[i+1]-tops[i]); !area.Intersect(whole).Empty() {
			p.draw(&page.Rows[i], area)
		}
	}
	if s.total > s.height+1 {
		thumb := max(24, s.height*s.height/s.total)
		c.Round(board.Box(p.width-7, (s.height-thumb)*s.scroll/(s.total-s.height), 4, thumb), 2, theme.Muted.Alpha(0.5))
	}
}

func (p pen) font(row *Row) board.Font {
	return board.Font{Size: textSize, Color: p.theme.Text, Bold: row.Strong || row.Heading, Align: board.Start}
}

var tagFont = board.Font{Size: 11, Align: board.End}

func (p pen) tag(row *Row) string { return p.c.Shorten(safetext.Clip(row.Tag, 40), 70, tagFont) }

// columns returns where a row's text begins and ends, and its value as it fits.
func (p pen) columns(row *Row) (left, right float64, value string) {
	left, right = pad+indent*float64(row.Indent), p.width-pad
	if row.Lead != "" {
		left += p.lead
	}
	if row.Dot.A != 0 {
		left += 15
	}
	if row.Icon != nil {
		left += IconSize + 8
	}
	if row.Tag != "" {
		right -= p.c.Measure(p.tag(row), tagFont) + 20
	}
	if row.Value != "" {
		font := p.font(row)
		room := right - left - min(p.c.Measure(safetext.Clip(row.Text, 80), font)+12, (right-left)*0.45)
		value = p.c.Shorten(safetext.Clip(row.Value, 200), room, font)
		right -= p.c.Measure(value, font) + 10
	}
	return left, right, value
}

func (p pen) measure(row *Row) float64 {
	switch {
	case row.Paint != nil:
		return row.Height
	case len(row.Chips) > 0:
		return p.chips(row.Chips, 0, nil) + 4
	case row.Heading:
		return lineStep + 18
	case row.Wrap:
		return lineStep*float64(len(p.lines(row))) + 2*rowPad
	case row.Gauge > 0:
		return lineStep + 2*rowPad + 6
	}
	return lineStep + 2*rowPad
}

// lines breaks a row's text between words, and within a word only if it must.
func (p pen) lines(row *Row) []string {
	left, right, _ := p.columns(row)
	key, font := wrapKey{row.Text, right - left, row.Strong}, p.font(row)
	if !row.Wrap {
		return []string{p.c.Shorten(safetext.Clip(row.Text, 200), key.width, font)}
	}
	if lines, ok := p.wraps[key]; ok {
		return lines
	}
	var lines []string
	for rest := safetext.Clip(row.Text, maxText); rest != "" || lines == nil; rest = strings.TrimLeft(rest, " ") {
		line := p.c.Shorten(rest, key.width, font)
		if line == rest || line == "…" || len(lines) == maxLines-1 {
			lines = append(lines, line)
			break
		}
		line = strings.TrimSuffix(line, "…")
		if space := strings.LastIndexByte(rest[:len(line)+1], ' '); space > 0 {
			line = line[:space]
		}
		lines, rest = append(lines, line), rest[len(line):]
	}
	if p.wraps == nil || len(p.wraps) >= maxCached {
		p.wraps = map[wrapKey][]string{}
	}
	p.wraps[key] = lines
	return lines
}

// chips lays out buttons from a top, in as many lines as they need, and returns their height.
func (p pen) chips(chips []Chip, top float64, draw func(Chip, board.Rect, board.Font)) float64 {
	x, y, font := float64(pad), top, board.Font{Size: textSize - 0.5}
	for _, chip := range chips {
		chip.Label = p.c.Shorten(safetext.Clip(chip.Label, 80), p.width-2*pad-22, font)
		width := p.c.Measure(chip.Label, font) + 20
		if x+width > p.width-pad && x > pad {
			x, y = pad, y+chipStep
		}
		if draw != nil {
			draw(chip, board.Box(x, y+4, width, chipStep-5), font)
		}
		x += width + 6
	}
	return y + chipStep - top
}

func (p pen) chip(chip Chip, r board.Rect, font board.Font) {
	fill := p.theme.Line.Alpha(0.55)
	if font.Color = p.theme.Text; chip.On {
		fill, font.Color = p.theme.Accent, p.theme.Accent.Ink()
	} else if p.over && r.Contains(p.pointer) {
		fill = p.theme.Line
	}
	p.c.Round(r, 7, fill)
	p.c.Text(r.Center(), chip.Label, font)
	p.spots = append(p.spots, spot{chip.Label, r, func(float64) { chip.Click() }})
}

func (p pen) draw(row *Row, area board.Rect) {
	plate := board.Rect{Min: area.Min.Add(board.Pt(6, 0)), Max: area.Max.Sub(board.Pt(8, 0))}
	if click := row.Click; click != nil {
		p.spots = append(p.spots, spot{row.Text + " " + row.Value, area, func(float64) { click() }})
		if p.over && area.Contains(p.pointer) {
			p.c.Round(plate, 5, p.theme.Line.Alpha(0.4))
		}
	} else if row.ClickAt != nil {
		p.spots = append(p.spots, spot{row.Text, area, row.ClickAt})
	}
	if row.Lit {
		p.c.Round(plate, 5, p.theme.Accent.Alpha(0.16))
	}
	switch {
	case row.Paint != nil:
		row.Paint(p.c.Clip(area), board.Rect{Min: area.Min.Add(board.Pt(pad, 0)), Max: area.Max.Sub(board.Pt(pad, 0))})
	case len(row.Chips) > 0:
		p.chips(row.Chips, area.Min.Y, p.chip)
	case row.Heading:
		p.c.Fill(board.Box(pad, area.Max.Y-4, p.width-2*pad, 1), p.theme.Line)
		p.text(row, area.Max.Y-16)
	default:
		p.text(row, area.Min.Y+rowPad+lineStep/2)
	}
}

func (p pen) text(row *Row, y float64) {
	left, _, value := p.columns(row)
	font := p.font(row)
	side := board.Font{Size: textSize, Color: p.theme.Muted, Align: board.End}
	if row.Lead != "" {
		p.c.Text(board.Pt(pad+indent*float64(row.Indent)+p.lead-10, y), row.Lead, side)
	}
	if row.Dot.A != 0 {
		p.c.Circle(board.Pt(left-10, y), 4, row.Dot)
	}
	if row.Icon != nil {
		row.Icon(p.c, board.Pt(left-8-IconSize/2, y))
	}
	switch {
	case value != "" && !row.Heading:
		side.Color, side.Bold = p.theme.Text, row.Strong
		if !row.Strong {
			font.Color = p.theme.Muted
		}
		if row.Color.A != 0 {
			side.Color = row.Color
		}
	case row.Color.A != 0:
		font.Color = row.Color
	}
	edge := p.width - pad
	if name, small := p.tag(row), tagFont; name != "" {
		small.Color = p.theme.Muted
		p.c.Round(board.Box(edge-7, y-4, 8, 8), 2, row.TagColor)
		p.c.Text(board.Pt(edge-11, y), name, small)
		edge -= p.c.Measure(name, small) + 20
	}
	p.c.Text(board.Pt(edge, y), value, side)
	for i, line := range p.lines(row) {
		p.c.Text(board.Pt(left, y+lineStep*float64(i)), line, font)
	}
	if row.Gauge > 0 {
		fill, width := p.theme.Accent, p.width-pad-left
		if row.Color.A != 0 {
			fill = row.Color
		}
		p.c.Round(board.Box(left, y+11, width, 4), 2, p.theme.Line)
		p.c.Round(board.Box(left, y+11, width*min(row.Gauge, 1), 4), 2, fill)
	}
}

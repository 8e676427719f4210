package gui

import (
	"image"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"example.com/rewind/board"
	"example.com/rewind/gui/internal/sheet"
)

// A surface is a widget that our own code paints, and that passes on what the
// pointer does, in points. Any handler may be nil.
type surface struct {
	widget.BaseWidget

	w      *window
	least  fyne.Size
	raster *canvas.Raster
	img    *image.RGBA

	paint  func(img *image.RGBA, scale float64)
	tap    func(at board.Point, secondary bool)
	drag   func(at, by board.Point)
	drop   func()
	scroll func(at, by board.Point)
	hover  func(at board.Point, over bool) (changed bool)
	hand   func() bool // Whether the pointer is on something to click.
}

func (w *window) newSurface(least fyne.Size, paint func(img *image.RGBA, scale float64)) *surface {
	s := &surface{w: w, least: least, paint: paint}
	s.raster = canvas.NewRaster(s.picture)
	s.raster.ScaleMode = canvas.ImageScalePixels
	s.ExtendBaseWidget(s)
	return s
}

// newDrawing returns a surface that is drawn through a canvas.
func (w *window) newDrawing(least fyne.Size, draw func(c *board.Canvas)) *surface {
	var renderer board.Renderer
	return w.newSurface(least, func(img *image.RGBA, scale float64) { draw(renderer.Canvas(img, scale, w.theme)) })
}

// A list is a surface that shows a sheet.
type list struct {
	*surface

	sheet sheet.Sheet
}

func (w *window) newList(least fyne.Size, page func() sheet.Page) *list {
	l := &list{}
	l.surface = w.newDrawing(least, func(c *board.Canvas) { l.sheet.Draw(c, w.theme, page()) })
	l.tap = func(at board.Point, _ bool) { l.sheet.Click(at) }
	l.scroll = func(_, by board.Point) { l.sheet.Scroll(-2 * by.Y) }
	l.drag = func(at, by board.Point) { l.sheet.Drag(at, by.Y, float64(l.Size().Width)) }
	l.hover, l.hand = l.sheet.Hover, l.sheet.Clickable
	return l
}

// picture reuses one image, since a raster is uploaded whole at each refresh.
func (s *surface) picture(width, height int) image.Image {
	if area := image.Rect(0, 0, max(width, 1), max(height, 1)); s.img == nil || s.img.Rect != area {
		s.img = image.NewRGBA(area)
	}
	if points := s.Size().Width; points >= 1 && width > 0 && height > 0 {
		// A Retina screen has more pixels than the canvas's scale says. The ratio is rounded, like
		// the width, so that resizing does not change it.
		scale := float64(s.w.win.Canvas().Scale())
		s.paint(s.img, scale*max(0.25, math.Round(4*float64(width)/(float64(points)*scale))/4))
	}
	return s.img
}

func point(p fyne.Position) board.Point { return board.Pt(float64(p.X), float64(p.Y)) }

func offset(d fyne.Delta) board.Point { return board.Pt(float64(d.DX), float64(d.DY)) }

// CreateRenderer implements [fyne.Widget].
func (s *surface) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(s.raster) }

// MinSize implements [fyne.Widget].
func (s *surface) MinSize() fyne.Size { return s.least }

// Tapped implements [fyne.Tappable].
func (s *surface) Tapped(e *fyne.PointEvent) { s.tapped(e, false) }

// TappedSecondary implements [fyne.SecondaryTappable].
func (s *surface) TappedSecondary(e *fyne.PointEvent) { s.tapped(e, true) }

func (s *surface) tapped(e *fyne.PointEvent, secondary bool) {
	if s.tap != nil {
		s.w.win.Canvas().Unfocus()
		s.tap(point(e.Position), secondary)
		s.acted()
	}
}

func (s *surface) acted() {
	s.Refresh()
	s.w.frame(true)
}

// Dragged implements [fyne.Draggable].
func (s *surface) Dragged(e *fyne.DragEvent) {
	if s.drag != nil {
		s.drag(point(e.Position), offset(e.Dragged))
		s.acted()
	}
}

// DragEnd implements [fyne.Draggable].
func (s *surface) DragEnd() {
	if s.drop != nil {
		s.drop()
		s.acted()
	}
}

// Scrolled implements [fyne.Scrollable].
func (s *surface) Scrolled(e *fyne.ScrollEvent) {
	if s.scroll != nil {
		s.scroll(point(e.Position), offset(e.Scrolled))
		s.acted()
	}
}

// MouseIn implements [desktop.Hoverable].
func (s *surface) MouseIn(e *desktop.MouseEvent) { s.MouseMoved(e) }

// MouseMoved implements [desktop.Hoverable].
func (s *surface) MouseMoved(e *desktop.MouseEvent) {
	if s.hover != nil && s.hover(point(e.Position), true) {
		s.Refresh()
	}
}

// MouseOut implements [desktop.Hoverable].
func (s *surface) MouseOut() {
	if s.hover != nil && s.hover(board.Pt(-1, -1), false) {
		s.Refresh()
	}
}

// Cursor implements [desktop.Cursorable].
func (s *surface) Cursor() desktop.Cursor {
	if s.hand != nil && s.hand() {
		return desktop.PointerCursor
	}
	return desktop.DefaultCursor
}

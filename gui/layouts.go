package gui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

// stack puts things above and below a middle that takes the rest, with no gaps. Either may be nil.
func stack(top, middle, bottom fyne.CanvasObject) *fyne.Container {
	objects := []fyne.CanvasObject{middle}
	for _, o := range []fyne.CanvasObject{top, bottom} {
		if o != nil {
			objects = append(objects, o)
		}
	}
	return container.New(column{top, middle, bottom}, objects...)
}

type column struct{ top, middle, bottom fyne.CanvasObject }

func leastOf(o fyne.CanvasObject) fyne.Size {
	if o == nil || !o.Visible() {
		return fyne.Size{}
	}
	return o.MinSize()
}

// MinSize implements [fyne.Layout].
func (c column) MinSize([]fyne.CanvasObject) fyne.Size {
	top, middle, bottom := leastOf(c.top), leastOf(c.middle), leastOf(c.bottom)
	return fyne.NewSize(max(top.Width, middle.Width, bottom.Width), top.Height+middle.Height+bottom.Height)
}

// Layout implements [fyne.Layout]. It keeps to whole points, so that rasters stay sharp.
func (c column) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	top, bottom := float32(int(leastOf(c.top).Height+0.99)), float32(int(leastOf(c.bottom).Height+0.99))
	place := func(o fyne.CanvasObject, y, height float32) {
		if o != nil {
			o.Move(fyne.NewPos(0, y))
			o.Resize(fyne.NewSize(size.Width, height))
		}
	}
	place(c.top, 0, top)
	place(c.middle, top, size.Height-top-bottom)
	place(c.bottom, size.Height-bottom, bottom)
}

// A split gives its second object, the panels, a width that suits the window, and the first the rest.
type split struct{}

// MinSize implements [fyne.Layout].
func (split) MinSize(objects []fyne.CanvasObject) fyne.Size {
	main, side := leastOf(objects[0]), leastOf(objects[1])
	return fyne.NewSize(main.Width+side.Width, max(main.Height, side.Height))
}

// Layout implements [fyne.Layout].
func (split) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	side := float32(0)
	if objects[1].Visible() {
		side = float32(int(min(max(size.Width*0.34, 380), 620, size.Width/2)))
	}
	objects[0].Resize(fyne.NewSize(size.Width-side, size.Height))
	objects[1].Move(fyne.NewPos(size.Width-side, 0))
	objects[1].Resize(fyne.NewSize(side, size.Height))
}

// A timelineBelow gives its second object, the timeline, the height that it needs, up to a share
// of the window. The first object gets the rest.
type timelineBelow struct{ needed *float32 }

// MinSize implements [fyne.Layout].
func (timelineBelow) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return column{middle: objects[0], bottom: objects[1]}.MinSize(nil)
}

// Layout implements [fyne.Layout].
func (t timelineBelow) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	height := min(*t.needed, 0.36*size.Height, size.Height-objects[0].MinSize().Height)
	height = float32(int(max(height, objects[1].MinSize().Height)))
	objects[0].Resize(fyne.NewSize(size.Width, size.Height-height))
	objects[1].Move(fyne.NewPos(0, size.Height-height))
	objects[1].Resize(fyne.NewSize(size.Width, height))
}

// A row lays out a left, a middle that takes the rest, a right, and beyond that
// an extra, which is left out where there is no room for it.
type row struct{}

// MinSize implements [fyne.Layout].
func (row) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for _, o := range objects[:3] {
		size = fyne.NewSize(size.Width+o.MinSize().Width, max(size.Height, o.MinSize().Height))
	}
	return size
}

// Layout implements [fyne.Layout].
func (r row) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	spare, extra := size.Width-r.MinSize(objects).Width, objects[3]
	if spare < extra.MinSize().Width {
		extra.Hide()
	} else {
		extra.Show()
	}
	x := float32(0)
	for i, o := range objects {
		width := o.MinSize().Width
		if i == 1 {
			width += spare - leastOf(extra).Width
		}
		next := float32(int(x + width + 0.5)) // Whole points keep the middle's raster sharp.
		o.Move(fyne.NewPos(x, 0))
		o.Resize(fyne.NewSize(next-x, size.Height))
		x = next
	}
}

// A centred layout holds one object, which it cuts down to that many points high if it must.
type centred float32

// MinSize implements [fyne.Layout].
func (c centred) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(objects[0].MinSize().Width, float32(c))
}

// Layout implements [fyne.Layout].
func (centred) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	inner := objects[0].MinSize().Min(size)
	objects[0].Move(fyne.NewPos(float32(int(size.Width-inner.Width)/2), float32(int(size.Height-inner.Height)/2)))
	objects[0].Resize(inner)
}

// An escapingEntry is an entry that Escape leaves.
type escapingEntry struct {
	widget.Entry

	escape func()
}

func newEscapingEntry(escape func()) *escapingEntry {
	e := &escapingEntry{escape: escape}
	e.ExtendBaseWidget(e)
	e.Wrapping = fyne.TextWrap(fyne.TextTruncateClip)
	return e
}

// TypedKey implements [fyne.Focusable].
func (e *escapingEntry) TypedKey(key *fyne.KeyEvent) {
	if key.Name == fyne.KeyEscape {
		e.escape()
		return
	}
	e.Entry.TypedKey(key)
}

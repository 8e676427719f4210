package gui

import (
	"image"
	"math"
	"slices"

	"fyne.io/fyne/v2"

	"example.com/rewind/board"
	"example.com/rewind/gui/internal/panels"
)

// makeStage makes the tournament view, which takes the whole window.
func (sv *sessionView) makeStage() {
	var projector panels.Projector
	sv.stage = sv.w.newSurface(fyne.NewSize(320, 200), func(img *image.RGBA, scale float64) {
		title := sv.s.Name
		if t := sv.w.tournament; t != nil {
			title = t.gameTitle()
		}
		projector.Draw(img, scale, sv.s, title)
	})
	sv.stage.drag = func(_, by board.Point) { sv.s.Pan(by) }
	sv.stage.scroll = func(at, by board.Point) { sv.s.Zoom(math.Pow(wheelZoom, by.Y), at) }
}

// project shows the tournament view, or the ordinary one.
func (sv *sessionView) project(on bool) {
	sv.s.Projector = on
	sv.s.Direct(on && sv.w.directing)
	if sv.root.Objects[0] = sv.ordinary; on {
		sv.root.Objects[0] = sv.stage
		sv.w.win.Canvas().Unfocus()
	}
	sv.root.Refresh()
}

func (w *window) toggleProjector() {
	w.projecting = !w.projecting
	w.win.SetFullScreen(w.projecting)
	w.view.project(w.projecting)
}

// withoutEffectOnStage are the keys whose results the tournament view does not show.
var withoutEffectOnStage = keys("1", "2", "3", "4", "5", "6", "7", "/", "a", "h", "e", "[", "]")

// pressOnStage handles the keys that mean something else in the tournament view, and reports
// whether this is one.
func (sv *sessionView) pressOnStage(key board.Key) bool {
	switch key = plainKey(key); key {
	case board.Escape:
		sv.w.toggleProjector()
	case "f":
		sv.w.directing = !sv.s.Directing()
		sv.s.Direct(sv.w.directing)
	default:
		return slices.Contains(withoutEffectOnStage, key)
	}
	return true
}

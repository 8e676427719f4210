package viewer

import (
	"image"
	"slices"

	"example.com/rewind/board"
	"example.com/rewind/game"
)

// A tiny thing that is brought into view is zoomed up to revealSize points.
const (
	revealSize = 30
	tinySize   = 9
)

// Scene returns what the board is to draw. It is valid until the session moves.
func (s *Session) Scene() *board.Scene {
	scene := s.playhead.Scene(s.Theme)
	scene.Viewer, scene.Selected, scene.Controls = s.Viewer, s.selected, s.Controls
	if scene.Projector = s.Projector; s.Projector {
		scene.Selected = ""
	} else if s.failure != nil {
		for _, culprit := range s.failure.Culprits {
			scene.Accused = append(scene.Accused, board.PlayerPath(s.Board(), culprit))
		}
	}
	s.lens = board.Focus(s.Board(), scene, s.camera, s.size)
	return scene
}

// Draw draws the board over the whole of img, at scale pixels to the point.
func (s *Session) Draw(img *image.RGBA, scale float64) {
	s.size = board.Pt(float64(img.Rect.Dx()), float64(img.Rect.Dy())).Mul(1 / scale)
	s.aim()
	scene := s.Scene()
	if s.Comparing {
		if diff, fresh := s.Diff(); fresh {
			scene.Changed = diff.Paths
		}
	}
	s.lens = s.renderer.Render(img, scale, s.Board(), scene, s.camera)
	if call := s.Call(); call != nil && !s.Projector {
		s.drawCall(s.renderer.Canvas(img, scale, s.Theme), scene, call)
	}
}

// aim moves the camera to what is followed, or has been asked for.
func (s *Session) aim() {
	scene := s.Scene()
	if place, ok := board.Find(s.Board(), scene, s.reveal); ok {
		_, seen := s.lens.Where(place.Center())
		closer := 1.0
		if size := max(place.Size().X, place.Size().Y) * scene.Zoom; size > 0 && size < tinySize {
			closer = revealSize / size
		}
		if closeUp := s.Board().Traits().CloseUp; s.failure != nil && closeUp > 0 {
			closer, seen = closeUp/scene.Zoom, false
		}
		if closer > 1.01 {
			s.camera.Zoom, seen = s.lens.Zoom*closer, false
			s.Scene()
		}
		if !seen {
			s.camera = s.lens.Centered(place.Center())
		}
	}
	s.reveal = ""
	if place, ok := board.Find(s.Board(), scene, s.selected); ok && s.following {
		s.camera = s.lens.Centered(place.Center())
	}
}

// Pan drags the board by that many points.
func (s *Session) Pan(by board.Point) {
	s.Scene()
	s.camera, s.following, s.director.on = s.lens.Dragged(by), false, false
}

// Zoom zooms about a point of the picture.
func (s *Session) Zoom(factor float64, at board.Point) {
	s.Scene()
	s.camera, s.director.on = s.lens.Zoomed(factor, at), false
}

// ZoomCentered zooms about the selection if it is visible, and else about the middle.
func (s *Session) ZoomCentered(factor float64) {
	at := s.size.Mul(0.5)
	if place, ok := board.Find(s.Board(), s.Scene(), s.selected); ok {
		if where, seen := s.lens.Where(place.Center()); seen {
			at = where
		}
	}
	s.Zoom(factor, at)
}

// Fit shows the whole board.
func (s *Session) Fit() { s.camera, s.following = board.Camera{}, false }

// Camera returns the part of the board that is shown.
func (s *Session) Camera() board.Camera { return s.camera }

// Following reports whether the camera follows the selection.
func (s *Session) Following() bool { return s.following }

// ToggleFollow starts or stops following the selection with the camera.
func (s *Session) ToggleFollow() {
	if s.following = !s.following && s.selected != ""; s.selected == "" {
		s.notice = "Click a player to follow first."
	}
	if s.following {
		s.reveal = s.selected
	}
}

// Selected returns the state path of the selection, or "".
func (s *Session) Selected() string { return s.selected }

// Select selects a state path, and brings it into view.
func (s *Session) Select(path string) { s.selected, s.reveal = path, path }

// Where returns the point of the picture at which a state path is drawn, if it is visible.
func (s *Session) Where(path string) (board.Point, bool) {
	place, ok := board.Find(s.Board(), s.Scene(), path)
	at, seen := s.lens.Where(place.Center())
	return at, ok && seen
}

// Click selects what is under a point of the picture. In a game being played it
// is also a move.
func (s *Session) Click(at board.Point, secondary bool) {
	scene := s.Scene()
	if s.selected = ""; s.lens.Zoom == 0 {
		return
	}
	if p, ok := s.lens.At(at); ok {
		s.selected = s.Board().Pick(scene, p)
	}
	if scene.Selected = s.selected; s.Playing() && s.selected != "" {
		s.applyOrder(s.Controls.Click(scene, s.selected, secondary))
	}
}

// Playing reports whether keys and clicks are moves: a person has a seat, and
// is looking at the present.
func (s *Session) Playing() bool { return s.Controls != nil && s.Live() }

// Press offers a key to the game being played, and reports whether it took it.
func (s *Session) Press(key board.Key) bool {
	if !s.Playing() {
		return false
	}
	order, taken := s.Controls.Press(s.Scene(), key)
	s.applyOrder(order)
	return taken
}

func (s *Session) applyOrder(order board.Order) {
	if s.Link.Send(order.Send...); order.Select != "" {
		s.Select(order.Select)
	}
}

// Viewers lists the players whose own view can be shown.
func (s *Session) Viewers() []board.Viewer {
	if lister, ok := s.Board().(board.ViewerLister); ok && s.Controls == nil {
		return lister.Viewers(s.Cursor().Machine())
	}
	return nil
}

// NextViewer shows the next player's view, and after the last one everything.
func (s *Session) NextViewer() {
	viewers := append(s.Viewers(), board.Viewer{Player: game.Nobody})
	i := slices.IndexFunc(viewers, func(v board.Viewer) bool { return v.Player == s.Viewer })
	s.Viewer = viewers[(i+1)%len(viewers)].Player
}

// SelectedPlayer returns the player that is selected, or Nobody.
func (s *Session) SelectedPlayer() game.Player { return board.PlayerOf(s.Board(), s.selected) }

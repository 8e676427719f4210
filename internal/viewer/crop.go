package viewer

import (
	"fmt"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// cropSpan is how many things of the chosen size fit across a cropped picture.
const cropSpan = 6

// aimAtStory points the camera at the place of the story, on a board that shows failures from close by.
func (s *exporter) aimAtStory() error {
	story := s.options.Story
	if story == nil || s.Board().Traits().CloseUp == 0 {
		return nil
	}
	if err := s.Go(replay.AtStep(story.Step)); err != nil {
		return err
	}
	if place, ok := s.locatePlace(story.Place); ok {
		s.closeUp(place)
	}
	return nil
}

// crop points the camera at the place that the options name, if they name one.
func (s *exporter) crop() error {
	name := s.options.Crop
	if name == "" {
		return nil
	}
	scene, _ := s.wholeBoard()
	place, ok := locate(s.Board(), scene, name)
	var x, y int32
	if _, err := fmt.Sscanf(name+"\n", "%d,%d\n", &x, &y); err == nil {
		place, ok = s.locatePlace(game.At(int(x), int(y)))
	}
	if !ok {
		return fmt.Errorf("cannot crop to %q: give a place on the board, such as 7,2, or the path of something that is drawn, such as players.7", safetext.Clip(name, 60))
	}
	s.closeUp(place)
	return nil
}

// wholeBoard returns the scene and the lens of a picture that is not cropped.
func (s *exporter) wholeBoard() (*board.Scene, board.Lens) { return s.focus(board.Camera{}) }

func (s *exporter) focus(camera board.Camera) (*board.Scene, board.Lens) {
	scene := s.Scene(s.theme)
	return scene, board.Focus(s.Board(), scene, camera, s.boardSize())
}

// boardSize is that of the board's part of the picture, in points.
func (s *exporter) boardSize() board.Point {
	area, scale := s.boardArea()
	return board.Pt(float64(area.Dx()), float64(area.Dy())).Mul(1 / scale)
}

// locatePlace returns where a place is drawn. Unless the board says otherwise, a place is one of its units.
func (s *exporter) locatePlace(p game.Place) (board.Rect, bool) {
	if !p.Known {
		return board.Rect{}, false
	}
	scene, _ := s.wholeBoard()
	if selector, ok := s.Board().(board.PlaceSelector); ok {
		return board.Find(s.Board(), scene, selector.PlacePath(p))
	}
	cell := board.Cell(int(p.X), int(p.Y))
	return cell, s.Board().Bounds(scene).Contains(cell.Center())
}

// closeUp zooms the camera in on a part of the board.
func (s *exporter) closeUp(place board.Rect) {
	scene, _ := s.wholeBoard()
	points := s.Board().Traits().CloseUp // In one unit.
	if points == 0 {
		picture := s.boardSize()
		points = min(picture.X, picture.Y) / cropSpan / max(place.Size().X, place.Size().Y)
	}
	_, lens := s.focus(board.Camera{Zoom: points / scene.Zoom})
	s.camera = lens.Centered(place.Center())
}

// locate returns where a state path is drawn. Unlike [board.Find], it refuses a path that is not in the state.
func locate(b board.Board, scene *board.Scene, path string) (board.Rect, bool) {
	if node := game.Resolve(scene.Machine.State(), path); node == nil || node.Value().Kind == game.Absent {
		return board.Rect{}, false
	}
	return board.Find(b, scene, path)
}

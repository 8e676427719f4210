package board

import (
	"iter"
	"math"

	"example.com/rewind/game"
)

// A Scene is one moment of a game, and what the user has chosen to see of it.
type Scene struct {
	Machine game.Machine // Read it; never step it.
	// Now is the moment in turns. It has a fraction while the game is playing. If turns have no
	// fixed length, the machine is at the last step of turn floor(Now), and a board can use the
	// fraction to animate that turn.
	Now float64
	// Still is set when the moment is exactly one step, as it is while paused.
	// Everything must then be drawn where the state says that it is.
	Still bool
	// Untimed is set for a log that has no times. Now then counts steps.
	Untimed bool
	// Projector is set for the tournament view. The board then fills the picture and has no
	// footer, and the window names the winner itself.
	Projector bool
	// Events are those of the last [Traits.Memory] turns, oldest first.
	Events []Past

	Theme    *Theme
	Viewer   game.Player // Show only what this player knows. Nobody shows everything.
	Selected string      // A state path, or "".
	Changed  []string    // State paths to highlight.
	Accused  []string    // State paths of culprits.
	Controls Controls    // The board's own, while a person plays; else nil.

	// Zoom is the size of one unit on the screen, in points. The renderer sets it, so that Pick
	// and Locate can use the same sizes as Draw.
	Zoom float64

	period Point // The size of a wrapping board.
}

// Past is an event and when it happened.
type Past struct {
	game.Event

	Step int64
	At   float64 // In turns, like Scene.Now.
}

// Age returns the progress of an animation that starts at the event e and lasts that many turns.
// It is 0 at the start and 1 at the end.
func (s *Scene) Age(e Past, turns float64) float64 {
	return Clamp((s.Now-e.At)/turns, 0, 1)
}

// Glide is [Scene.Age] for movement. It starts and ends slowly, and it is always 1 in a still
// scene.
func (s *Scene) Glide(e Past, turns float64) float64 {
	if s.Still {
		return 1
	}
	t := s.Age(e, turns)
	return t * t * (3 - 2*t)
}

// Copies yields the places on c where a thing at p, with a radius of reach, must be drawn. There
// are none if it is not visible, and several if it crosses the edge of a wrapping board.
func (s *Scene) Copies(c *Canvas, p Point, reach float64) iter.Seq[Point] {
	return func(yield func(Point) bool) {
		seen := c.Visible().Inset(-reach)
		if s.period == (Point{}) {
			if seen.Contains(p) {
				yield(p)
			}
			return
		}
		first := Pt(seen.Min.X+wrap(p.X-seen.Min.X, s.period.X), seen.Min.Y+wrap(p.Y-seen.Min.Y, s.period.Y))
		for y := first.Y; y < seen.Max.Y; y += s.period.Y {
			for x := first.X; x < seen.Max.X; x += s.period.X {
				if !yield(Pt(x, y)) {
					return
				}
			}
		}
	}
}

// wrap returns x modulo period, from 0.
func wrap(x, period float64) float64 { return x - math.Floor(x/period)*period }

package viewer

import (
	"context"
	"fmt"
	"io"
	"math"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/replay"
)

// clipSeconds is how much of the game, at normal speed, a page shows on each side of a moment.
const clipSeconds = 2

// A Share is a page or a picture of what the window shows. Any goroutine may write it, until the
// session is closed.
type Share struct {
	About string // What it shows, in a few words.
	Write func(ctx context.Context, out io.Writer) error
}

func (s *Session) pictureOptions() PictureOptions {
	o := PictureOptions{Theme: "light", Room: s.room}
	if s.Theme.Dark {
		o.Theme = "dark"
	}
	if s.Viewer != game.Nobody {
		o.Viewer = strconv.Itoa(int(s.Viewer))
	}
	return o
}

// SharePicture returns a picture of the step shown, with the window's camera, selection and culprits.
func (s *Session) SharePicture() Share {
	o, at := s.pictureOptions(), replay.AtStep(s.Step())
	o.Camera, o.Size = new(s.camera), fmt.Sprintf("%dx%d", pictureSide(s.size.X), pictureSide(s.size.Y+header))
	if _, drawn := locate(s.Board(), s.Scene(), s.selected); drawn {
		o.Select = s.selected
	}
	if f := s.failure; f != nil {
		o.Story = new(FailureStory(f.Failure, f.Story))
	}
	return Share{"The board as you see it now.", func(_ context.Context, out io.Writer) error { return PNG(out, s.Rec, at, o) }}
}

func pictureSide(points float64) int { return min(max(int(points), minSide), maxSide) }

// SharePage returns a page about the first of these that there is: the part between two pins,
// the failure being looked at, the diagnosis if the end or one of its clues is shown, and the moment shown.
func (s *Session) SharePage() Share {
	o, title := s.pictureOptions(), fmt.Sprintf("%s, a game of %s", s.Name, s.Rec.Header().Game)
	var stories []Story
	var about string
	switch diagnosis := DiagnosisStories(s.outline.Diagnosis, s.outline.EndStep); {
	case len(s.pins) == 2:
		about = fmt.Sprintf("The game from %d to %d", int64(s.pins[0].Moment), int64(s.pins[1].Moment))
		stories = []Story{Clip(about, max(s.pins[0].Step, 0), max(s.pins[1].Step, 0))}
	case s.failure != nil:
		about, stories = "The story of this failure: "+s.failure.Text, []Story{FailureStory(s.failure.Failure, s.failure.Story)}
	case len(diagnosis) > 0 && !s.Live() && (s.atEnd() || s.Finding() != ""):
		about, stories = "The diagnosis: "+diagnosis[0].Title, diagnosis
	default:
		reach := math.Ceil(clipSeconds * s.playhead.Pace())
		about = fmt.Sprintf("The game around %s %d", s.Unit(), int64(s.Now()))
		step := max(s.Step(), 0)
		story := Clip(about, min(s.outline.stepAt(s.Now()-reach), step), max(s.outline.stepAt(s.Now()+reach), step))
		story.Step, story.CauseStep, story.Player = step, step, s.SelectedPlayer()
		stories, o.Camera = []Story{story}, new(s.camera)
	}
	return Share{about, func(ctx context.Context, out io.Writer) error { return Page(ctx, out, s.Rec, title, stories, o) }}
}

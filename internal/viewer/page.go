package viewer

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // For the page's template.
	"encoding/base64"
	"html/template"
	"image"
	"image/png"
	"io"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

const (
	// pageBytes is what the pictures of a page may take. With the words, a page stays under 2 MB,
	// unless the pictures of its clues alone are larger.
	pageBytes = 1_700_000
	// pageFrames is the number of evenly spaced pictures in a story. A story that is too large gets fewer.
	pageFrames = 100
	// These bound the words of a page.
	maxPageClues   = 60
	maxFrameEvents = 4
	maxPageLine    = 300
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Parse(pageSource))

type page struct {
	Title    string
	Light    bool
	Size     image.Point
	Sections []pageSection
}

type pageSection struct {
	Title  string
	Clues  []pageClue
	Frames []pageFrame
	Start  int // The frame that is shown first.
}

type pageClue struct {
	When, Text string
	Frame      int
}

type pageFrame struct {
	When   string
	Events []string     // What happened since the frame before.
	Image  template.URL // Only the pixels that differ from the frame before.
}

// Page writes one HTML page that needs no other file and no network. For each story it has the
// words, and pictures of the board to scrub through.
func Page(ctx context.Context, out io.Writer, rec *replay.Recording, title string, stories []Story, o PictureOptions) error {
	p := page{Title: safetext.Clip(title, maxPageLine), Light: o.Theme == "light"}
	for _, story := range stories {
		story.Clues = story.Clues[:min(len(story.Clues), maxPageClues)]
		o.Story = &story
		s, err := newExporter(rec, o, image.Pt(720, 600))
		if err != nil {
			return err
		}
		section, err := s.section(ctx, pageBytes/len(stories))
		if err != nil {
			return err
		}
		p.Size, p.Sections = s.img.Rect.Size(), append(p.Sections, section)
	}
	return pageTemplate.Execute(out, p)
}

// section draws the story with as many pictures as fit in that many bytes.
func (s *exporter) section(ctx context.Context, room int) (pageSection, error) {
	if err := s.prepare(replay.AtStep(s.options.Story.CauseStep)); err != nil {
		return pageSection{}, err
	}
	for frames := pageFrames; ; frames /= 2 {
		steps, err := s.chooseSteps(frames)
		if err != nil {
			return pageSection{}, err
		}
		section, size, err := s.drawSteps(ctx, steps)
		if err != nil || size <= room || frames == 0 {
			return section, cmp.Or(err, s.checkSelection())
		}
	}
}

// chooseSteps returns the steps to draw, in order: those of the clues, the one before the cause,
// and at most that many more, evenly spaced in time.
func (s *exporter) chooseSteps(frames int) ([]int64, error) {
	story := s.options.Story
	steps := []int64{story.First, story.Last, story.CauseStep, max(story.CauseStep-1, 0)}
	for _, clue := range story.Clues {
		steps = append(steps, clue.Step)
	}
	if err := s.Go(replay.AtStep(story.Last)); err != nil {
		return nil, err
	}
	end := s.Now()
	if err := s.Go(replay.AtStep(story.First)); err != nil {
		return nil, err
	}
	start := s.Now()
	for i := 1; i < frames; i++ {
		if err := s.Seek(start + (end-start)*float64(i)/float64(frames)); err != nil {
			return nil, err
		}
		steps = append(steps, min(s.Cursor().At(), story.Last))
	}
	slices.Sort(steps)
	return slices.Compact(steps), nil
}

// drawSteps draws one picture for each step, and returns the bytes that they take in the page.
func (s *exporter) drawSteps(ctx context.Context, steps []int64) (section pageSection, size int, err error) {
	story, before := s.options.Story, make([]byte, len(s.img.Pix))
	for i, step := range steps {
		if err := cmp.Or(s.Go(replay.AtStep(step)), ctx.Err()); err != nil {
			return section, 0, err
		}
		s.draw()
		var picture bytes.Buffer
		if err := png.Encode(&picture, changes(before, s.img)); err != nil {
			return section, 0, err
		}
		copy(before, s.img.Pix)
		url := "data:image/png;base64," + base64.StdEncoding.EncodeToString(picture.Bytes())
		frame := pageFrame{When: s.when(), Events: s.eventsAfter(min(steps[max(i-1, 0)], step-1)), Image: template.URL(url)}
		section.Frames, size = append(section.Frames, frame), size+len(url)+len(url)/16 // The template escapes each +.
	}
	section.Title, section.Start = safetext.Clip(story.Title, maxPageLine), slices.Index(steps, story.CauseStep)
	for _, clue := range story.Clues {
		frame := slices.Index(steps, clue.Step)
		section.Clues = append(section.Clues, pageClue{section.Frames[frame].When, safetext.Clip(clue.Text, maxPageLine), frame})
	}
	return section, size, nil
}

// eventsAfter tells the latest events after a step, up to the one shown. It keeps those that are
// worth seeing, and those of the story's players.
func (s *exporter) eventsAfter(step int64) (lines []string) {
	story := s.options.Story
	for _, e := range slices.Backward(s.events) {
		if e.Step <= step || len(lines) == maxFrameEvents {
			break
		}
		if e.Mark != game.Routine || e.Player != game.Nobody && (e.Player == story.Player || slices.Contains(story.Culprits, e.Player)) {
			lines = append(lines, safetext.Clip(inspect.Describe(s.rec.Game(), e.Event), maxPageLine/2))
		}
	}
	slices.Reverse(lines)
	return lines
}

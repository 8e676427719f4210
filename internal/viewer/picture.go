package viewer

import (
	"cmp"
	"fmt"
	"image"
	"image/png"
	"io"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// The limits of a picture's sides, in pixels.
const (
	minSide = 64
	maxSide = 4096
)

// header is the height of the line above the board, in points.
const header = 34

// PictureOptions say what a picture shows. The zero value is the whole game, dark, at a size that suits the format.
type PictureOptions struct {
	Size   string  // WIDTHxHEIGHT.
	Theme  string  // "dark" or "light".
	Room   string  // The one that the recording is focused on.
	Viewer string  // The name or number of the player whose view is shown.
	Select string  // A state path to outline.
	Speed  float64 // Of an animation; 0 is normal, or faster if that would take too long.
	// Crop is the place to show from close by, as X,Y or as a state path. "" shows the whole board.
	Crop string
	// Story, if not nil, has its culprits named. Unless Select and Crop say otherwise, its
	// player is outlined and its place is shown from close by.
	Story *Story
	// Camera, if not nil, is used instead of the one that Story chooses.
	Camera *board.Camera
}

// An exporter draws the pictures of one export.
type exporter struct {
	*Playhead

	options        PictureOptions
	theme          *board.Theme
	img            *image.RGBA
	renderer       board.Renderer
	viewer         game.Player
	camera         board.Camera
	selectionDrawn bool // Options.Select was in one of the pictures.
}

func newExporter(rec *replay.Recording, o PictureOptions, size image.Point) (*exporter, error) {
	if o.Size != "" {
		w, h, _ := strings.Cut(strings.ToLower(o.Size), "x")
		size.X, _ = strconv.Atoi(w) // Text that is not a number gives 0, which is refused.
		size.Y, _ = strconv.Atoi(h)
		if min(size.X, size.Y) < minSide || max(size.X, size.Y) > maxSide {
			return nil, fmt.Errorf("the size %q is not WIDTHxHEIGHT with sides from %d to %d", safetext.Clip(o.Size, 40), minSide, maxSide)
		}
	}
	theme, ok := map[string]*board.Theme{"": board.Dark, "dark": board.Dark, "light": board.Light}[o.Theme]
	if !ok {
		return nil, fmt.Errorf("unknown theme %q: the themes are dark and light", safetext.Clip(o.Theme, 40))
	}
	r, err := NewPlayhead(rec, o.Room)
	return &exporter{Playhead: r, options: o, theme: theme, img: image.NewRGBA(image.Rectangle{Max: size})}, err
}

// StepPNG writes a small picture of the game at one step.
func StepPNG(out io.Writer, rec *replay.Recording, step int64) error {
	return PNG(out, rec, replay.AtStep(step), PictureOptions{Size: "960x540"})
}

// PNG writes one moment.
func PNG(out io.Writer, rec *replay.Recording, at replay.Moment, o PictureOptions) error {
	s, err := newExporter(rec, o, image.Pt(1280, 800))
	if err != nil {
		return err
	}
	if err := s.prepare(at); err != nil {
		return err
	}
	s.draw()
	if err := s.checkSelection(); err != nil {
		return err
	}
	return png.Encode(out, s.img)
}

// prepare goes to a moment, and chooses the viewer and the camera there.
func (s *exporter) prepare(at replay.Moment) (err error) {
	if err := s.aimAtStory(); err != nil {
		return err
	}
	if camera := s.options.Camera; camera != nil {
		s.camera = *camera
	}
	if err := s.Go(at); err != nil {
		return err
	}
	if s.viewer, err = s.findViewer(); err != nil {
		return err
	}
	return s.crop()
}

// checkSelection fails if none of the pictures drawn so far shows the selection.
func (s *exporter) checkSelection() error {
	if path := s.options.Select; path != "" && !s.selectionDrawn {
		return fmt.Errorf("cannot outline %q: nothing on the board has that path at that time", safetext.Clip(path, 60))
	}
	return nil
}

// findViewer finds the chosen viewer among those of the moment shown.
func (s *exporter) findViewer() (game.Player, error) {
	if s.options.Viewer == "" {
		return game.Nobody, nil
	}
	lister, ok := s.Board().(board.ViewerLister)
	if !ok {
		return 0, fmt.Errorf("every player of %s sees the same board, so there is no viewer to choose", s.Cursor().Recording().Header().Game)
	}
	var names []string
	for _, v := range lister.Viewers(s.Cursor().Machine()) {
		if v.Name == s.options.Viewer || strconv.Itoa(int(v.Player)) == s.options.Viewer {
			return v.Player, nil
		}
		names = append(names, fmt.Sprintf("%d (%s)", v.Player, safetext.Clip(v.Name, 30)))
	}
	return 0, fmt.Errorf("there is no player %q: the viewers are %s", safetext.Clip(s.options.Viewer, 40), strings.Join(names, ", "))
}

// boardArea returns the part of the picture below the header, and the pixels in one point.
func (s *exporter) boardArea() (area image.Rectangle, scale float64) {
	area = s.img.Rect
	scale = max(1, float64(min(area.Dx()*10/16, area.Dy()))/800)
	if area.Dy() >= 8*header {
		area.Min.Y = int(header * scale)
	}
	return area, scale
}

// draw paints the board under a line that gives the moment and the standings.
func (s *exporter) draw() {
	scene := s.Scene(s.theme)
	scene.Viewer, scene.Selected = s.viewer, s.options.Select
	if story := s.options.Story; story != nil {
		scene.Selected = cmp.Or(scene.Selected, story.subject(s.Board()))
		for _, culprit := range story.Culprits {
			scene.Accused = append(scene.Accused, board.PlayerPath(s.Board(), culprit))
		}
	}
	area, scale := s.boardArea()
	below, _ := s.img.SubImage(area).(*image.RGBA)
	s.renderer.Render(below, scale, s.Board(), scene, s.camera)
	if _, ok := locate(s.Board(), scene, s.options.Select); ok {
		s.selectionDrawn = true
	}
	if area.Min.Y == 0 {
		return
	}
	c := s.renderer.Canvas(s.img, scale, s.theme)
	right := c.Visible().Max.X - 14
	c.Fill(board.Box(0, 0, right+14, float64(area.Min.Y)/scale), s.theme.Panel)
	font := board.Font{Size: 14, Color: s.theme.Text, Bold: true, Align: board.End}
	if scorer, ok := s.Board().(board.Summarizer); ok {
		rows := scorer.Standings(scene.Machine).Rows
		for _, row := range slices.Backward(rows[:min(len(rows), int(right/2/110))]) {
			text := safetext.Clip(row.Name, 12) + " " + strconv.FormatInt(row.Score, 10)
			c.Text(board.Pt(right, header/2), text, font)
			right -= c.Measure(text, font) + 11
			c.Circle(board.Pt(right, header/2), 5.5, s.theme.Team(row.Color))
			right -= 22
		}
	}
	title := s.when()
	font.Align = board.Start
	c.Text(board.Pt(14, header/2), title, font)
	if captioner, ok := s.Board().(board.Summarizer); ok {
		left := 30 + c.Measure(title, font)
		font.Bold, font.Color = false, s.theme.Muted
		c.Text(board.Pt(left, header/2), c.Shorten(safetext.Line(captioner.Caption(scene)), right-left, font), font)
	}
}

// when names the moment shown, as in "time unit 4612".
func (s *exporter) when() string {
	rec := s.Cursor().Recording()
	if rec.Header().Untimed {
		return fmt.Sprint("step ", s.Cursor().At())
	}
	return fmt.Sprint(rec.Game().Info().Turn, " ", int64(s.Now()))
}

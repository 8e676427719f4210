package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/replay"
)

func init() {
	exporters[".png"], exporters[".gif"], exporters[".html"] = export.picture, export.animation, export.page
	exportFlags = append(exportFlags, func(cmd *cobra.Command) {
		flags := cmd.Flags()
		flags.String("size", "", "a picture's `WIDTHxHEIGHT` (default 1280x800 for .png, 720x720 for .gif, 720x600 in .html)")
		flags.String("theme", "dark", "a picture's colours: `dark|light`")
		flags.String("select", "", "outline this state `PATH` in a picture, such as players.7")
		flags.String("crop", "", "show this `PLACE` from close by: X,Y or a state path")
		flags.Bool("failure", false, "draw the failure nearest to --at, or else the most important one, and name its culprit")
		flags.String("viewer", "", "draw only what this `PLAYER` knows, in a game with fog of war")
		flags.Float64("speed", 0, "play a .gif so many `TIMES` faster than normal (default: fast enough for 15 seconds)")
	})
}

func (e export) picture(out io.Writer) error {
	o, err := e.pictureOptions()
	if err != nil {
		return err
	}
	at := *e.at
	if o.Story != nil {
		at = replay.AtStep(o.Story.CauseStep)
	}
	return viewer.PNG(out, e.rec, at, o)
}

func (e export) animation(out io.Writer) error {
	o, err := e.pictureOptions()
	if err != nil {
		return err
	}
	from, to := *e.span.from, *e.span.to
	if o.Story != nil && !e.hasSpan() {
		from, to = replay.AtStep(o.Story.First), replay.AtStep(o.Story.Last)
	}
	return viewer.GIF(e.cmd.Context(), out, e.rec, from, to, o)
}

func (e export) page(out io.Writer) error {
	o, err := e.pictureOptions()
	if err != nil {
		return err
	}
	stories, err := e.stories(o.Story)
	if err != nil {
		return err
	}
	title := fmt.Sprintf("%s, a game of %s", filepath.Base(e.cmd.Flags().Arg(0)), e.rec.Header().Game)
	return viewer.Page(e.cmd.Context(), out, e.rec, title, stories, o)
}

// stories chooses what a page tells. Chosen is the story of --failure, or nil.
func (e export) stories(chosen *viewer.Story) (stories []viewer.Story, err error) {
	first, last, err := e.span.steps(e.rec)
	if err != nil {
		return nil, err
	}
	if last < 0 || first > last {
		return nil, errors.New("nothing happens in that part of the recording, so there is nothing to show")
	}
	first = max(first, 0)
	if chosen == nil && !e.hasSpan() && !e.cmd.Flags().Changed("at") {
		diagnosis, err := inspect.Diagnose(e.cmd.Context(), e.rec, nil)
		if err != nil {
			return nil, err
		}
		if stories = viewer.DiagnosisStories(diagnosis, last); len(stories) > 0 {
			return stories, nil
		}
	}
	if chosen == nil && (!e.hasSpan() || e.cmd.Flags().Changed("at")) {
		if chosen, err = e.failure(); err != nil {
			return nil, err
		}
	}
	if chosen == nil {
		return []viewer.Story{viewer.Clip(fmt.Sprintf("The game from %v to %v", e.span.from, e.span.to), first, last)}, nil
	}
	if e.hasSpan() {
		chosen.First, chosen.Last = first, last
	}
	return []viewer.Story{*chosen}, nil
}

func (e export) hasSpan() bool { return e.cmd.Flags().Changed("from") || e.cmd.Flags().Changed("to") }

// failure returns the story of the failure nearest to --at, or else of the most important one.
// It returns nil if there is none.
func (e export) failure() (*viewer.Story, error) {
	if _, ok := e.rec.Game().(inspect.Explainer); !ok {
		return nil, nil
	}
	q := report.WhyQuery{Limit: 1}
	if e.cmd.Flags().Changed("at") {
		q.At = e.at
	}
	found, err := report.FindFailures(e.cmd.Context(), e.rec, q)
	if err != nil || len(found.Cases) == 0 {
		return nil, err
	}
	return new(viewer.FailureStory(found.Cases[0].Failure, found.Cases[0].Story)), nil
}

func (e export) pictureOptions() (o viewer.PictureOptions, err error) {
	text := func(name string) string { return e.cmd.Flag(name).Value.String() }
	o = viewer.PictureOptions{
		Size: text("size"), Theme: text("theme"), Room: text("room"), Viewer: text("viewer"), Select: text("select"), Crop: text("crop"),
	}
	o.Speed, _ = e.cmd.Flags().GetFloat64("speed") // It is declared above.
	if text("failure") == "true" {
		if o.Story, err = e.failure(); err == nil && o.Story == nil {
			err = errors.New("--failure: this recording has no failure to draw")
		}
	}
	return o, err
}

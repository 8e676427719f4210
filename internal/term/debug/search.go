package debug

import (
	"context"
	"fmt"
	"strings"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
)

// parseOutputStop reads what follows "break output": any players and a team, and then a text.
func parseOutputStop(args string) (stop report.OutputStop) {
	for {
		key, rest := cutWord(args)
		value, rest := cutWord(rest)
		if player, err := report.ParsePlayer(value); key == "player" && err == nil {
			stop.Players = append(stop.Players, player)
		} else if key == "team" && value != "" {
			stop.Team = value
		} else {
			stop.Text = unquote(args)
			return stop
		}
		args = rest
	}
}

func unquote(text string) string {
	if len(text) > 1 && strings.ContainsAny(text[:1], `"'`) && text[0] == text[len(text)-1] {
		return text[1 : len(text)-1]
	}
	return text
}

func (d *Debugger) searchForward(ctx context.Context, args string) error {
	return d.findText(ctx, unquote(args), inspect.Forward, "later")
}

func (d *Debugger) searchBackward(ctx context.Context, args string) error {
	return d.findText(ctx, unquote(args), inspect.Backward, "earlier")
}

// findText moves to the nearest step that has the text, and stays where it is if there is none.
func (d *Debugger) findText(ctx context.Context, text string, run searcher, side string) error {
	c := d.c.Recording().Cursor()
	if err := c.SeekStep(d.c.At()); err != nil {
		return err
	}
	hit, err := run(ctx, c, report.Search{Text: text})
	if err != nil {
		return err
	} else if hit < 0 {
		return fmt.Errorf("no %s step has the text %q", side, safetext.Clip(text, 60))
	}
	return d.move(ctx, func() error { return d.c.SeekStep(c.At()) })
}

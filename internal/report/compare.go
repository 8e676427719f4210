package report

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// A Comparison describes the first difference between two games.
type Comparison struct {
	Same  bool     `json:"same"`
	Step  int64    `json:"step"` // In the first game.
	Time  int64    `json:"time"`
	How   string   `json:"how,omitempty"`
	Sides [2]Side  `json:"games"`
	Setup []string `json:"setup,omitempty"` // How their headers differ.
	// Changes are the differences from the first game's state to the second's, just after
	// that step.
	Changes []inspect.Change `json:"changes"`
	// Choice is set if both games are journals and a client sends a different command, at
	// that step or later.
	Choice *CommandDifference `json:"choice,omitempty"`
}

// A Side describes what one of the two games did at the first difference, and how that
// game ended.
type Side struct {
	File     string   `json:"file"`
	Step     int64    `json:"step"`
	Did      []string `json:"did"`
	Duration int64    `json:"duration"`
	Winner   string   `json:"winner"`

	outcome string
}

// Compare finds the first step where two recordings of the same game differ. Two
// journals are compared step by step. If either recording is a capture, only the
// messages are compared, without their times.
func Compare(ctx context.Context, a, b *replay.Recording) (Comparison, error) {
	ha, hb := a.Header(), b.Header()
	if ha.Game != hb.Game {
		return Comparison{}, fmt.Errorf("one recording is of %s and the other of %s", ha.Game, hb.Game)
	}
	cursors := [2]*replay.Cursor{a.Cursor(), b.Cursor()}
	p, part := Comparison{Changes: []inspect.Change{}}, compareLines
	if !ha.Capture && !hb.Capture {
		p.Setup, part = setupDifferences(ha, hb), compareSteps
	}
	how, more := part(ctx, cursors)
	if err := cmp.Or(ctx.Err(), cursors[0].Err(), cursors[1].Err()); err != nil {
		return p, err
	}
	p.How, p.Same, p.Step, p.Time = how, how == "" && len(p.Setup) == 0, cursors[0].At(), cursors[0].Turn()
	if how != "" && ha.Capture == hb.Capture { // A capture's state has less detail than a journal's, so the two are not compared.
		p.Changes = append(p.Changes, inspect.Diff("", inspect.Copy(cursors[0].Machine().State()), inspect.Copy(cursors[1].Machine().State()))...)
	}
	for i, c := range cursors {
		if p.Sides[i] = (Side{Step: c.At(), Did: []string{"the recording ends"}}); more[i] {
			p.Sides[i].Did = stepLines(c)
		}
	}
	if more[0] && more[1] && !ha.Capture && !hb.Capture {
		p.Choice = firstCommandDifference(ctx, cursors)
	}
	for i, c := range cursors {
		if err := cmp.Or(ctx.Err(), c.Go(replay.End())); err != nil {
			return p, err
		}
		side, status := &p.Sides[i], c.Machine().Status()
		side.Duration, side.Winner = status.Turn, status.Winner
		side.outcome = fmt.Sprintf("ends at %s; winner: %s", Where(c), Outcome(status))
	}
	return p, nil
}

func setupDifferences(a, b record.Header) (differences []string) {
	if a.Seed != b.Seed {
		differences = append(differences, fmt.Sprintf("the seeds differ: %d and %d", a.Seed, b.Seed))
	}
	if !bytes.Equal(a.Settings, b.Settings) {
		differences = append(differences, fmt.Sprintf("the settings differ: %s and %s", safetext.Clip(a.Settings, 200), safetext.Clip(b.Settings, 200)))
	}
	return differences
}

func sameInput(a, b game.Input) bool {
	return a.Kind == b.Kind && a.Conn == b.Conn && bytes.Equal(a.Data, b.Data)
}

const howEnds = "one of them ends"

// compareSteps moves the cursors to the first step that differs. It returns how the
// step differs, and which of the two recordings has a step there.
func compareSteps(ctx context.Context, c [2]*replay.Cursor) (how string, more [2]bool) {
	for ctx.Err() == nil {
		more = [2]bool{c[0].Next(), c[1].Next()}
		switch a, b := c[0].Step(), c[1].Step(); {
		case more[0] != more[1]:
			return howEnds, more
		case !more[0]:
			return "", more
		case a.Number != b.Number || a.Lost != b.Lost:
			return "one of them is damaged", more
		case !sameInput(a.Input, b.Input):
			return "the inputs differ", more
		case a.Time != b.Time:
			return fmt.Sprintf("the same thing happens at machine times %d and %d", a.Time, b.Time), more
		case !slices.Equal(a.Draws, b.Draws):
			return "the random draws differ", more
		case !bytes.Equal(a.Output.Encoded(), b.Output.Encoded()):
			return "the answers differ", more
		}
	}
	return "", more
}

func compareLines(ctx context.Context, c [2]*replay.Cursor) (how string, more [2]bool) {
	var next [2]func() (game.Input, bool)
	for i := range c {
		var stop func()
		next[i], stop = iter.Pull(func(yield func(game.Input) bool) {
			for c[i].Next() {
				for line := range c[i].Lines() {
					if line.Kind == game.Hangup {
						line.Data = nil // A capture does not record why a connection was closed.
					}
					if line.Note == nil && line.Kind != game.Takeover && !yield(line.Input) {
						return
					}
				}
			}
		})
		defer stop()
	}
	for ctx.Err() == nil {
		var a, b game.Input
		a, more[0] = next[0]()
		b, more[1] = next[1]()
		switch {
		case more[0] != more[1]:
			return howEnds, more
		case !more[0]:
			return "", more
		case !sameInput(a, b):
			return "the messages differ", more
		}
	}
	return "", more
}

// stepLines describes the cursor's step in a few lines.
func stepLines(c *replay.Cursor) []string {
	const shown = 6
	lines := []string{inspect.Trigger(c)}
	// Skip an event that only repeats the input. Draws are the least useful lines.
	bare := strings.NewReplacer(`"`, "", ":", "").Replace
	entries := slices.DeleteFunc(StepEntries(c), func(e Entry) bool { return bare(e.Text) == bare(lines[0]) })
	if len(entries) > shown {
		entries = slices.Concat(
			slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Kind == kindDraw }),
			slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Kind != kindDraw }))
	}
	for _, e := range entries[:min(len(entries), shown)] {
		lines = append(lines, e.Text)
	}
	if len(entries) > shown {
		lines = append(lines, fmt.Sprintf("… and %s more", Number(len(entries)-shown)))
	}
	return lines
}

// Step prints where the cursor is and what happened there.
func Step(out io.Writer, c *replay.Cursor) {
	lines := stepLines(c)
	fmt.Fprintf(out, "%s: %s\n", Where(c), lines[0])
	if callers := probe.Of(c.Step()).Callers(); len(callers) > 0 {
		fmt.Fprintf(out, "    sent from %s\n", probe.Trace(callers))
	}
	for _, line := range lines[1:] {
		fmt.Fprintf(out, "    %s\n", line)
	}
}

// Print writes the comparison as text.
func (p Comparison) Print(out io.Writer) {
	for _, line := range p.Setup {
		fmt.Fprintln(out, line)
	}
	if p.How == "" {
		fmt.Fprintf(out, "the games go the same way for all %s\n", Count(p.Step+1, "step"))
		return
	}
	fmt.Fprintf(out, "the games part at time %d, step:%d: %s\n", p.Time, p.Step, p.How)
	for _, side := range p.Sides {
		fmt.Fprintf(out, "\n%s, step:%d\n", safetext.Line(side.File), side.Step)
		for _, line := range side.Did {
			fmt.Fprintf(out, "    %s\n", line)
		}
	}
	if len(p.Changes) > 0 {
		fmt.Fprintln(out, "\nthe states just after, first → second")
		Changes(out, "    ", p.Changes, 20)
	}
	if p.Choice != nil {
		p.Choice.print(out, p.Sides)
	}
	fmt.Fprintln(out)
	for _, side := range p.Sides {
		fmt.Fprintf(out, "%s %s\n", safetext.Line(side.File), side.outcome)
	}
}

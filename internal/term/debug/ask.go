package debug

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// shownChanges is the most changes that diff prints. 'rewind diff' has no limit.
const shownChanges = 200

func (d *Debugger) print(_ context.Context, path string) error {
	path = strings.TrimSuffix(path, ".") // Tab completion leaves a dot at the end.
	tree, err := report.Find(d.c, path)
	if err == nil {
		report.State(d.out, path, tree)
	}
	return err
}

func (d *Debugger) diff(_ context.Context, args string) error {
	moments := []replay.Moment{replay.AtStep(d.previous), replay.AtStep(d.c.At())}
	words := strings.Fields(args)
	if len(words) > len(moments) {
		return errors.New("diff takes at most two moments")
	}
	var trees [2]inspect.Tree
	var places [2]string
	c := d.c.Recording().Cursor()
	for i, moment := range moments {
		var err error
		if i < len(words) {
			moment, err = replay.ParseMoment(words[i])
		}
		if err == nil {
			err = c.Go(moment)
		}
		if err != nil {
			return err
		}
		trees[i], places[i] = inspect.Copy(c.Machine().State()), report.Where(c)
	}
	changes := inspect.Diff("", trees[0], trees[1])
	fmt.Fprintf(d.out, "%s from %s to %s\n", report.Count(len(changes), "change"), places[0], places[1])
	report.Changes(d.out, "    ", changes, shownChanges)
	return nil
}

func (d *Debugger) blame(ctx context.Context, args string) error {
	path, rest := cutWord(args)
	limit, err := count(rest, 10)
	if err != nil {
		return err
	}
	rec, shown := d.c.Recording(), int64(0)
	err = inspect.Blame(ctx, rec.Cursor(), path, d.c.At(), func(e inspect.Edit) bool {
		report.Edit(d.out, rec, e)
		shown++
		return shown < limit
	})
	if err == nil && shown == 0 {
		fmt.Fprintf(d.out, "%s has not changed up to here\n", safetext.Line(path))
	}
	return err
}

// failure returns the latest failure that matches args, at or before the cursor. If
// there is none, it returns the next one. If a step has several, it returns the one
// with the greatest weight.
func (d *Debugger) failure(ctx context.Context, args string) (best *report.Case, err error) {
	rec, player, kind := d.c.Recording(), game.Nobody, ""
	for word := range strings.FieldsSeq(args) {
		if p, err := report.ParsePlayer(word); err == nil {
			player = p
		} else if kind = word; !slices.Contains(d.completeFailure(""), kind) {
			return nil, fmt.Errorf("%q is not a player's number or a kind of failure; the kinds are %s", safetext.Clip(word, 40), strings.Join(d.completeFailure(""), " "))
		}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	enough := false
	remarks, err := inspect.Why(ctx, rec, func(f inspect.Failure, tell func() inspect.Story) {
		switch {
		case kind != "" && f.Kind != kind, player != game.Nobody && f.Player != player && !slices.Contains(f.Others, player):
		case best != nil && f.Step > max(d.c.At(), best.Step):
			enough = true
			stop()
		case best == nil || f.Step > best.Step || f.Weight > best.Weight:
			best = &report.Case{Failure: f, Story: tell()}
		}
	})
	if enough {
		err = nil
	}
	if err == nil && best == nil {
		fmt.Fprintln(d.out, safetext.Lines(strings.Join(append([]string{"there is no such failure in this recording"}, remarks...), "\n")))
	}
	return best, err
}

func (d *Debugger) why(ctx context.Context, args string) error {
	f, err := d.failure(ctx, args)
	if f != nil && err == nil {
		report.PrintCase(d.out, d.c.Recording(), *f)
	}
	return err
}

func (d *Debugger) cause(ctx context.Context, args string) error {
	f, err := d.failure(ctx, args)
	if f == nil || err != nil {
		return err
	}
	fmt.Fprintf(d.out, "the cause of: %s\n", safetext.Line(f.Text))
	return d.move(ctx, func() error { return d.c.SeekStep(f.CauseStep) })
}

func (d *Debugger) drawMap(_ context.Context, args string) (err error) {
	g := d.c.Recording().Game()
	mapper, ok := g.(inspect.TextMapper)
	if !ok {
		return fmt.Errorf("%s has no map: use print to see its state", g.Info().Name)
	}
	var focus game.Place
	if args != "" {
		if focus, err = report.ParsePlace(args); err != nil {
			return err
		}
	}
	for _, e := range d.c.Step().Output.Events {
		if !focus.Known {
			focus = e.Place
		}
	}
	fmt.Fprintln(d.out, strings.TrimRight(safetext.Lines(mapper.TextMap(d.c.Machine(), focus)), "\n"))
	return nil
}

func (d *Debugger) player(ctx context.Context, args string) error {
	p, err := report.ParsePlayer(args)
	if err != nil {
		return err
	}
	rec := d.c.Recording()
	describer, ok := rec.Game().(inspect.PlayerDescriber)
	if !ok {
		return d.print(ctx, fmt.Sprint("players.", p))
	}
	text, err := describer.DescribePlayer(ctx, rec, d.c.At(), p)
	if err == nil {
		fmt.Fprintln(d.out, strings.TrimRight(safetext.Lines(text), "\n"))
	}
	return err
}

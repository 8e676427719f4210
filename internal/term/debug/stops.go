package debug

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
)

// A stop is a breakpoint or a watchpoint.
type stop struct {
	inspect.Stop
	number int
	text   string
}

func (s stop) String() string {
	if _, ok := s.Stop.(inspect.Watch); ok {
		return fmt.Sprintf("watchpoint %d, %s", s.number, safetext.Line(s.text))
	}
	return fmt.Sprintf("breakpoint %d, %s", s.number, safetext.Line(s.text))
}

func (d *Debugger) add(s inspect.Stop, text string) {
	d.lastStop++
	d.stops = append(d.stops, stop{s, d.lastStop, text})
	fmt.Fprintln(d.out, "set", d.stops[len(d.stops)-1])
}

func (d *Debugger) addWatch(_ context.Context, args string) error {
	watch, err := inspect.ParseWatch(args)
	if err == nil {
		_, err = inspect.Lookup(d.c.Machine(), watch.Path)
	}
	if err == nil {
		d.add(watch, watch.String())
	}
	return err
}

func (d *Debugger) addBreak(ctx context.Context, args string) error {
	if word, rest := cutWord(args); word == record.NoteOutput {
		d.add(parseOutputStop(rest), args)
		return nil
	}
	filter, err := parseFilter(strings.Fields(args))
	if err != nil {
		return err
	}
	kinds := d.eventKinds(ctx)
	for _, kind := range filter.Kinds {
		if !slices.Contains(kinds, kind) && ctx.Err() == nil {
			return fmt.Errorf("this recording has no %q event; it has %s", safetext.Clip(kind, 40), strings.Join(kinds, " "))
		}
	}
	d.add(filter, strings.Join(strings.Fields(args), " "))
	return nil
}

func parseFilter(words []string) (*inspect.Filter, error) {
	if len(words) == 0 {
		return nil, errors.New("break needs a kind of event, a player, a team or a tile")
	}
	f := new(inspect.Filter)
	for ; len(words) > 0; words = words[1:] {
		key := words[0]
		if key != "player" && key != "team" && key != "tile" {
			f.Kinds = append(f.Kinds, key)
			continue
		}
		if words = words[1:]; len(words) == 0 {
			return nil, fmt.Errorf("%s needs a value", key)
		}
		var err error
		switch key {
		case "team":
			f.Team = words[0]
		case "tile":
			f.Place, err = report.ParsePlace(words[0])
		default:
			var p game.Player
			p, err = report.ParsePlayer(words[0])
			f.Players = append(f.Players, p)
		}
		if err != nil {
			return nil, err
		}
	}
	return f, nil
}

// eventKinds lists the kinds of event in the whole recording.
func (d *Debugger) eventKinds(ctx context.Context) []string {
	if d.kinds == nil {
		d.kinds, _ = report.Kinds(ctx, d.c.Recording()) // The next move reports any damage.
	}
	return d.kinds
}

func (d *Debugger) listStops(context.Context, string) error {
	if len(d.stops) == 0 {
		fmt.Fprintln(d.out, "there are no breakpoints or watchpoints")
	}
	for _, s := range d.stops {
		fmt.Fprintln(d.out, s)
	}
	return nil
}

func (d *Debugger) deleteStops(_ context.Context, args string) error {
	if args == "" {
		d.stops = nil
	}
	for word := range strings.FieldsSeq(args) {
		i := slices.IndexFunc(d.stops, func(s stop) bool { return strconv.Itoa(s.number) == word })
		if i < 0 {
			return fmt.Errorf("there is no breakpoint or watchpoint %s", safetext.Clip(word, 20))
		}
		d.stops = slices.Delete(d.stops, i, i+1)
	}
	return nil
}

// printHit prints the breakpoint or watchpoint that stopped the cursor. For a
// watchpoint, it also prints how the value changed.
func (d *Debugger) printHit(s stop) error {
	fmt.Fprintln(d.out, s)
	if output, ok := s.Stop.(report.OutputStop); ok { // The step may have more lines than are shown.
		line, _ := output.Line(d.c)
		fmt.Fprintln(d.out, "    |", line)
	}
	watch, ok := s.Stop.(inspect.Watch)
	if !ok {
		return nil
	}
	before := d.c.Recording().Cursor()
	if before.SeekStep(d.c.At()-1) != nil {
		return nil // The file is damaged there, so the previous value is unknown.
	}
	changes := inspect.Diff(watch.Path,
		inspect.Copy(game.Resolve(before.Machine().State(), watch.Path)),
		inspect.Copy(game.Resolve(d.c.Machine().State(), watch.Path)))
	report.Changes(d.out, "    ", changes, 12)
	return nil
}

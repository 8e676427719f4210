package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"example.com/rewind/game"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
	"example.com/rewind/replay"
)

// playersFlag is a repeatable flag of player numbers.
type playersFlag []game.Player

func (p *playersFlag) Set(text string) error {
	for word := range strings.SplitSeq(text, ",") {
		player, err := report.ParsePlayer(word)
		if err != nil {
			return err
		}
		*p = append(*p, player)
	}
	return nil
}

func (*playersFlag) String() string { return "" }
func (*playersFlag) Type() string   { return "N" }

// addPlayersFlag adds --player.
func addPlayersFlag(cmd *cobra.Command, usage string) *[]game.Player {
	var players []game.Player
	cmd.Flags().Var((*playersFlag)(&players), "player", usage)
	return &players
}

// A decodeFlag is --decode.
type decodeFlag struct {
	command string
	filter  *process.Filter
}

func addDecodeFlag(cmd *cobra.Command) *decodeFlag {
	f := new(decodeFlag)
	cmd.Flags().StringVar(&f.command, "decode", "", "make broadcasts readable with this `COMMAND`, which reads texts and prints one line for each")
	return f
}

// decoder returns nil if the flag was not given.
func (f *decodeFlag) decoder() (decode report.Decoder, err error) {
	if f.command == "" {
		return nil, nil
	}
	if f.filter, err = process.NewFilter(f.command); err != nil {
		return nil, fmt.Errorf("--decode: %w", err)
	}
	return f.filter.Apply, nil
}

// warn says so if the command decoded nothing because it always failed.
func (f *decodeFlag) warn(cmd *cobra.Command) {
	if f.filter != nil && f.filter.Failure() != nil {
		warnf(cmd, "--decode: the command failed on every broadcast: %v", f.filter.Failure())
	}
}

// spanFlags are --from and --to.
type spanFlags struct{ from, to *replay.Moment }

func addSpanFlags(cmd *cobra.Command) spanFlags {
	return spanFlags{
		addMomentFlag(cmd, "from", replay.Start(), "begin at this moment"),
		addMomentFlag(cmd, "to", replay.End(), "end at this moment"),
	}
}

// steps returns the first and last steps of the span. If --from is a turn, the span
// includes all steps of that turn. If --to is after the end of the recording, the span
// stops at the end.
func (s spanFlags) steps(rec *replay.Recording) (from, to int64, err error) {
	c := rec.Cursor()
	if turn, ok := s.from.Turn(); ok && turn > 0 && !rec.Header().Untimed {
		err = c.Go(replay.AtTurn(turn - 1))
		if from = c.At(); c.Turn() < turn {
			from++
		}
	} else if *s.from != replay.Start() && *s.from != replay.AtTurn(0) {
		err = c.Go(*s.from)
		from = c.At()
	}
	if err != nil {
		return 0, 0, fmt.Errorf("--from %v: %w", s.from, err)
	}
	to = rec.Last()
	if *s.to == replay.End() {
		return from, to, nil
	}
	if err := c.Go(*s.to); err == nil {
		to = c.At()
	} else if !errors.Is(err, replay.ErrRange) || len(rec.Damage()) > 0 {
		return 0, 0, fmt.Errorf("--to %v: %w", s.to, err)
	}
	if to < from-1 {
		return 0, 0, fmt.Errorf("--from %v comes after --to %v", s.from, s.to)
	}
	return from, to, nil
}

// cursorAt returns a new cursor that is at the given moment.
func cursorAt(rec *replay.Recording, m replay.Moment) (*replay.Cursor, error) {
	c := rec.Cursor()
	return c, c.Go(m)
}

// A jsonList prints a JSON object with one list in it. It prints each item when it is
// added, so the list is never kept in memory.
type jsonList[T any] struct {
	out   io.Writer
	key   string
	count int
}

func (l *jsonList[T]) add(item T) error {
	text, err := json.Marshal(item)
	if err != nil {
		return err
	}
	lead := ","
	if l.count++; l.count == 1 {
		lead = fmt.Sprintf("{%q: [", l.key)
	}
	_, err = fmt.Fprintf(l.out, "%s\n  %s", lead, text)
	return err
}

func (l *jsonList[T]) close() {
	if l.count == 0 {
		fmt.Fprintf(l.out, "{%q: [", l.key)
	}
	fmt.Fprintln(l.out, "\n]}")
}

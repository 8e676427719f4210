package debug

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// count reads an optional positive number.
func count(args string, usual int64) (int64, error) {
	if args == "" {
		return usual, nil
	}
	n, err := strconv.ParseUint(args, 10, 40)
	if err != nil || n == 0 {
		return 0, fmt.Errorf("%q is not a whole number greater than 0", safetext.Clip(args, 40))
	}
	return int64(n), nil
}

// move calls a function that moves the cursor, and then prints the new position. If
// the function fails, the cursor goes back to where it was.
func (d *Debugger) move(ctx context.Context, to func() error) error {
	from := d.c.At()
	if err := to(); err != nil {
		return errors.Join(err, d.c.SeekStep(from))
	}
	switch last := d.c.Recording().Last(); {
	case d.c.At() != from:
		d.previous = from
	case from == last:
		fmt.Fprintln(d.out, "this is the end of the recording")
	case from <= 0:
		fmt.Fprintln(d.out, "this is the start of the recording")
	}
	return d.printStep(ctx)
}

func (d *Debugger) where(ctx context.Context, _ string) error {
	return d.printStep(ctx)
}

func (d *Debugger) step(ctx context.Context, args string) error {
	n, err := count(args, 1)
	if err != nil {
		return err
	}
	return d.move(ctx, func() error {
		for ; n > 0 && ctx.Err() == nil && d.c.Next(); n-- {
		}
		return d.c.Err()
	})
}

func (d *Debugger) back(ctx context.Context, args string) error {
	n, err := count(args, 1)
	if err != nil {
		return err
	}
	return d.move(ctx, func() error {
		if n > 1 {
			return d.c.SeekStep(min(d.c.At(), max(d.c.At()-n, 0)))
		}
		d.c.Back()
		return d.c.Err()
	})
}

func (d *Debugger) next(ctx context.Context, args string) error {
	n, err := count(args, 1)
	if err != nil {
		return err
	}
	return d.move(ctx, func() error {
		turn := d.c.Turn() + n
		if err := d.toTurn(turn); err != nil || n > 1 || d.c.Turn() == turn || !d.c.Next() {
			return err
		}
		return d.toTurn(d.c.Turn()) // Nothing happened in that turn.
	})
}

func (d *Debugger) previousTurn(ctx context.Context, args string) error {
	n, err := count(args, 1)
	if err != nil {
		return err
	}
	return d.move(ctx, func() error { return d.toTurn(max(d.c.Turn()-n, 0)) })
}

// toTurn goes to a turn, or to the end if that comes first.
func (d *Debugger) toTurn(turn int64) error {
	if err := d.c.Go(replay.AtTurn(turn)); !errors.Is(err, replay.ErrRange) {
		return err
	}
	return nil
}

func (d *Debugger) goTo(ctx context.Context, args string) error {
	moment, err := replay.ParseMoment(args)
	if err != nil {
		return err
	}
	return d.move(ctx, func() error { return d.c.Go(moment) })
}

func (d *Debugger) forward(ctx context.Context, _ string) error {
	return d.search(ctx, inspect.Forward, replay.End())
}

func (d *Debugger) backward(ctx context.Context, _ string) error {
	return d.search(ctx, inspect.Backward, replay.Start())
}

type searcher func(context.Context, *replay.Cursor, ...inspect.Stop) (int, error)

func (d *Debugger) search(ctx context.Context, search searcher, edge replay.Moment) error {
	return d.move(ctx, func() error {
		if len(d.stops) == 0 {
			return d.c.Go(edge)
		}
		stops := make([]inspect.Stop, len(d.stops))
		for i, s := range d.stops {
			stops[i] = s.Stop
		}
		hit, err := search(ctx, d.c, stops...)
		switch {
		case err != nil:
			return err
		case hit < 0:
			fmt.Fprintf(d.out, "nothing stopped it before the %v\n", edge)
			return nil
		}
		return d.printHit(d.stops[hit])
	})
}

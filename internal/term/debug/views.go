package debug

import (
	"context"
	"fmt"
	"strings"

	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
)

func (d *Debugger) log(ctx context.Context, args string) error {
	n, err := count(args, 15)
	if err == nil {
		_, err = d.printLast(ctx, report.Query{Hide: d.hidden}, n)
	}
	return err
}

func (d *Debugger) heard(ctx context.Context, args string) error {
	n, err := count(args, 1)
	if err != nil {
		return err
	}
	if n, err = d.printLast(ctx, report.Query{Heard: true}, n); err == nil && n == 0 {
		fmt.Fprintln(d.out, "there is no broadcast up to here")
	}
	return err
}

// printLast prints the last n entries up to the cursor, and returns how many there were.
func (d *Debugger) printLast(ctx context.Context, q report.Query, n int64) (int64, error) {
	rec := d.c.Recording()
	var entries []report.Entry
	// Search a longer range of steps each time, until there are enough entries.
	q.From, q.To = 1, d.c.At()
	for reach := n; q.From > 0 && int64(len(entries)) < n; reach *= 8 {
		q.From, entries = max(q.To-reach, 0), entries[:0]
		if err := report.Log(ctx, rec, q, func(e report.Entry) bool {
			entries = append(entries[max(0, int64(len(entries))-n+1):], e)
			return true
		}); err != nil {
			return 0, err
		}
	}
	err := d.Decode.Apply(ctx, entries)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = report.PrintEntry(d.out, rec, entries[i])
	}
	return int64(len(entries)), err
}

func (d *Debugger) hide(ctx context.Context, args string) error {
	kinds := strings.Fields(strings.ReplaceAll(args, ",", " "))
	if len(kinds) == 0 {
		d.hidden = nil
		fmt.Fprintln(d.out, "log shows every kind of row")
		return nil
	}
	if err := report.CheckKinds(ctx, d.c.Recording(), kinds); err != nil {
		return err
	}
	d.hidden = append(d.hidden, kinds...)
	fmt.Fprintln(d.out, "log leaves out:", safetext.Line(strings.Join(d.hidden, " ")))
	return nil
}

func (d *Debugger) completeHidden(string) []string {
	return append([]string{"output", "split"}, d.eventKinds(context.Background())...)
}

func (d *Debugger) players(context.Context, string) error {
	table, err := report.Players(d.c)
	if err == nil {
		table.Print(d.out)
	}
	return err
}

// printStep prints the cursor's step, and the decoded text of its broadcast if it has one.
func (d *Debugger) printStep(ctx context.Context) error {
	report.Step(d.out, d.c)
	if d.Decode == nil {
		return nil
	}
	entries, last := report.StepEntries(d.c), ""
	err := d.Decode.Apply(ctx, entries)
	for _, e := range entries {
		if e.Decoded != "" && e.Decoded != last {
			last = e.Decoded
			fmt.Fprintln(d.out, "    decoded:", last)
		}
	}
	return err
}

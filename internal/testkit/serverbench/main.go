// Command servers measures zappy_server under load over loopback, beside
// Epitech's reference server if it is given one. It needs Linux's /proc.
//
//	go run ./internal/testkit/serverbench -ours bin/zappy_server -reference PATH [ROW...]
//
// Each figure is the median of several runs, in which the servers take turns.
// The reference listens on every interface: run this in a network namespace
// that has only loopback, or on a machine that nobody else can reach.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// A bench holds the flags.
type bench struct {
	ours, reference string
	runs            int
	duration        time.Duration
	commands        int64
	folder          string // For recordings.
}

var rows = []struct {
	name string
	run  func(bench, context.Context) error
}{
	{"replies", bench.replies},
	{"cpu", bench.cpu},
	{"players", bench.players},
	{"recording", bench.recording},
	{"hostile", bench.hostile},
	{"idle", bench.idle},
	{"crowd", bench.crowd},
}

func main() {
	var b bench
	flag.StringVar(&b.ours, "ours", "bin/zappy_server", "the `path` of our server")
	flag.StringVar(&b.reference, "reference", "", "the `path` of the reference server, if there is one")
	flag.IntVar(&b.runs, "runs", 3, "runs for each figure")
	flag.DurationVar(&b.duration, "duration", 3*time.Second, "the length of a run")
	flag.Int64Var(&b.commands, "commands", 1_000_000, "the length of the crowd's game")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "servers:", err)
		os.Exit(2)
	}
}

func (b bench) run(ctx context.Context, chosen []string) (err error) {
	var names []string
	for _, row := range rows {
		names = append(names, row.name)
	}
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return fmt.Errorf("unknown row %q: the rows are %s", name, strings.Join(names, ", "))
		}
	}
	if b.runs < 1 || b.duration <= 0 || b.commands < 1 {
		return errors.New("-runs, -duration and -commands must be more than 0")
	}
	if b.folder, err = os.MkdirTemp("", "rewind-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.folder)
	for _, row := range rows {
		if len(chosen) == 0 || slices.Contains(chosen, row.name) {
			if err := row.run(b, ctx); err != nil {
				return fmt.Errorf("%s: %w", row.name, err)
			}
		}
	}
	return nil
}

// compare measures each contender in turn, several times over, prints its
// medians, and returns them.
func (b bench) compare(ctx context.Context, l load, contenders ...contender) ([]figures, error) {
	fmt.Printf("\n%s\n", l)
	runs := make([][]figures, len(contenders))
	for range b.runs {
		for i, c := range contenders {
			f, err := b.measure(ctx, c, l)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			runs[i] = append(runs[i], f)
		}
	}
	medians := make([]figures, len(contenders))
	for i, c := range contenders {
		medians[i] = median(runs[i])
		fmt.Printf("  %-18s %s\n", c.name, medians[i])
	}
	return medians, nil
}

func (b bench) recorder() contender {
	return contender{name: "ours, recording", path: b.ours, records: true}
}

func (b bench) withReference() []contender {
	if b.reference == "" {
		return []contender{b.recorder()}
	}
	return []contender{b.recorder(), {name: "reference", path: b.reference, foreign: true}}
}

func verdict(what string, figure float64, target string) {
	fmt.Printf("  => %s: %.2f (target: %s)\n", what, figure, target)
}

func (b bench) replies(ctx context.Context) error {
	got, err := b.compare(ctx, load{f: 10_000, players: 100}, b.withReference()...)
	if len(got) == 2 {
		verdict("replies, ours over the reference's", got[0].share/got[1].share, "at least 1.5")
	}
	return err
}

func (b bench) cpu(ctx context.Context) error {
	for i, l := range []load{{f: 100, players: 1000}, {f: 1000, players: 100}} {
		got, err := b.compare(ctx, l, b.withReference()...)
		if err != nil {
			return err
		}
		if len(got) == 2 {
			verdict("CPU for each reply, ours over the reference's", got[0].cpuPerReply/got[1].cpuPerReply,
				[]string{"at most 0.7", "at most 1"}[i])
		}
	}
	return nil
}

func (b bench) players(ctx context.Context) error {
	got, err := b.compare(ctx, load{f: 10, players: 10_000}, b.recorder())
	if err == nil {
		verdict("share of the ideal replies", got[0].share, "at least 0.95")
		verdict("megabytes", got[0].megabytes, "at most 300")
	}
	return err
}

// recording runs its two servers at the same time: the difference between them
// is smaller than that between one run and the next on a shared machine.
func (b bench) recording(ctx context.Context) error {
	l := load{f: 1000, players: 100}
	fmt.Printf("\n%s, on two servers at once\n", l)
	ratios := make([]float64, 3*b.runs)
	for i := range ratios {
		var got [2]figures
		var both errgroup.Group
		for j, c := range []contender{b.recorder(), {name: "ours, --no-record", path: b.ours}} {
			both.Go(func() (err error) {
				got[j], err = b.measure(ctx, c, l)
				return err
			})
		}
		if err := both.Wait(); err != nil {
			return err
		}
		ratios[i] = got[0].cpuPerReply / got[1].cpuPerReply
	}
	slices.Sort(ratios)
	fmt.Printf("  %d runs, from %.2f to %.2f\n", len(ratios), ratios[0], ratios[len(ratios)-1])
	verdict("CPU for each reply, recording over not", ratios[len(ratios)/2], "at most 1.05")
	return nil
}

func (b bench) hostile(ctx context.Context) error {
	for _, hostile := range []bool{false, true} {
		if _, err := b.compare(ctx, load{f: 100, players: 10, side: 200, hostile: hostile}, b.recorder()); err != nil {
			return err
		}
	}
	return nil
}

func (b bench) idle(ctx context.Context) error {
	_, err := b.compare(ctx, load{f: 100}, b.withReference()...)
	return err
}

package scenarios

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/grade"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

const (
	// linger lets the last lines arrive, and any that should not.
	linger = 500 * time.Millisecond
	// longestScenario bounds a scenario on a server that is slow, or just slow enough not to be given up.
	longestScenario = 35 * time.Second
	// slowRun is about how long a scenario may take when it is run again.
	slowRun = 12 * time.Second
	// mostReruns is how many scenarios one server may be given again.
	mostReruns = 5
	// hopeless is how many scenarios a server must be silent in, from the start, before the rest are skipped.
	hopeless = 3
)

// examine runs one scenario. Where load may have made a fault appear, or hidden
// one, it runs it again more slowly.
func (c *candidate) examine(ctx context.Context, sc scenario) ([]outcome, error) {
	switch {
	case c.Address != "" && (sc.owned || c.silent.Load() > 0), !c.spoke.Load() && c.silent.Load() >= hopeless:
		return nil, nil
	case sc.play == nil:
		o := outcome{scenario: sc.Name}
		err := c.tryUsage(ctx, &o)
		return []outcome{o}, err
	}
	sc.setup = sc.setup.filled()
	first, err := c.attempt(ctx, sc)
	if err != nil {
		return nil, err
	}
	retracted := first.retract(nil)
	open := slices.Concat(retracted, first.suspected)
	if c.Address != "" || !c.worthRerun(&first, open) {
		first.retracted = retracted
		return []outcome{first}, nil
	}
	if !sc.setup.implied {
		sc.setup.frequency /= int(min(max(slowRun/sc.length(), 1), 4))
	}
	second, err := c.attempt(ctx, sc)
	second.retracted = second.retract(open)
	c.worthRerun(&second, nil)
	return []outcome{first, second}, err
}

// worthRerun notes the rules that a run has shown to be broken, and reports whether
// one of the open rules may still get its verdict by another run.
func (c *candidate) worthRerun(o *outcome, open []string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, rule := range slices.Concat(o.Rules, o.own) {
		if len(rule.Findings) > 0 && !slices.Contains(c.broken, rule.ID) {
			c.broken = append(c.broken, rule.ID)
		}
	}
	if c.reruns == mostReruns || !slices.ContainsFunc(open, func(id string) bool { return !slices.Contains(c.broken, id) }) {
		return false
	}
	c.reruns++
	return true
}

func (c *candidate) attempt(ctx context.Context, sc scenario) (o outcome, err error) {
	o.scenario = sc.Name
	if c.Address != "" {
		err = c.attemptShared(ctx, sc, &o)
	} else {
		err = c.attemptOwn(ctx, sc, &o)
	}
	if err != nil || ctx.Err() != nil {
		return o, errors.Join(ctx.Err(), err)
	}
	if err = o.check(ctx, c.game); sc.bots {
		o.distrust()
	}
	if c.Address != "" {
		o.Rules = slices.DeleteFunc(o.Rules, func(r inspect.Rule) bool { return slices.Contains(openingRules, r.ID) })
	}
	return o, err
}

// attemptOwn starts the program, and plays the scenario on it.
func (c *candidate) attemptOwn(ctx context.Context, sc scenario, o *outcome) error {
	port, err := c.FreePort(ctx)
	if err != nil {
		return err
	}
	flags := slices.Concat(sc.setup.flags(), c.Flags)
	p, err := c.Launch(ctx, nil, slices.Concat([]string{"-p", port}, flags)...)
	if unfit, ok := errors.AsType[grade.StartError](err); ok {
		c.silent.Add(1)
		o.mishap("cli-flags", unfit.Error(), nil)
		return nil
	} else if err != nil {
		return err
	}
	defer p.Kill()
	first := p.Connect(ctx, grade.Loopback(port))
	if first == nil {
		c.silent.Add(1)
		how := fmt.Sprintf("it was still running after %v", grade.StartupTime)
		if exit := p.Kill(); !exit.Stopped || exit.Signal != syscall.SIGKILL {
			how = "it ended with " + exit.String()
		}
		o.jitter = p.Gauge.Jitter()
		o.mishap("cli-flags", "the server never listened on the port given by -p: "+how, p.LastWords())
		return nil
	}
	s := &session{game: c.game, reach: c.Dial, address: grade.Loopback(port), first: first, gauge: p.Gauge, size: sc.setup.size(), teams: sc.setup.teams}
	s.frequency.Store(int64(sc.setup.frequency))
	if err := c.perform(ctx, s, flags, o, p.Done(), sc.play); err != nil {
		return err
	}
	if o.traffic > 0 {
		c.spoke.Store(true)
	} else {
		c.silent.Add(1)
	}
	c.inquest(p, o)
	return nil
}

// inquest judges how the program has come through a scenario.
func (c *candidate) inquest(p *grade.Program, o *outcome) {
	exit, ran := p.Kill(), time.Since(p.Started)
	// What it did not use, it may have been waiting for.
	spins := exit.CPU > ran/5 && exit.CPU+p.Gauge.Lost() > ran*9/10 && ran > time.Second
	switch {
	case o.ended && o.won && exit.Signal == 0:
		o.judge("cli-exit", false, inspect.Finding{Text: "the server stops when the game ends, with " + exit.String(), Expected: "a server that goes on"})
	case o.ended:
		o.mishap("stays-up", "the server ended with "+exit.String(), p.LastWords())
	case o.hangs() && spins:
		o.mishap("stays-up", "the server spins, and no longer welcomes a new connection", p.LastWords())
	case o.hangs():
		o.mishap("stays-up", "the server hangs, and no longer welcomes a new connection", p.LastWords())
	case o.answers:
		o.judge("stays-up", true, inspect.Finding{})
	}
	if spins && o.answers && o.traffic < 1<<20 {
		c.spins.Store(true)
	}
}

// perform records a scenario, and ends by asking whether the server still answers.
// It stops early if gone is closed.
func (c *candidate) perform(ctx context.Context, s *session, flags []string, o *outcome, gone <-chan struct{}, play func(*session)) error {
	o.recording = filepath.Join(c.Dir, o.scenario+".rwd")
	framing, _ := c.game.Wire(nil) // Only settings can make it fail.
	writer, err := create(&o.recording, record.Header{Game: c.game.Info().Name, Capture: true, Args: flags})
	if err != nil {
		return errors.Join(err, s.first.Close())
	}
	s.capture = server.NewCapture(writer, framing)
	s.capture.Note(record.Note{Kind: "supervised"})
	if !s.shared {
		s.capture.Note(record.Note{Kind: "fresh"})
	}
	s.ctx, s.stop = context.WithTimeout(ctx, longestScenario)
	s.tasks.Go(func() { s.guard(gone) })
	play(s)
	grade.Closes(ctx, s.gauge, gone, linger+min(3*s.gauge.Jitter(), patience))

	o.traffic, o.won = s.traffic.Load(), s.gui != nil && s.gui.count(wire.Seg) > 0
	if o.traffic > maxTraffic {
		o.Remarks = append(o.Remarks, fmt.Sprintf("Scenario %s was cut short: the server sent more than %d MiB.", o.scenario, maxTraffic>>20))
	}
	// This comes before we hang up, which could turn a hang into a crash.
	if o.answers = s.answers(ctx); !o.answers && gone != nil {
		o.ended = grade.Closes(ctx, s.gauge, gone, linger)
	}
	if !o.answers && s.probe != nil {
		_ = s.probe.Close() // Nothing was written to it. The recording now shows how long it waited.
	}
	o.jitter = s.gauge.Jitter()
	s.capture.Note(record.Note{Kind: "jitter", Text: strconv.FormatInt(o.jitter.Microseconds(), 10)})
	err = s.capture.Close("the scenario was over")
	s.hangUp()
	return err
}

// create starts a recording at the path or, if that exists, beside it under a number.
func create(path *string, header record.Header) (*record.Writer, error) {
	stem := strings.TrimSuffix(*path, ".rwd")
	for n := 2; ; n++ {
		writer, err := record.Create(*path, header)
		if !errors.Is(err, os.ErrExist) {
			return writer, err
		}
		*path = fmt.Sprintf("%s-%d.rwd", stem, n)
	}
}

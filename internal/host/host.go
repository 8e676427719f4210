// Package host runs a server as a program: its flags, its port, its file and
// its console. `rewind serve` and zappy_server are both this package.
package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"example.com/rewind/game"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

// Options are the flags of a server.
type Options struct {
	Setup
	Clock
	Port     int
	Bind     string
	Seed     uint64
	Record   string
	NoRecord bool
	WaitFor  int
	Bots     int
	BotStyle string

	flags *pflag.FlagSet
}

// Declare adds the flags to fs. Bind is the default address to listen on.
func (o *Options) Declare(fs *pflag.FlagSet, bind string) {
	o.flags = fs
	fs.IntVarP(&o.Port, "port", "p", 0, "listen on this TCP `PORT`; 0 picks a free one")
	fs.StringVar(&o.Bind, "bind", bind, "listen on this `ADDRESS`; 0.0.0.0 is every interface")
	fs.Uint64Var(&o.Seed, "seed", 0, "the `NUMBER` that fixes every random draw (default: a random one)")
	fs.StringVar(&o.Record, "record", "", "record to this new `FILE` (default: GAME-DATE-TIME.rwd)")
	fs.BoolVar(&o.NoRecord, "no-record", false, "record nothing")
	o.Clock.Declare(fs, Real)
	fs.IntVar(&o.WaitFor, "wait-for", 0, "start the lockstep clock only once `N` players have joined")
	fs.IntVar(&o.Bots, "bots", 0, "seat `N` built-in bots")
	fs.StringVar(&o.BotStyle, "bot-style", "", "the `STYLE` in which those bots play")
}

// Parse reads the game's flags and those that Declare added.
func (o *Options) Parse(g game.Game, args []string) (err error) {
	if args, err = ParseFlags(g, o.flags, args); err != nil {
		return err
	}
	if o.Setup, err = Configure(g, args); err != nil {
		return err
	}
	if !o.flags.Changed("port") {
		o.Port = g.Info().Port
	}
	if !o.flags.Changed("seed") {
		o.Seed = uint64(rand.Uint32()) // Short enough to type.
	}
	switch {
	case o.NoRecord && o.Record != "":
		return errors.New("--record and --no-record contradict each other")
	case o.Bots < 0 || o.Bots > maxBots:
		return fmt.Errorf("--bots must be from 0 to %d, not %d", maxBots, o.Bots)
	case o.WaitFor != 0 && o.Kind != Lockstep:
		return errors.New("--wait-for needs --clock lockstep")
	case o.BotStyle != "" && o.Bots == 0:
		return fmt.Errorf("--bot-style applies to no bot here: start one with 'rewind bot %s --style %s'", g.Info().Name, safetext.Line(o.BotStyle))
	}
	if s, ok := g.(game.BotSeater); ok && o.Bots > 0 {
		if o.Settings, err = s.SeatBots(o.Settings, o.Bots); err != nil {
			return fmt.Errorf("--bots: %w", err)
		}
	}
	return o.Check(o.Setup)
}

// Streams are a program's standard streams. Warnings begin with its name.
type Streams struct {
	Name     string
	In       io.Reader
	Out, Err io.Writer
}

// Serve hosts one game until ctx ends or the rules quit, and then finishes the recording.
func Serve(ctx context.Context, o Options, streams Streams) error {
	// A read of the terminal from the background then gives an error, and does not stop the process.
	signal.Ignore(syscall.SIGTTIN)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out, warnings := newSpool(streams.Out), newSpool(streams.Err)
	defer out.close()
	defer warnings.close()
	warn := func(err error) { fmt.Fprintf(warnings, "%s: warning: %s\n", streams.Name, safetext.Line(err.Error())) }

	bots, err := o.newBots()
	if err != nil {
		return err
	}
	listener, address, err := Listen(o.Bind, o.Port)
	if err != nil {
		return err
	}
	defer listener.Close()
	cfg := o.Config(o.Seed)
	path, discard, err := o.record(&cfg, warn)
	if err != nil {
		return err
	}
	defer discard()
	engine, err := server.New(cfg)
	if err != nil {
		return err
	}
	for _, bot := range bots {
		engine.Join(bot)
	}
	opts := o.ServeOptions()
	opts.Quorum, opts.Terminal, opts.Warn = o.WaitFor, out, warn
	if d, ok := o.Game.(server.Diverter); ok {
		opts.Divert = d.Divert(o.Settings, path)
	}
	opts.Divert = warnOfDialects(o.Game, opts.Divert, warn)
	o.announce(out, address, path)
	go readConsole(ctx, streams.In, engine, warn)
	result, err := engine.Serve(ctx, listener, opts)
	if err = errors.Join(err, engine.Close()); err == nil && !o.NoRecord {
		fmt.Fprintf(out, "finished %s; commands: %d\n", safetext.Line(path), result.Commands)
	}
	return err
}

func (o Options) announce(out io.Writer, address, path string) {
	settings := game.DescribeSettings(o.Game, o.Settings).Summary
	if settings != "" {
		settings += ", "
	}
	fmt.Fprintf(out, "%s: %sseed %d, %s clock\n", o.Game.Info().Name, settings, o.Seed, o.Kind)
	if !o.NoRecord {
		fmt.Fprintf(out, "recording to %s\n", safetext.Line(path))
	}
	fmt.Fprintf(out, "listening on %s\n", address)
}

// record gives cfg its journal. A game that reads its own recording gets a
// temporary one under --no-record, which discard removes.
func (o Options) record(cfg *server.Config, warn func(error)) (path string, discard func(), err error) {
	header, discard := o.Header(o.Seed), func() {}
	switch d, diverts := o.Game.(server.Diverter); {
	case !o.NoRecord:
		cfg.Journal, path, err = Create(o.Record, header, warn)
	case diverts && d.Divert(o.Settings, "") != nil:
		var folder string
		if folder, err = os.MkdirTemp("", "rewind-"); err == nil {
			discard = func() { os.RemoveAll(folder) }
			cfg.Journal, path, err = createDated(folder, header)
		}
	}
	return path, discard, err
}

// Create starts a recording in a file that does not exist yet. If path is "", it
// makes up a dated name in this folder or, failing that, among temporary files.
func Create(path string, h record.Header, warn func(error)) (*record.Writer, string, error) {
	if path != "" {
		w, err := create(path, h)
		if errors.Is(err, os.ErrExist) {
			return nil, "", fmt.Errorf("%s exists, and a recording never overwrites a file: choose another name", path)
		} else if err != nil {
			return nil, "", fmt.Errorf("cannot record: %w", err)
		}
		return w, path, nil
	}
	w, path, err := createDated("", h)
	if err == nil {
		return w, path, nil
	}
	w, path, elsewhere := createDated(os.TempDir(), h)
	if elsewhere != nil {
		return nil, "", fmt.Errorf("cannot record: %w", err)
	}
	warn(fmt.Errorf("recording to %s, because no file can be created in this folder: %w", path, err))
	return w, path, nil
}

// create leaves no file behind if not even the header can be written.
func create(path string, h record.Header) (*record.Writer, error) {
	w, err := record.Create(path, h)
	if err == nil && w.Err() != nil {
		err = w.Close(nil, "")
		os.Remove(path)
	}
	return w, err
}

func createDated(folder string, h record.Header) (*record.Writer, string, error) {
	stem := filepath.Join(folder, h.Game+time.Now().Format("-20060102-150405"))
	for n := 1; ; n++ {
		path := stem + ".rwd"
		if n > 1 {
			path = fmt.Sprintf("%s-%d.rwd", stem, n)
		}
		if w, err := create(path, h); !errors.Is(err, os.ErrExist) {
			return w, path, err
		}
	}
}

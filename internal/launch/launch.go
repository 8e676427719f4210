// Package launch starts a player's program, with its placeholders filled in and the probe loaded.
package launch

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/process"
)

// Options say what to start.
type Options struct {
	probe.Options
	// Command may hold {host}, {port}, {team}, {seed} and {index}. It always comes from the user.
	Command []string
	Host    string
	Port    int
	Env     []string
	// Dir and Sandbox say where it runs, as in [process.Options].
	Dir     string
	Sandbox *process.Sandbox
}

// A Program is a started command, with all the processes that it starts. Its owner must call Stop.
type Program struct {
	*probe.Tracker
	Process *process.Process
	// Watcher tells the lockstep clock whether the program is computing.
	Watcher *process.Watcher
	stop    sync.Once
}

// Start starts a program.
func Start(opts Options) (*Program, error) {
	values := []string{
		"host", opts.Host, "port", strconv.Itoa(opts.Port), "team", opts.Team,
		"seed", strconv.FormatUint(opts.Seed, 10), "index", strconv.Itoa(opts.Index),
	}
	given := opts.Env
	if opts.Sandbox != nil {
		opts.Options.Sandbox = opts.Sandbox
	} else {
		given = append(os.Environ(), given...)
	}
	// In "env PYTHONPATH=src python3 ai.py", the probe must be added to that path, or it would be lost.
	pathWord := slices.IndexFunc(opts.Command, isPythonPath)
	if pathWord > 0 && filepath.Base(opts.Command[0]) == "env" {
		given = append(slices.Clip(given), opts.Command[pathWord])
	} else {
		pathWord = -1
	}
	for _, variable := range given {
		if isPythonPath(variable) {
			_, opts.PythonPath, _ = strings.Cut(variable, "=")
		}
	}
	tracker, err := probe.NewTracker(opts.Options)
	if err != nil {
		return nil, err
	}
	env, placeholders := slices.Concat(opts.Env, tracker.Env()), []string{}
	for pair := range slices.Chunk(values, 2) {
		env = append(env, "REWIND_"+strings.ToUpper(pair[0])+"="+pair[1])
		placeholders = append(placeholders, "{"+pair[0]+"}", pair[1])
	}
	argv, fill := slices.Clone(opts.Command), strings.NewReplacer(placeholders...)
	for i, word := range argv {
		argv[i] = fill.Replace(word)
	}
	if i := slices.IndexFunc(tracker.Env(), isPythonPath); pathWord > 0 && i >= 0 {
		argv[pathWord] = tracker.Env()[i]
	}
	started, err := process.Start(argv, process.Options{Dir: opts.Dir, Sandbox: opts.Sandbox, Env: env, OnLine: tracker.Print})
	if err != nil {
		tracker.Close()
		return nil, err
	}
	tracker.Started(started.OwnPid())
	return &Program{Tracker: tracker, Process: started, Watcher: started.Watch()}, nil
}

func isPythonPath(variable string) bool { return strings.HasPrefix(variable, "PYTHONPATH=") }

// Drain returns once all that the program has printed or told so far has been noted.
func (p *Program) Drain() {
	p.Process.Drain()
	p.Tracker.Drain()
}

// Stop ends the program as [process.Process.Stop] does. It may be called again.
func (p *Program) Stop(grace time.Duration) {
	p.stop.Do(func() {
		p.Watcher.Close()
		p.Process.Stop(grace)
		p.Close()
	})
}

// Port returns the port of a TCP address, or 0.
func Port(address net.Addr) int {
	if tcp, ok := address.(*net.TCPAddr); ok {
		return tcp.Port
	}
	return 0
}

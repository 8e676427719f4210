package match

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/rewind/internal/host"
	"example.com/rewind/internal/launch"
	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/process"
)

// A place is where one team's programs run during one game: on our machine, or in a sandbox of their own.
type place struct {
	command []string
	dir     string
	sandbox *process.Sandbox // Or nil.
}

// openPlace prepares to run a command in a folder, which may be "". In a sandbox, it runs in a copy of that folder.
func openPlace(ctx context.Context, limits *process.SandboxOptions, command []string, folder string) (*place, error) {
	p := &place{command: command, dir: folder}
	if limits == nil || command == nil {
		return p, nil
	}
	var err error
	if folder == "" {
		if folder, p.command, err = findFolder(command, limits); err != nil {
			return nil, &programError{err}
		}
	}
	if p.sandbox, err = process.NewSandbox(ctx, *limits); err != nil {
		return nil, err
	}
	if err := p.sandbox.CopyFolder(ctx, folder); err != nil {
		p.close()
		return nil, &programError{err}
	}
	p.dir = ""
	return p, nil
}

// findFolder returns the folder of the first file that a command names and that a sandbox does not
// have already. It also returns the command that does the same in the copy of that folder.
func findFolder(command []string, limits *process.SandboxOptions) (folder string, inside []string, err error) {
	inside = slices.Clone(command)
	for i, word := range command {
		if i == 0 && !strings.Contains(word, "/") {
			continue // It is looked for in the sandbox's PATH.
		}
		info, err := os.Stat(word)
		if err != nil && i == 0 {
			return "", nil, fmt.Errorf("cannot start %s: %w", word, errors.Unwrap(err))
		}
		if err == nil && info.Mode().IsRegular() && !limits.Shows(word) {
			if folder, err = filepath.Abs(filepath.Dir(word)); err != nil {
				return "", nil, err
			}
			break
		}
	}
	if folder == "" {
		return "", nil, errors.New("its command names no file, so say with --folder what to copy into the sandbox")
	}
	if home, err := os.UserHomeDir(); err == nil && filepath.Clean(home) == folder {
		return "", nil, errors.New("its program lies in your home folder, which the sandbox must not see: move it into a folder of its own")
	}
	for i, word := range command {
		whole, _ := filepath.Abs(word) // It has just worked for the folder.
		name, below := strings.CutPrefix(whole, folder+"/")
		if _, err := os.Lstat(word); err == nil && below && strings.Contains(word, "/") {
			inside[i] = "./" + name
		}
	}
	return folder, inside, nil
}

// listen opens a free port for one program.
func (p *place) listen() (net.Listener, error) {
	if p.sandbox != nil {
		return p.sandbox.Listen(context.Background(), 0) // The answer comes at once, or the sandbox has ended.
	}
	listener, _, err := host.Listen(host.Loopback, 0)
	return listener, err
}

func (p *place) close() {
	if p != nil && p.sandbox != nil {
		p.sandbox.Close()
	}
}

// places holds the place of each team in one game.
type places []*place

func openPlaces(ctx context.Context, o *Options) (all places, err error) {
	for _, team := range o.Teams {
		p, err := openPlace(ctx, o.Sandbox, team.Command, team.Folder)
		if err != nil {
			all.close()
			return nil, blame(team.Name, err)
		}
		all = append(all, p)
	}
	return all, nil
}

func (all places) close() {
	for _, p := range all {
		p.close()
	}
}

// start starts one program of a team, with a port of its own. The options say only how it is followed.
func (all places) start(o *Options, team, index int, seed uint64, follow probe.Options) (*launch.Program, net.Listener, error) {
	p, t := all[team], o.Teams[team]
	fail := func(err error) (*launch.Program, net.Listener, error) {
		if p.sandbox != nil { // Its other programs may have used up what the sandbox allows.
			err = &programError{err}
		}
		return nil, nil, blame(t.Name, err)
	}
	listener, err := p.listen()
	if err != nil {
		return fail(err)
	}
	follow.Off, follow.Launch = o.NoProbe, probe.Launch{Team: t.Name, Index: index, Seed: seed, ProbeSeed: seed}
	started, err := launch.Start(launch.Options{
		Options: follow, Command: p.command, Host: host.Loopback, Port: launch.Port(listener.Addr()), Env: t.Env, Dir: p.dir, Sandbox: p.sandbox,
	})
	if err != nil {
		listener.Close()
		return fail(err)
	}
	return started, listener, nil
}

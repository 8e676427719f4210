package match

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"example.com/rewind/internal/course"
	"example.com/rewind/internal/host"
	"example.com/rewind/server"
)

// PlayOne is [course.Tools.Play].
func PlayOne(ctx context.Context, m course.Match) (played course.Played, err error) {
	o := Options{
		Clock: host.Clock{Kind: host.Lockstep}, Seed: m.Seed, Games: 1, Limit: m.Limit, Stall: m.Longest, Chaos: m.Chaos,
		Sandbox: m.Sandbox, Forfeits: true, Jobs: 1, Keep: KeepAll,
	}
	if m.RealClock {
		o.Kind = host.Real
	}
	for _, t := range m.Teams {
		o.Teams = append(o.Teams, Team{Name: t.Name, Style: t.Style, Command: t.Command, Env: t.Env, Folder: t.Folder, Players: t.Players, Hatch: t.Hatch})
	}
	if o.Setup, err = Configure(m.Game, m.Flags, o.Teams); err != nil {
		return played, err
	}
	if o.Folder, err = os.MkdirTemp(filepath.Dir(m.Path), "playing-"); err != nil {
		return played, err
	}
	defer os.RemoveAll(o.Folder)
	limited, cancel := context.WithTimeout(ctx, m.Longest)
	defer cancel()
	result, err := Run(limited, o)
	if result == nil {
		return played, err
	}
	defer result.Close()
	if played.CutShort = limited.Err() != nil && ctx.Err() == nil; err != nil && !played.CutShort {
		return played, err
	}
	for _, g := range append(slices.Collect(result.Games()), result.Interrupted...) {
		played.CutShort = played.CutShort || g.End == server.Stalled
		for _, c := range g.Crashes {
			played.Crashes = append(played.Crashes, course.Crash{Time: c.Time, Exit: c.Exit, LastWords: c.LastWords})
		}
		if played.Recorded = g.Recording != nil; played.Recorded {
			return played, os.Rename(*g.Recording, m.Path)
		}
	}
	return played, nil
}

package course

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/rewind/internal/process"
	"example.com/rewind/internal/version"
)

// A recipe is everything that decides how one program of one student is built and tested.
// Points, waivers and overrides are not in it, so changing them needs no new run.
type recipe struct {
	Game, Part string
	Subject    int
	Build      string
	Command    []string
	Flags      []string
	Env        []string
	Playing    Playing
	Only       []string
	Sandbox    *process.SandboxOptions // Nil for none.
	BuildTime  time.Duration
}

// recipeFor puts the settings together. A student's own settings win over the class's, and
// those of one program win over those for all programs.
func (c *Course) recipeFor(student string, part Part) recipe {
	class, own := c.file.programs, c.file.Students[student]
	layers := []settings{
		{Command: &part.Command}, {Build: class.Build, Env: class.Env}, class.of(part.Name), {Build: own.Build, Env: own.Env}, own.of(part.Name),
	}
	var all settings
	env := map[string]string{}
	for _, layer := range layers {
		all.Build, all.Command, all.Flags = cmp.Or(layer.Build, all.Build), cmp.Or(layer.Command, all.Command), cmp.Or(layer.Flags, all.Flags)
		maps.Copy(env, layer.Env)
	}
	r := recipe{Game: c.Game.Info().Name, Part: part.Name, Subject: c.file.Subject, BuildTime: minutes(cmp.Or(c.file.Limits.BuildMinutes, defaultBuildMinutes))}
	r.Command, _ = process.Split(*all.Command) // [New] has checked the words.
	if all.Flags != nil {
		r.Flags, _ = process.Split(*all.Flags)
	}
	if all.Build != nil {
		r.Build = strings.TrimSpace(*all.Build)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		r.Env = append(r.Env, name+"="+env[name])
	}
	if usual := part.Plays; usual != nil {
		r.Playing = Playing{
			cmp.Or(own.AI.Games, class.AI.Games, usual.Games), cmp.Or(own.AI.Limit, class.AI.Limit, usual.Limit),
			cmp.Or(own.AI.Players, class.AI.Players, usual.Players), cmp.Or(own.AI.World, class.AI.World, usual.World),
		}
	}
	return r
}

// The limits that a course file starts from.
const (
	defaultMemoryMB     = 2048
	defaultDiskMB       = 1024
	defaultProcesses    = 512
	defaultBuildMinutes = 10
	defaultRunMinutes   = 30
)

func minutes(n float64) time.Duration { return time.Duration(n * float64(time.Minute)) }

func (l limits) sandbox() process.SandboxOptions {
	return process.SandboxOptions{
		Memory: cmp.Or(l.MemoryMB, defaultMemoryMB) << 20, Disk: cmp.Or(l.DiskMB, defaultDiskMB) << 20,
		Processes: cmp.Or(l.Processes, defaultProcesses), Time: minutes(cmp.Or(l.RunMinutes, defaultRunMinutes)), Show: l.Show,
	}
}

// key is equal for two runs only if the recipe, the files and our own version are.
func (r recipe) key(hash string) string {
	if r.Sandbox != nil {
		same := *r.Sandbox
		same.Hide, r.Sandbox = nil, &same // It lists the other students.
	}
	text, _ := json.Marshal(r) // It holds only texts and whole numbers.
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(text, "%s %s", hash, version.String())))
}

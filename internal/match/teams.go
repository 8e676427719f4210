package match

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"example.com/rewind/internal/process"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/server"
)

const (
	builtin = "builtin"
	// maxPrograms bounds the processes of one team in one game, hatched ones included.
	maxPrograms = 1000
)

// A Team is a name and who plays for it.
type Team struct {
	Name    string
	Style   string   // That of the built-in bot, if Command is nil.
	Command []string // A program and its arguments, with placeholders.
	// Folder is where the command runs, or "" for our own. A sandbox gets a copy of it, and
	// by default a copy of the folder of the first file that the command names.
	Folder  string
	Env     []string // Added to the program's environment.
	Players int      // How many bots or processes to start; 0 leaves it to the game.
	Hatch   bool     // One more process is started for each seat that appears.
}

// ParseTeam reads NAME=builtin, NAME=builtin:STYLE or NAME=COMMAND.
func ParseTeam(text string) (Team, error) {
	name, who, found := strings.Cut(text, "=")
	if !found || name == "" || name[0] == '-' || strings.Contains(name, " ") || safetext.Line(name) != name {
		return Team{}, fmt.Errorf("expected NAME=builtin or NAME=COMMAND, with a name of one word; found %.60q", text)
	}
	if kind, style, _ := strings.Cut(strings.TrimSpace(who), ":"); kind == builtin {
		return Team{Name: name, Style: style}, nil
	}
	command, err := process.Split(who)
	if err != nil {
		return Team{}, fmt.Errorf("team %s: %w", name, err)
	}
	return Team{Name: name, Command: command}, nil
}

// Who says who plays for the team.
func (t Team) Who() string {
	if t.Command != nil {
		return strings.Join(t.Command, " ")
	}
	return strings.TrimSuffix(builtin+":"+t.Style, ":")
}

// Names lists the teams' names.
func Names(teams []Team) []string {
	names := make([]string, len(teams))
	for i, team := range teams {
		names[i] = team.Name
	}
	return names
}

// SetPlayers reads N, which is for every team, or TEAM=N.
func SetPlayers(teams []Team, text string) error {
	name, number, found := strings.Cut(text, "=")
	if !found {
		name, number = "", text
	}
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > maxPrograms {
		return fmt.Errorf("expected N or TEAM=N, with N from 1 to %d; found %.40q", maxPrograms, text)
	}
	return each(teams, name, func(team *Team) { team.Players = n })
}

// SetFolder reads TEAM=FOLDER.
func SetFolder(teams []Team, text string) error {
	name, folder, _ := strings.Cut(text, "=")
	if name == "" || folder == "" {
		return fmt.Errorf("expected TEAM=FOLDER; found %.60q", text)
	}
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return fmt.Errorf("%.200q is not a folder", folder)
	}
	return each(teams, name, func(team *Team) { team.Folder = folder })
}

// SetHatch turns hatching on for the team of that name, or for all if it is "".
func SetHatch(teams []Team, name string) error {
	return each(teams, name, func(team *Team) { team.Hatch = true })
}

func each(teams []Team, name string, change func(*Team)) error {
	if name != "" && !slices.Contains(Names(teams), name) {
		return fmt.Errorf("there is no team %.40q: the teams are %s", name, strings.Join(Names(teams), ", "))
	}
	for i := range teams {
		if name == "" || teams[i].Name == name {
			change(&teams[i])
		}
	}
	return nil
}

func checkTeams(teams []Team) error {
	names := Names(teams)
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return fmt.Errorf("two teams are named %s", name)
		}
	}
	if len(teams) == 0 {
		return errors.New("a match needs at least one team")
	}
	return nil
}

// subject returns the team whose author runs the match: the first that is a
// program, or else the first.
func subject(teams []Team) int {
	return max(slices.IndexFunc(teams, func(t Team) bool { return t.Command != nil }), 0)
}

// A Shard is share number Index, from 1, of so many. The zero value is the whole.
type Shard struct{ Index, Of int }

func (s *Shard) String() string {
	if s.Of == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Of)
}

// Type names the value in a flag's help.
func (*Shard) Type() string { return "K/N" }

// Set reads "2/8".
func (s *Shard) Set(text string) error {
	first, second, _ := strings.Cut(text, "/")
	index, badIndex := strconv.Atoi(first)
	of, badOf := strconv.Atoi(second)
	if badIndex != nil || badOf != nil || index < 1 || index > of || of > maxGames {
		return fmt.Errorf("expected K/N with K from 1 to N, such as 2/8; found %.40q", text)
	}
	*s = Shard{index, of}
	return nil
}

// A startError says that a team's program could not be started.
type startError struct {
	team  string
	cause error
}

func (e *startError) Error() string { return fmt.Sprintf("team %s: %v", e.team, e.cause) }
func (e *startError) Unwrap() error { return e.cause }

// A programError is a failure that only a team's own program or folder can have caused.
type programError struct{ error }

func (e *programError) Unwrap() error { return e.error }

// blame makes a startError of an error that is the program's fault, and not the machine's.
func blame(team string, err error) error {
	if _, theirs := errors.AsType[*programError](err); theirs {
		return &startError{team, err}
	} else if errors.Is(err, process.ErrNoSandbox) {
		return err
	}
	for _, fault := range []error{fs.ErrNotExist, fs.ErrPermission, exec.ErrNotFound, exec.ErrDot, syscall.ENOEXEC, syscall.EISDIR, syscall.ENOTDIR} {
		if errors.Is(err, fault) {
			return &startError{team, err}
		}
	}
	return fmt.Errorf("team %s: %w", team, err)
}

// outcome is that of the game that could not begin.
func (e *startError) outcome(o *Options, seed uint64) *Outcome {
	outcome := newTally(o, seed).outcome
	outcome.End, outcome.Crashes = server.Stalled, []Crash{{Team: e.team, Exit: e.cause.Error(), LastWords: []string{}}}
	return outcome
}

package viewer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/shlex"

	"example.com/rewind/game"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/version"
)

// A Command is the arguments of a command of this program. It holds the file's path, numbers, and
// what the user typed. It never holds text from a recording.
type Command []string

// String returns the command as it must be typed in a shell.
func (c Command) String() string {
	words := []string{safetext.Word(version.Program())}
	for _, word := range c {
		words = append(words, safetext.Word(word))
	}
	return strings.Join(words, " ")
}

// rerun begins a command that plays the file again with the user's program, and splits that program's command.
func (s *Session) rerun(name, typed string) (c Command, program []string, err error) {
	if s.Path == "" {
		return nil, nil, errors.New("this game is not in a file. Record one with the serve, match or tap command, and open that")
	}
	if program, err = shlex.Split(typed); err != nil {
		return nil, nil, fmt.Errorf("your AI's command cannot be read: %w", err)
	}
	return Command{name, s.Path}, program, nil
}

func (s *Session) playerFlag() []string {
	return []string{"--player", strconv.Itoa(int(s.SelectedPlayer()))}
}

func (s *Session) stepArgument() string { return fmt.Sprint("step:", max(s.Step(), 0)) }

// DebugCommand returns the command that runs the user's AI through the selected player's past, up
// to the step shown. Typed is the command that starts the AI, or "" if the user starts it.
func (s *Session) DebugCommand(typed string) (Command, error) {
	c, program, err := s.rerun("feed", typed)
	if err != nil {
		return nil, err
	}
	if s.SelectedPlayer() == game.Nobody {
		return nil, errors.New("select the player to debug first")
	}
	c = append(c, s.playerFlag()...)
	python := func(word string) bool {
		return strings.HasPrefix(filepath.Base(word), "python") || strings.HasSuffix(word, ".py")
	}
	last, _ := s.LastCommand(s.SelectedPlayer())
	switch {
	case len(program) == 0:
		return append(c, "--to", s.stepArgument()), nil
	case last.Source != nil || slices.ContainsFunc(program, python):
		return slices.Concat(c, Command{"--at", s.stepArgument(), "--pdb", "--"}, program), nil
	}
	return slices.Concat(c, Command{"--to", s.stepArgument(), "--"}, program), nil
}

// BranchCommand returns the command that plays on from the step shown, and the new file that it
// writes. The AI that typed starts takes over the selected player. With "", built-in bots play everybody.
func (s *Session) BranchCommand(typed string) (c Command, output string, err error) {
	c, program, err := s.rerun("branch", typed)
	switch {
	case err != nil:
		return nil, "", err
	case s.Rec.Header().Capture:
		return nil, "", errors.New("only a game of our own server can be played on, and this is a capture of another server")
	}
	output = s.FreeName("branch", ".rwd")
	// A game that nobody can win would never end.
	limit := strconv.FormatInt(int64(s.End()+max(s.End()-s.Now(), s.End()/2, 100)), 10)
	c = append(c, "--at", s.stepArgument(), "--limit", limit, "-o", output)
	if len(program) == 0 {
		return append(c, "--others", "bot", "--clock", "lockstep", "-p", "0"), output, nil
	}
	if s.SelectedPlayer() != game.Nobody {
		c = append(c, s.playerFlag()...)
	}
	return slices.Concat(c, Command{"--"}, program), output, nil
}

// FreeName returns a path that no file has, for something made from the moment shown. It lies
// beside the recording, or else in the working folder.
func (s *Session) FreeName(what, ending string) string {
	stem := strings.TrimSuffix(s.Path, filepath.Ext(s.Path))
	if s.Path == "" {
		stem, _ = filepath.Abs(s.Rec.Game().Info().Name) // It fails only if the working folder is gone.
	}
	stem = fmt.Sprintf("%s-%s-%d", stem, what, int64(s.Now()))
	for n, path := 2, stem+ending; ; n, path = n+1, fmt.Sprintf("%s-%d%s", stem, n, ending) {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
}

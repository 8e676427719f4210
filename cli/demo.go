package cli

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/demo"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
)

func init() { register(groupPlay, program.newDemoCommand) }

func (p program) newDemoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo [GAME]",
		Short: "Have bots play a game now; record, verify and explain it",
		Long: `Demo has the built-in bots play a whole game in this process, Zappy unless
another is named. It records the game, proves that it replays exactly, says
why the losing team lost, and explains one thing that went wrong. Where there is
a display, it opens the window at that moment.`,
		Example:   "  rewind demo\n  rewind demo rails --seed 7 -o rails.rwd --no-gui",
		Args:      needsUpTo(1),
		ValidArgs: p.catalog.Names(),
	}
	seed := cmd.Flags().Uint64("seed", 0, "the `NUMBER` that fixes the game (default: a random one)")
	output := cmd.Flags().StringP("output", "o", "", "record to this new `FILE` (default: GAME-demo-SEED.rwd)")
	noGUI := cmd.Flags().Bool("no-gui", false, "do not open the window")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		g, err := p.catalog.Find(append(args, p.catalog.Default())[0])
		if err != nil {
			return err
		}
		if !cmd.Flags().Changed("seed") {
			*seed = 1 + rand.Uint64N(99_999)
		}
		played, err := demo.Play(cmd.Context(), g, *seed)
		if err != nil {
			return err
		}
		path, err := saveDemo(played.Journal, *output, fmt.Sprintf("%s-demo-%d", g.Info().Name, *seed))
		if err != nil {
			return err
		}
		if err := p.presentDemo(cmd, path, played.Failure); err != nil || *noGUI {
			return err
		}
		if err := process.StartWindow(windowArgs(path, played.Failure)...); err != nil {
			warnf(cmd, "cannot open the window: %v", err)
		}
		return nil
	}
	return cmd
}

// saveDemo writes a new file at path or, if that is "", under the first free name that starts with stem.
func saveDemo(journal []byte, path, stem string) (string, error) {
	name := path
	if path == "" {
		name = stem + ".rwd"
	}
	for n := 2; ; n++ {
		f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		switch {
		case err == nil:
			_, err = f.Write(journal)
			return name, errors.Join(err, f.Close())
		case !errors.Is(err, os.ErrExist):
			return "", fmt.Errorf("cannot save the recording (-o names another place): %w", err)
		case path != "":
			return "", fmt.Errorf("%s exists, and a recording never overwrites a file: choose another name", path)
		}
		name = fmt.Sprintf("%s-%d.rwd", stem, n)
	}
}

// presentDemo reads the saved file back, so that what it prints describes that file.
func (p program) presentDemo(cmd *cobra.Command, path string, failure *report.Case) error {
	rec, err := p.openRecording(cmd, path)
	if err != nil {
		return err
	}
	defer rec.Close()
	info, err := report.Summarize(rec, path)
	if err != nil {
		return err
	}
	proof, err := report.Verify(cmd.Context(), rec)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "Bots played a game of %s, recorded in %s.\n\n", info.Game, safetext.Line(path))
	info.Print(out)
	fmt.Fprintln(out)
	if proof.Print(out); !proof.OK {
		return errFound
	}
	if err := suggest(out, path, failure); err != nil {
		return err
	}
	diagnosis, err := inspect.Diagnose(cmd.Context(), rec, nil)
	for _, team := range diagnosis.Teams {
		if !team.Won {
			fmt.Fprintln(out)
			report.PrintStanding(out, rec, team, diagnosis.Habits)
		}
	}
	if failure != nil {
		fmt.Fprint(out, "\nOne thing that went wrong, and why:\n\n")
		report.PrintCase(out, rec, *failure)
	}
	return err
}

func windowArgs(path string, failure *report.Case) []string {
	if failure == nil {
		return []string{notAFlag(path)}
	}
	return []string{notAFlag(path), "--failure", strconv.FormatInt(failure.Step, 10)}
}

// suggest prints the commands to try next, naming this program as the user did.
func suggest(out io.Writer, path string, failure *report.Case) error {
	fmt.Fprint(out, "\nCommands to try on it:\n\n")
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	try := func(command, flags, purpose string) {
		fmt.Fprintf(table, "  %s %s %s%s\t# %s\n", shellWord(os.Args[0]), command, shellWord(notAFlag(path)), flags, purpose)
	}
	if failure == nil {
		try("log", "", "what happened")
		try("view", "", "watch it, and scrub")
	} else {
		step := failure.CauseStep
		try("why", "", "why the game was lost, and each failure")
		try("diff", fmt.Sprintf(" --from step:%d --to step:%d", max(step-1, 0), step), "what that step changed")
		if len(failure.Culprits) > 0 {
			try("log", fmt.Sprintf(" --player %d", failure.Culprits[0]), "all that the culprit did")
		}
		try("view", fmt.Sprintf(" --at step:%d", step), "watch it, and scrub")
	}
	try("debug", "", "step forwards and backwards")
	return table.Flush()
}

func notAFlag(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

var plainWord = regexp.MustCompile(`^[\w./+:,@-]+$`)

// shellWord returns a word as it must be typed in a shell.
func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(safetext.Line(word), "'", `'\''`) + "'"
}

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
)

func init() { register(groupJudge, program.newGradeCommand) }

type gradeFlags struct {
	game  game.Game // Nil if no game can be graded.
	suite grade.Suite
	grade.Options
	report.TerminalOptions
	addresses, waived []string
	extra             string
	asJSON            *bool
}

func (p program) newGradeCommand() *cobra.Command {
	f := &gradeFlags{suite: grade.Suite{Title: "game", ProgramName: "the game's server"}}
	for _, g := range p.catalog {
		if gradable, ok := g.(grade.Gradable); ok {
			f.game, f.suite = g, gradable.GradingSuite()
			break
		}
	}
	var scenarios strings.Builder
	for _, sc := range f.suite.Scenarios {
		fmt.Fprintf(&scenarios, "\n  %-13s %s", sc.Name, sc.About)
	}
	cmd := &cobra.Command{
		Use:   "grade PATH...",
		Short: "Start " + f.suite.Title + " servers, drive them through scenarios, and judge them rule by rule",
		Long: `Grade starts each server with the standard flags on a free port, in a copy of its
folder, and tries each rule in short experiments. A rule fails only if a new process
shows the fault again. A PATH is a program, or a folder that holds ` + f.suite.ProgramName + `.
The output folder gets report.html, marks.csv, junit.xml, report.json and the
recordings. It exits 1 if a rule fails on any server, or if a server does not start.

The programs run with your own rights. Grade is no sandbox.

Scenarios:` + scenarios.String(),
		Example: `  rewind grade class/*/ -o marks
  rewind grade ./zappy_server --only eject
  rewind grade --server localhost:4242`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.Dir, "output", "o", "", "put the reports and recordings in this `FOLDER` (default: grade-DATE-TIME)")
	flags.StringArrayVar(&f.addresses, "server", nil, "grade the server that is running at `HOST:PORT`, whose game this ends; may be repeated")
	flags.StringSliceVar(&f.Only, "only", nil, "run only this `SCENARIO`; may be repeated")
	flags.StringVar(&f.extra, "flags", "", "give each program these `WORDS` after the standard flags")
	flags.IntVarP(&f.Jobs, "jobs", "j", 0, "run up to `N` server processes at once (default: twelve for each core, and at least 24)")
	flags.IntVar(&f.Subject, "subject", 0, "judge by the subject of this `YEAR` (default: the newest)")
	flags.StringSliceVar(&f.waived, "waive", nil, waiveHelp)
	flags.BoolVar(&f.Strict, "strict", false, "also exit 1 if a rule differs from the reference server, and show that evidence")
	flags.BoolVar(&f.All, "all", false, "show every finding, and how many cases each rule had")
	f.asJSON = addJSONFlag(cmd)
	return cmd
}

// parse checks the arguments first, because grading takes minutes.
func (f *gradeFlags) parse(paths []string) (err error) {
	f.Dir = cmp.Or(f.Dir, time.Now().Format("grade-20060102-150405"))
	rules, err := f.suite.Rules(f.Subject)
	if err != nil {
		return fmt.Errorf("--subject: %w", err)
	}
	switch unknown := report.Waive(&inspect.Judgement{Rules: rules}, f.waived, report.ReferenceBugs(f.game)); {
	case len(paths)+len(f.addresses) == 0:
		return errors.New("grade needs the PATH of a server, or --server HOST:PORT")
	case len(unknown) > 0:
		return fmt.Errorf("--waive: there is no rule %q; docs/%s-rules.md lists them", unknown[0], f.game.Info().Name)
	case f.Jobs < 0:
		return errors.New("--jobs cannot be negative")
	case strings.TrimSpace(f.extra) != "":
		f.Flags, err = process.Split(f.extra)
	}
	return err
}

func (f *gradeFlags) run(cmd *cobra.Command, paths []string) error {
	if f.game == nil {
		return errors.New("no game in this program can be graded: none of them has grading scenarios")
	}
	if err := f.parse(paths); err != nil {
		return usageError(cmd, err)
	}
	targets, err := grade.Targets(f.suite.ProgramName, paths, f.addresses)
	if err != nil {
		return err
	}
	defer process.Guard()()
	bar := progressbar.NewOptions(1,
		progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription("grading"),
		progressbar.OptionSetPredictTime(false), progressbar.OptionClearOnFinish())
	f.Progress = func(done, total int) {
		bar.ChangeMax(total)
		_ = bar.Set(done) // Grading goes on even if the bar cannot be drawn.
	}
	servers, err := grade.Run(cmd.Context(), f.suite, targets, f.Options)
	_ = bar.Finish()
	if err != nil {
		return err
	}
	for i := range servers {
		servers[i].Waive(f.waived, report.ReferenceBugs(f.game))
	}
	// The files come first: printing ends the program if its reader has gone, as in "grade | head".
	if err := errors.Join(f.save(servers), f.print(cmd.OutOrStdout(), servers)); err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "The evidence is in", safetext.Line(filepath.Join(f.Dir, "report.html")))
	if slices.ContainsFunc(servers, func(s report.Server) bool { return s.Broken(f.Strict) }) {
		return errFound
	}
	return nil
}

func (f *gradeFlags) print(out io.Writer, servers []report.Server) error {
	if *f.asJSON {
		return report.JSON(out, servers)
	}
	f.Color = term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == ""
	return report.Terminal(out, servers, f.TerminalOptions)
}

func (f *gradeFlags) save(servers []report.Server) error {
	save := func(name string, write func(io.Writer) error) error {
		return replaceFile(filepath.Join(f.Dir, name), write)
	}
	return errors.Join(
		save("report.html", func(out io.Writer) error { return report.HTML(out, f.suite.Title+" servers", servers) }),
		save("marks.csv", func(out io.Writer) error { return report.CSV(out, servers) }),
		save("junit.xml", func(out io.Writer) error { return report.JUnit(out, servers, f.Strict) }),
		save("report.json", func(out io.Writer) error { return report.JSON(out, servers) }),
	)
}

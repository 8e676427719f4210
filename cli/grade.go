package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/rewind/internal/course"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/match"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/viewer"
)

func init() { register(groupJudge, program.newGradeCommand) }

type gradeFlags struct {
	games []course.Game
	course.Options
	report.TerminalOptions
	addresses, waived             []string
	extra, game, courseFile, init string
	shard                         match.Shard
	csvStyle                      func() report.CSVStyle
	noSandbox, join               bool
	asJSON                        *bool
}

func (p program) newGradeCommand() *cobra.Command {
	f := &gradeFlags{games: course.Games(p.catalog)}
	f.Tools = course.Tools{Play: match.PlayOne, Picture: viewer.StepPNG}
	first := grade.Suite{ProgramName: "the game's server"}
	var scenarios strings.Builder
	for i, g := range f.games {
		if i == 0 {
			first = g.Suite
		}
		fmt.Fprintf(&scenarios, "\n\nScenarios of --game %s:", g.Info().Name)
		for _, sc := range g.Suite.Scenarios {
			fmt.Fprintf(&scenarios, "\n  %-13s %s", sc.Name, sc.About)
		}
	}
	cmd := &cobra.Command{
		Use:   "grade PATH...",
		Short: "Test students' programs rule by rule, or mark a whole class",
		Long: `Grade starts each server with the standard flags on a free port, in a copy of its
folder, and tries each rule in short experiments. With --game gamma, it gives the
program scripts and keys instead. A PATH is a program, or a folder that holds ` + first.ProgramName + `,
or a zip or tar file of such a folder. These programs run with your own rights, unless
you add --sandbox.

With --course, each PATH is a student's source. Grade builds it in a sandbox, tests
each of its programs, and gives points. Write a course file with --init.

The output folder gets report.html, marks.csv, junit.xml and report.json, and a folder
with a page and the recordings of each student. If a run is stopped, the same command
goes on with it. It exits 1 if a rule fails, or if a program could not be graded.` + scenarios.String(),
		Example: `  rewind grade class/*/ -o marks
  rewind grade ./zappy_server --only eject
  rewind grade --server localhost:4242
  rewind grade --init zappy.toml
  rewind grade --course zappy.toml class/* -o marks
  rewind grade --course zappy.toml --join shard-1 shard-2 -o marks`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.Dir, "output", "o", "", "put the reports and recordings in this `FOLDER` (default: grade-DATE-TIME)")
	flags.StringVar(&f.game, "game", "", "test programs for this `GAME` (default: that of the course file, or the first one above)")
	flags.StringVar(&f.courseFile, "course", "", "build, test and give points as this `FILE` says")
	flags.StringVar(&f.init, "init", "", "write a course `FILE` with comments, and do nothing else")
	flags.BoolVar(&f.Sandbox, "sandbox", false, "run every program in a sandbox, as --course does")
	flags.BoolVar(&f.noSandbox, "no-sandbox", false, "run builds and programs with your own rights, even with --course")
	flags.Var(&f.shard, "shard", "test only every Nth submission, from the Kth")
	flags.BoolVar(&f.join, "join", false, "test nothing: each PATH is the output folder of a shard, and their results become one report")
	flags.BoolVar(&f.Again, "again", false, "test every program again, even if the output folder has its result")
	flags.StringArrayVar(&f.addresses, "server", nil, "grade the server that is running at `HOST:PORT`, whose game this ends; may be repeated")
	flags.StringSliceVar(&f.Only, "only", nil, "run only this `SCENARIO`; may be repeated")
	flags.StringVar(&f.extra, "flags", "", "give each server these `WORDS` after the standard flags")
	flags.IntVarP(&f.Jobs, "jobs", "j", 0, "run up to `N` server processes at once (default: 24 for each core, and at least 48)")
	flags.IntVar(&f.Subject, "subject", 0, subjectHelp)
	flags.StringSliceVar(&f.waived, "waive", nil, waiveHelp)
	flags.BoolVar(&f.Strict, "strict", false, "also exit 1 if a rule differs from the reference server, and show that evidence")
	flags.BoolVar(&f.All, "all", false, "show every finding, and how many cases each rule had")
	f.asJSON, f.csvStyle = addJSONFlag(cmd), addFrenchCSVFlag(cmd, report.MarkedCSV)
	return cmd
}

// parse checks the arguments first, because grading takes minutes.
func (f *gradeFlags) parse(c *course.Course, paths []string) (err error) {
	if err := c.Waive(f.waived); err != nil {
		return fmt.Errorf("--waive: %w", err)
	}
	switch {
	case f.join && (len(paths) == 0 || len(f.addresses) > 0 || f.shard.Of > 0):
		return errors.New("--join needs the output folders of the shards, and takes no --server or --shard")
	case len(paths)+len(f.addresses) == 0 && c.HasFile():
		return errors.New("grade needs the PATH of each submission; to mark saved results again without them, use --join FOLDER -o FOLDER")
	case len(paths)+len(f.addresses) == 0:
		return errors.New("grade needs the PATH of a server, or --server HOST:PORT")
	case len(f.addresses) > 0 && c.HasFile():
		return errors.New("--course builds and starts the programs itself, so it takes no --server")
	case f.Sandbox && f.noSandbox:
		return errors.New("--sandbox and --no-sandbox cannot go together")
	case f.Jobs < 0:
		return errors.New("--jobs cannot be negative")
	case strings.TrimSpace(f.extra) != "":
		f.Flags, err = process.Split(f.extra)
	}
	f.Dir = cmp.Or(f.Dir, time.Now().Format("grade-20060102-150405"))
	f.Sandbox = f.Sandbox || c.HasFile() && !f.noSandbox
	return err
}

func (f *gradeFlags) course() (c *course.Course, err error) {
	var file course.File
	if f.courseFile != "" {
		if file, err = course.ReadFile(f.courseFile); err != nil {
			return nil, err
		}
	}
	file.Set(f.game, f.Subject)
	return course.New(file, f.games)
}

func (f *gradeFlags) run(cmd *cobra.Command, paths []string) error {
	c, err := f.course()
	if err != nil {
		return err
	}
	if f.init != "" {
		return f.writeExample(cmd, c, paths)
	}
	if err := f.parse(c, paths); err != nil {
		return usageError(cmd, err)
	}
	f.Log = cmd.ErrOrStderr()
	var folders []string
	if f.join {
		folders, err = course.Join(cmd.Context(), f.Dir, paths)
	} else {
		folders, err = f.test(cmd.Context(), c, paths)
	}
	if err != nil {
		return f.stopped(cmd.Context(), c, folders, err)
	}
	students, lacking, err := c.Results(f.Dir, folders)
	if err != nil {
		return err
	} else if len(lacking) > 0 {
		return fmt.Errorf("%s lacks the result of a program that this course marks; test that submission first", filepath.Join(f.Dir, lacking[0]))
	}
	// The files come first: printing ends the program if its reader has gone, as in "grade | head".
	if err := errors.Join(f.save(c, students), f.print(cmd.OutOrStdout(), c, students)); err != nil {
		return err
	}
	fmt.Fprintln(f.Log, "The evidence is in", safetext.Line(filepath.Join(f.Dir, course.ClassPage)))
	for _, s := range students {
		if slices.ContainsFunc(s.Parts, func(p report.Part) bool { return p.Broken(f.Strict) }) {
			return errFound
		}
	}
	return nil
}

func (f *gradeFlags) writeExample(cmd *cobra.Command, c *course.Course, paths []string) error {
	if len(paths) > 0 || f.courseFile != "" {
		return usageError(cmd, errors.New("--init only writes a file; grade the class afterwards with --course"))
	}
	if f.init == "-" {
		return c.WriteExample(cmd.OutOrStdout())
	}
	if _, err := os.Lstat(f.init); err == nil {
		return fmt.Errorf("%s exists already, and --init replaces no file", f.init)
	}
	if err := report.WriteFile(f.init, c.WriteExample); err != nil {
		return err
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Read it, change it for your course, and give it to --course.\n", safetext.Line(f.init))
	return err
}

// test tests this shard's submissions. It returns their folders, even if the run was stopped.
func (f *gradeFlags) test(ctx context.Context, c *course.Course, paths []string) (folders []string, err error) {
	all, err := grade.Targets(c.Game.Suite.ProgramName, paths, f.addresses)
	if err != nil {
		return nil, err
	}
	var targets []grade.Target
	var names []string
	for i, target := range all {
		if names = append(names, target.Name); f.shard.Of == 0 || i%f.shard.Of == f.shard.Index-1 {
			targets, folders = append(targets, target), append(folders, target.Folder)
		} else {
			f.Others = append(f.Others, target.Source)
		}
	}
	for _, warning := range c.Strangers(names) {
		fmt.Fprintln(f.Log, "warning:", safetext.Line(warning.Error()))
	}
	defer process.Guard()()
	return folders, c.Test(ctx, targets, f.Options)
}

// stopped writes the reports of the students who are finished, if a signal has ended the run.
func (f *gradeFlags) stopped(ctx context.Context, c *course.Course, folders []string, cause error) error {
	if ctx.Err() == nil || len(folders) == 0 {
		return cause
	}
	students, _, err := c.Results(f.Dir, folders)
	if len(students) > 0 {
		err = f.save(c, students)
	}
	fmt.Fprintf(f.Log, "Finished so far: %d of %d. To go on, run the same command with -o %s\n", len(students), len(folders), safetext.Word(f.Dir))
	return errors.Join(cause, err)
}

func (f *gradeFlags) save(c *course.Course, students []report.Student) error {
	return errors.Join(os.MkdirAll(f.Dir, 0o750), c.WriteReports(f.Dir, students, f.csvStyle(), f.Strict))
}

func (f *gradeFlags) print(out io.Writer, c *course.Course, students []report.Student) error {
	rows := course.Rows(f.Dir, students)
	if *f.asJSON {
		return report.JSON(out, rows)
	}
	f.Color = term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == ""
	if !c.HasFile() || f.All {
		if err := report.Terminal(out, rows, f.TerminalOptions); err != nil || !c.HasFile() {
			return err
		}
		fmt.Fprintln(out)
	}
	return report.Marks(out, students)
}

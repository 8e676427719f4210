package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/replay"
)

func init() { register(groupJudge, program.newCheckCommand) }

const waiveHelp = "set this `RULE` aside, or the findings marked with this bug of the reference server (" + report.AllBugs + " for all); may be repeated"

const subjectHelp = "judge by the subject of this `YEAR` (default: the newest)"

type checkFlags struct {
	program
	inspect.CheckOptions
	report.TerminalOptions
	waived   []string
	outputs  []string
	asJSON   *bool
	csvStyle func() report.CSVStyle
	spool    report.Spool
}

func (p program) newCheckCommand() *cobra.Command {
	flags := checkFlags{program: p}
	cmd := &cobra.Command{
		Use:   "check FILE...",
		Short: "Judge a server by its traffic, rule by rule",
		Long: `Check follows a journal, capture, transcript or plain GUI log with a model of
the world, and gives each rule of the protocol a verdict: pass, fail (a rule of
the specification is broken), differs (the server is unlike the reference, which
is allowed) or untested (the traffic does not decide). Each file is judged alone.

It exits 1 if a rule fails or, with --strict, differs.`,
		Example: `  rewind check tap.rwd
  rewind check --clients tap.rwd
  rewind check class/*.tsv --waive gui-hash -o class.html -o marks.csv`,
		Args: needsUpTo(1<<30, "FILE"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args) },
	}
	cmd.Flags().BoolVar(&flags.Strict, "strict", false, "also exit 1 if a rule differs from the reference server, and show that evidence")
	cmd.Flags().BoolVar(&flags.Clients, "clients", false, "judge the clients instead of the server")
	cmd.Flags().IntVar(&flags.Subject, "subject", 0, subjectHelp)
	cmd.Flags().BoolVar(&flags.All, "all", false, "show every finding, and how many cases each rule had")
	cmd.Flags().StringSliceVar(&flags.waived, "waive", nil, waiveHelp)
	cmd.Flags().StringArrayVarP(&flags.outputs, "output", "o", nil, "also write a report to `FILE`: .html, .csv, .xml (JUnit) or .json; may be repeated")
	flags.asJSON, flags.csvStyle = addJSONFlag(cmd), addFrenchCSVFlag(cmd, report.MarkedCSV)
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, paths []string) error {
	for _, path := range f.outputs {
		if f.format(path) == nil {
			return usageError(cmd, fmt.Errorf("-o %s: a report's name ends in .html, .csv, .xml or .json", path))
		}
	}
	defer f.spool.Close()
	var servers []report.Server
	var failures []error
	broken := false
	for _, path := range paths {
		sessions, err := f.judge(cmd, path)
		if err != nil && (len(paths) == 1 || cmd.Context().Err() != nil) {
			return err
		}
		if err != nil {
			warnf(cmd, "%v", err)
			failures = append(failures, err)
			continue
		}
		for _, s := range sessions {
			if unknown := report.Waive(&s.Judgement, f.waived, report.ReferenceBugs(f.catalog...)); len(unknown) > 0 {
				return fmt.Errorf("--waive: there is no rule %q; \"rewind check --all\" lists them", unknown[0])
			}
			servers, broken = append(servers, s), broken || s.Broken(f.Strict)
		}
	}
	switch err := f.write(cmd, servers); {
	case err != nil:
		return err
	case len(failures) > 0:
		return fmt.Errorf("%d of the %d files could not be judged", len(failures), len(paths))
	case broken:
		return errFound
	}
	return nil
}

// judge judges each session of a file alone.
func (f *checkFlags) judge(cmd *cobra.Command, path string) (sessions []report.Server, err error) {
	err = f.eachSession(cmd, path, func(rec *replay.Recording, name string) error {
		options := f.CheckOptions
		if !f.All {
			options.Most = report.HeldFindings
		}
		if f.wantsJSON() {
			options.Overflow = f.spool.For(name)
		}
		judgement, err := inspect.Check(cmd.Context(), rec, options)
		if err == nil && f.Clients {
			err = remarkOnHabits(cmd.Context(), rec, &judgement)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		report.Locate(judgement, name)
		sessions = append(sessions, report.Server{Name: name, Graded: true, Judgement: judgement})
		return nil
	})
	return sessions, err
}

func (f *checkFlags) write(cmd *cobra.Command, servers []report.Server) error {
	for _, path := range f.outputs {
		if err := replaceFile(path, func(out io.Writer) error { return f.format(path)(out, servers) }); err != nil {
			return err
		}
	}
	out := cmd.OutOrStdout()
	if *f.asJSON {
		return f.spool.CheckJSON(out, servers)
	}
	file, _ := out.(*os.File)
	f.Color = file != nil && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == ""
	return report.Terminal(out, servers, f.TerminalOptions)
}

func (f *checkFlags) format(path string) func(io.Writer, []report.Server) error {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".html", ".htm":
		return func(out io.Writer, servers []report.Server) error {
			return report.HTML(out, "Protocol compliance", servers)
		}
	case ".xml":
		return func(out io.Writer, servers []report.Server) error { return report.JUnit(out, servers, f.Strict) }
	case ".csv":
		return func(out io.Writer, servers []report.Server) error { return report.CSV(out, servers, f.csvStyle()) }
	case ".json":
		return f.spool.CheckJSON
	}
	return nil
}

func (f *checkFlags) wantsJSON() bool {
	return *f.asJSON || slices.ContainsFunc(f.outputs, func(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") })
}

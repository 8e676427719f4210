// Package cli holds the commands of the rewind program. They only read flags
// and print; the work is done by the packages that they call.
//
// Results go to standard output, and progress and warnings to standard error.
// A command exits 0 if nothing is wrong, 1 if it found something, and 2 if it
// could not run.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/rewind/game"
	"example.com/rewind/internal/cmdline"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/version"
)

// A group is a heading in the help.
type group string

const (
	groupPlay  group = "Play"
	groupBring group = "Bring in"
	groupLook  group = "Look"
	groupDebug group = "Debug"
	groupJudge group = "Judge"
	groupTake  group = "Take out"
)

// errFound ends a command with exit code 1, once it has printed what it found.
var errFound = errors.New("found something")

// exitClosedPipe is what a shell reports for a program that SIGPIPE has ended.
const exitClosedPipe = 128 + int(syscall.SIGPIPE)

// A program is the set of commands for one catalog of games.
type program struct{ catalog game.Catalog }

var commands = map[group][]func(program) *cobra.Command{}

// register adds a command to the program. Each command's file calls it from init.
func register(g group, command func(program) *cobra.Command) {
	commands[g] = append(commands[g], command)
}

// root returns the command that holds all the others.
func (p program) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "rewind",
		Short: "Record network games, and replay them forwards and backwards",
		Long: `Rewind records network games so that they replay exactly, forwards and
backwards, and explains what happened in them.

A FILE is a recording (.rwd), a transcript, a packet capture or a log;
"rewind import --help" lists the formats.
A MOMENT is a time such as 4312, step:90210, start or end.
The exit code is 0 if nothing is wrong, 1 if the command found something
(a difference, a broken rule), and 2 if it could not run.`,
		Example:           "  rewind demo\n  rewind why game.rwd",
		Version:           version.String(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		DisableAutoGenTag: true,
	}
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.SetFlagErrorFunc(usageError)
	for _, g := range []group{groupPlay, groupBring, groupLook, groupDebug, groupJudge, groupTake} {
		root.AddGroup(&cobra.Group{ID: string(g), Title: string(g) + ":"})
		for _, build := range commands[g] {
			cmd := build(p)
			cmd.GroupID = string(g)
			addServerPortFlag(cmd)
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(p.newManualCommand())
	useDecimal(root)
	return root
}

// useDecimal makes the integer flags of a command and of its subcommands decimal.
func useDecimal(cmd *cobra.Command) {
	cmdline.UseDecimal(cmd.Flags())
	cmdline.UseDecimal(cmd.PersistentFlags())
	for _, sub := range cmd.Commands() {
		useDecimal(sub)
	}
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nsee '%s --help'", err, cmd.CommandPath())
}

// Main runs one command on the games of the catalog, and returns its exit code.
// The arguments are those that follow the program's name.
//
// The first SIGINT, SIGTERM or SIGHUP asks the command to finish its files and stop. A
// second SIGINT or SIGTERM ends the process at once. If the reader of its output has
// gone, a command still writes its files, and the exit code is 141.
func Main(catalog game.Catalog, args []string) int {
	if window := process.OwnWindow(); window != nil && len(args) > 0 && args[0] == process.WindowCommand {
		return window(catalog, args[1:])
	}
	ctx, release := process.UntilStopped(context.Background())
	defer release()
	root := program{catalog}.root()
	renameProgram(root, catalog)
	root.SetArgs(args)
	out := process.NewOutput(ctx, os.Stdout)
	if !term.IsTerminal(int(os.Stdout.Fd())) {
		root.SetOut(out)
	}
	err := root.ExecuteContext(ctx)
	if err == nil || errors.Is(err, errFound) || errors.Is(err, context.Canceled) {
		err = cmp.Or(out.Err(), err)
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFound):
		return 1
	case isClosedPipe(err):
		return exitClosedPipe
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, root.Name()+": interrupted")
	default:
		fmt.Fprintln(os.Stderr, root.Name()+":", safetext.Lines(withProgramName(root, err.Error())))
	}
	return 2
}

// isClosedPipe reports whether err says only that nobody reads standard output any more.
func isClosedPipe(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return !slices.ContainsFunc(joined.Unwrap(), func(err error) bool { return !isClosedPipe(err) })
	}
	pathErr, ok := errors.AsType[*os.PathError](err)
	return ok && pathErr.Path == os.Stdout.Name() && errors.Is(pathErr, syscall.EPIPE)
}

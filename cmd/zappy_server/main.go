// Command zappy_server is a drop-in for Epitech's Zappy server that records its game.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/games/zappy/rules"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/version"
)

const (
	name        = "zappy_server"
	exitFailure = 84
	lowestPort  = 1024
	highestPort = 65535
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	var opts host.Options
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	opts.Declare(flags, "0.0.0.0")
	switch {
	case slices.Contains(args, "--help") || slices.Contains(args, "-help"):
		printUsage(flags)
		return 0
	case slices.Contains(args, "--version"):
		fmt.Println(name, version.String())
		return 0
	case len(args) == 0 || args[0] == "help" || slices.Contains(args, "-h"):
		printUsage(flags)
		return exitFailure
	}
	if err := parse(&opts, flags, args); err != nil {
		printUsage(flags)
		return fail(err)
	}
	ctx, release := process.UntilStopped(context.Background())
	defer release()
	if err := host.Serve(ctx, opts, host.Streams{Name: name, In: os.Stdin, Out: os.Stdout, Err: os.Stderr}); err != nil {
		return fail(err)
	}
	return 0
}

func parse(opts *host.Options, flags *pflag.FlagSet, args []string) error {
	switch err := opts.Parse(zappy.Game{}, args); {
	case err != nil:
		return err
	case !flags.Changed("port"):
		return errors.New("the flag -p is missing; -p 0 picks a free port")
	case opts.Port != 0 && (opts.Port < lowestPort || opts.Port > highestPort):
		return &rules.RangeError{Flag: "-p", Low: lowestPort, High: highestPort}
	}
	return nil
}

func printUsage(flags *pflag.FlagSet) {
	fmt.Printf("USAGE: ./%s -p port -x width -y height -n name1 name2 ... -c clientsNb -f freq\n\n"+
		"The game:\n%s\nThe server:\n%s\nType /help at the running server for its console.\n",
		name, host.GameUsage(zappy.Game{}), flags.FlagUsages())
}

func fail(err error) int {
	fmt.Fprintf(os.Stderr, "%s: %s\n", name, safetext.Lines(err.Error()))
	return exitFailure
}

package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/feed"
	"example.com/rewind/replay"
)

func addNoProbeFlag(cmd *cobra.Command, off *bool) {
	cmd.Flags().BoolVar(off, "no-probe", false, "do not load the probe that makes Python programs repeat and tells which line sent each command")
}

// needsFileAndCommand accepts a file, and then perhaps -- and a command. In "-- FILE", the
// dashes only say that the file's name is no flag.
func needsFileAndCommand(cmd *cobra.Command, args []string) error {
	if dash := cmd.ArgsLenAtDash(); dash > 0 {
		args = args[:dash]
	}
	return needs("FILE")(cmd, args)
}

// rerunFlags are those of the commands that run a program through its past.
type rerunFlags struct {
	command feed.Command
	ignore  []string
}

func addRerunFlags(cmd *cobra.Command) *rerunFlags {
	f := new(rerunFlags)
	addNoProbeFlag(cmd, &f.command.NoProbe)
	cmd.Flags().DurationVar(&f.command.Wait, "wait", 20*time.Second, "give up when a COMMAND sends nothing for this `DURATION` in its past; 0 is never")
	cmd.Flags().StringSliceVar(&f.ignore, "ignore", nil, "do not compare `broadcast-text`, for a program that puts random ids or keys there")
	return f
}

// parse returns the command that follows the file in args, or nil.
func (f *rerunFlags) parse(cmd *cobra.Command, rec *replay.Recording, args []string) (command *feed.Command, ignoreBroadcastText bool, err error) {
	for _, what := range f.ignore {
		if what != "broadcast-text" {
			return nil, false, usageError(cmd, fmt.Errorf("--ignore knows only broadcast-text, not %.40q", what))
		} else if _, ok := rec.Game().(inspect.Broadcaster); !ok {
			return nil, false, fmt.Errorf("--ignore: %s has no broadcasts", rec.Header().Game)
		}
	}
	if f.command.Wait < 0 {
		return nil, false, usageError(cmd, errors.New("--wait cannot be negative"))
	}
	if f.command.Words = args[1:]; len(f.command.Words) == 0 {
		return nil, len(f.ignore) > 0, nil
	}
	if !strings.Contains(strings.Join(f.command.Words, " "), "{port}") && !cmd.Flags().Changed("port") {
		warnf(cmd, "the command has no {port}, so it must read $REWIND_PORT")
	}
	return &f.command, len(f.ignore) > 0, nil
}

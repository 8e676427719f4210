package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/profile"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

func init() { register(groupDebug, program.newProfileCommand) }

type profileResult struct {
	Turn  string            `json:"turn"`
	Teams []profile.Summary `json:"teams"`
}

func (p program) newProfileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "profile FILE",
		Short: "Tell where a team's game time went, by function and by command",
		Long: `Profile counts the time of the game, and not that of the processor. Each turn of
each player belongs to the command that was under way, or to none.

If match recorded a Python program, the time is also counted by function, beside
each player's thinking time and processor time.`,
		Example: `  rewind profile game.rwd --team red
  rewind profile game.rwd --to 5000 -o flame.html -o game.pprof`,
		Args: needs("FILE"),
	}
	var q profile.Query
	flags := cmd.Flags()
	players := addPlayersFlag(cmd, "only this player; you can repeat the flag")
	flags.StringVar(&q.Team, "team", "", "only the team with this `NAME`")
	rows := flags.IntP("rows", "n", 8, "show `N` rows of each table")
	outputs := flags.StringArrayP("output", "o", nil, "also write this `FILE`: a flame graph if it ends in .html, and pprof if it ends in .pprof, .prof or .pb.gz (repeatable)")
	span, asJSON := addSpanFlags(cmd), addJSONFlag(cmd)
	cmd.RunE = p.reading(func(cmd *cobra.Command, rec *replay.Recording, _ []string, out io.Writer) (err error) {
		if *rows < 1 {
			return usageError(cmd, errors.New("-n must be 1 or more"))
		}
		for _, path := range *outputs {
			if profileWriter(nil, path) == nil {
				return usageError(cmd, fmt.Errorf("-o: %s must end in .html, .pprof, .prof or .pb.gz", safetext.Line(path)))
			} else if err := report.CheckOutput(path); err != nil {
				return err
			}
		}
		q.Players = *players
		if q.From, q.To, err = span.steps(rec); err != nil {
			return err
		}
		result, err := profile.Build(cmd.Context(), rec, q)
		if err != nil {
			return err
		}
		for _, path := range *outputs {
			if err := report.WriteFile(path, profileWriter(result, path)); err != nil {
				return err
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "wrote", safetext.Line(path))
		}
		if *asJSON {
			return printJSON(out, profileResult{result.Turn, result.Teams()})
		}
		result.Print(out, *rows)
		return nil
	})
	return cmd
}

// profileWriter returns the function that writes a file of that name, or nil.
func profileWriter(p *profile.Profile, path string) func(io.Writer) error {
	switch name := strings.ToLower(path); {
	case strings.HasSuffix(name, ".html"):
		return p.WriteFlameGraph
	case strings.HasSuffix(name, ".pprof"), strings.HasSuffix(name, ".prof"), strings.HasSuffix(name, ".pb.gz"):
		return p.WritePprof
	}
	return nil
}

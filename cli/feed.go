package cli

import (
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/feed"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/report"
	"example.com/rewind/replay"
)

func init() { register(groupDebug, program.newFeedCommand) }

// addListenFlags adds -p and --bind. The function returned opens the port, and says so on out.
func addListenFlags(cmd *cobra.Command) func(rec *replay.Recording, out io.Writer) (net.Listener, error) {
	port := cmd.Flags().IntP("port", "p", 0, "listen on this `PORT`; 0 picks a free one (default: the game's usual port)")
	bind := cmd.Flags().String("bind", host.Loopback, "listen on this `ADDRESS`")
	return func(rec *replay.Recording, out io.Writer) (net.Listener, error) {
		if !cmd.Flags().Changed("port") {
			*port = rec.Game().Info().Port
		}
		listener, address, err := host.Listen(*bind, *port)
		if err == nil {
			fmt.Fprintln(out, "listening on", address)
		}
		return listener, err
	}
}

type feedResult struct {
	Same      bool            `json:"same"`
	Commands  int             `json:"commands"` // Those that came as recorded.
	Departure *feed.Departure `json:"departure,omitempty"`
}

func (p program) newFeedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "feed FILE --player N",
		Short: "Play the server's side of one connection to your own program",
		Long: `Feed tells your AI exactly what the recorded server told that player, and waits
for each of its commands for as long as it takes, so you can pause the AI in your
debugger. It stops at the first command that differs from the recording, shows
both, and exits 1.

Repeat --player for an AI that opens several connections. They are matched in
the order in which they were opened.`,
		Example: "  rewind feed game.rwd --player 4 -p 4242\n  python3 -m pdb my_ai.py -p 4242 -n red",
		Args:    needs("FILE"),
	}
	players := addPlayersFlag(cmd, "the player whose connection to play (repeatable)")
	to := addMomentFlag(cmd, "to", replay.End(), "stop at this moment")
	listen, asJSON := addListenFlags(cmd), addJSONFlag(cmd)
	cmd.RunE = p.reading(func(cmd *cobra.Command, rec *replay.Recording, _ []string, out io.Writer) error {
		if len(*players) == 0 {
			return usageError(cmd, errors.New("feed needs --player N"))
		}
		seats, err := report.Connections(cmd.Context(), rec, *players)
		if err != nil {
			return err
		}
		last, err := cursorAt(rec, *to)
		if err != nil {
			return err
		}
		announce := cmd.OutOrStdout()
		if *asJSON {
			announce = cmd.ErrOrStderr()
		}
		listener, err := listen(rec, announce)
		if err != nil {
			return err
		}
		defer listener.Close()
		session := feed.New(rec, seats, listener, cmd.ErrOrStderr())
		defer session.Close()
		if err := session.Run(cmd.Context(), last.At()); err != nil {
			return err
		}
		return reportFeed(out, session, *asJSON)
	})
	return cmd
}

func reportFeed(out io.Writer, session *feed.Session, asJSON bool) (err error) {
	var result feedResult
	for _, client := range session.Clients {
		if result.Commands += client.Matched; client.Departure != nil {
			result.Departure = client.Departure
		}
	}
	switch result.Same = result.Departure == nil; {
	case asJSON:
		err = printJSON(out, result)
	case result.Same:
		fmt.Fprintf(out, "the program did just as recorded: %s\n", report.Count(result.Commands, "command"))
	default:
		result.Departure.Print(out)
	}
	if err == nil && !result.Same {
		return errFound
	}
	return err
}

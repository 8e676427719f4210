package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"example.com/rewind/game"
	"example.com/rewind/internal/client"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

func init() { register(groupBring, program.newTapCommand) }

type tapFlags struct {
	port                             int
	server, bind, output, game, args string
	noSpectator                      bool
}

func (p program) newTapCommand() *cobra.Command {
	var f tapFlags
	cmd := &cobra.Command{
		Use:   "tap --server HOST:PORT",
		Short: "Record somebody else's server, through a proxy",
		Long: `Tap is a proxy between clients and somebody else's server. It passes every byte
on unchanged, and records both sides. Connect your clients to the tap's port. The
tap also joins as a spectator, so that the recording shows the world. It stops on
Ctrl-C, or when the server has stopped.`,
		Example: `  rewind tap -p 4243 --server localhost:4242 -o game.rwd
  rewind tap --game rails --server localhost:2000`,
		Args: needs(),
		RunE: func(cmd *cobra.Command, _ []string) error { return p.runTap(cmd, f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.server, "server", "", "the server's `HOST:PORT`")
	flags.IntVarP(&f.port, "port", "p", 0, "listen on this TCP `PORT` (default: a free one)")
	flags.StringVar(&f.bind, "bind", host.Loopback, "listen on this `ADDRESS`; 0.0.0.0 is every interface")
	flags.StringVarP(&f.output, "output", "o", "", "record to this new `FILE` (default: GAME-DATE-TIME.rwd)")
	flags.StringVar(&f.game, "game", p.catalog.Default(), "the `GAME` that the server hosts")
	flags.StringVar(&f.args, "args", "", "the `FLAGS` that the server was started with; check compares the game with them")
	flags.BoolVar(&f.noSpectator, "no-spectator", false, "do not join the server as a spectator")
	return cmd
}

func (p program) runTap(cmd *cobra.Command, f tapFlags) error {
	if _, _, err := net.SplitHostPort(f.server); err != nil {
		return usageError(cmd, fmt.Errorf("--server needs HOST:PORT, such as localhost:4242; found %q", f.server))
	}
	g, err := p.catalog.Find(f.game)
	if err != nil {
		return err
	}
	wire, err := g.Wire(nil)
	if err != nil {
		return err
	}
	listener, address, err := host.Listen(f.bind, f.port)
	if err != nil {
		return err
	}
	defer listener.Close()
	if isListener(f.server, listener) {
		return errors.New("--server is the tap's own address: give the tap another port with -p")
	}
	dialect, hangUp := checkServer(cmd.Context(), f.server, wire, listener)
	defer hangUp()
	warn := func(err error) { warnf(cmd, "%v", err) }
	header := record.Header{Game: f.game, Capture: true, Args: strings.Fields(f.args), Settings: dialect.Settings}
	writer, path, err := host.Create(f.output, header, warn)
	if err != nil {
		return err
	}
	out, ready := cmd.OutOrStdout(), false
	tap := server.Tap{Server: f.server, Capture: server.NewCapture(writer, dialect.Wire), Warn: warn, Ready: func() {
		ready = true
		fmt.Fprintf(out, "recording %s to %s\nlistening on %s\n", safetext.Line(f.server), safetext.Line(path), address)
	}}
	var named sync.Once
	tap.Dial = func(ctx context.Context) (net.Conn, error) {
		conn, err := client.Dial(ctx, f.server)
		if tcp, ok := conn.(*net.TCPConn); ok {
			conn = host.WatchDialect(g, tcp, func(name string) {
				named.Do(func() {
					warnf(cmd, "the server speaks the %s dialect; why, check and the window read it, but our bot does not", name)
				})
			})
		}
		return conn, err
	}
	if !f.noSpectator && dialect.Settings == nil {
		tap.Spectate = g.Info().Spectate
	}
	if err = tap.Serve(cmd.Context(), listener); err == nil {
		fmt.Fprintf(out, "finished %s; steps: %d\n", safetext.Line(path), writer.Steps())
	} else if !ready {
		os.Remove(path) // It holds nothing, and would be in the way of the next try.
	}
	return err
}

// checkServer finds out which wire the server speaks, in a game that has several. It sends
// nothing. Another wire than the usual one has no spectators, so the connection then
// stays open until hangUp, and closes the listener when the server has stopped.
func checkServer(ctx context.Context, address string, wire game.Wire, listener net.Listener) (dialect client.Dialect, hangUp func()) {
	usual := client.Dialect{Wire: wire}
	if _, several := wire.(client.Detector); !several {
		return usual, func() {}
	}
	socket, err := client.Dial(ctx, address)
	if err != nil {
		return usual, func() {} // The tap reports it when it connects.
	}
	if _, dialect = client.Detect(ctx, socket, wire); dialect.Settings == nil {
		socket.Close()
		return usual, func() {}
	}
	var reader sync.WaitGroup
	reader.Go(func() {
		_, _ = io.Copy(io.Discard, socket) // Any error means that the connection has ended.
		listener.Close()
	})
	return dialect, func() {
		socket.Close()
		reader.Wait()
	}
}

// isListener reports whether connecting to address would reach that listener.
func isListener(address string, listener net.Listener) bool {
	ours, _ := listener.Addr().(*net.TCPAddr)
	theirs, err := net.ResolveTCPAddr("tcp", address)
	if err != nil || theirs.Port != ours.Port {
		return false
	}
	local := theirs.IP == nil || theirs.IP.IsUnspecified() || theirs.IP.Equal(net.IPv6loopback) && ours.IP.String() == host.Loopback
	return local || theirs.IP.Equal(ours.IP) || theirs.IP.IsLoopback() && ours.IP.IsUnspecified()
}

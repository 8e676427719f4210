// Zappy_ai plays Zappy on any server, and takes the flags of Epitech's program
// of that name. It exits 84 on an error.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/internal/client"
	"example.com/rewind/internal/cmdline"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/version"
)

const exitError = 84

const usage = `USAGE: ./zappy_ai -p port -n name -h machine
	-p port      port number
	-n name      name of the team
	-h machine   name of the machine; localhost by default
	--solo       play one player, and never fork; a team needs six such processes
	--key KEY    the secret that the team signs its broadcasts with
	--seed N     fix the player's own choices; teammates need different seeds
	--version    print the version
`

func main() {
	ctx, release := process.UntilStopped(context.Background())
	code := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	release()
	os.Exit(code)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	visit, err := parse(args)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		fmt.Fprint(stdout, usage)
		return 0
	case errors.Is(err, errVersion):
		fmt.Fprintln(stdout, "zappy_ai", version.String())
		return 0
	case err != nil:
		fmt.Fprintf(stderr, "zappy_ai: %s\n%s", safetext.Line(err.Error()), usage)
		return exitError
	}
	visit.Refused = func(err error) {
		fmt.Fprintf(stderr, "zappy_ai: %s; trying again for %v\n", safetext.Line(err.Error()), client.RetryFor)
	}
	visit.Silent = func(err error) { fmt.Fprintln(stderr, "zappy_ai:", safetext.Line(err.Error())) }
	if err := visit.Play(ctx); err != nil {
		fmt.Fprintln(stderr, "zappy_ai:", safetext.Line(err.Error()))
		return exitError
	}
	return 0
}

var errVersion = errors.New("the version was asked for")

func parse(args []string) (client.Visit, error) {
	var o ai.Options
	fs := pflag.NewFlagSet("zappy_ai", pflag.ContinueOnError)
	port, host := fs.String("p", "", ""), fs.String("h", "localhost", "")
	solo, showVersion, help := fs.Bool("solo", false, ""), fs.Bool("version", false, ""), fs.Bool("help", false, "")
	fs.StringVar(&o.Name, "n", "", "")
	fs.StringVar(&o.Key, "key", "", "")
	fs.Uint64Var(&o.Seed, "seed", rand.Uint64(), "")
	if err := cmdline.Parse(fs, args); slices.Contains(args, "--help") && err != nil || *help {
		return client.Visit{}, pflag.ErrHelp
	} else if err != nil {
		return client.Visit{}, err
	}
	number, err := strconv.ParseUint(*port, 10, 16)
	switch {
	case *showVersion:
		return client.Visit{}, errVersion
	case *port == "":
		return client.Visit{}, errors.New("-p is missing")
	case err != nil || number == 0:
		return client.Visit{}, fmt.Errorf("-p must be from 1 to %d, not %q", math.MaxUint16, *port)
	case o.Name == "":
		return client.Visit{}, errors.New("-n is missing")
	}
	if *solo {
		o.Style = "solo"
	}
	return client.Visit{
		Game:    zappy.Game{},
		Wire:    game.Lines{MaxClient: wire.MaxClientLine, MaxServer: wire.MaxServerLine},
		Address: net.JoinHostPort(*host, *port),
		Options: o,
	}, nil
}

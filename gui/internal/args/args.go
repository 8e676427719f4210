// Package args reads the command lines of the two window programs.
package args

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"strconv"

	"github.com/spf13/pflag"

	"example.com/rewind/gui/internal/session"
	"example.com/rewind/internal/process"
	"example.com/rewind/replay"
)

// What a command line may ask for instead of a window.
var (
	ErrHelp    = errors.New("help was asked for")
	ErrVersion = errors.New("the version was asked for")
)

// Usage is rewind-gui's.
const Usage = `Usage: rewind-gui [FILE | HOST:PORT] [flags]

Shows a recording, a transcript, a spectator's log or a live server. With no
argument it offers to open a file, to connect, to play, or to run the demo.

  --at MOMENT      open a file at 4312, step:90210, start or end
  --failure STEP   open a file on the cause of the failure at that step
  --room NAME      look at that room, in a game that has rooms
  --game GAME      what the server hosts (default: by its port, else zappy)
  --play NAME      join the server as a player, instead of watching
  --theme THEME    dark or light (default: as last time)
  --size WxH       the window's size (default 1280x800)
  --scale TIMES    enlarge everything, as for a projector (0.5 to 4)
  --version        print the version
`

// ZappyUsage is zappy_gui's.
const ZappyUsage = `USAGE: ./zappy_gui -p port -h machine
	-p port      port number
	-h machine   name of the machine; localhost by default
	--theme T    dark or light; as last time by default
	--size WxH   size of the window; 1280x800 by default
	--scale N    enlarge everything N times, as for a projector
	--version    print the version
`

// A Request is what to show at the start.
type Request struct {
	File string
	Seat session.Seat // Its address is "" unless there is a server to join.

	At    string
	Cause bool // Go on from the failure at that moment to its cause.
	Room  string

	Theme         string // "dark", "light", or "" for the last one used.
	Width, Height int
	Scale         float64 // 0 leaves it to the desktop.
}

// Parse reads rewind-gui's arguments.
func Parse(args []string) (r Request, err error) {
	fs := pflag.NewFlagSet("rewind-gui", pflag.ContinueOnError)
	fs.SetOutput(io.Discard)
	fs.StringVar(&r.At, "at", "", "")
	fs.StringVar(&r.Room, "room", "", "")
	fs.StringVar(&r.Seat.Game, "game", "", "")
	fs.StringVar(&r.Seat.Player, "play", "", "")
	fs.StringVar(&r.Theme, "theme", "", "")
	fs.Float64Var(&r.Scale, "scale", 0, "")
	failure, size, version := fs.Uint64("failure", 0, ""), fs.String("size", "1280x800", ""), fs.Bool("version", false, "")
	switch err := fs.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		return r, ErrHelp
	case err != nil:
		return r, err
	case *version:
		return r, ErrVersion
	case fs.NArg() > 1:
		return r, fmt.Errorf("unexpected argument %q: the window shows one game at a time", fs.Arg(1))
	case process.IsAddress(fs.Arg(0)):
		r.Seat.Address = fs.Arg(0)
	default:
		r.File = fs.Arg(0)
	}
	if r.Cause = fs.Changed("failure"); r.Cause {
		r.At = "step:" + strconv.FormatUint(*failure, 10)
	}
	switch {
	case r.Seat.Address == "" && r.Seat != session.Seat{}:
		return r, errors.New("--game and --play need a server's HOST:PORT")
	case r.File == "" && r.At+r.Room != "":
		return r, errors.New("--at, --failure and --room need a FILE")
	case r.At != "":
		if _, err := replay.ParseMoment(r.At); err != nil {
			return r, err
		}
	}
	return r, r.settleLooks(*size)
}

// ParseZappy reads zappy_gui's arguments.
func ParseZappy(args []string) (r Request, err error) {
	fs := flag.NewFlagSet("zappy_gui", flag.ContinueOnError)
	fs.SetOutput(io.Discard)
	fs.StringVar(&r.Theme, "theme", "", "")
	fs.Float64Var(&r.Scale, "scale", 0, "")
	port, host := fs.String("p", "", ""), fs.String("h", "localhost", "")
	size, version := fs.String("size", "1280x800", ""), fs.Bool("version", false, "")
	err = fs.Parse(args)
	switch number, bad := strconv.ParseUint(*port, 10, 16); {
	case errors.Is(err, flag.ErrHelp) || fs.Arg(0) == "help":
		return r, ErrHelp
	case err != nil:
		return r, err
	case *version:
		return r, ErrVersion
	case fs.NArg() > 0:
		return r, fmt.Errorf("unexpected argument %q", fs.Arg(0))
	case *port == "":
		return r, errors.New("-p is missing")
	case bad != nil || number == 0:
		return r, fmt.Errorf("-p must be from 1 to 65535, not %q", *port)
	}
	r.Seat = session.Seat{Address: net.JoinHostPort(*host, *port), Game: "zappy"}
	return r, r.settleLooks(*size)
}

func (r *Request) settleLooks(size string) error {
	const least, most = 400, 8192
	if r.Theme != "" && r.Theme != "dark" && r.Theme != "light" {
		return fmt.Errorf("unknown theme %q: the themes are dark and light", r.Theme)
	}
	if r.Scale != 0 && !(r.Scale >= 0.5 && r.Scale <= 4) {
		return fmt.Errorf("the scale must be from 0.5 to 4, not %g", r.Scale)
	}
	_, _ = fmt.Sscanf(size, "%dx%d", &r.Width, &r.Height) // What does not scan does not print the same.
	if fmt.Sprintf("%dx%d", r.Width, r.Height) != size || min(r.Width, r.Height) < least || max(r.Width, r.Height) > most {
		return fmt.Errorf("the size %q is not WIDTHxHEIGHT with sides from %d to %d", size, least, most)
	}
	return nil
}

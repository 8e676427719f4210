// Package launch finds out what the window should show, and opens it. It reads
// command lines, connects to servers, and starts local games and the demo.
package launch

import (
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"example.com/rewind/game"
	"example.com/rewind/internal/process"
	"example.com/rewind/replay"
)

// What a command line may ask for instead of a window.
var (
	ErrHelp    = errors.New("help was asked for")
	ErrVersion = errors.New("the version was asked for")
)

// Usage returns the help text for the arguments that [Parse] reads.
func Usage(program string, catalog game.Catalog) string {
	return fmt.Sprintf(usage, program, catalog.Default())
}

const usage = `Usage: %s [FILE | FOLDER | HOST:PORT] [flags]

Shows a recording, a log, a tournament's folder or a live server. With no
argument it offers to open a file, to connect, to play, or to run the demo.

  --at MOMENT      open a file at 4312, step:90210, start or end
  --failure STEP   open a file on the cause of the failure at that step
  --room NAME      look at that room, in a game that has rooms
  --game GAME      what the server hosts (default: by its port, else %s)
  --play NAME      join the server as a player, instead of watching
  --theme THEME    dark or light (default: as last time)
  --size WxH       the window's size (default 1280x800, or what fits)
  --scale TIMES    enlarge everything, as for a projector (0.5 to 4)
  --version        print the version
`

// A Request is what to show at the start.
type Request struct {
	File string
	Seat Seat // Its address is "" unless there is a server to join.

	At    string
	Cause bool // Go on from the failure at that moment to its cause.
	Room  string

	Theme         string // "dark", "light", or "" for the last one used.
	Width, Height int
	SizeGiven     bool    // Otherwise the size may be made smaller, to fit the screen.
	Scale         float64 // 0 leaves it to the desktop.
}

// Parse reads the arguments that [Usage] describes.
func Parse(args []string) (r Request, err error) {
	fs := pflag.NewFlagSet("", pflag.ContinueOnError)
	fs.SetOutput(io.Discard)
	fs.StringVar(&r.At, "at", "", "")
	fs.StringVar(&r.Room, "room", "", "")
	fs.StringVar(&r.Seat.Game, "game", "", "")
	fs.StringVar(&r.Seat.Player, "play", "", "")
	fs.StringVar(&r.Theme, "theme", "", "")
	fs.Float64Var(&r.Scale, "scale", 0, "")
	failure, size, version := fs.String("failure", "", ""), fs.String("size", "1280x800", ""), fs.Bool("version", false, "")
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
		step, err := strconv.ParseUint(*failure, 10, 64) // Decimal first: a leading 0 does not mean octal.
		if err != nil {
			if step, err = strconv.ParseUint(*failure, 0, 64); err != nil {
				return r, fmt.Errorf("--failure must be a step number, not %q", *failure)
			}
		}
		r.At = "step:" + strconv.FormatUint(step, 10)
	}
	switch {
	case r.Seat.Address == "" && r.Seat != Seat{}:
		return r, errors.New("--game and --play need a server's HOST:PORT")
	case r.File == "" && r.At+r.Room != "":
		return r, errors.New("--at, --failure and --room need a FILE")
	case r.At != "":
		if _, err := replay.ParseMoment(r.At); err != nil {
			return r, err
		}
	}
	r.SizeGiven = fs.Changed("size")
	return r, r.checkAppearance(*size)
}

// ParsePortAndHost reads a command line of the form "-p PORT -h HOST". It leaves the game unset.
func ParsePortAndHost(args []string) (r Request, err error) {
	fs := pflag.NewFlagSet("", pflag.ContinueOnError)
	fs.SetInterspersed(false)
	fs.SetOutput(io.Discard)
	fs.StringVar(&r.Theme, "theme", "", "")
	fs.Float64Var(&r.Scale, "scale", 0, "")
	port, host := fs.StringP("p", "p", "", ""), fs.StringP("h", "h", "localhost", "")
	size, version := fs.String("size", "1280x800", ""), fs.Bool("version", false, "")
	help := fs.Bool("help", false, "")
	err = fs.Parse(doubleDashes(fs, args))
	number, bad := strconv.ParseUint(*port, 10, 16)
	switch {
	case *help || fs.Arg(0) == "help":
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
	r.Seat = Seat{Address: net.JoinHostPort(*host, strconv.FormatUint(number, 10))}
	r.SizeGiven = fs.Changed("size")
	return r, r.checkAppearance(*size)
}

// doubleDashes rewrites long flags that have one dash, such as -theme, to have two.
func doubleDashes(fs *pflag.FlagSet, args []string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args) && strings.HasPrefix(args[i], "-") && args[i] != "--"; i++ {
		word := strings.TrimPrefix(args[i][1:], "-")
		name, _, hasValue := strings.Cut(word, "=")
		f := fs.Lookup(name)
		if f == nil {
			continue
		}
		if len(name) > 1 || hasValue {
			args[i] = "--" + word
		}
		if !hasValue && f.NoOptDefVal == "" {
			i++ // The next argument is this flag's value.
		}
	}
	return args
}

func (r *Request) checkAppearance(size string) error {
	const least, most = 400, 8192
	if r.Theme != "" && r.Theme != "dark" && r.Theme != "light" {
		return fmt.Errorf("unknown theme %q: the themes are dark and light", r.Theme)
	}
	if r.Scale != 0 && !(r.Scale >= 0.5 && r.Scale <= 4) {
		return fmt.Errorf("the scale must be from 0.5 to 4, not %g", r.Scale)
	}
	_, _ = fmt.Sscanf(size, "%dx%d", &r.Width, &r.Height) // The comparison below catches a size that cannot be read.
	if fmt.Sprintf("%dx%d", r.Width, r.Height) != size || min(r.Width, r.Height) < least || max(r.Width, r.Height) > most {
		return fmt.Errorf("the size %q is not WIDTHxHEIGHT with sides from %d to %d", size, least, most)
	}
	return nil
}

// Package term is Gal4Xy in a terminal: a console with commands of one letter, which
// takes piped lines as it takes typed ones, and a full screen on top of it.
package term

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/spectate"
	"example.com/rewind/internal/term/screen"
)

// Options are what the flags ask for.
type Options struct {
	Theme, Symbol, Key string
	Lines              bool // Use the console even on a terminal.
}

// The columns and rows that the map takes up.
const mapWidth, mapHeight = 43, 23

// Run is "rewind play gal4xy".
func Run(host screen.Host, table screen.Table, o Options) error {
	setup := host.Setup()
	theme, ok := themes[o.Theme]
	switch {
	case !ok:
		return fmt.Errorf("there is no theme %q: the themes are dark, light and none", o.Theme)
	case o.Key != "" && !setup.Remote:
		return errors.New("--key is for returning to a server: give its --host or --port too")
	case !setup.Color:
		theme = nil
	}
	c := &console{setup: setup, options: o, theme: theme, out: setup.Out, awaiting: nextTurn}
	width, height := host.Size()
	if setup.Keyboard && setup.Display && !o.Lines && width >= screenWidth && height >= screenHeight {
		return host.Show(table, newFullScreen(c))
	}
	if width > 0 && (width < mapWidth || height < mapHeight) {
		fmt.Fprintf(setup.Err, "The terminal is too small: it is %dx%d, and the map needs %dx%d.\n", width, height, mapWidth, mapHeight)
	}
	return host.Converse(table, &decoder{from: setup.In}, c)
}

// A decoder is [safetext.Decode] for typed input. Decode waits for three bytes, to
// look for a byte order mark, so it is skipped if the first line is shorter.
type decoder struct{ from, decoded io.Reader }

func (d *decoder) Read(p []byte) (int, error) {
	if d.decoded == nil {
		head := make([]byte, 3)
		n, err := d.from.Read(head)
		if err != nil {
			return copy(p, head[:n]), err
		}
		if d.decoded = io.MultiReader(bytes.NewReader(head[:n]), d.from); n == len(head) {
			d.decoded = safetext.Decode(d.decoded)
		}
	}
	return d.decoded.Read(p)
}

// What the console can be waiting for.
type wait uint8

const (
	command  wait = iota
	numbers       // The line of a move.
	yesOrNo       // Whether to quit.
	nextTurn      // Or the first.
)

type console struct {
	wire.Chart

	setup   screen.Setup
	options Options
	theme   theme
	out     io.Writer
	// fullScreen means that the map and the prompt are always shown, and are not printed.
	fullScreen bool

	awaiting wait
	// sent has an entry for each command that has no reply yet: what to do if it is accepted.
	sent  []func(wire.Line, game.Link)
	truth []wire.Line
	done  bool
	err   error
}

func (c *console) printf(format string, args ...any) { fmt.Fprintf(c.out, format, args...) }

func (c *console) Ready() bool { return c.awaiting != nextTurn && len(c.sent) == 0 }
func (c *console) Done() bool  { return c.done }
func (c *console) Err() error  { return c.err }

func (c *console) Start(link game.Link) {
	if c.options.Key != "" {
		link.Send([]byte(wire.Rejoin + " " + spectate.Name(c.options.Key)))
	} else {
		link.Send([]byte(wire.Join + " " + spectate.Name(c.setup.Name)))
	}
	if c.options.Symbol != "" {
		c.ask(link, wire.Symbol+" "+spectate.Name(c.options.Symbol), func(wire.Line, game.Link) {})
	}
	if c.setup.Remote && c.setup.Recording {
		link.Send([]byte(spectate.Request)) // A capture is read from the stream.
	}
}

func (c *console) ask(link game.Link, order string, accepted func(wire.Line, game.Link)) {
	c.sent = append(c.sent, accepted)
	link.Send([]byte(order[:min(len(order), wire.MaxLine)]))
}

func (c *console) Hear(msg []byte, link game.Link) {
	switch l := c.Chart.Hear(msg); {
	case c.Seats == 0:
		c.err = fmt.Errorf("the server did not send Gal4Xy's greeting: it says %.60q", msg)
		link.Close()
	case l.Word(0) == wire.Error && c.Me == 0:
		c.err = fmt.Errorf("the server refused: %s", safetext.Clip(l.Rest(1), 200))
		link.Close()
	case (l.Word(0) == wire.OK || l.Word(0) == wire.Refused) && len(c.sent) > 0:
		c.answered(l, link)
	case l.Word(0) == wire.Truth && len(c.truth) < wire.Sectors*(wire.MaxSeats+3):
		c.truth = append(c.truth, l)
	case l.Word(0) == wire.Turn:
		c.openTurn(l)
	case l.Word(0) == wire.Over:
		c.printOutcome()
		c.done = true
	default:
		c.printNotice(l)
	}
}

func (c *console) answered(l wire.Line, link game.Link) {
	accepted := c.sent[0]
	if c.sent = c.sent[1:]; l[0] == wire.OK {
		accepted(l, link)
	} else {
		c.printf("Refused: %s.\n", safetext.Line(l.Rest(2)))
	}
	c.prompt()
}

func (c *console) openTurn(l wire.Line) {
	if c.Players[c.Me].Out {
		if c.setup.Remote && c.awaiting == nextTurn {
			c.printf("You are out, and will be told who wins.\n")
			c.awaiting = command
			c.prompt()
		}
		return
	}
	c.printMap()
	if seconds := (l.Int(2) + 999) / 1000; seconds > 0 && !c.fullScreen {
		c.printf("The turn ends by itself in %d s.\n", seconds)
	}
	if c.awaiting == nextTurn {
		c.awaiting = command
	}
	c.prompt()
}

// prompt asks for the line that is awaited, if one is.
func (c *console) prompt() {
	if c.Ready() && !c.done && !c.fullScreen {
		c.printf("%s", c.question())
	}
}

func (c *console) question() string {
	switch c.awaiting {
	case numbers:
		return fmt.Sprintf("From row and column, to row and column, ships%s: ", c.typeHint())
	case yesOrNo:
		return "Quit the game? (y/n) "
	default:
		if c.fullScreen {
			return "> "
		}
		return fmt.Sprintf("[m]ove [f]leets [p]lanets [g]alaxy %s[t]urn [q]uit > ", c.buildMenu())
	}
}

func (c *console) typeHint() string {
	if c.ShipTypes {
		return ", type"
	}
	return ""
}

func (c *console) buildMenu() (menu string) {
	if c.ManualBuild {
		menu = "[a]uto [b]uild "
	}
	if c.ShipTypes {
		menu += "[s]hip type "
	}
	return menu
}

func (c *console) End(link game.Link) {
	c.printf("\n")
	c.quit(link)
}

func (c *console) quit(link game.Link) {
	c.done = true
	link.Send([]byte(wire.Quit))
}

func (c *console) Line(text string, link game.Link) {
	if !c.setup.Keyboard {
		c.printf("%s\n", safetext.Clip(strings.TrimSpace(text), 200)) // As a terminal would echo it.
	}
	words, asked := parseTyped(text), c.awaiting
	_, size := utf8.DecodeRuneInString(words.Word(0))
	letter := words.Word(0)[:size]
	switch c.awaiting = command; {
	case asked == numbers, asked == command && words.Numbers(0, 1):
		c.move(words, link)
	case asked == yesOrNo && letter == "y":
		c.quit(link)
	case asked == yesOrNo && letter != "n":
		c.awaiting = yesOrNo
	case asked == command && letter != "":
		c.command(letter, words[1:], link)
	}
	c.prompt()
}

var (
	punctuation = strings.NewReplacer("(", " ", ")", " ", ",", " ")
	// sentence matches a move as the game prints it: "2 ships from (1,2) to (3,4)".
	sentence = regexp.MustCompile(`(\d+)\s+([a-z]+)\s+from\s+(\d+\s+\d+)\s+to\s+(\d+\s+\d+)[\s.]*$`)
)

// parseTyped cuts a command into words. Sectors and moves may be written as the game prints them.
func parseTyped(text string) wire.Line {
	text = sentence.ReplaceAllString(punctuation.Replace(strings.ToLower(text)), "$3 $4 $1 $2")
	words := wire.ParseLine(text)
	for i := len(words) - 1; i > 0; i-- {
		if words[i] == "from" || words[i] == "to" {
			words = slices.Delete(words, i, i+1)
		}
	}
	return words
}

func (c *console) command(letter string, args wire.Line, link game.Link) {
	switch {
	case letter == "m" && args.Numbers(0, 5):
		c.move(args, link)
	case letter == "m":
		c.awaiting = numbers
	case letter == "h" || letter == "?":
		c.printf(rulesHelp+"\n%s\n", c.Turns, consoleLegend)
	case letter == "f":
		c.printFleets()
	case letter == "p":
		c.printPlanets()
	case letter == "g":
		c.printMap()
	case letter == "t":
		c.ask(link, fmt.Sprint(wire.End, " ", c.Turn), c.ended)
	case letter == "q":
		c.awaiting = yesOrNo
	case letter == "c":
		c.truth = nil
		c.ask(link, wire.Cheat, func(wire.Line, game.Link) { c.printTruth() })
	case letter == "a" && c.ManualBuild:
		c.manage(wire.Auto, "a ROW COL", args, link)
	case letter == "b" && c.ManualBuild:
		c.manage(wire.Build, "b ROW COL SHIPS"+strings.ToUpper(strings.TrimPrefix(c.typeHint(), ",")), args, link)
	case letter == "s" && c.ShipTypes:
		c.manage(wire.Produce, "s ROW COL TYPE", args, link)
	default:
		c.printf("There is no command %s. For help, type h.\n", safetext.Line(letter))
	}
}

func (c *console) ended(wire.Line, game.Link) {
	if c.awaiting = nextTurn; c.setup.Remote {
		c.printf("Waiting for the others to end the turn.\n")
	}
}

func (c *console) move(words wire.Line, link game.Link) {
	if words.Word(0) == "m" {
		words = words[1:]
	}
	if !words.Numbers(0, 5) || len(words) > 6 {
		c.printf("A move is five numbers%s, such as: m (4,2) (7,7) 1%s\n", c.typeHint(), strings.Replace(c.typeHint(), ", type", " scout", 1))
		return
	}
	c.order(link, wire.Move+" "+words.Rest(0), c.printMap)
}

func (c *console) manage(verb, usage string, args wire.Line, link game.Link) {
	if !args.Numbers(0, 2) {
		c.printf("The command is: %s\n", usage)
		return
	}
	c.order(link, verb+" "+args.Rest(0), func() {})
}

// order gives an order. If it is accepted, it confirms it and fetches the new position.
func (c *console) order(link game.Link, order string, then func()) {
	c.ask(link, order, func(ok wire.Line, link game.Link) {
		c.printf("You %s.\n", safetext.Line(ok.Rest(1)))
		c.ask(link, wire.Look, func(wire.Line, game.Link) { then() })
	})
}

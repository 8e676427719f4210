package observe

import (
	"iter"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

// A talk is what an observer adds to the reader's knowledge of a connection.
type talk struct {
	*traffic.Conn
	seat   traffic.Seat
	since  game.Time // When the running command began.
	polled game.Time // When a GUI last asked for a tile or a position, in microseconds; or 0.
	call   int64     // The step of the Incantation that began the player's present ritual, or -1.
	// dropped holds the steps of the commands in the reader's queue that came to a full
	// queue on the server, in order.
	dropped []int64
}

// An order is a command whose reply may have to wait for the GUI.
type order struct {
	cmd  wire.Command
	line string
	step int64
	cr   bool // Its line ended in a carriage return.
}

// orderOf words a command as events do. A valid one has its usual spacing. One in another
// language keeps its words, unless it is a broadcast.
func orderOf(c *traffic.Command) order {
	o := order{cmd: c.Command, line: c.Text, step: c.Line.Step, cr: strings.HasSuffix(c.Text, "\r")}
	switch {
	case c.Verb != wire.Broadcast && len(c.Line.Text) > 0 && !strings.HasPrefix(c.Text, c.Line.Text):
		o.line, o.cr = c.Line.Text, false
	case c.Flaw != wire.NoFlaw:
	case c.Verb != wire.Broadcast:
		o.line = c.String()
	default:
		_, text := wire.ParseCommand([]byte(c.Text))
		o.line = "Broadcast " + string(text)
	}
	return o
}

func isIncantation(cmd wire.Command) bool {
	return cmd.Verb == wire.Incantation && cmd.Flaw == wire.NoFlaw
}

// queue yields the commands that are, as far as we know, in the server's queue.
func (t *talk) queue() iter.Seq[*traffic.Command] {
	return func(yield func(*traffic.Command) bool) {
		dropped := t.dropped
		for cmd := range t.Queue() {
			for len(dropped) > 0 && dropped[0] < cmd.Line.Step {
				dropped = dropped[1:]
			}
			if (len(dropped) == 0 || dropped[0] != cmd.Line.Step) && !yield(cmd) {
				return
			}
		}
	}
}

func (t *talk) waiting() (n int) {
	for range t.queue() {
		n++
	}
	return n
}

// first returns the command that the server is running or will run next, if any.
func (t *talk) first() *traffic.Command {
	for cmd := range t.queue() {
		return cmd
	}
	return nil
}

// nextCall returns the step of the Incantation that has just begun a ritual or is next
// to, and how many commands are ahead of it. The step is -1 if there is none.
func (t *talk) nextCall() (step int64, ahead int) {
	if t.Turn.Frozen && t.call >= 0 {
		return t.call, 0
	}
	for cmd := range t.queue() {
		if isIncantation(cmd.Command) {
			return cmd.Line.Step, ahead
		}
		ahead++
	}
	return -1, 0
}

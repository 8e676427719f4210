package report

import (
	"context"
	"fmt"
	"io"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// maxLead limits how many commands are kept that have been seen in one game but not
// yet in the other.
const maxLead = 1 << 16

// A CommandDifference is the first command that a client sent differently in two
// games. On the real clock, the first different step usually comes much earlier,
// because the same command arrives at a slightly different time.
type CommandDifference struct {
	Who      string     `json:"who"`
	Commands [2]Command `json:"commands"`
}

// firstCommandDifference compares the commands of each connection in order, ignoring
// their times. It starts at the cursors' current steps and moves the cursors. It
// returns nil if it finds no difference.
func firstCommandDifference(ctx context.Context, c [2]*replay.Cursor) *CommandDifference {
	type lead struct {
		side     int
		commands []pending
	}
	leads, held, more := map[game.Conn]lead{}, 0, [2]bool{true, true}
	for (more[0] || more[1]) && held < maxLead && ctx.Err() == nil {
		side := 0
		if !more[0] || more[1] && c[1].Step().Time < c[0].Step().Time {
			side = 1
		}
		if in := c[side].Step().Input; in.Kind == game.Message {
			l, sent := leads[in.Conn], pending{c[side].At(), c[side].Turn(), append([]byte(nil), in.Data...)}
			switch {
			case len(l.commands) == 0 || l.side == side:
				leads[in.Conn], held = lead{side, append(l.commands, sent)}, held+1
			case string(l.commands[0].msg) == string(sent.msg):
				leads[in.Conn], held = lead{l.side, l.commands[1:]}, held-1
			default:
				choice, g := &CommandDifference{Who: speaker(c[side], in.Conn)}, c[side].Recording().Game()
				for i, p := range map[int]pending{side: sent, l.side: l.commands[0]} {
					choice.Commands[i] = Command{p.step, p.turn, inspect.Quote(g, game.FromClient, p.msg)}
				}
				return choice
			}
		}
		more[side] = c[side].Next()
	}
	return nil
}

// speaker returns a name for the connection's player or, if it has none, for the
// connection.
func speaker(c *replay.Cursor, conn game.Conn) string {
	if player, ok := playerOf(c, conn); ok {
		return fmt.Sprint("#", player)
	}
	return fmt.Sprint("connection ", conn)
}

func playerOf(c *replay.Cursor, conn game.Conn) (game.Player, bool) {
	if conn == game.Terminal {
		return game.Nobody, false
	}
	client := c.Machine().Client(conn)
	return client.Player, client.Role == game.Playing && client.Player != game.Nobody
}

func (c *CommandDifference) print(out io.Writer, sides [2]Side) {
	fmt.Fprintf(out, "\nthe first command that differs is from %s\n", c.Who)
	for i, command := range c.Commands {
		fmt.Fprintf(out, "    %s, time %d, step:%d: %s\n", safetext.Line(sides[i].File), command.Time, command.Step, command.Text)
	}
}

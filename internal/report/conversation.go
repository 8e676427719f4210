package report

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// maxPending is the most unanswered commands that a Conversation remembers.
const maxPending = 256

// A Seat is one connection of a player.
type Seat struct {
	Player game.Player
	Conn   game.Conn
	Team   string
	Joined int64 // The step in which the connection became a player.
	// Greeted is the step in which the server answered the request to join. With a lobby,
	// that can be later than Joined.
	Greeted int64
}

// InHandshake reports whether a line in that step is part of the handshake with which
// the player joined. Answered is the command that the line answers, or nil. A line
// that follows the server's answer without being asked for, such as the first turn of
// a game that is now full, is not part of the handshake.
func (s Seat) InHandshake(step int64, line record.Line, answered *Command) bool {
	return step < s.Greeted || step == s.Greeted && (line.Kind != game.Reply || answered != nil)
}

// Seats finds the connections of these players and of this team, in the order in which
// they joined. It fails if one of the players is not in the recording.
func Seats(ctx context.Context, rec *replay.Recording, players []game.Player, team string) ([]Seat, error) {
	c := rec.Cursor()
	known := map[game.Player]bool{}
	var seats []Seat
	var joining []game.Conn
	var unanswered []int // Indexes into seats.
	for c.Next() {
		s := c.Step()
		if s.Input.Kind == game.Connect {
			joining = append(joining, s.Input.Conn)
		}
		joining = slices.DeleteFunc(joining, func(conn game.Conn) bool {
			client := c.Machine().Client(conn)
			if client.Role != game.Playing || client.Player == game.Nobody {
				return client.Role == game.Gone || client.Role == game.Spectating
			}
			if (len(players) == 0 || slices.Contains(players, client.Player)) && (team == "" || client.Team == team) {
				seats = append(seats, Seat{client.Player, conn, client.Team, s.Number, s.Number})
				unanswered = append(unanswered, len(seats)-1)
			}
			known[client.Player] = true
			return true
		})
		unanswered = slices.DeleteFunc(unanswered, func(i int) bool {
			for send := range s.Output.Sends() {
				if send.To == seats[i].Conn {
					seats[i].Greeted = s.Number
					return true
				}
			}
			return c.Machine().Client(seats[i].Conn).Role == game.Gone
		})
		for i := range s.Output.Events { // A spectator's log has players, but not their connections.
			if p := s.Output.Events[i].Player; slices.Contains(players, p) {
				known[p] = true
			}
		}
		if s.Number&0xfff == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	for _, p := range players {
		if !known[p] && c.Err() == nil {
			return nil, fmt.Errorf("there is no player %d in this recording", p)
		}
	}
	return seats, c.Err()
}

// A Conversation follows one connection, and matches its replies with its commands.
type Conversation struct {
	Seat
	game    game.Game
	pairing inspect.Pairing // Nil if each reply answers the oldest unanswered command.
	pending []pending
}

type pending struct {
	step, turn int64
	msg        []byte
}

// NewConversation begins to follow a connection from its start.
func NewConversation(g game.Game, seat Seat) *Conversation {
	t := &Conversation{Seat: seat, game: g}
	if pairer, ok := g.(inspect.ReplyPairer); ok {
		t.pairing = pairer.Pairing()
	}
	return t
}

// AddLine must be called for each line of the connection, with the cursor on the
// line's step. For a reply, it returns the command that the reply answers, or nil if
// it answers none.
func (t *Conversation) AddLine(c *replay.Cursor, line record.Line) *Command {
	switch line.Kind {
	case game.Message:
		if t.pairing != nil {
			t.pairing.Asked(line.Data, c.Step())
		}
		t.pending = append(t.pending[max(0, len(t.pending)-maxPending):], pending{c.At(), c.Turn(), bytes.Clone(line.Data)})
	case game.Reply:
		i := min(0, len(t.pending)-1)
		if t.pairing != nil {
			step, ok := t.pairing.Told(line.Data, c.Step())
			if i = -1; ok {
				i = slices.IndexFunc(t.pending, func(p pending) bool { return p.step == step })
			}
		}
		if i >= 0 {
			// A command may get a second reply, as an Incantation does.
			p := t.pending[i]
			if t.pairing == nil {
				t.pending = t.pending[1:]
			}
			return &Command{p.step, p.turn, inspect.Quote(t.game, game.FromClient, p.msg)}
		}
	default:
	}
	return nil
}

// Connections is like [Seats], but fails unless each player's connection is known.
func Connections(ctx context.Context, rec *replay.Recording, players []game.Player) ([]Seat, error) {
	seats, err := Seats(ctx, rec, players, "")
	for _, p := range players {
		if err == nil && !slices.ContainsFunc(seats, func(s Seat) bool { return s.Player == p }) {
			err = fmt.Errorf("the recording shows player %d, but not which connection belongs to that player", p)
		}
	}
	return seats, err
}

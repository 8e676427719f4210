package feed

import (
	"io"
	"net"
	"slices"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/launch"
	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
)

const (
	// linger is how long a closing connection is read, so that unread commands
	// do not make the system discard our last replies.
	linger = 500 * time.Millisecond
	// settle is how long a program that has departed gets to send what it has already decided.
	settle    = 50 * time.Millisecond
	maxUnread = 1 << 20
)

// A Client is the live program on one recorded connection.
type Client struct {
	report.Seat
	// Extra is set if the user did not ask for this connection, but its program opened it too.
	Extra   bool
	Conn    net.Conn        // Nil until it has connected, and once it is closed.
	Program *launch.Program // Nil unless we started it.
	Matched int             // Commands that came as recorded.
	Source  *probe.Source   // Of the latest command, or nil.
	// Departure is where it first did something else, or nil.
	Departure *Departure
	// Abandoned is the departure of another client that ended the feeding of this one, or nil.
	Abandoned *Departure
	// Unread holds what it sent that was not matched, starting with the message that differed.
	Unread []byte
	// Unanswered holds the commands that were matched and have had no reply.
	Unanswered [][]byte

	talk   *report.Conversation
	asked  []int64 // The steps of Unanswered.
	recent []string

	past     *probe.PastConn // Nil unless Rewind started both the recorded program and this one.
	commands int             // Recorded commands that have been waited for.
	taken    int64           // Bytes of them.
	held     []byte          // Replies that the recorded program had not read yet.
	written  int64
	claimed  bool // Guarded by the programs' lock.
}

// release writes the held replies as far as the recorded program had read them before its next
// command. It stops where one of that program's reads did, so that a read never gets less than it got then.
func (c *Client) release(all bool) {
	end := c.written + int64(len(c.held))
	if !all && c.past != nil && c.commands < len(c.past.Read) && c.past.Read[c.commands] >= 0 {
		if read := c.past.Read[c.commands]; read <= end {
			end = read
		} else if i, _ := slices.BinarySearch(c.past.Cuts, end+1); i > 0 {
			end = c.past.Cuts[i-1]
		} else {
			return
		}
	}
	if n := end - c.written; n > 0 && c.Conn != nil {
		_, _ = c.Conn.Write(c.held[:n]) // If the program has gone, that shows when its next command is due.
		c.held, c.written = c.held[n:], end
	}
}

// read returns the client's next message without taking it from Unread.
func (c *Client) read(wire game.Wire, limit time.Duration) (msg []byte, size int, err error) {
	_ = c.Conn.SetReadDeadline(time.Now().Add(limit)) // It fails only on a closed connection.
	defer func() { _ = c.Conn.SetReadDeadline(time.Time{}) }()
	for {
		if len(c.Unread) > 0 {
			if msg, size, err = wire.Split(game.FromClient, c.Unread); size > 0 || err != nil {
				return msg, size, err
			}
		}
		c.Unread = slices.Grow(c.Unread, 512)
		n, err := c.Conn.Read(c.Unread[len(c.Unread):cap(c.Unread)])
		if c.Unread = c.Unread[:len(c.Unread)+n]; err != nil && n == 0 {
			return nil, 0, err
		}
	}
}

// TakeStale returns the commands that a client has sent and still awaits replies to. It has
// departed, so it chose them for a moment of the game that is long past.
func (c *Client) TakeStale(wire game.Wire) [][]byte {
	stale := c.Unanswered
	for total := 0; total < maxUnread; {
		msg, size, err := c.read(wire, settle)
		if err != nil {
			break
		}
		stale, c.Unread, total = append(stale, slices.Clone(msg)), c.Unread[size:], total+size
	}
	c.Unanswered = nil
	return stale
}

// ForgetSources drops the sources of the commands that it has sent, except for the last few.
func (c *Client) ForgetSources(keep int) {
	if c.Program != nil {
		c.Program.Forget(c.Seat.Conn, keep, c.Source)
	}
}

// HandOver writes all that is held back, and gives the connection to the caller.
func (c *Client) HandOver() net.Conn {
	c.release(true)
	conn := c.Conn
	c.Conn = nil
	return conn
}

func (c *Client) remember(line string) {
	const kept = 6
	c.recent = append(c.recent[max(0, len(c.recent)-kept+1):], safetext.Clip(line, 152))
}

// answer forgets the command of that step, and those before it, which were dropped.
func (c *Client) answer(step int64) {
	n, found := slices.BinarySearch(c.asked, step)
	if found {
		c.Unanswered, c.asked = c.Unanswered[n+1:], c.asked[n+1:]
	}
}

func (s *Session) hangUp(c *Client) {
	conn := c.HandOver()
	if conn == nil {
		return
	}
	if c.Program != nil {
		c.Program.Closed(c.Seat.Conn, true)
	}
	s.lingering.Go(func() {
		if tcp, ok := conn.(*net.TCPConn); ok && tcp.CloseWrite() == nil && tcp.SetReadDeadline(time.Now().Add(linger)) == nil {
			_, _ = io.Copy(io.Discard, tcp) // Only to let the last replies arrive.
		}
		conn.Close()
	})
}

package scenarios

import (
	"bufio"
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/grade"
	"example.com/rewind/server"
)

const (
	// patience is how long a server may be silent, beyond a command's cost,
	// before it counts as not answering. Time lost to load comes on top.
	patience = 3500 * time.Millisecond
	// gap separates two writes that should reach the server apart.
	gap = 3 * time.Millisecond
	// maxTraffic is how many bytes of the server's one scenario reads.
	maxTraffic = 64 << 20
)

// A session is one scenario's dealings with one server. Once it is over, which
// can be at any moment, all that a scenario calls returns at once with nothing.
// So scenarios need no error handling, only loops that end.
type session struct {
	ctx     context.Context // Ends with the scenario's time, or with the server.
	stop    context.CancelFunc
	game    game.Game
	address string
	capture *server.Capture
	gauge   *grade.Gauge
	reach   func(context.Context, string) (net.Conn, error)
	shared  bool // The server was running before, and outlives the scenario.

	// The game, as it was asked for or, on a shared server, as its GUI says.
	size      wire.Size
	teams     []string
	frequency atomic.Int64

	gui     *gui     // The first, or nil.
	first   net.Conn // The connection that proved the server to listen, until it is used.
	probe   net.Conn // The one that asks at the end whether the server still answers.
	traffic atomic.Int64
	tasks   sync.WaitGroup

	joining sync.Mutex // Players join one at a time, so that each pnw is plainly theirs.
	mu      sync.Mutex
	clients []*client
	closed  bool
}

func (s *session) going() bool { return s.ctx.Err() == nil }

// units returns how long so many time units last.
func (s *session) units(n int) time.Duration {
	return time.Duration(n) * time.Second / time.Duration(s.frequency.Load())
}

func (s *session) sleep(d time.Duration) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-s.ctx.Done():
	}
}

// pass lets time units go by.
func (s *session) pass(units int) { s.sleep(s.units(units)) }

// settle pauses for longer than lines can overtake each other, so that the
// checker can tell what came before from what comes after. It is bounded, as players starve.
func (s *session) settle() { s.sleep(min(5*gap+3*s.gauge.Jitter(), s.units(15))) }

// fence puts a line on the GUI that is plainly after all that went before, and
// before all that follows. The checker orders the world by such lines.
func (s *session) fence() {
	s.settle()
	s.gui.ask("msz")
	s.settle()
}

// team returns the first team, the second, and so on, or the last if there are fewer.
func (s *session) team(i int) string { return s.teams[min(i, len(s.teams)-1)] }

// await receives from ch within d, not counting the time that is lost to load.
func await[T any](ctx context.Context, g *grade.Gauge, ch <-chan T, d time.Duration) (value T, ok bool) {
	deadline := g.Deadline(d)
	for left := d; left > 0 && ctx.Err() == nil; left = deadline.Left() {
		select {
		case value, ok = <-ch:
			return value, ok
		case <-ctx.Done():
		case <-time.After(left):
		}
	}
	return value, false
}

// together runs parts of a scenario side by side, and waits for them all.
func together(parts ...func()) {
	var running sync.WaitGroup
	for _, part := range parts {
		running.Go(part)
	}
	running.Wait()
}

// dial returns a new connection, or nil if there is none to be had.
func (s *session) dial() *net.TCPConn {
	s.mu.Lock()
	conn := s.first
	s.first = nil
	s.mu.Unlock()
	if conn == nil {
		conn, _ = s.reach(s.ctx, s.address) // The final probe reports a server that refuses.
	}
	tcp, _ := conn.(*net.TCPConn)
	return tcp
}

// guard ends the session early if the program ends, which closes gone, or falls silent altogether.
func (s *session) guard(gone <-chan struct{}) {
	const ticks = 8
	defer s.stop()
	for quiet, heard := 0, int64(0); quiet < ticks && s.going(); quiet++ {
		if grade.Closes(s.ctx, s.gauge, gone, (patience+s.units(wire.RitualUnits))/ticks) {
			return
		}
		if now := s.traffic.Load(); now != heard {
			quiet, heard = -1, now
		}
	}
}

// answers reports whether the server still speaks to a newcomer. That is recorded
// too, and shows the checker that lines which have not come are not merely late.
func (s *session) answers(ctx context.Context) bool {
	conn, err := s.reach(ctx, s.address)
	if err != nil {
		return false
	}
	// It stays open to the end, since hanging up is a trial of its own.
	s.probe = s.capture.Wrap(conn)
	heard := make(chan bool, 1)
	s.tasks.Go(func() {
		line, _ := bufio.NewReader(s.probe).ReadSlice('\n') // Any byte is an answer, whatever the error.
		heard <- len(line) > 0
	})
	spoke, _ := await(ctx, s.gauge, heard, patience)
	return spoke
}

// hangUp closes every connection, and waits for all that the session started.
func (s *session) hangUp() {
	s.stop()
	s.mu.Lock()
	s.closed = true
	for _, c := range s.clients {
		c.close()
	}
	for _, conn := range []net.Conn{s.first, s.probe} {
		if conn != nil {
			_ = conn.Close() // Nothing was written to it.
		}
	}
	s.mu.Unlock()
	s.tasks.Wait()
}

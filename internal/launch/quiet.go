package launch

import (
	"sync"
	"time"

	"example.com/rewind/game"
)

// A player is quiet when the server owes it nothing, and it has sent nothing for so many turns,
// or for so long in real time.
const (
	quietTurns = 100
	quietTime  = time.Second
)

// Players follows the connections of started programs in a running game, and notes the source
// of each command and where quiet players wait. It belongs to the game's goroutine.
type Players struct {
	open      map[game.Conn]*player
	checkedAt int64
}

type player struct {
	program *Program
	turn    int64 // When it last sent or was owed something.
	at      time.Time
	asked   bool // In this silence.
}

// Add follows a program's connection from that port. It does nothing for one that is followed.
func (ps *Players) Add(conn game.Conn, p *Program, port int) {
	if ps.open[conn] == nil {
		p.Connected(conn, port)
		ps.Adopt(conn, p)
	}
}

// Adopt follows a connection that the program's tracker knows already.
func (ps *Players) Adopt(conn game.Conn, p *Program) {
	if ps.open == nil {
		ps.open = map[game.Conn]*player{}
	}
	ps.open[conn] = &player{program: p, turn: ps.checkedAt, at: time.Now()}
}

// Watch must see each step, with the machine that made it.
func (ps *Players) Watch(m game.Machine, in game.Input, out *game.Output) {
	turn := m.Status().Turn
	if p := ps.open[in.Conn]; p != nil && in.Kind == game.Message {
		p.program.Received(in.Conn)
		p.turn, p.at, p.asked = turn, time.Now(), false
	} else if in.Kind == game.Disconnect {
		ps.closed(in.Conn, len(in.Data) > 0)
	}
	for send := range out.Sends() {
		if send.Close {
			ps.closed(send.To, true)
		}
	}
	if turn >= ps.checkedAt+quietTurns/4 {
		ps.Check(m)
	}
}

// Check looks for quiet players. Call it now and then, since a game in which nobody moves makes no steps.
func (ps *Players) Check(m game.Machine) {
	ps.checkedAt = m.Status().Turn
	now := time.Now()
	for conn, p := range ps.open {
		switch {
		case m.Client(conn).Waiting:
			p.turn, p.at = ps.checkedAt, now
		case !p.asked && (ps.checkedAt-p.turn >= quietTurns || now.Sub(p.at) >= quietTime):
			p.asked = true
			p.program.NoteWaiting(conn)
		}
	}
}

// Finish tells the programs that the end of the game closes their connections.
func (ps *Players) Finish() {
	for conn := range ps.open {
		ps.closed(conn, true)
	}
}

func (ps *Players) closed(conn game.Conn, byServer bool) {
	if p := ps.open[conn]; p != nil {
		p.program.Closed(conn, byServer)
		delete(ps.open, conn)
	}
}

// CheckOften calls check on a goroutine of its own, as often as [Players.Check] needs, until stop is called.
func CheckOften(check func()) (stop func()) {
	stopped := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		ticker := time.NewTicker(quietTime / 2)
		defer ticker.Stop()
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				check()
			}
		}
	})
	return func() {
		close(stopped)
		running.Wait()
	}
}

package match

import (
	"context"
	"net"
	"sync"

	"example.com/rewind/game"
	"example.com/rewind/internal/client"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/launch"
	"example.com/rewind/internal/probe"
)

// A tappedProgram is one process that plays through the tap.
type tappedProgram struct {
	*launch.Program
	team      int
	exitedAt  int64 // The turn in which it was first seen to have exited, or -1.
	wasClosed bool  // By then, the server had ended one of its players.
}

// tapPorts joins the ports of all programs into the one listener that a tap serves.
type tapPorts struct {
	net.Listener // That of the built-in bots.
	clients      chan net.Conn
	closed       chan struct{}
	close        sync.Once
	accepting    sync.WaitGroup
}

// A programConn is a connection of a known program, or of a built-in bot if that is nil.
type programConn struct {
	*net.TCPConn
	program *tappedProgram
}

func openTapPorts() (*tapPorts, error) {
	listener, _, err := host.Listen(host.Loopback, 0)
	if err != nil {
		return nil, err
	}
	ports := &tapPorts{Listener: listener, clients: make(chan net.Conn), closed: make(chan struct{})}
	ports.add(listener, nil)
	return ports, nil
}

// add takes over the listener of a program.
func (t *tapPorts) add(listener net.Listener, p *tappedProgram) {
	t.accepting.Go(func() {
		<-t.closed
		listener.Close()
	})
	t.accepting.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			select {
			case t.clients <- programConn{conn.(*net.TCPConn), p}:
			case <-t.closed:
				conn.Close()
			}
		}
	})
}

func (t *tapPorts) Accept() (net.Conn, error) {
	select {
	case conn := <-t.clients:
		return conn, nil
	case <-t.closed:
		return nil, net.ErrClosed
	}
}

func (t *tapPorts) Close() error {
	t.close.Do(func() { close(t.closed) })
	return nil
}

// join starts the programs or the bots of one team.
func (t *tappedGame) join(ctx context.Context, index int) error {
	team := t.opts.Teams[index]
	for n := range team.Players {
		if team.Command == nil {
			bot, err := t.opts.Bot(team.Name, team.Style, t.outcome.Seed, index*maxPrograms+n)
			if err != nil {
				return err
			}
			t.helpers.Go(func() { _ = client.RunBot(ctx, t.ports.Addr().String(), t.wire, bot) }) // The recording shows how it ended.
			continue
		}
		crashed := func(crash probe.Crash) { t.notes.addCrash(team.Name, t.now.Load(), crash) }
		started, listener, err := t.places.start(t.opts, index, n+1, t.outcome.Seed, probe.Options{Wire: t.wire, Note: t.notes.note, Crash: crashed})
		if err != nil {
			return err
		}
		p := &tappedProgram{Program: started, team: index, exitedAt: -1}
		t.programs = append(t.programs, p)
		t.ports.add(listener, p)
	}
	return nil
}

// relayed is called on any goroutine, when the tap has given a client its number.
func (t *tappedGame) relayed(from net.Conn, as game.Conn) {
	if p := from.(programConn).program; p != nil {
		p.Connected(as, launch.Port(from.RemoteAddr()))
		t.mu.Lock()
		defer t.mu.Unlock()
		t.owners[as] = p
	}
}

// ended notes that a connection plays no more.
func (t *tappedGame) ended(conn game.Conn, byServer bool) {
	t.mu.Lock()
	p := t.owners[conn]
	delete(t.owners, conn)
	t.mu.Unlock()
	if p != nil {
		p.wasClosed = p.wasClosed || byServer && p.exitedAt < 0
		p.Closed(conn, byServer)
	}
}

// countCrashes is called before the programs are stopped. An exit with an error is
// excused if the server had ended one of that program's players.
func (t *tappedGame) countCrashes() {
	for _, p := range t.programs {
		if p.exitedAt < 0 {
			continue
		}
		if exit := p.Process.Wait(); isCrash(exit, p.wasClosed) {
			p.Drain()
			t.notes.addCrash(t.opts.Teams[p.team].Name, p.exitedAt, probe.Crash{How: exit.String(), LastWords: p.LastWords()})
		}
	}
	t.outcome.Crashes = append(t.outcome.Crashes, t.notes.allCrashes()...)
}

// stopPrograms ends them all at the same time.
func (t *tappedGame) stopPrograms() {
	for _, p := range t.programs {
		t.helpers.Go(func() { p.Stop(termTime) })
	}
	t.helpers.Wait()
	t.ports.accepting.Wait()
}

package match

import (
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/launch"
	"example.com/rewind/internal/probe"
	"example.com/rewind/server"
)

const (
	// startTime is how long a game waits for a new process to send its first message,
	// and launchTime how long it still does once that has exited without fault:
	// it may have been a script that starts the real players.
	startTime  = 15 * time.Second
	launchTime = 2 * time.Second
	// After the game a process gets exitTime to end by itself, or crashTime if it
	// seems to be crashing, and then termTime to obey SIGTERM.
	exitTime  = 200 * time.Millisecond
	crashTime = 2 * time.Second
	termTime  = 200 * time.Millisecond
)

// A processSet is the processes of one game. Each has a port of its own, which is how
// its connections, and so its players, are told from the others.
type processSet struct {
	*runningGame
	abort        func(error)
	waitingTeams []int  // Teams that have not joined yet, in order.
	release      func() // Lets the clock run, once all teams have joined.
	starting     int    // Processes that have sent nothing yet.

	programs  []*program
	owners    map[game.Conn]*program
	started   []int // By team.
	vacancies []int // By team, as of the last step.

	wire         game.Wire
	followed     launch.Players
	stopChecking func()

	now     atomic.Int64 // The turn.
	notes   programNotes
	helpers sync.WaitGroup
	mu      sync.Mutex
	pending map[net.Conn]bool // Accepted, and not yet given to the engine.
}

// A program is one process.
type program struct {
	*launch.Program
	team     int
	listener net.Listener

	open           []game.Conn
	last           game.Conn // The one that it opened last.
	timer          *time.Timer
	release        func() // Lets the clock run, once it has sent a message; nil afterwards.
	closedByServer bool   // The server closed its last connection.
	leftAt         int64  // The turn in which its last connection closed.
	exitChecked    bool
	childCrashed   atomic.Bool
}

func newProcessSet(t *runningGame, order []int, abort func(error)) *processSet {
	c := &processSet{
		runningGame: t, abort: abort, waitingTeams: order, release: t.engine.Hold(),
		owners: map[game.Conn]*program{}, pending: map[net.Conn]bool{},
		started: make([]int, len(order)), vacancies: make([]int, len(order)),
	}
	c.notes.record = t.engine.Note
	for i := range c.vacancies {
		c.vacancies[i] = c.vacant(i)
	}
	c.wire, _ = c.opts.Game.Wire(c.opts.Settings) // The engine has made one from the same settings.
	c.stopChecking = launch.CheckOften(func() { c.engine.Do(func() { c.followed.Check(c.engine.Machine()) }) })
	t.engine.Do(c.joinTeams)
	return c
}

// joinTeams starts the teams one by one. Each waits until the one before has sent a message.
func (c *processSet) joinTeams() {
	for len(c.waitingTeams) > 0 && c.starting == 0 {
		index := c.waitingTeams[0]
		c.waitingTeams = c.waitingTeams[1:]
		if team := c.opts.Teams[index]; team.Command != nil {
			for range team.Players {
				c.start(index)
			}
		} else if err := c.joinBots(index); err != nil {
			c.abort(err)
		}
	}
	if len(c.waitingTeams) == 0 {
		c.release()
	}
}

func (c *processSet) start(team int) {
	if c.started[team] == maxPrograms {
		return
	}
	c.started[team]++
	p, err := c.launch(team)
	if err != nil {
		c.abort(err)
		return
	}
	c.programs, c.starting, p.release = append(c.programs, p), c.starting+1, c.engine.Hold()
	p.timer = time.AfterFunc(startTime, func() { c.engine.Do(func() { c.giveUpOn(p) }) })
	if c.opts.Patience < 0 {
		p.timer.Stop()
	}
	c.helpers.Go(func() { c.accept(p) })
	c.helpers.Go(func() {
		p.Process.Wait()
		c.engine.Do(func() { c.exited(p) })
	})
}

func (c *processSet) launch(team int) (p *program, err error) {
	p = &program{team: team}
	follow := probe.Options{Wire: c.wire, Note: c.notes.note, Crash: func(crash probe.Crash) { c.childCrashed(p, crash) }}
	p.Program, p.listener, err = c.places.start(c.opts, team, c.started[team], c.outcome.Seed, follow)
	return p, err
}

func (c *processSet) accept(p *program) {
	for {
		conn, err := p.listener.Accept()
		if err != nil {
			c.engine.Do(func() { c.abort(fmt.Errorf("cannot accept a player: %w", err)) }) // Unless the game is over.
			return
		}
		c.mu.Lock()
		c.pending[conn] = true
		c.mu.Unlock()
		c.engine.Do(func() {
			c.mu.Lock()
			delete(c.pending, conn)
			c.mu.Unlock()
			port := launch.Port(conn.RemoteAddr())
			c.engine.Attach(server.Socket{Conn: conn, Program: p.Watcher, Before: func(conn game.Conn) { c.beforeInput(p, conn, port) }})
		})
	}
}

// beforeInput puts what a program printed ahead of what it sent next.
func (c *processSet) beforeInput(p *program, conn game.Conn, port int) {
	if c.owners[conn] == nil {
		c.owners[conn], p.open, p.closedByServer = p, append(p.open, conn), false
		p.last = conn
		c.followed.Add(conn, p.Program, port)
	}
	p.Drain()
}

func (c *processSet) watch(in game.Input, out *game.Output) {
	c.now.Store(c.turn())
	c.followed.Watch(c.engine.Machine(), in, out)
	if p := c.owners[in.Conn]; p != nil && in.Kind == game.Message {
		if name := c.engine.Machine().Client(in.Conn).Team; name != "" {
			if _, known := c.teams[name]; !known {
				c.teams[name] = p.team
			}
		}
		c.arrived(p)
	}
	if in.Kind == game.Disconnect {
		c.closed(in.Conn, len(in.Data) > 0)
	}
	for send := range out.Sends() {
		if send.Close {
			c.closed(send.To, true)
		}
	}
	for i, team := range c.opts.Teams {
		if team.Hatch && team.Command != nil {
			vacant := c.vacant(i)
			for range vacant - c.vacancies[i] {
				c.start(i)
			}
			c.vacancies[i] = vacant
		}
	}
}

func (c *processSet) vacant(team int) int {
	if nursery, ok := c.engine.Machine().(game.Nursery); ok {
		return nursery.Vacancies(c.opts.Teams[team].Name)
	}
	return 0
}

// arrived stops the game waiting for a program.
func (c *processSet) arrived(p *program) {
	if p.release != nil {
		p.timer.Stop()
		p.release()
		p.release = nil
		c.starting--
		c.joinTeams()
	}
}

func (c *processSet) giveUpOn(p *program) {
	if p.release != nil {
		p.exitChecked = true
		c.crash(p, "it never joined the game")
		c.arrived(p)
	}
}

func (c *processSet) closed(conn game.Conn, byServer bool) {
	p := c.owners[conn]
	if p == nil {
		return
	}
	delete(c.owners, conn)
	p.open = slices.DeleteFunc(p.open, func(open game.Conn) bool { return open == conn })
	if len(p.open) == 0 {
		p.closedByServer, p.leftAt = byServer, c.turn()
	}
}

func (c *processSet) exited(p *program) {
	if p.release != nil && !p.Process.Wait().Crashed() {
		p.timer.Reset(launchTime)
		return
	}
	c.checkExit(p)
	c.arrived(p)
}

// checkExit looks at a program that has exited.
func (c *processSet) checkExit(p *program) {
	p.Drain()
	exit := p.Process.Wait()
	if !p.exitChecked && isCrash(exit, p.closedByServer) && (exit.Signal != 0 || !p.childCrashed.Load()) { // A launcher often passes on its child's status.
		c.crash(p, exit.String())
	}
	p.exitChecked = true
}

func (c *processSet) crash(p *program, how string) {
	turn := p.leftAt
	if len(p.open) > 0 || p.last == 0 {
		turn = c.turn()
	}
	c.notes.addCrash(c.opts.Teams[p.team].Name, turn, probe.Crash{Conn: p.last, How: how, LastWords: p.LastWords()})
}

// childCrashed is called on any goroutine.
func (c *processSet) childCrashed(p *program, crash probe.Crash) {
	p.childCrashed.Store(true)
	c.notes.addCrash(c.opts.Teams[p.team].Name, c.now.Load(), crash)
}

// stopAll ends every process, once the game is over.
func (c *processSet) stopAll() {
	c.stopChecking()
	c.followed.Finish()
	var stopping sync.WaitGroup
	for _, p := range c.programs {
		c.outcome.CPUSeconds = round(c.outcome.CPUSeconds + p.Watcher.CPU().Seconds())
		p.timer.Stop()
		p.listener.Close()
		wait := exitTime
		if len(p.open) > 0 || p.release != nil {
			p.closedByServer = true // By the end of the game.
		} else if !p.closedByServer {
			wait = crashTime
		}
		stopping.Go(func() {
			select {
			case <-p.Process.Done():
			case <-time.After(wait):
			}
			p.Stop(termTime)
		})
	}
	stopping.Wait()
	c.helpers.Wait()
	for conn := range c.pending {
		conn.Close()
	}
	for _, p := range c.programs {
		c.checkExit(p)
	}
	c.outcome.Crashes = append(c.outcome.Crashes, c.notes.allCrashes()...)
}

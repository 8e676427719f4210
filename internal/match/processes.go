package match

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/process"
	"example.com/rewind/record"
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
	// maxOutput is how much of what programs print goes into one recording.
	maxOutput = 64 << 20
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

	printed atomic.Int64
	helpers sync.WaitGroup
	mu      sync.Mutex
	pending map[net.Conn]bool // Accepted, and not yet given to the engine.
}

// A program is one process.
type program struct {
	*process.Process
	team     int
	listener net.Listener
	watcher  *process.Watcher
	conn     atomic.Int32 // The connection that its output is recorded under: its oldest open one, or else its last.

	open           []game.Conn
	timer          *time.Timer
	release        func() // Lets the clock run, once it has sent a message; nil afterwards.
	closedByServer bool   // The server closed its last connection.
	leftAt         int64  // The turn in which its last connection closed.
	exitChecked    bool
}

func newProcessSet(t *runningGame, order []int, abort func(error)) *processSet {
	c := &processSet{
		runningGame: t, abort: abort, waitingTeams: order, release: t.engine.Hold(),
		owners: map[game.Conn]*program{}, pending: map[net.Conn]bool{},
		started: make([]int, len(order)), vacancies: make([]int, len(order)),
	}
	for i := range c.vacancies {
		c.vacancies[i] = c.vacant(i)
	}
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
		c.abort(fmt.Errorf("team %s: %w", c.opts.Teams[team].Name, err))
		return
	}
	c.programs, c.starting, p.release = append(c.programs, p), c.starting+1, c.engine.Hold()
	p.timer = time.AfterFunc(startTime, func() { c.engine.Do(func() { c.giveUpOn(p) }) })
	if c.opts.Patience < 0 {
		p.timer.Stop()
	}
	c.helpers.Go(func() { c.accept(p) })
	c.helpers.Go(func() {
		p.Wait()
		c.engine.Do(func() { c.exited(p) })
	})
}

func (c *processSet) launch(index int) (*program, error) {
	listener, address, err := host.Listen(host.Loopback, 0)
	if err != nil {
		return nil, err
	}
	team, port := c.opts.Teams[index], strings.TrimPrefix(address, host.Loopback+":")
	values := []string{
		"host", host.Loopback, "port", port, "team", team.Name,
		"seed", strconv.FormatUint(c.outcome.Seed, 10), "index", strconv.Itoa(c.started[index]),
	}
	var env, placeholders []string
	for pair := range slices.Chunk(values, 2) {
		env = append(env, "REWIND_"+strings.ToUpper(pair[0])+"="+pair[1])
		placeholders = append(placeholders, "{"+pair[0]+"}", pair[1])
	}
	argv, fill := slices.Clone(team.Command), strings.NewReplacer(placeholders...)
	for i, word := range argv {
		argv[i] = fill.Replace(word)
	}
	p := &program{team: index, listener: listener}
	if p.Process, err = process.Start(argv, process.Options{Env: env, OnLine: func(line string) { c.print(p, line) }}); err != nil {
		listener.Close()
		return nil, err
	}
	p.watcher = p.Watch()
	return p, nil
}

func (c *processSet) note(p *program, text string) {
	c.engine.Note(record.Note{
		Kind: record.NoteOutput, Conn: game.Conn(p.conn.Load()), Team: c.opts.Teams[p.team].Name, Text: text,
	})
}

// print is called on the program's own goroutine.
func (c *processSet) print(p *program, line string) {
	size := int64(len(line)) + 64 // An empty line costs memory too.
	switch total := c.printed.Add(size); {
	case total <= maxOutput:
		c.note(p, line)
	case total-size <= maxOutput:
		c.note(p, fmt.Sprintf("(the programs have printed %d MiB; no more is recorded)", maxOutput>>20))
	}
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
			c.engine.Attach(server.Socket{Conn: conn, Program: p.watcher, Before: func(conn game.Conn) { c.beforeInput(p, conn) }})
		})
	}
}

// beforeInput puts what a program printed ahead of what it sent next.
func (c *processSet) beforeInput(p *program, conn game.Conn) {
	if c.owners[conn] == nil {
		c.owners[conn], p.open, p.closedByServer = p, append(p.open, conn), false
		p.conn.Store(int32(p.open[0]))
	}
	p.Drain()
}

func (c *processSet) watch(in game.Input, out *game.Output) {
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
	if len(p.open) > 0 {
		p.conn.Store(int32(p.open[0]))
	} else {
		p.closedByServer, p.leftAt = byServer, c.turn()
	}
}

func (c *processSet) exited(p *program) {
	if p.release != nil && !p.Wait().Crashed() {
		p.timer.Reset(launchTime)
		return
	}
	c.checkExit(p)
	c.arrived(p)
}

// checkExit looks at a program that has exited. Many AIs exit with an error when
// their player dies, so once the server has closed the connection only a signal is a crash.
func (c *processSet) checkExit(p *program) {
	exit := p.Wait()
	excused := p.closedByServer && (exit.Signal == 0 || exit.Signal == syscall.SIGPIPE)
	if !p.exitChecked && exit.Crashed() && !excused {
		c.crash(p, exit.String())
	}
	p.exitChecked = true
}

func (c *processSet) crash(p *program, how string) {
	turn := p.leftAt
	if len(p.open) > 0 || p.conn.Load() == 0 {
		turn = c.turn()
	}
	c.note(p, "(the program failed: "+how+")")
	c.outcome.Crashes = append(c.outcome.Crashes, Crash{
		Team: c.opts.Teams[p.team].Name, Time: turn, Exit: how, LastWords: append([]string{}, p.LastWords()...),
	})
}

// stopAll ends every process, once the game is over.
func (c *processSet) stopAll() {
	var stopping sync.WaitGroup
	for _, p := range c.programs {
		p.timer.Stop()
		p.listener.Close()
		p.watcher.Close()
		wait := exitTime
		if len(p.open) > 0 || p.release != nil {
			p.closedByServer = true // By the end of the game.
		} else if !p.closedByServer {
			wait = crashTime
		}
		stopping.Go(func() {
			select {
			case <-p.Done():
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
}

package feed

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/launch"
	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

const (
	// spawnTime is how long the running programs get to open one more connection, before we
	// start another program for it. It matters only if the recording does not say who opened it.
	spawnTime   = time.Second
	termTime    = 200 * time.Millisecond
	maxPrograms = 1024
)

// A Command says how to start the user's program.
type Command struct {
	Words   []string
	NoProbe bool
	// Wait is how long the program may do nothing before that counts as a departure; 0 is for ever.
	Wait time.Duration
}

// Programs are the copies of the user's program that a session has started.
type Programs struct {
	Command
	session *Session
	past    *probe.Past
	keys    map[string]bool // Those of all recorded connections.
	live    atomic.Pointer[Live]

	accepting sync.WaitGroup
	mu        sync.Mutex
	started   []*started
	arrivals  []Arrival
	changed   chan struct{} // It is closed and replaced when something arrives or is claimed.
	closed    bool
}

type started struct {
	*launch.Program
	launch    probe.Launch
	connected bool
}

// An Arrival is a connection from a started program.
type Arrival struct {
	Conn    net.Conn
	Program *launch.Program
	key     string
}

// Live says where the programs' connections and notes go, once they play a live game.
// Both functions are called on any goroutine.
type Live struct {
	Arrive func(Arrival)
	Note   func(record.Note)
}

// Start makes the session start the command itself, once for each recorded program that opened
// one of its connections. It adds the other connections that these programs opened up to the
// step last, since a child exists only if its parent plays its past again.
func (s *Session) Start(ctx context.Context, command Command, past *probe.Past, last int64) (*Programs, error) {
	p := &Programs{Command: command, session: s, past: past, keys: map[string]bool{}, changed: make(chan struct{})}
	seats, err := report.Seats(ctx, s.rec, nil, "")
	if err != nil {
		return nil, err
	}
	launches, have := map[probe.Launch]bool{}, map[game.Conn]bool{}
	for _, client := range s.Clients {
		if client.past, have[client.Seat.Conn] = past.Conns[client.Seat.Conn], true; client.past != nil {
			launches[client.past.Launch] = true
		}
	}
	for conn, old := range past.Conns {
		if p.keys[old.Key] = old.Key != ""; !launches[old.Launch] || have[conn] || old.Opened > last || s.Handshakes {
			continue
		}
		seat := report.Seat{Player: game.Nobody, Conn: conn, Team: old.Team, Joined: old.Opened, Greeted: old.Opened}
		if i := slices.IndexFunc(seats, func(s report.Seat) bool { return s.Conn == conn }); i >= 0 {
			seat = seats[i]
		}
		s.Clients = append(s.Clients, &Client{Seat: seat, Extra: true, past: old, talk: report.NewConversation(s.rec.Game(), seat)})
	}
	slices.SortFunc(s.Clients, func(a, b *Client) int { return cmp.Compare(a.Seat.Conn, b.Seat.Conn) })
	s.programs = p
	p.accepting.Go(p.accept)
	return p, nil
}

// GoLive hands over the connections that the recording has no place for, and all later ones.
func (p *Programs) GoLive(live Live) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.live.Store(&live)
	for _, a := range p.arrivals {
		live.Arrive(a)
	}
	p.arrivals = nil
}

// Launch starts the program as it was started in the recording, unless it is running.
func (p *Programs) Launch(how probe.Launch) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, err := p.start(how)
	return err
}

func (p *Programs) start(how probe.Launch) (*started, error) {
	if i := slices.IndexFunc(p.started, func(s *started) bool { return s.launch == how }); i >= 0 {
		return p.started[i], nil
	}
	if p.closed || len(p.started) == maxPrograms {
		return nil, fmt.Errorf("cannot start more than %d programs", maxPrograms)
	}
	// The name comes from the recording, and such a word may be a script for a shell.
	if safetext.Word(how.Team) != how.Team && slices.ContainsFunc(p.Words, func(w string) bool { return w != "{team}" && strings.Contains(w, "{team}") }) {
		return nil, fmt.Errorf("the team's name %q has special characters, so {team} must be a word of its own in the command", safetext.Clip(how.Team, 60))
	}
	s := p.session
	opts := launch.Options{
		Command: p.Words, Host: host.Loopback, Port: launch.Port(s.listener.Addr()),
		Options: probe.Options{Launch: how, Wire: s.rec.Wire(), Off: p.NoProbe, Past: p.past, Note: p.note},
	}
	if tcp, ok := s.listener.Addr().(*net.TCPAddr); ok && !tcp.IP.IsUnspecified() {
		opts.Host = tcp.IP.String()
	}
	if s.stop != nil && s.stop.Debugger != "" {
		opts.Env = []string{"REWIND_DEBUGGER=" + s.stop.Debugger}
	}
	program, err := launch.Start(opts)
	if err != nil {
		return nil, err
	}
	p.started = append(p.started, &started{Program: program, launch: how})
	return p.started[len(p.started)-1], nil
}

// note shows what the players that were asked for print. In a live game, it records all notes.
func (p *Programs) note(n record.Note) {
	if live := p.live.Load(); live != nil {
		live.Note(n)
		return
	}
	if n.Kind != record.NoteOutput {
		return
	}
	clients := p.session.Clients
	if i := slices.IndexFunc(clients, func(c *Client) bool { return c.Seat.Conn == n.Conn }); i < 0 {
		fmt.Fprintf(p.session.progress, "| %s\n", safetext.Line(n.Text))
	} else if !clients[i].Extra {
		fmt.Fprintf(p.session.progress, "#%d | %s\n", clients[i].Player, safetext.Line(n.Text))
	}
}

func (p *Programs) accept() {
	for {
		conn, err := p.session.listener.Accept()
		if err != nil {
			return
		}
		p.arrive(conn)
	}
}

// arrive finds out whose connection it is. A probe tells of it just after it has opened.
func (p *Programs) arrive(conn net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.started) == 0 {
		conn.Close()
		return
	}
	owner, key := p.started[len(p.started)-1], ""
	if i := slices.IndexFunc(p.started, func(s *started) bool { return !s.connected }); i >= 0 {
		owner = p.started[i]
	}
	for began := time.Now(); key == "" && time.Since(began) < spawnTime; time.Sleep(200 * time.Microsecond) {
		probed := false
		for _, s := range p.started {
			if probed = probed || s.Active(); key == "" {
				if key = s.Key(launch.Port(conn.RemoteAddr())); key != "" {
					owner = s
				}
			}
		}
		if !probed {
			break
		}
	}
	owner.connected = true
	if live := p.live.Load(); live != nil {
		live.Arrive(Arrival{conn, owner.Program, key})
		return
	}
	p.arrivals = append(p.arrivals, Arrival{conn, owner.Program, key})
	p.notify()
}

func (p *Programs) notify() {
	close(p.changed)
	p.changed = make(chan struct{})
}

// acceptStarted waits for the connection that plays a client, and starts a program if that is needed.
func (s *Session) acceptStarted(ctx context.Context, c *replay.Cursor, client *Client) error {
	for began := time.Now(); ; {
		changed, failure, err := s.programs.claim(client, time.Since(began))
		if err != nil {
			return err
		} else if client.Conn != nil {
			s.progressAt.Store(time.Now().UnixNano())
			client.Program.Connected(client.Seat.Conn, launch.Port(client.Conn.RemoteAddr()))
			return s.prepareStop(ctx, client)
		}
		if failure == "" && s.waitedEnough(time.Unix(0, s.progressAt.Load())) {
			failure = "it does not connect"
		}
		if failure != "" {
			d := s.newDeparture(c, client, "(it connects)")
			d.Silent, d.Live = true, "("+failure+")"
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		case <-time.After(spawnTime / 10):
		}
	}
}

// claim gives the client its connection, if that has arrived. Failure says why it never will.
func (p *Programs) claim(client *Client, waited time.Duration) (changed <-chan struct{}, failure string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var own *started
	if client.past != nil {
		if own, err = p.start(client.past.Launch); err != nil {
			return nil, "", err
		}
	}
	if i := slices.IndexFunc(p.arrivals, func(a Arrival) bool { return p.fits(a, client, own) }); i >= 0 {
		client.Conn, client.Program, client.claimed = p.arrivals[i].Conn, p.arrivals[i].Program, true
		p.arrivals = slices.Delete(p.arrivals, i, i+1)
		p.notify()
		return nil, "", nil
	}
	starting := slices.IndexFunc(p.started, func(s *started) bool { return !s.connected })
	if (own == nil || p.session.Handshakes) && starting < 0 && (len(p.started) == 0 || waited >= spawnTime) {
		seed := p.session.rec.Header().Seed
		how := probe.Launch{Team: client.Team, Index: 1, Seed: seed, ProbeSeed: seed}
		for _, s := range p.started {
			how.Index = max(how.Index, s.launch.Index+1)
		}
		_, err = p.start(how)
	} else if own == nil && starting >= 0 {
		own = p.started[starting]
	}
	if own != nil && !own.connected {
		select {
		case <-own.Process.Done():
			if exit := own.Process.Wait(); exit.Crashed() && waited > spawnTime/10 {
				own.Drain()
				failure = "the program ended with " + exit.String()
			}
		default:
		}
	}
	return p.changed, failure, err
}

// fits reports whether a connection is the client's. One that the recording does not know by
// its key goes to the first client of its program that has none yet.
func (p *Programs) fits(a Arrival, client *Client, own *started) bool {
	if p.keys[a.key] && client.past != nil && !p.session.Handshakes {
		return a.key == client.past.Key
	}
	if own == nil || p.session.Handshakes {
		return true
	}
	first := slices.IndexFunc(p.session.Clients, func(c *Client) bool { return !c.claimed && c.past != nil && c.past.Launch == own.launch })
	return p.session.Clients[first] == client && (a.key == "" || a.Program == own.Program)
}

func (p *Programs) close() {
	p.session.listener.Close()
	p.accepting.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.live.Store(&Live{Note: func(record.Note) {}}) // What a program prints as we end it would only confuse.
	var stopping sync.WaitGroup
	for _, s := range p.started {
		stopping.Go(func() { s.Stop(termTime) })
	}
	stopping.Wait()
	for _, a := range p.arrivals {
		a.Conn.Close()
	}
}

// Drain shows all that the programs have printed so far.
func (p *Programs) Drain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.started {
		s.Drain()
	}
}

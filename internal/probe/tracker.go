package probe

import (
	"encoding/hex"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/record"
)

const (
	drainEvery = 20 * time.Millisecond
	// These bound what one program can make us remember.
	maxLinks     = 1 << 14
	maxProcesses = 1 << 14
	maxSources   = 1 << 12 // For each connection, of commands that the game has not received yet.
	maxUnsplit   = 1 << 20
	maxKept      = 32 << 20
)

// Options describe the program that a [Tracker] follows.
type Options struct {
	Launch
	Wire game.Wire
	// Off leaves the probe out. The tracker then knows only the connections and the plain output.
	Off bool
	// Past, if not nil, is given back to the probe.
	Past *Past
	// Sandbox, if not nil, is where the program runs. It then has no Past and no debugger.
	Sandbox Sandbox
	// PythonPath is the PYTHONPATH that the program would have without the probe.
	PythonPath string
	// Note receives the notes for the recording, and Crash, if not nil, the crashes that the
	// program's exit status does not show. They are called one at a time, on any goroutine,
	// and must not call the tracker.
	Note  func(record.Note)
	Crash func(Crash)
}

// A Tracker follows one started program: its processes, their connections and what they print.
// It is safe for concurrent use.
type Tracker struct {
	opts    Options
	stop    chan struct{}
	reading sync.WaitGroup

	mu           sync.Mutex
	channel      *channel // Nil if the probe is off, and once the tracker is closed.
	links        []*link  // In order of opening.
	byPort       map[int]*link
	byConn       map[game.Conn]*link
	processes    map[int]*process
	root         int
	kept         int
	lastWords    []string
	unrepeatable []string
	debugger     chan DebuggerNews
}

// A link is one connection. The game and the probe each tell of it, in either order.
type link struct {
	conn    game.Conn // 0 until the game has it.
	key     string
	process int
	thread  string // The one that last used it.
	ident   uint64

	unsplit []byte
	begun   Source // That of the send with which unsplit begins.
	sources []*Source
	noted   bool

	closed, byServer bool
}

// A process is one that has a probe.
type process struct {
	takesSignal bool
	cpuMicros   int64
	crashed     bool
	lastWords   []string
	unfinished  map[string]string // By thread.
	stacks      []threadStack     // Its answer to the latest signal.
	answered    bool
}

// NewTracker prepares to follow a program, which must get [Tracker.Env]. The caller must close it.
func NewTracker(opts Options) (*Tracker, error) {
	t := &Tracker{
		opts: opts, stop: make(chan struct{}), debugger: make(chan DebuggerNews, 8),
		byPort: map[int]*link{}, byConn: map[game.Conn]*link{}, processes: map[int]*process{},
	}
	if opts.Off {
		return t, nil
	}
	var err error
	if t.channel, err = openChannel(opts); err != nil {
		return nil, fmt.Errorf("cannot set up the probe (--no-probe runs without it): %w", err)
	}
	t.reading.Go(func() {
		ticker := time.NewTicker(drainEvery)
		defer ticker.Stop()
		for {
			select {
			case <-t.stop:
				return
			case <-ticker.C:
				t.Drain()
			}
		}
	})
	return t, nil
}

// Env returns what to add to the program's environment.
func (t *Tracker) Env() []string {
	if t.opts.Off {
		return []string{"REWIND_PROBE="} // We may be running under a probe ourselves.
	}
	return slices.Clone(t.channel.env)
}

// Started tells the id of the process that Rewind started itself.
func (t *Tracker) Started(pid int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.root = pid
}

// Close reads the last messages, and removes the channel. It must be called once.
func (t *Tracker) Close() {
	close(t.stop)
	t.reading.Wait()
	defer t.update()()
	if t.channel != nil {
		t.channel.close()
		t.channel = nil
	}
}

// Drain handles all that the probes have said so far.
func (t *Tracker) Drain() { t.update()() }

// update takes the lock and reads the channel.
func (t *Tracker) update() (unlock func()) {
	t.mu.Lock()
	if t.channel != nil {
		t.channel.drain(t.hear)
	}
	return t.mu.Unlock
}

// await reads the channel until done, which is called with the lock held, or until the time is up.
func (t *Tracker) await(limit time.Duration, done func() bool) {
	for end, pause := time.Now().Add(limit), 50*time.Microsecond; ; pause = min(2*pause, 5*time.Millisecond) {
		unlock := t.update()
		finished := done()
		unlock()
		if finished || time.Now().After(end) {
			return
		}
		time.Sleep(pause)
	}
}

// Active reports whether a probe has started in any process of the program.
func (t *Tracker) Active() bool {
	defer t.update()()
	return len(t.processes) > 0
}

// Key returns the key of the connection from that port, or "" if no probe has told of it.
func (t *Tracker) Key(port int) string {
	defer t.update()()
	if l := t.byPort[port]; l != nil && l.conn == 0 {
		return l.key
	}
	return ""
}

// Connected tells that the program's connection from that port has that number in the game.
func (t *Tracker) Connected(conn game.Conn, port int) {
	defer t.update()()
	l := t.byPort[port]
	if l == nil || l.conn != 0 {
		l = t.newLink(port)
	}
	l.conn, t.byConn[conn] = conn, l
}

func (t *Tracker) newLink(port int) *link {
	l := &link{}
	if len(t.links) < maxLinks {
		t.links, t.byPort[port] = append(t.links, l), l
	}
	return l
}

// Next returns the source of the connection's next command, or nil. Call either Next or
// [Tracker.Received] for each command.
func (t *Tracker) Next(conn game.Conn) *Source {
	t.mu.Lock()
	l := t.byConn[conn]
	if l != nil && len(l.sources) == 0 && t.channel != nil {
		t.channel.drain(t.hear)
	}
	defer t.mu.Unlock()
	if l == nil || len(l.sources) == 0 {
		return nil
	}
	source := l.sources[0]
	l.sources = l.sources[1:]
	return source
}

// Forget drops the sources of a connection's commands that the game will never receive, which
// are all but the last few. If too few are left, the earlier ones get the source given.
func (t *Tracker) Forget(conn game.Conn, keep int, earlier *Source) {
	defer t.update()()
	if l := t.byConn[conn]; l != nil {
		missing := slices.Repeat([]*Source{earlier}, max(keep-len(l.sources), 0))
		l.sources = append(missing, l.sources[max(len(l.sources)-keep, 0):]...)
	}
}

// Received notes the source of the command that the game has just received.
func (t *Tracker) Received(conn game.Conn) {
	source := t.Next(conn)
	t.mu.Lock()
	defer t.mu.Unlock()
	if l := t.byConn[conn]; l != nil {
		t.noteLink(l)
	}
	if source != nil {
		t.note(noteSend, conn, encode(*source))
	}
}

// Closed tells that a connection has ended.
func (t *Tracker) Closed(conn game.Conn, byServer bool) {
	defer t.update()()
	if l := t.byConn[conn]; l != nil && !l.closed {
		t.noteLink(l)
		l.closed, l.byServer, l.sources, l.unsplit = true, byServer, nil, nil
	}
}

// Unrepeatable lists what the program has used that the probe cannot make repeat.
func (t *Tracker) Unrepeatable() []string {
	defer t.update()()
	return slices.Clone(t.unrepeatable)
}

func (t *Tracker) noteLink(l *link) {
	if !l.noted {
		l.noted = true
		t.note(noteLink, l.conn, encode(Link{t.opts.Launch, l.key, l.process}))
	}
}

func (t *Tracker) note(kind string, conn game.Conn, text string) {
	t.opts.Note(record.Note{Kind: kind, Conn: conn, Team: t.opts.Team, Text: text})
}

func (t *Tracker) hear(m *message) {
	p := t.processes[m.Process]
	if p == nil || m.Kind == "hello" && p.crashed { // The system has used the id again.
		if p = new(process); len(t.processes) < maxProcesses {
			t.processes[m.Process] = p
		}
	}
	switch m.Kind {
	case "hello":
		p.takesSignal = m.Signal
	case "open":
		l := t.byPort[m.Port]
		if l == nil || l.key != "" || l.closed {
			l = t.newLink(m.Port)
		}
		l.process, l.thread, l.ident = m.Process, m.Thread, m.Ident
		if validKey.MatchString(m.Key) {
			l.key = m.Key
		}
	case "send":
		t.hearSend(m, p)
	case "keep":
		if t.kept += len(m.Text) + 64; t.kept <= maxKept {
			t.note(noteKeep, 0, encode(kept{m.Key, m.Text}))
		}
	case "output":
		t.hearOutput(m, p)
	case "crash":
		t.hearCrash(m, p)
	case "waiting":
		p.hearWaiting(m)
	case "unrepeatable":
		if text := m.Text + " at " + (&Source{Stack: m.Stack}).String(); len(t.unrepeatable) < 8 && !slices.Contains(t.unrepeatable, text) {
			t.unrepeatable = append(t.unrepeatable, text)
		}
	case "debugger":
		select {
		case t.debugger <- DebuggerNews{m.Text, m.Last}:
		default:
		}
	}
}

// hearSend gives each command that the sent bytes complete the source of its first byte.
func (t *Tracker) hearSend(m *message, p *process) {
	l := t.byPort[m.Port]
	if l == nil {
		l = t.newLink(m.Port)
	}
	data, err := hex.DecodeString(m.Data)
	if l.closed || err != nil || len(l.unsplit) > maxUnsplit {
		return
	}
	source := Source{
		Stack: m.Stack, Sender: m.Sender, Process: m.Process, Thread: m.Name,
		Read: m.Read, Cuts: m.Cuts, ThinkMicros: m.ThinkMicros,
	}
	if len(l.unsplit) == 0 {
		l.begun = source
	} else if m.Read != nil && l.begun.Read != nil && *m.Read > *l.begun.Read && len(l.begun.Cuts) < maxSources {
		l.begun.Read, l.begun.Cuts = m.Read, append(l.begun.Cuts, m.Cuts...)
	}
	l.process, l.thread, l.ident, l.unsplit = m.Process, m.Thread, m.Ident, append(l.unsplit, data...)
	source.Cuts, source.ThinkMicros = nil, 0
	for len(l.unsplit) > 0 && len(l.sources) < maxSources {
		_, size, err := t.opts.Wire.Split(game.FromClient, l.unsplit)
		if size == 0 || err != nil {
			return
		}
		l.begun.CPUMicros, p.cpuMicros = max(m.CPUMicros-p.cpuMicros, 0), m.CPUMicros
		l.unsplit, l.sources, l.begun = l.unsplit[size:], append(l.sources, new(l.begun)), source
	}
}

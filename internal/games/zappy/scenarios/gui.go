package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/rewind/internal/games/zappy/wire"
)

const unknown = -1

// A pose is where a GUI last saw a player.
type pose struct {
	at     wire.Point
	facing wire.Facing
}

// A gui is a GUI's connection, with what it has been told. It believes the server:
// judging is the checker's work.
type gui struct {
	*client
	news chan struct{} // Signalled after each line.

	asking sync.Mutex      // One request at a time; it guards the next two.
	silent [wire.Tags]bool // Requests that went unanswered, and are not repeated.
	bare   bool            // The server wants players' numbers without their #.

	mu        sync.Mutex
	line      wire.GUILine
	counts    [wire.Tags]int
	size      wire.Size
	frequency int
	teams     []string
	newest    int // The player of the last pnw.
	poses     map[int]pose
	rituals   chan ritualNews
}

// ritualNews is a pic or a pie.
type ritualNews struct {
	at      wire.Point
	members []int // Nil in a pie.
}

// spectate opens a GUI, and waits until its greeting is over, if it gets one.
func (s *session) spectate() *gui {
	g := s.openGUI()
	g.send(wire.Graphic)
	g.quiet()
	return g
}

// openGUI connects a client that has yet to say that it is a GUI.
func (s *session) openGUI() *gui {
	g := &gui{news: make(chan struct{}, 1), poses: map[int]pose{}, rituals: make(chan ritualNews, backlog)}
	g.client = s.open(g.see)
	g.welcomed()
	if s.gui == nil {
		s.gui = g
	}
	return g
}

func (g *gui) see(text []byte) {
	const mostKept = 10_000
	g.mu.Lock()
	defer g.mu.Unlock()
	line := &g.line
	line.Parse(text)
	g.counts[line.Tag]++
	switch tag := line.Tag; {
	case line.Broken:
	case tag == wire.Msz:
		g.size = wire.Size{Width: line.At.X, Height: line.At.Y}
	case tag == wire.Sgt || tag == wire.Sst:
		g.frequency = line.Number
	case tag == wire.Tna && len(g.teams) < mostKept && !slices.Contains(g.teams, string(line.Text)):
		g.teams = append(g.teams, string(line.Text))
	case (tag == wire.Pnw || tag == wire.Ppo) && len(g.poses) < mostKept:
		if g.poses[line.Player] = (pose{line.At, line.Facing}); tag == wire.Pnw {
			g.newest = line.Player
		}
	case (tag == wire.Pic || tag == wire.Pie) && len(g.rituals) < backlog:
		g.rituals <- ritualNews{line.At, append([]int(nil), line.Members...)}
	}
	select {
	case g.news <- struct{}{}:
	default:
	}
}

// count returns how many lines have come with any of these tags.
func (g *gui) count(tags ...wire.Tag) (n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, tag := range tags {
		n += g.counts[tag]
	}
	return n
}

// until waits for a condition on what the GUI was told, and reports whether it came about.
func (g *gui) until(within time.Duration, holds func() bool) bool {
	for start, lost := time.Now(), g.s.gauge.Lost(); !holds(); {
		left := within + g.s.gauge.Lost() - lost - time.Since(start)
		if _, ok := await(g.s.ctx, g.s.gauge, g.news, left); !ok || left <= 0 {
			return holds()
		}
	}
	return true
}

// quiet waits for a pause in what the server sends.
func (g *gui) quiet() {
	for range 20 {
		select {
		case <-g.news:
		default:
		}
		if g.s.sleep(40 * time.Millisecond); len(g.news) == 0 {
			return
		}
	}
}

// ask makes a request and waits for its answer.
func (g *gui) ask(format string, args ...any) {
	g.asking.Lock()
	defer g.asking.Unlock()
	g.request(fmt.Sprintf(format, args...))
}

// request reports whether it was answered and not refused. The caller holds the asking lock.
func (g *gui) request(text string) bool {
	var request wire.GUILine
	request.ParseRequest([]byte(text))
	tags, lines := []wire.Tag{request.Tag}, 1
	switch request.Tag {
	case wire.Mct:
		tags, lines = []wire.Tag{wire.Bct}, g.s.size.Area()
	case wire.Tna:
		lines = max(1, len(g.s.teams))
	case wire.Sst:
		tags = append(tags, wire.Sgt)
	default:
	}
	if g.silent[request.Tag] || g.conn == nil {
		return false
	}
	answers, refusals := g.count(tags...), g.count(wire.Suc, wire.Sbp)
	refused := func() bool { return g.count(wire.Suc, wire.Sbp) > refusals }
	g.send(text)
	if !g.until(patience, func() bool { return refused() || g.count(tags...) >= answers+lines }) {
		g.silent[request.Tag] = true
		return false
	}
	return !refused()
}

// probe makes a request that may well get no answer, and so waits only briefly.
func (g *gui) probe(text string) {
	g.asking.Lock()
	defer g.asking.Unlock()
	answers := []wire.Tag{wire.Suc, wire.Sbp, wire.Msz, wire.Bct, wire.Tna, wire.Ppo, wire.Plv, wire.Pin, wire.Sgt, wire.Sst}
	before := g.count(answers...)
	g.send(text)
	g.until(patience/10, func() bool { return g.count(answers...) > before })
}

// about asks after a player, without the # if the server insists.
func (g *gui) about(id int, tags ...wire.Tag) {
	g.asking.Lock()
	defer g.asking.Unlock()
	for _, tag := range tags {
		if id != unknown && (g.bare || !g.request(fmt.Sprintf("%v #%d", tag, id))) {
			g.bare = g.request(fmt.Sprintf("%v %d", tag, id))
		}
	}
}

func (g *gui) pose(id int) (pose, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	p, ok := g.poses[id]
	return p, ok && g.s.size.Contains(p.at)
}

// speed returns the f that the server last named, or 0.
func (g *gui) speed() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.frequency
}

// setSpeed asks for another f, and goes by what the server then says that it has.
func (g *gui) setSpeed(f int) {
	g.ask("sst %d", f)
	g.ask("sgt")
	if told := g.speed(); told > 0 {
		g.s.frequency.Store(int64(told))
	}
}

// survey learns the game of a server that is already running.
func (g *gui) survey() error {
	for _, request := range []string{"msz", "sgt", "tna"} {
		g.probe(request)
	}
	g.quiet()
	g.mu.Lock()
	defer g.mu.Unlock()
	// Some servers list their own bookkeeping among the teams.
	teams := slices.DeleteFunc(slices.Clone(g.teams), func(name string) bool { return name == wire.Graphic || strings.HasPrefix(name, "-") })
	if len(teams) == 0 || g.frequency < 1 || min(g.size.Width, g.size.Height) < 1 || max(g.size.Width, g.size.Height) > wire.MaxSide {
		return errUntold
	}
	g.s.size, g.s.teams = g.size, teams
	g.s.frequency.Store(int64(g.frequency))
	return nil
}

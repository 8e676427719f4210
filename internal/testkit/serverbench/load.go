package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/client"
	"example.com/rewind/internal/games/zappy/wire"
)

const (
	teamCount  = 10
	queueDepth = 10
	settleTime = 500 * time.Millisecond
	joinTime   = time.Minute
)

// forage is the cycle of commands that every player sends. All cost 7 units but Inventory.
var forage = strings.Split("Look,Take food,Forward,Take food,Inventory,Right,Forward,Take food,"+
	"Look,Take linemate,Forward,Take food,Left,Set linemate,Forward,Take food", ",")

func cost(n int) int {
	if forage[n%len(forage)] == "Inventory" {
		return 1
	}
	return 7
}

// A load is players that keep their queues full, and one GUI.
type load struct {
	f, players int
	side       int // Of the map; 0 is 30.
	hostile    bool
}

func (l load) String() string {
	side := cmp.Or(l.side, 30)
	text := fmt.Sprintf("%d players and a GUI on %dx%d at f = %d", l.players, side, side, l.f)
	if l.hostile {
		text += fmt.Sprintf(", beside %d clients that flood, never read or never speak", len(attacks)*attackers)
	}
	return text
}

func teamName(n int) string { return "team" + strconv.Itoa(n) }

func (l load) gameArgs(teams int) []string {
	side := strconv.Itoa(cmp.Or(l.side, 30))
	args := []string{"-x", side, "-y", side, "-f", strconv.Itoa(l.f), "-c", strconv.Itoa(max(200, 2*l.players/teams)), "-n"}
	for n := range teams {
		args = append(args, teamName(n))
	}
	return args
}

// ideal is the replies in a second of a server that is never late.
func (l load) ideal() float64 {
	units := 0
	for n := range forage {
		units += cost(n)
	}
	return float64(l.players*len(forage)) * float64(l.f) / float64(units)
}

// Figures are what one run measured.
type figures struct {
	share       float64 // Of the ideal replies.
	cpuPerReply float64 // Microseconds.
	cpuPercent  float64
	late        float64 // Milliseconds, at the 99th percentile.
	megabytes   float64
}

func (f figures) String() string {
	text := fmt.Sprintf("%5.2f%% of a core  %3.0f MB", f.cpuPercent, f.megabytes)
	if f.share > 0 {
		text += fmt.Sprintf("  %.3f of the ideal replies  %5.1f µs each  99%% within %.1f ms", f.share, f.cpuPerReply, f.late)
	}
	return text
}

func median(runs []figures) figures {
	of := func(field func(figures) float64) float64 {
		values := make([]float64, len(runs))
		for i, run := range runs {
			values[i] = field(run)
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return figures{
		of(func(f figures) float64 { return f.share }), of(func(f figures) float64 { return f.cpuPerReply }),
		of(func(f figures) float64 { return f.cpuPercent }), of(func(f figures) float64 { return f.late }),
		of(func(f figures) float64 { return f.megabytes }),
	}
}

// A trial is one run of a load against one server.
type trial struct {
	load
	address   string
	joining   sync.Mutex // One joins at a time: some servers have a very short backlog.
	joins     int
	playing   atomic.Int64 // Players that have joined at least once.
	measuring atomic.Bool
}

func (b bench) measure(ctx context.Context, c contender, l load) (f figures, err error) {
	server, err := b.start(ctx, c, l.gameArgs(teamCount))
	if err != nil {
		return f, err
	}
	defer server.Stop(time.Second)
	t := &trial{load: l, address: server.address}
	clients, stop := context.WithCancel(ctx)
	var group sync.WaitGroup
	defer group.Wait()
	defer stop()
	lateness := t.begin(clients, &group)
	for deadline := time.Now().Add(joinTime); t.playing.Load() < int64(l.players); {
		if !client.Sleep(ctx, 10*time.Millisecond) || time.Now().After(deadline) {
			return f, fmt.Errorf("only %d players could join: see ulimit -n", t.playing.Load())
		}
	}
	// The load is steady only after each player's first command has been answered.
	client.Sleep(ctx, settleTime+14*time.Second/time.Duration(l.f))

	before, err := server.cpuTime()
	began := time.Now()
	t.measuring.Store(true)
	client.Sleep(ctx, max(b.duration, 100*time.Second/time.Duration(l.f))) // Long enough for a cycle of commands.
	t.measuring.Store(false)
	seconds := time.Since(began).Seconds()
	after, gone := server.cpuTime()
	megabytes, unknown := server.megabytes()
	stop()
	group.Wait()

	f = figures{cpuPercent: 100 * (after - before).Seconds() / seconds, megabytes: megabytes}
	if all := slices.Concat(lateness...); len(all) > 0 {
		slices.Sort(all)
		f.share = float64(len(all)) / seconds / l.ideal()
		f.cpuPerReply = (after - before).Seconds() * 1e6 / float64(len(all))
		f.late = all[len(all)*99/100].Seconds() * 1e3
	}
	return f, errors.Join(err, gone, unknown, ctx.Err())
}

// begin starts the clients. Each player lists how late its measured replies were.
func (t *trial) begin(ctx context.Context, group *sync.WaitGroup) [][]time.Duration {
	group.Go(func() {
		t.join(ctx, wire.Graphic, func(conn *client.Conn) { _, _ = io.Copy(io.Discard, conn) })
	})
	lateness := make([][]time.Duration, t.players)
	for i := range lateness {
		group.Go(func() {
			for p := (player{trial: t, sent: i, late: &lateness[i]}); ctx.Err() == nil; {
				t.join(ctx, "", p.live)
			}
		})
	}
	for i := 0; t.hostile && i < len(attacks)*attackers; i++ {
		group.Go(func() {
			for client.Sleep(ctx, settleTime/2) {
				t.join(ctx, wire.Graphic, func(conn *client.Conn) { attacks[i%len(attacks)].run(ctx, conn) })
			}
		})
	}
	return lateness
}

// join joins under that name, or for the next team if it is "", and then calls use.
func (t *trial) join(ctx context.Context, name string, use func(*client.Conn)) {
	t.joining.Lock()
	t.joins++
	name = cmp.Or(name, teamName(t.joins%teamCount))
	socket, err := client.Dial(ctx, t.address)
	if err != nil {
		t.joining.Unlock()
		client.Sleep(ctx, 100*time.Millisecond)
		return
	}
	conn := client.NewConn(socket, game.Lines{MaxServer: wire.MaxServerLine})
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if _, err = conn.Next(); err == nil {
		err = conn.Send([]byte(name))
	}
	t.joining.Unlock()
	if err == nil {
		use(conn)
	}
}

// A player holds one seat through any number of lives.
type player struct {
	*trial
	sent   int // Commands, counted from a place in the cycle that is its own.
	late   *[]time.Duration
	joined bool
}

// live keeps the queue full until the player dies.
func (p *player) live(conn *client.Conn) {
	if slots, _ := conn.Next(); string(slots) == "ko" {
		time.Sleep(100 * time.Millisecond)
		return
	}
	if _, err := conn.Next(); err != nil {
		return
	}
	if !p.joined {
		p.joined = true
		p.playing.Add(1)
	}
	var batch []byte
	var sentAt [queueDepth]time.Time
	var last time.Time
	answered := p.sent
	conn.BeforeRead = func() error {
		now := time.Now()
		for batch = batch[:0]; p.sent < answered+queueDepth; p.sent++ {
			batch, sentAt[p.sent%queueDepth] = append(append(batch, forage[p.sent%len(forage)]...), '\n'), now
		}
		if len(batch) > 0 {
			_, _ = conn.Write(batch) // If it fails, so does the read.
		}
		return nil
	}
	for {
		line, err := conn.Next()
		if err != nil || string(line) == "dead" {
			return
		}
		now, start := time.Now(), sentAt[answered%queueDepth]
		if last.After(start) {
			start = last
		}
		if p.measuring.Load() {
			*p.late = append(*p.late, now.Sub(start)-time.Duration(cost(answered))*time.Second/time.Duration(p.f))
		}
		answered, last = answered+1, now
	}
}

// An attack is what one kind of hostile GUI sends for ever.
type attack struct {
	text  string
	reads bool
}

const attackers = 3 // Of each kind.

var attacks = []attack{{"mct\n", true}, {"mct\n", false}, {"\n", true}, {"endless", true}, {"", false}}

func (a attack) run(ctx context.Context, conn *client.Conn) {
	if a.text == "" {
		<-ctx.Done()
		return
	}
	var reading sync.WaitGroup
	if a.reads {
		reading.Go(func() { _, _ = io.Copy(io.Discard, conn) })
	}
	for flood, err := []byte(strings.Repeat(a.text, 4096)), error(nil); err == nil; {
		_, err = conn.Write(flood)
	}
	reading.Wait()
}

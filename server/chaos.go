package server

import (
	"bytes"
	"fmt"
	"slices"
	"sort"

	"example.com/rewind/game"
	"example.com/rewind/record"
)

const (
	chaosOdds       = 4  // One message in this many is delayed, and one write in this many is split.
	delaysPerSecond = 50 // The longest delay is 20 ms of game time.
	maxDelayed      = 64 // With this many held back, a client's input waits in its socket.
)

// chaos is a bad network between the clients and the journal. Delays are in
// machine time, so they have an effect with any clock. Each direction of a connection keeps
// its order, and messages that a delay has brought together arrive in one piece.
type chaos struct {
	dice game.SeededDice // Separate from the game's dice, so that the game's draws do not change.
	held []delayed       // In order of release.
}

type delayed struct {
	time   game.Time
	client *client
	kind   game.InputKind // Reply and Hangup go to the client.
	data   []byte
}

// delays is one client's share of what chaos holds.
type delays struct {
	count int
	lanes [2]struct { // By game.Side.
		count int
		until game.Time
	}
}

func newChaos(seed uint64) *chaos { return &chaos{dice: game.SeededDice{Seed: ^seed}} }

func (c *chaos) next() game.Time {
	if len(c.held) == 0 {
		return game.Never
	}
	return c.held[0].time
}

func (c *chaos) happens() bool { return c.dice.Draw("", chaosOdds) == 0 }

func (e *Engine) delayInput(c *client, kind game.InputKind, data []byte) bool {
	return e.delay(game.FromClient, delayed{client: c, kind: kind, data: data})
}

func (e *Engine) delayOutput(c *client, send game.Send) bool {
	kind := game.Reply
	if send.Close {
		kind = game.Hangup
	}
	return e.delay(game.FromServer, delayed{client: c, kind: kind, data: send.Wire})
}

// delay reports whether it has held d back.
func (e *Engine) delay(from game.Side, d delayed) bool {
	lane := &d.client.delays.lanes[from]
	if lane.count == 0 {
		longest := min(e.status.Rate/delaysPerSecond, 1<<30)
		// The lockstep clock may be stopped until this client has joined.
		if longest == 0 || e.machine.Client(d.client.conn).Role == game.Joining || !e.chaos.happens() {
			return false
		}
		lane.until = e.now + 1 + game.Time(e.chaos.dice.Draw("", int(longest)))
	}
	lane.count++
	d.client.delays.count++
	d.time, d.data = lane.until, bytes.Clone(d.data)
	held := e.chaos.held
	e.chaos.held = slices.Insert(held, sort.Search(len(held), func(i int) bool { return held[i].time > d.time }), d)
	return true
}

// noteSplit records that a write was cut in two, with the bytes on both sides of the cut.
func (e *Engine) noteSplit(conn game.Conn, first, second []byte) {
	const shown = 24
	if e.cfg.Journal == nil {
		return
	}
	before, after := "", ""
	if len(first) > shown {
		before, first = "…", first[len(first)-shown:]
	}
	if len(second) > shown {
		after, second = "…", second[:shown]
	}
	text := fmt.Sprintf("chaos split a write into %s%q and %q%s", before, first, second, after)
	e.cfg.Journal.Note(record.Note{Kind: record.NoteSplit, Conn: conn, Text: text})
}

func (e *Engine) releaseDelayed() {
	d := e.chaos.held[0]
	e.chaos.held[0] = delayed{}
	e.chaos.held = e.chaos.held[1:]
	c := d.client
	c.delays.count--
	e.work++
	if d.kind != game.Reply && d.kind != game.Hangup {
		c.delays.lanes[game.FromClient].count--
		e.input(c, d.kind, d.data)
		return
	}
	c.delays.lanes[game.FromServer].count--
	if !c.gone {
		e.deliver(c, game.Send{Wire: d.data, Close: d.kind == game.Hangup})
	}
}

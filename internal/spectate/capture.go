package spectate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"

	"example.com/rewind/game"
	"example.com/rewind/internal/snap"
)

// Elsewhere is the connection of a player who is in the game, but not in the capture.
const Elsewhere game.Conn = math.MaxInt32

// A Follower rebuilds a game from the lines that its players exchange with the server.
// P is what it remembers about one connection, and is saved as JSON.
type Follower[P any] interface {
	// Follow applies one input of a capture. What it sends is dropped.
	Follow(peer *P, in game.Input, out *game.Output)
	// Private reports whether events of this kind are missing from the public stream.
	Private(kind string) bool

	// These are as in [game.Machine].
	Status() game.Status
	Client(conn game.Conn) game.Client
	State() game.Node
	Snapshot(dst []byte) []byte
	Restore(snapshot []byte) error
}

// Survey returns the first pass over a capture. Its observers show a stream while the
// capture has one, and otherwise what a follower makes of the players' own lines.
func Survey[P any](newFollower func() Follower[P]) game.Survey { return survey[P](newFollower) }

type survey[P any] func() Follower[P]

// See does nothing, because no line needs a later one to be understood.
func (survey[P]) See(game.Time, game.Input) {}

func (s survey[P]) Observer() game.Machine {
	return &capture[P]{stream: newObserver(), follower: s(), peers: map[game.Conn]P{}}
}

// FollowerOf returns the follower of an observer that [Survey] made, or nil.
func FollowerOf[P any](m game.Machine) Follower[P] {
	if c, ok := m.(*capture[P]); ok {
		return c.follower
	}
	return nil
}

// Scores returns the scores of a game's own machine, or of the follower in an observer
// that [Survey] made.
func Scores[P any](m game.Machine) game.Scoreboard {
	type scored interface{ Scores() game.Scoreboard }
	if world, ok := m.(scored); ok {
		return world.Scores()
	}
	if follower, ok := FollowerOf[P](m).(scored); ok {
		return follower.Scores()
	}
	return game.Scoreboard{}
}

type capture[P any] struct {
	stream   *observer
	follower Follower[P]
	peers    map[game.Conn]P
	turn     int64 // The highest so far: the two sources are not always in step.

	scratch game.Output
}

// streaming reports whether the stream is shown. One that has ended is shown until
// the players are in a later turn.
func (c *capture[P]) streaming() bool {
	_, open := c.stream.clients[c.stream.followed]
	return c.stream.synced && (open || c.follower.Status().Turn <= c.stream.Status().Turn)
}

func (c *capture[P]) Step(now game.Time, in game.Input, dice game.Dice, out *game.Output) {
	if c.stream.Step(now, in, dice, out); in.Conn > game.Terminal && in.Conn < Elsewhere {
		c.follow(in, out)
	}
	c.turn = c.Status().Turn
}

func (c *capture[P]) follow(in game.Input, out *game.Output) {
	if c.stream.Client(in.Conn).Role == game.Spectating {
		return
	}
	c.scratch.Reset()
	peer := c.peers[in.Conn]
	c.follower.Follow(&peer, in, &c.scratch)
	if c.peers[in.Conn] = peer; in.Kind == game.Disconnect || in.Kind == game.Hangup {
		delete(c.peers, in.Conn)
	}
	for _, e := range c.scratch.Events {
		if !c.streaming() || c.stream.mirror.Viewer() == Public && c.follower.Private(e.Kind) {
			out.Emit(e)
		}
	}
}

func (*capture[P]) Due() game.Time { return game.Never }

func (c *capture[P]) Status() game.Status {
	status := c.follower.Status()
	if c.streaming() {
		status = c.stream.Status()
	}
	return game.Status{Turn: max(status.Turn, c.turn), Over: status.Over, Winner: status.Winner}
}

func (c *capture[P]) Client(conn game.Conn) game.Client {
	if client := c.follower.Client(conn); client.Role == game.Playing && conn != Elsewhere {
		return client
	}
	return c.stream.Client(conn)
}

func (c *capture[P]) State() game.Node {
	return either{c.streaming, c.stream.State(), c.follower.State()}
}

func (c *capture[P]) Snapshot(dst []byte) []byte {
	peers, err := json.Marshal(c.peers)
	if err != nil {
		panic(err) // A peer holds only numbers, texts and bytes.
	}
	dst = snap.Text(snap.Int(dst, c.turn), peers)
	return snap.Text(snap.Text(dst, c.stream.Snapshot(nil)), c.follower.Snapshot(nil))
}

func (c *capture[P]) Restore(snapshot []byte) error {
	r, peers := snap.NewReader(snapshot), map[game.Conn]P{}
	turn, saved, stream, follower := r.Int64(), r.Bytes(), r.Bytes(), r.Bytes()
	err := r.Done()
	if err == nil && bytes.HasPrefix(saved, []byte("{")) {
		err = json.Unmarshal(saved, &peers)
	}
	if err != nil {
		return fmt.Errorf("restoring a capture: %w", err)
	}
	if err := c.follower.Restore(follower); err != nil {
		return err
	}
	c.turn, c.peers = turn, peers
	return c.stream.Restore(stream)
}

// An either is the same path in two trees, of which one is shown at a time. A node is
// nil if its tree can never have the path.
type either struct {
	showFirst     func() bool
	first, second game.Node
}

func (e either) shown() Reader {
	if e.showFirst() {
		return Reader{e.first}
	}
	return Reader{e.second}
}

func (e either) Value() game.Value { return e.shown().Value("") }
func (e either) Keys() []string    { return e.shown().Keys() }

func (e either) Child(key string) game.Node {
	child := either{showFirst: e.showFirst}
	if e.first != nil {
		child.first = e.first.Child(key)
	}
	if e.second != nil {
		child.second = e.second.Child(key)
	}
	if child.first == nil && child.second == nil {
		return nil
	}
	return child
}

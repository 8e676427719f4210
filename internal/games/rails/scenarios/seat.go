package scenarios

import (
	"bytes"
	"net"
	"slices"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/client"
	"example.com/rewind/internal/games/rails/wire"
)

// patience is longer than any wait that the rules allow, and than the checker's own.
const patience = 16 * time.Second

// A seat is one connection. It sends a request only when the one before has been answered.
type seat struct {
	*run

	conn    *client.Conn // Nil once it is closed.
	replies chan []byte  // Closed when the connection ends.
	// expendable means that the scenario goes on if the server hangs up on this seat.
	expendable bool
	dropped    bool // The server has done that.

	me    wire.Player
	graph *wire.Map
	now   wire.Situation
}

func (r *run) connect() *seat {
	s := &seat{run: r, replies: make(chan []byte, 1)}
	r.seats = append(r.seats, s)
	var socket net.Conn
	if socket, r.spare = r.spare, nil; socket == nil && r.stopped == "" {
		var err error
		if socket, err = r.job.Dial(r.ctx, r.address); err != nil {
			r.stop("the server takes no more connections")
		}
	}
	if socket == nil {
		return s
	}
	conn := client.NewConn(r.capture.Wrap(socket), r.wire)
	s.conn, conn.WriteTimeout = conn, patience
	// Many servers write a reply in parts, and each part waits until the one before is acknowledged.
	conn.BeforeRead = func() error {
		client.Acknowledge(socket)
		return nil
	}
	go func() {
		defer close(s.replies)
		for msg, err := conn.Next(); err == nil; msg, err = conn.Next() {
			s.replies <- bytes.Clone(msg)
		}
	}()
	return s
}

func (s *seat) close() {
	if s.conn != nil {
		_ = s.conn.Close() // Nothing more is wanted from it.
		for range s.replies {
		}
		s.conn = nil
	}
}

// send sends a request, and reports whether a reply can come.
func (s *seat) send(msg []byte) bool {
	if s.limit.Left() == 0 {
		s.stop("it took more than %v", longestRun)
	}
	if s.conn == nil || s.stopped != "" {
		return false
	}
	_, _ = s.conn.Write(msg) // If it fails, the connection ends, and receive sees that.
	return true
}

// await waits for a reply. It is nil if none came in time, or if the connection has ended.
func (s *seat) await(within time.Duration) (msg []byte, ended bool) {
	for deadline := s.gauge.Deadline(within); ; {
		left := deadline.Left()
		select {
		case msg, open := <-s.replies:
			return msg, !open
		case <-s.ctx.Done():
			return nil, true
		case <-time.After(left):
			if left == 0 {
				return nil, false
			}
		}
	}
}

// receive returns the body of the reply to a request that was sent, and whether its result is OK.
func (s *seat) receive(request []byte) (body []byte, ok bool) {
	msg, ended := s.await(patience)
	if msg != nil {
		code, body, _ := wire.Cut(msg)
		return body, code == 0
	}
	if s.dropped = ended; !s.expendable || !ended {
		s.stop("%.80s got no reply", wire.Quote(game.FromClient, request))
	}
	s.close()
	return nil, false
}

func (s *seat) ask(msg []byte) (body []byte, ok bool) {
	if !s.send(msg) {
		return nil, false
	}
	return s.receive(msg)
}

func (s *seat) say(action wire.Action, body string) ([]byte, bool) {
	return s.ask(wire.Frame(nil, uint32(action), body))
}

// need asks for something without which the scenario cannot go on.
func (s *seat) need(msg []byte) []byte {
	body, ok := s.ask(msg)
	if !ok {
		s.stop("%.80s was refused", wire.Quote(game.FromClient, msg))
	}
	return body
}

func (s *seat) decoder() *wire.Decoder { return &wire.Decoder{Dialect: s.dialect} }

func (s *seat) login(name, room string, players int) bool {
	body, ok := s.ask(wire.AppendLogin(nil, name, room, "", players, 0))
	if ok {
		s.me = s.decoder().Player(body)
	}
	return ok
}

// solo starts a game of one player, and reads the map. It returns nil if the scenario has stopped.
func (r *run) solo(name string) *seat {
	s := r.connect()
	if !s.login(r.prefix+name, "", 1) {
		r.stop("a LOGIN was refused")
	}
	return s.ready()
}

// ready reads the map. It returns nil if the scenario has stopped.
func (s *seat) ready() *seat {
	if s.graph = s.decoder().Graph(s.need(wire.AppendMapRequest(nil, 0))); s.graph.CheckGraph() != nil {
		s.stop("layer 0 is not a sound graph")
	}
	if s.look(); len(s.trains()) == 0 || s.graph.Point(s.me.Town.Point) == nil {
		s.stop("the player has no town or no train on the map")
	}
	if s.stopped != "" {
		return nil
	}
	return s
}

// look reads layer 1. The checker judges everything at such a read, so one follows each order and each tick.
func (s *seat) look() {
	if body := s.need(wire.AppendMapRequest(nil, 1)); s.stopped == "" {
		s.decoder().Situation(body, &s.now)
	}
}

var turn = wire.Frame(nil, uint32(wire.ActTurn), "{}")

func (s *seat) tick(times int) {
	for i := 0; i < times && s.stopped == ""; i++ {
		s.need(turn)
		s.look()
	}
}

func (s *seat) move(train, line, speed int) {
	s.ask(wire.AppendMove(nil, wire.Move{Train: train, Line: line, Speed: speed}))
	s.look()
}

func (s *seat) upgrade(posts, trains []int) {
	s.ask(s.dialect.AppendUpgrade(nil, wire.Upgrade{Posts: posts, Trains: trains}))
	s.look()
}

// trains lists the ids of the player's trains.
func (s *seat) trains() (ids []int) {
	for _, t := range s.now.Trains {
		if t.Owner == s.me.ID {
			ids = append(ids, t.ID)
		}
	}
	return ids
}

func (s *seat) train(id int) wire.Train {
	if i := slices.IndexFunc(s.now.Trains, func(t wire.Train) bool { return t.ID == id }); i >= 0 {
		return s.now.Trains[i]
	}
	return wire.Train{}
}

// pointOf returns the point at which a train is, or 0.
func (s *seat) pointOf(id int) int {
	if line := s.graph.Line(s.train(id).Line); line != nil {
		return line.PointAt(s.train(id).Position)
	}
	return 0
}

func (s *seat) town() wire.Post {
	if i := slices.IndexFunc(s.now.Posts, func(p wire.Post) bool { return p.ID == s.me.Town.ID }); i >= 0 {
		return s.now.Posts[i]
	}
	return s.me.Town
}

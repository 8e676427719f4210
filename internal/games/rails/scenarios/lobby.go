package scenarios

import (
	"fmt"
	"slices"
	"time"

	"example.com/rewind/internal/games/rails/wire"
)

// firstLogin finds out the server's dialect.
func (r *run) firstLogin() {
	body := r.connect().need(wire.AppendLogin(nil, r.prefix+"first", "", "", 1, 0))
	var sure bool
	if r.dialect, sure = wire.Sniff(body); !sure {
		r.stop("its reply is not a player of any dialect")
	}
}

// protocol sends each bad request on a connection of its own, because a server may hang up on it.
func (r *run) protocol() {
	const unknownAction = 77
	type request struct {
		action wire.Action
		body   string
	}
	move, upgrade := `{"train_idx": 1, "line_idx": 1, "speed": 1}`, `{"post": [], "train": [], "posts": [], "trains": []}`
	for _, q := range []request{
		{wire.ActMove, move}, {wire.ActUpgrade, upgrade}, {wire.ActTurn, "{}"}, {wire.ActMap, `{"layer": 0}`},
		{wire.ActLogin, "{}"}, {wire.ActLogin, "name"},
	} {
		s := r.connect()
		s.expendable = true
		s.say(q.action, q.body)
		s.close()
	}
	for i, q := range []request{
		{wire.ActMap, "{}"}, {wire.ActMap, "[0]"}, {wire.ActMap, `{"layer": 0`}, {wire.ActMove, `{"train_idx": 1}`}, {wire.ActUpgrade, "{}"},
		{wire.ActMap, `{"layer": 7}`}, {wire.ActMap, `{"layer": 1, "note": "unknown keys are ignored"}`},
		{wire.ActMap, `{"layer": "one"}`}, {unknownAction, "{}"}, {wire.ActTurn, ""},
	} {
		s := r.connect()
		s.login(fmt.Sprint(r.prefix, i), "", 1)
		s.expendable = true
		s.say(q.action, q.body)
		s.ask(wire.AppendMapRequest(nil, 10)) // The connection must still work.
		s.close()
	}
	if s := r.solo("sound"); s != nil {
		s.soundRequests()
	}
}

func (s *seat) soundRequests() {
	s.need(wire.AppendMapRequest(nil, 10))
	s.move(s.trains()[0], s.train(s.trains()[0]).Line, 0)
	s.upgrade(nil, nil)
	s.tick(2)
	logout := wire.Frame(nil, uint32(wire.ActLogout), "")
	if s.dialect == wire.Final {
		s.say(wire.ActPlayer, "")
	} else {
		logout = logout[:wire.HeaderSize/2]
	}
	if _, ok := s.ask(logout); !ok {
		return
	}
	if _, ended := s.await(2 * time.Second); !ended {
		s.faults["wire-logout"] = "The connection was still open 2 s after LOGOUT."
	}
}

func (r *run) lobby() {
	r.secrets()
	room := r.prefix + "game"
	ada, bob := r.connect(), r.connect()
	if !ada.login(r.prefix+"ada", room, 2) {
		r.cannotTry("The server refuses a game of two. Its map may have only one town.", "login-refusals", "login-seat", "login-rejoin", "game-state-guard", "turn-barrier")
		return
	}
	if ada.ready() == nil {
		return
	}
	ada.ask(turn)
	if ada.look(); !bob.login(r.prefix+"bob", room, 2) || bob.ready() == nil {
		r.stop("the second player's LOGIN was refused")
		return
	}
	late := r.connect()
	late.login(r.prefix+"eve", room, 2)
	late.close()
	ada.look()
	ada.move(bob.trains()[0], bob.train(bob.trains()[0]).Line, 0)
	ada.upgrade(nil, bob.trains()[:1])
	if r.dialect == wire.Final {
		ada.login(r.prefix+"ada", room, 2)
	}
	r.barrier(ada, bob)
	bob.close()
	r.connect().login(r.prefix+"bob", room, 2)
}

func (r *run) secrets() {
	owner := r.connect()
	owner.need(wire.AppendLogin(nil, r.prefix+"owner", "", "right", 1, 0))
	r.connect().ask(wire.AppendLogin(nil, r.prefix+"owner", "", "wrong", 1, 0))
	owner.close()
}

// barrier lets one player send TURN well before the other. A tick that comes at once, each time,
// cannot be the timer's.
func (r *run) barrier(early, late *seat) {
	const tries, wait = 3, 60 * time.Millisecond
	hasty := 0
	for range tries {
		if !early.send(turn) {
			return
		}
		if reply, _ := early.await(wait); reply != nil {
			hasty++
		} else {
			late.need(turn)
			early.receive(turn)
		}
		early.look()
	}
	if hasty == tries {
		r.faults["turn-barrier"] = fmt.Sprintf("One player of two sent TURN %d times, and each was answered within %v.", tries, wait)
	}
}

// history plays a game of a few ticks to its end, and then looks at it as an observer.
func (r *run) history() {
	const length = 3
	room, s := r.prefix+"game", r.connect()
	s.me = s.decoder().Player(s.need(wire.AppendLogin(nil, r.prefix+"ada", room, "", 1, length)))
	if s.ready() == nil {
		return
	}
	if body, ok := r.connect().say(wire.ActGames, ""); ok && !slices.Contains(s.decoder().Games(body), wire.Listing{Name: room, Players: 1, Turns: length, Phase: wire.Running}) {
		r.faults["games-list"] = fmt.Sprintf("GAMES does not list %q as a running game of 1 player and %d ticks.", room, length)
	}
	s.tick(length)
	s.ask(turn)
	s.close()

	observer := r.connect()
	games := s.decoder().PastGames(observer.need(wire.Frame(nil, uint32(wire.ActObserver), "")))
	observer.ask(wire.AppendMapRequest(nil, 1))
	observer.say(wire.ActGame, fmt.Sprintf(`{"idx": %d}`, absent))
	i := slices.IndexFunc(games, func(g wire.PastGame) bool { return g.Name == room })
	if i < 0 {
		r.cannotTry("OBSERVER does not list the game that has just ended.", "observer-list", "observer-pick", "observer-seek", "observer-map")
		return
	}
	observer.say(wire.ActGame, fmt.Sprintf(`{"idx": %d}`, games[i].ID))
	observer.ask(wire.AppendMapRequest(nil, 0))
	for _, tick := range []int{length, 1, 1000} {
		observer.say(wire.ActTurn, fmt.Sprintf(`{"idx": %d}`, tick))
		observer.ask(wire.AppendMapRequest(nil, 1))
	}
	observer.ask(wire.AppendMove(nil, wire.Move{Train: 1, Line: 1}))
}

package rules

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
)

// Limits of one server.
const (
	maxAccounts  = 1 << 16
	MaxOpenRooms = 256
)

// SharedRoom is the name of the one game of a server with [Settings.Players].
const SharedRoom = "match"

func loginRefusal(result wire.Result, format string, args ...any) *Refusal {
	return refuse(result, LoginRefused, 0, format, args...)
}

func (w *World) login(s *session, l wire.Login, dice game.Dice, out *game.Output) *Refusal {
	asked := l.Room()
	if w.settings.Players > 0 {
		l.Game, l.Players = SharedRoom, w.settings.Players
	}
	if limit := w.settings.Turns; limit > 0 && (l.Turns < 1 || l.Turns > limit || w.settings.Players > 0) {
		l.Turns = limit
	}
	var room *Room
	if i := slices.IndexFunc(w.open, func(r *Room) bool { return r.Name == l.Room() }); i >= 0 {
		room = w.open[i]
	}
	if refusal := w.admit(l, room); refusal != nil {
		return refusal
	}
	if room == nil {
		room = NewRoom(w.settings)
		room.Name, room.Size, room.Opened = l.Room(), l.Players, w.now
		if l.Turns > 0 {
			room.Turns = l.Turns
		}
		w.Add(room)
		w.open = append(w.open, room)
	}
	if w.keepsAskedNames() {
		s.asked = asked
	}
	w.seat(s, room, w.enrol(l, dice), out)
	return nil
}

// keepsAskedNames reports whether each client sees the shared game under the name that it asked for.
// Clients look for that name in GAMES, to learn that their game has started.
func (w *World) keepsAskedNames() bool { return w.settings.Players > 0 && w.revision >= 2 }

// admit implements the rule login-refusals. The room is nil if the login would create it.
func (w *World) admit(l wire.Login, room *Room) *Refusal {
	final := w.settings.Dialect == wire.Final
	player, known := w.byName[l.Name]
	wrongSecret := known && w.accounts[player-1].secret != l.Secret
	seated := func(r *Room) int { return slices.IndexFunc(r.Seats, func(s Seat) bool { return s.Player == player }) }
	elsewhere := func(r *Room) bool { return r != room && seated(r) >= 0 && r.Seats[seated(r)].Present > 0 }
	switch {
	case wrongSecret && final:
		return loginRefusal(wire.Denied, "that is not the password of %s", l.Name)
	case room == nil && (l.Players < 1 || l.Players > w.settings.Seats()):
		return loginRefusal(wire.BadCommand, "a game on this map has 1 to %d players, not %d", w.settings.Seats(), l.Players)
	case room != nil && !final && l.Players != room.Size:
		return loginRefusal(wire.BadCommand, "the game is for %d players, not %d", room.Size, l.Players)
	case wrongSecret:
		return loginRefusal(wire.Denied, "that is not the security key of %s", l.Name)
	case room != nil && room.Phase == wire.Finished:
		return loginRefusal(wire.WrongState, "the game is finished")
	case room != nil && len(room.Seats) == room.Size && seated(room) < 0:
		return loginRefusal(wire.Denied, "the game is full")
	case !final && slices.ContainsFunc(w.open, elsewhere):
		return loginRefusal(wire.Denied, "%s is still in another game", l.Name)
	case !known && len(w.accounts) >= maxAccounts:
		return loginRefusal(wire.Denied, "the server knows %d names, and takes no more", maxAccounts)
	case room == nil && (len(w.open) >= MaxOpenRooms || w.Full()):
		return loginRefusal(wire.Denied, "the server holds at most %d games at once, and %d in all", MaxOpenRooms, MaxRooms)
	}
	return nil
}

// enrol returns the number of the login's name, which gets its id the first time.
func (w *World) enrol(l wire.Login, dice game.Dice) game.Player {
	if player, known := w.byName[l.Name]; known {
		return player
	}
	var word [8]int
	for i := range word {
		word[i] = dice.Draw("player-id", 1<<16)
	}
	id := fmt.Sprintf("%04x%04x-%04x-4%03x-%04x-%04x%04x%04x", // A version 4 UUID.
		word[0], word[1], word[2], word[3]&0xfff, word[4]&0x3fff|0x8000, word[5], word[6], word[7])
	w.accounts = append(w.accounts, account{l.Name, id, l.Secret})
	w.byName[l.Name] = game.Player(len(w.accounts))
	return game.Player(len(w.accounts))
}

func (w *World) seat(s *session, room *Room, player game.Player, out *game.Output) {
	a := w.accounts[player-1]
	seat, rejoined := room.SeatOf(a.id), 1
	if seat < 0 {
		seat, rejoined = room.Join(Seat{Player: player, ID: a.id, Name: a.name}, w.settings.Trains), 0
	}
	// The older dialects let a connection log in again. Sit down first, so that its room stays open.
	room.Seats[seat].Present++
	w.leave(s, out)
	s.room, s.seat = room, seat
	home := room.Home(seat)
	room.emit(out, EventLogin, seat, game.Notable, room.PlaceOf(home.Point), home.ID, rejoined)
	if room.Phase == wire.Waiting && len(room.Seats) == room.Size {
		room.Phase, room.Ticked = wire.Running, w.now
		room.Emit(out, EventStart, -1, game.Notable, room.Size)
		w.release(room, out)
	}
	if room.Phase == wire.Waiting && w.settings.Players > 0 {
		s.held, s.since = wire.ActLogin, w.now // So a client needs no notion of a lobby.
		return
	}
	out.End(room.appendPlayer(out.Begin(s.conn), seat))
}

func (w *World) drop(s *session, out *game.Output) {
	w.leave(s, out)
	i, _ := w.find(s.conn)
	w.sessions = slices.Delete(w.sessions, i, i+1)
}

// leave implements the rule game-leave.
func (w *World) leave(s *session, out *game.Output) {
	room := s.room
	if s.room = nil; room == nil {
		return
	}
	if w.Leave(room, s.seat, out); room.Closed {
		w.open = slices.DeleteFunc(w.open, func(r *Room) bool { return r == room })
	}
}

func (w *World) listings(to *session) []wire.Listing {
	var games []wire.Listing
	for _, r := range w.open {
		if r.Phase != wire.Finished {
			games = append(games, wire.Listing{Name: cmp.Or(to.asked, r.Name), Players: r.Size, Turns: r.Turns, Phase: r.Phase})
		}
	}
	return games
}

// Package archive is the observer interface of the final dialect. It answers
// from the recording that the server is writing, outside the machine, so an
// observer can neither change a game nor slow it.
package archive

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"sort"
	"sync/atomic"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/replay"
)

const (
	maxObservers = 64
	writeTimeout = time.Minute
)

// An Archive serves the observers of one server.
type Archive struct {
	game      game.Game
	settings  *rules.Settings
	path      string
	observers atomic.Int32
}

// New returns the archive of the recording at path, which may be still growing.
func New(g game.Game, settings *rules.Settings, path string) *Archive {
	return &Archive{game: g, settings: settings, path: path}
}

// Claim returns the function that serves a connection which has sent OBSERVER
// in place of a login, and nil for any other message.
func (a *Archive) Claim(client game.Client, msg []byte) func(net.Conn) {
	if word, _, _ := wire.Cut(msg); client.Role != game.Joining || wire.Action(word) != wire.ActObserver {
		return nil
	}
	if _, flaw, _ := wire.ParseObserverRequest(msg); flaw != wire.Sound {
		return nil
	}
	return a.serve
}

func (a *Archive) serve(conn net.Conn) {
	defer conn.Close()
	defer a.observers.Add(-1)
	if a.observers.Add(1) > maxObservers {
		write(conn, wire.Final.AppendRefusal(nil, wire.Denied, fmt.Sprintf("the server has %d observers already", maxObservers)))
		return
	}
	rec, err := replay.Open(a.path, game.Catalog{a.game})
	if err != nil {
		write(conn, wire.Final.AppendRefusal(nil, wire.Internal, ""))
		return
	}
	defer rec.Close()
	v := visit{settings: a.settings, rec: rec, cursor: rec.Cursor()}
	v.cursor.Mute(true)
	framing := wire.Wire{Strict: true}
	var in, reply []byte
	for {
		msg, size, err := framing.Split(game.FromClient, in)
		if err != nil {
			return
		}
		if size > 0 {
			if reply, in = v.answer(reply[:0], msg), in[size:]; !write(conn, reply) {
				return
			}
			continue
		}
		in = slices.Grow(in, 4096)
		n, err := conn.Read(in[len(in):cap(in)])
		if in = in[:len(in)+n]; err != nil && n == 0 {
			return
		}
	}
}

func write(conn net.Conn, reply []byte) bool {
	_ = conn.SetWriteDeadline(time.Now().Add(writeTimeout)) // On a closed socket, Write fails too.
	_, err := conn.Write(reply)
	return err == nil
}

// A visit is one observer's connection.
type visit struct {
	settings *rules.Settings
	rec      *replay.Recording
	cursor   *replay.Cursor

	games  []wire.PastGame // Nil before the first OBSERVER.
	picked int             // The number of the selected game, or 0.
	shown  *rules.Room
}

func (v *visit) answer(dst, msg []byte) []byte {
	request, flaw, err := wire.ParseObserverRequest(msg)
	refuse := func(result wire.Result, text string) []byte { return wire.Final.AppendRefusal(dst, result, text) }
	switch action := request.Action; {
	case flaw != wire.Sound:
		return refuse(wire.BadCommand, err.Error())
	case action == wire.ActObserver:
		if err = v.list(); err == nil {
			return wire.AppendPastGames(dst, v.games)
		}
	case action == wire.ActGame:
		if err = v.list(); request.Index < 1 || request.Index > len(v.games) {
			return refuse(wire.NotFound, fmt.Sprintf("there is no game %d", request.Index))
		}
		v.picked, v.shown = request.Index, rules.NewRoom(v.settings)
	case action != wire.ActTurn && action != wire.ActMap:
		return refuse(wire.BadCommand, fmt.Sprintf("an observer cannot send %s", action))
	case v.picked == 0:
		return refuse(wire.BadCommand, "select a game with GAME first")
	case action == wire.ActTurn:
		err = v.seek(request.Index)
	case request.Layer == 0:
		return wire.Final.AppendGraph(dst, v.settings.Map)
	case request.Layer == 1:
		return v.shown.AppendSituation(dst)
	case request.Layer == 10:
		return wire.Final.AppendCoordinates(dst, v.settings.Map)
	default:
		return refuse(wire.NotFound, rules.CheckLayer(request.Layer).Text)
	}
	if err != nil {
		return refuse(wire.Internal, "")
	}
	return wire.AppendOK(dst)
}

func (v *visit) rooms() []*rules.Room { return v.cursor.Machine().(rules.Viewer).All() }

// list reads the games from the end of the recording, if that has grown.
func (v *visit) list() error {
	if grown, err := v.rec.Refresh(); err != nil || !grown && v.games != nil {
		return err
	}
	if err := v.cursor.SeekStep(v.rec.Last()); err != nil {
		return err
	}
	v.games = []wire.PastGame{}
	for _, r := range v.rooms() {
		created := v.rec.Header().Created.Add(time.Duration(r.Opened) * time.Millisecond)
		c := wire.PastGame{
			ID: r.Number, MapID: r.Map.ID, Length: r.Tick, Players: r.Size,
			Name: r.Name, Created: created.UTC().Format("Jan 02 2006 15:04:05.000000"),
		}
		if r.Phase == wire.Finished {
			c.Ratings = r.Ratings(nil)
		}
		v.games = append(v.games, c)
	}
	return nil
}

// seek shows the game just after a tick (observer-seek).
func (v *visit) seek(tick int) error {
	if tick > v.games[v.picked-1].Length {
		if err := v.list(); err != nil {
			return err
		}
	}
	if tick = min(tick, v.games[v.picked-1].Length); tick <= 0 {
		v.shown = rules.NewRoom(v.settings)
		return nil
	}
	reached := func() bool { return len(v.rooms()) >= v.picked && v.rooms()[v.picked-1].Tick >= tick }
	// A keyframe can be read without replaying, so find the last one before the tick and run on from there.
	var failure error
	after := sort.Search(int(v.rec.Last())+1, func(step int) bool {
		failure = errors.Join(failure, v.cursor.Retreat(int64(step)))
		return reached()
	})
	if failure = errors.Join(failure, v.cursor.Retreat(int64(after-1))); failure != nil {
		return failure
	}
	for !reached() {
		if !v.cursor.Next() {
			return errors.Join(v.cursor.Err(), replay.ErrRange)
		}
	}
	v.shown = v.rooms()[v.picked-1].Unread()
	return nil
}

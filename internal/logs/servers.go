package logs

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/capture"
	"example.com/rewind/record"
)

var errTooManyFlows = fmt.Errorf("more than %d connections are open at once, which is the limit", maxFlows/2)

// servers finds the game servers in a packet capture, and records their connections.
type servers struct {
	*reader
	byPort map[uint16]*server
	others map[uint16]bool // The ports of connections that were not recognized.
	err    error
}

// A server is a port on which a game is served. It has one session at a time.
type server struct {
	game game.Game
	run  *run
}

// A run is the session of a server.
type run struct {
	*session
	start time.Time
	open  int // The number of open connections.
	// The signs that the server may have been restarted, once no connection is open.
	watched, played, stopped bool
}

// A link is what the recording needs to know of a flow.
type link struct {
	run       *run
	server    int // The end that is the server.
	out       *capture.Conn
	spoke     [2]bool // By end.
	spectator bool
	closed    bool
	ignored   bool
}

func newServers(r *reader) *servers {
	return &servers{reader: r, byPort: map[uint16]*server{}, others: map[uint16]bool{}}
}

// admit reports whether a packet belongs to a game. It begins the recording of a new connection.
func (s *servers) admit(f *flow, q queued) bool {
	if f.ignored || s.err != nil || f.run != nil {
		return !f.ignored && s.err == nil
	}
	srv := s.serverOf(f)
	switch {
	case srv == nil && q.size == 0: // It may still send something that can be recognized.
		return false
	case srv == nil:
		s.others[min(f.ends[0].Port(), f.ends[1].Port())] = true
		f.ignore()
		return false
	case f.opener >= 0 && !f.streams[f.server].seen: // The server has not accepted it.
		if q.rst && srv.run != nil {
			srv.run.stopped = true
		}
		return false
	case f.opener < 0 && q.size == 0:
		return false
	}
	if old := srv.run; old == nil || old.open == 0 && (old.stopped || old.watched && old.played) {
		if old != nil {
			old.close()
		}
		srv.run = &run{start: q.when}
		if srv.run.session, s.err = s.begin(srv.game, record.Header{Created: created(q.when)}); s.err != nil {
			return false
		}
	}
	f.run = srv.run
	if f.run.open++; f.opener >= 0 {
		f.out = f.run.recorder.Connect(f.run.now(q.when))
	} else {
		f.run.resume(f)
	}
	return true
}

// resume takes in a connection that was opened before the capture began. Only a [Talker]
// can tell from later lines what such a client is.
func (r *run) resume(f *flow) {
	r.watched, r.played = true, true
	if _, ok := r.game.(Talker); !ok {
		r.lose("the start of the connection from %s, which was opened before the capture began", f.ends[1-f.server])
	}
	f.out = r.recorder.Resume()
}

// created returns the time of some traffic as the time of a recording, if it can be one.
func created(when time.Time) time.Time {
	if when.Year() < 2000 || when.Year() > 9999 {
		return time.Time{}
	}
	return when.UTC()
}

// serverOf returns the server of a connection, or nil. It sets the end that is the server.
func (s *servers) serverOf(f *flow) *server {
	for end, addr := range f.ends {
		if srv := s.byPort[addr.Port()]; srv != nil && end != f.opener {
			f.server = end
			return srv
		}
	}
	g, end := s.identify([2][]byte{f.streams[0].start(), f.streams[1].start()})
	if g == nil || s.Port != 0 && f.ends[end].Port() != s.Port {
		// Without evidence, the user must name the port and the game.
		if end = 0; f.ends[1].Port() == s.Port {
			end = 1
		}
		if s.Port == 0 || s.Game == "" {
			return nil
		}
		g = s.games[0]
	}
	if end == f.opener {
		return nil
	}
	f.server, s.byPort[f.ends[end].Port()] = end, &server{game: g}
	return s.byPort[f.ends[end].Port()]
}

func (r *run) now(when time.Time) game.Time { return game.Time(when.Sub(r.start).Microseconds()) }

func (s *servers) data(f *flow, end int, when time.Time, data []byte) {
	r, from := f.run, sideOf(end, f.server)
	if len(data) == 0 || r.closed {
		return
	}
	if !f.spoke[end] {
		first, rest, _ := bytes.Cut(data, []byte("\n"))
		if f.opener < 0 && !r.wire.Binary() && !resembles(r.game, from, first) {
			data = rest // The capture began in the middle of this line.
		}
		if from == game.FromClient {
			f.spectator = spectates(r.game, first)
			r.watched, r.played = r.watched || f.spectator, r.played || !f.spectator
		}
		f.spoke[end] = true
	}
	f.out.Data(r.now(when), from, data)
}

// end records that one end has closed its connection.
func (s *servers) end(f *flow, end int, when time.Time) {
	if !f.run.closed {
		f.out.End(f.run.now(when), sideOf(end, f.server))
	}
	if !f.closed {
		f.closed = true
		f.run.open--
		f.run.stopped = f.run.stopped || f.spectator && end == f.server
	}
}

// lose gives up a connection because the capture lacks some of its bytes. Without them, the
// later replies cannot be matched with their commands.
func (s *servers) lose(f *flow, end int, when time.Time) {
	if !f.closed {
		f.run.lose("bytes that %s sent to %s after %.3f s, so the rest of that connection is left out (packets were dropped, or cut by tcpdump -s)",
			f.ends[end], f.ends[1-end], when.Sub(f.run.start).Seconds())
	}
	if f.spectator { // The world must not be taken from a spectator that hears no more.
		s.end(f, 1-f.server, when)
	}
	f.ignore()
}

// refuse returns the error for a capture in which no game was found.
func (s *servers) refuse(packets int) error {
	ports := slices.Sorted(maps.Keys(s.others))
	if len(ports) == 0 {
		where := ""
		if s.Port != 0 {
			where = fmt.Sprint(" on port ", s.Port)
		}
		return refusef("it is a packet capture, but none of its %d packets has TCP data%s", packets, where)
	}
	return refusef("it is a packet capture, but no game was recognized on the TCP ports %v; "+
		"to read it anyway, use \"rewind import --server-port %d --game GAME\"", ports[:min(len(ports), 10)], cmp.Or(s.Port, ports[0]))
}

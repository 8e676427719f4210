package rules

import (
	"errors"
	"fmt"
	"math"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/snap"
	"example.com/rewind/internal/spectate"
)

// Bounds on a snapshot's numbers, above what the longest game can reach.
const (
	mostShips   = 1 << 22
	mostCredits = 1300 * wire.Sectors * maxTurns
	mostIncome  = 1200
)

// Snapshot implements [game.Machine].
func (w *World) Snapshot(dst []byte) []byte {
	dst = snap.Int(snap.Int(snap.Int(dst, w.phase), w.turn), w.due)
	for at := range w.sectors {
		s := &w.sectors[at]
		for _, n := range [...]int{s.Income, s.Stock, s.Ore, int(s.Temperature), int(s.Gravity), int(s.Builds), int(s.owner), s.bonus, int(s.holder)} {
			dst = snap.Int(dst, n)
		}
		dst = appendShips(appendShips(snap.Bool(dst, s.Manual), s.Queued), s.ships)
	}
	for i := range w.players {
		p := &w.players[i]
		dst = snap.Text(dst, p.name)
		for _, n := range [...]int{int(p.symbol), p.key, int(p.conn), int(p.home), p.treasury} {
			dst = snap.Int(dst, n)
		}
		for _, on := range [...]bool{p.dumb, p.ended, p.out, p.won} {
			dst = snap.Bool(dst, on)
		}
		for at := range p.knows {
			dst = appendShips(snap.Int(dst, p.knows[at]), p.sent[at])
		}
	}
	return w.hub.Snapshot(dst)
}

func appendShips(dst []byte, f wire.Fleet) []byte {
	if dst = snap.Bool(dst, f != wire.Fleet{}); f != (wire.Fleet{}) {
		for _, n := range f {
			dst = snap.Int(dst, n)
		}
	}
	return dst
}

func readShips(r *snap.Reader) (f wire.Fleet) {
	if r.Bool() {
		for k := range f {
			f[k] = r.Range(0, mostShips)
		}
	}
	return f
}

// Restore implements [game.Machine].
func (w *World) Restore(snapshot []byte) error {
	r, next := snap.NewReader(snapshot), New(w.settings)
	next.hub = spectate.NewHub(w)
	if next.read(r); next.phase == unmade && len(next.planetsOf(0)) > 0 || next.find(next.misplaced) != nil {
		r.Fail(errors.New("the homes and planets do not agree"))
	}
	if err := r.Done(); err != nil {
		return fmt.Errorf("restoring a game of Gal4Xy: %w", err)
	}
	*w = *next
	return nil
}

// read reads what Snapshot wrote.
func (w *World) read(r *snap.Reader) {
	w.phase, w.turn, w.due = phase(r.Range(int(unmade), int(over))), r.Range(0, w.settings.Turns+1), game.Time(r.Int64())
	for at := range w.sectors {
		w.sectors[at].restore(r, len(w.players))
	}
	for i := range w.players {
		w.players[i].restore(r)
	}
	w.hub.Restore(r)
}

func (w *World) misplaced(p *player) bool {
	return p.home != wire.Nowhere && (w.sectors[p.home].owner != p.id || !w.sectors[p.home].hasPlanet())
}

func (s *sector) restore(r *snap.Reader, seats int) {
	grade := func() wire.Grade { return wire.Grade(r.Range(int(wire.Low), int(wire.High))) }
	s.Income, s.Stock, s.Ore = r.Range(0, mostIncome), r.Range(0, mostCredits), r.Range(0, mostShips)
	s.Temperature, s.Gravity, s.Builds = grade(), grade(), wire.Kind(r.Range(0, int(wire.Kinds)-1))
	s.owner, s.bonus, s.holder = game.Player(r.Range(0, seats)), r.Range(0, mostIncome), game.Player(r.Range(0, seats))
	s.Manual, s.Queued, s.ships = r.Bool(), readShips(r), readShips(r)
}

func (p *player) restore(r *snap.Reader) {
	p.name, p.symbol, p.key, p.conn = r.Text(), byte(r.Range('!', '~')), r.Int(), game.Conn(r.Range(0, math.MaxInt32))
	p.home, p.treasury = wire.Sector(r.Range(int(wire.Nowhere), wire.Sectors-1)), r.Range(0, mostCredits)
	p.dumb, p.ended, p.out, p.won = r.Bool(), r.Bool(), r.Bool(), r.Bool()
	for at := range p.knows {
		p.knows[at], p.sent[at] = knowledge(r.Range(int(unexplored), int(explored))), readShips(r)
	}
}

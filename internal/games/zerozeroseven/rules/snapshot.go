package rules

import (
	"errors"
	"fmt"
	"math"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/snap"
	"example.com/rewind/internal/spectate"
)

// Snapshot implements [game.Machine].
func (w *World) Snapshot(dst []byte) []byte {
	dst = snap.Len(snap.Int(snap.Int(snap.Int(dst, w.phase), w.due), w.round), len(w.players))
	for _, p := range w.players {
		dst = snap.Int(snap.Text(snap.Int(dst, p.ID), p.Name), p.conn)
		for _, flag := range [...]bool{p.bot, p.Ready, p.Loaded, p.final} {
			dst = snap.Bool(dst, flag)
		}
		dst = snap.Int(snap.Int(dst, p.Shields), p.Died)
		for _, c := range [...]wire.Choice{p.Did, p.choice} {
			dst = snap.Int(snap.Int(dst, c.Action), c.Target)
		}
	}
	return w.hub.Snapshot(dst)
}

// Restore implements [game.Machine].
func (w *World) Restore(snapshot []byte) error {
	r := snap.NewReader(snapshot)
	next := World{settings: w.settings, protocol: w.protocol, hub: spectate.NewHub(w)}
	next.phase, next.due, next.round = phase(r.Range(int(lobby), int(closed))), game.Time(r.Int64()), r.Range(0, w.settings.Rounds)
	for n := r.Len(); n > 0 && r.Err() == nil; n-- {
		p := readPlayer(r, w.settings.room(), next.round)
		if next.player(p.ID) != nil {
			r.Fail(fmt.Errorf("two players have the id %d", p.ID))
		}
		next.players = append(next.players, p)
	}
	if next.hub.Restore(r); next.phase == choosing && next.round == 0 {
		r.Fail(errors.New("a window is open before the first round"))
	}
	if err := r.Done(); err != nil {
		return fmt.Errorf("restoring a game of Zerozeroseven: %w", err)
	}
	*w = next
	return nil
}

func readPlayer(r *snap.Reader, room, round int) *player {
	p := new(player)
	p.ID, p.Name, p.conn = game.Player(r.Range(1, room)), r.Text(), game.Conn(r.Range(0, math.MaxInt32))
	p.bot, p.Ready, p.Loaded, p.final = r.Bool(), r.Bool(), r.Bool(), r.Bool()
	p.Shields, p.Died = r.Range(0, wire.MaxShields), r.Range(0, round)
	for _, c := range [...]*wire.Choice{&p.Did, &p.choice} {
		c.Action, c.Target = wire.Action(r.Range(int(wire.None), int(wire.Fire))), game.Player(r.Int())
	}
	return p
}

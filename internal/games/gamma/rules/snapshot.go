package rules

import (
	"errors"
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/snap"
	"example.com/rewind/internal/spectate"
)

// Snapshot implements [game.Machine].
func (w *World) Snapshot(dst []byte) []byte {
	dst = snap.Int(snap.Int(dst, w.phase), w.current)
	dst = snap.Text(snap.Int(snap.Int(dst, w.moves), w.lines), w.winner)
	for _, s := range w.seats {
		dst = snap.Text(snap.Int(dst, s.conn), s.name)
	}
	if dst = snap.Bool(w.hub.Snapshot(dst), w.board != nil); w.board != nil {
		dst = w.board.Snapshot(dst)
	}
	return dst
}

// Restore implements [game.Machine].
func (w *World) Restore(snapshot []byte) error {
	r := snap.NewReader(snapshot)
	next := World{settings: w.settings, seats: make([]seat, len(w.seats)), hub: spectate.NewHub(w, fieldsKey)}
	next.phase, next.current = phase(r.Range(int(lobby), int(over))), engine.Player(r.Int64())
	next.moves, next.lines, next.winner = r.Int64(), r.Int64(), r.Text()
	for i := range next.seats {
		next.seats[i] = seat{game.Conn(r.Int()), r.Text()}
	}
	if next.hub.Restore(r); r.Bool() {
		next.board = engine.Restore(r, w.settings.MaxFields)
	}
	if !next.consistent() {
		r.Fail(errors.New("it does not agree with the settings"))
	}
	if err := r.Done(); err != nil {
		return fmt.Errorf("restoring a game of Gamma: %w", err)
	}
	*w = next
	return nil
}

func (w *World) consistent() bool {
	switch s := w.settings; {
	case w.moves < 0:
		return false
	case s.Batch:
		return w.current == 0
	case w.board == nil || w.board.Spec() != s.Spec || uint32(w.current) > s.Players:
		return false
	case w.phase == playing && s.Keyboard > 0 && w.seats[0].conn == 0:
		return false
	}
	return (w.current != 0) == (w.phase == playing)
}

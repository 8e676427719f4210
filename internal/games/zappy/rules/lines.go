package rules

import (
	"math/bits"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// The functions of this file append lines of the protocol, each with its
// newline. Those for GUIs are named after their first word, and package wire formats them.

// notice appends a reply that ends in its only number.
func notice(b []byte, head string, n int) []byte {
	return append(wire.AppendInt(append(b, head...), n), '\n')
}

func (w *World) bct(b []byte, at wire.Point) []byte {
	return wire.AppendBct(b, at, &w.tileAt(at).stock)
}

// mct has x as the outer loop, like the reference server.
func (w *World) mct(b []byte) []byte {
	for x := range w.size.Width {
		for y := range w.size.Height {
			b = w.bct(b, wire.Point{X: x, Y: y})
		}
	}
	return b
}

// tna has the teams in the reverse of their order, like the reference server.
func (w *World) tna(b []byte) []byte {
	for _, team := range slices.Backward(w.settings.Teams) {
		b = wire.AppendTextLine(b, wire.Tna, team)
	}
	return b
}

func pnw(b []byte, p *player, team string) []byte {
	return wire.AppendPnw(b, p.id, p.at, p.facing, p.level, team)
}

func ppo(b []byte, p *player) []byte { return wire.AppendPpo(b, p.id, p.at, p.facing) }

func plv(b []byte, p *player) []byte { return wire.AppendPlv(b, p.id, p.level) }

func pin(b []byte, p *player) []byte { return wire.AppendPin(b, p.id, p.at, &p.inventory) }

func (w *World) enw(b []byte, e egg) []byte {
	return wire.AppendEnw(b, int(e.id), e.parent, w.size.Point(int(e.tile)))
}

func (w *World) pic(b []byte, r *ritual) []byte {
	members := r.members
	if w.settings.Quirks {
		members = slices.Sorted(slices.Values(members))
	}
	return wire.AppendPic(b, r.at, r.level, members)
}

type paddedWord struct {
	text [16]byte
	size int
}

// lookWords holds each resource's word in a Look, padded so that a copy has a fixed size.
var lookWords = func() (words [wire.Resources]paddedWord) {
	for r := range wire.Resources {
		words[r].size = copy(words[r].text[:], " "+r.String())
	}
	return words
}()

func (w *World) look(b []byte, p *player) []byte {
	fx, fy := p.facing.Vector()
	b = append(b, '[')
	for ahead := range p.level + 1 {
		for right := -ahead; right <= ahead; right++ {
			t := w.tileAt(w.size.Move(p.at, ahead*fx-right*fy, ahead*fy+right*fx))
			b = append(w.sight(b, t), ',')
		}
	}
	return append(b[:len(b)-1], " ]\n"...)
}

func (w *World) sight(b []byte, t *tile) []byte {
	for range t.players {
		b = append(b, " player"...)
	}
	for kinds := t.kinds; kinds != 0; kinds &= kinds - 1 {
		r := bits.TrailingZeros8(kinds)
		for range t.stock[r] {
			b = append(b, lookWords[r].text[:]...)[:len(b)+lookWords[r].size]
		}
	}
	if w.settings.DisplayEggs {
		for range t.eggs {
			b = append(b, " egg"...)
		}
	}
	return b
}

func inventory(b []byte, s *wire.Stock) []byte {
	b = wire.AppendInt(append(b, "[ food "...), int(s[wire.Food]))
	b = wire.AppendInt(append(b, ", linemate "...), int(s[wire.Linemate]))
	b = wire.AppendInt(append(b, ", deraumere "...), int(s[wire.Deraumere]))
	b = wire.AppendInt(append(b, ", sibur "...), int(s[wire.Sibur]))
	b = wire.AppendInt(append(b, ", mendiane "...), int(s[wire.Mendiane]))
	b = wire.AppendInt(append(b, ", phiras "...), int(s[wire.Phiras]))
	b = wire.AppendInt(append(b, ", thystame "...), int(s[wire.Thystame]))
	return append(b, " ]\n"...)
}

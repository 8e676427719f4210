package rules

import (
	"slices"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// The functions of this file append lines of the protocol, each with its
// newline. Those for GUIs are named after their first word.

func digits(b []byte, n int) []byte {
	switch u := uint(n); {
	case u < 10:
		return append(b, '0'+byte(u))
	case u < 100:
		return append(b, '0'+byte(u/10), '0'+byte(u%10))
	}
	return strconv.AppendInt(b, int64(n), 10)
}

func field(b []byte, n int) []byte { return digits(append(b, ' '), n) }

// notice appends a line that ends in its only number.
func notice(b []byte, head string, n int) []byte { return append(digits(append(b, head...), n), '\n') }

// counts appends the seven counts of a stock, and ends the line.
func counts(b []byte, s *wire.Stock) []byte {
	for _, n := range s {
		b = field(b, int(n))
	}
	return append(b, '\n')
}

func position(b []byte, at wire.Point) []byte { return field(field(b, at.X), at.Y) }

func (w *World) msz(b []byte) []byte {
	return append(field(field(append(b, "msz"...), w.size.Width), w.size.Height), '\n')
}

func (w *World) bct(b []byte, at wire.Point) []byte {
	return counts(position(append(b, "bct"...), at), &w.tileAt(at).stock)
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
		b = append(append(append(b, "tna "...), team...), '\n')
	}
	return b
}

func pnw(b []byte, p *player, team string) []byte {
	b = position(digits(append(b, "pnw #"...), int(p.id)), p.at)
	b = append(field(field(b, int(p.facing)), p.level), ' ')
	return append(append(b, team...), '\n')
}

func ppo(b []byte, p *player) []byte {
	return append(position(digits(append(b, "ppo #"...), int(p.id)), p.at), ' ', '0'+byte(p.facing), '\n')
}

func plv(b []byte, p *player) []byte {
	return append(field(digits(append(b, "plv #"...), int(p.id)), p.level), '\n')
}

func pin(b []byte, p *player) []byte {
	return counts(position(digits(append(b, "pin #"...), int(p.id)), p.at), &p.inventory)
}

func pbc(b []byte, id game.Player, text []byte) []byte {
	b = append(digits(append(b, "pbc #"...), int(id)), ' ')
	return append(append(b, text...), '\n')
}

func (w *World) enw(b []byte, e egg) []byte {
	b = digits(append(digits(append(b, "enw #"...), int(e.id)), " #"...), int(e.parent))
	return append(position(b, w.size.Point(int(e.tile))), '\n')
}

func (w *World) pic(b []byte, r *ritual) []byte {
	members := r.members
	if w.settings.Quirks {
		members = slices.Sorted(slices.Values(members))
	}
	b = field(position(append(b, "pic"...), r.at), r.level)
	for _, id := range members {
		b = digits(append(b, " #"...), int(id))
	}
	return append(b, '\n')
}

func pie(b []byte, at wire.Point, result int) []byte {
	return append(field(position(append(b, "pie"...), at), result), '\n')
}

var resourceWords = [wire.Resources]string{" food", " linemate", " deraumere", " sibur", " mendiane", " phiras", " thystame"}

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
	for r, n := range &t.stock {
		for range n {
			b = append(b, resourceWords[r]...)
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
	b = digits(append(b, "[ food "...), int(s[wire.Food]))
	b = digits(append(b, ", linemate "...), int(s[wire.Linemate]))
	b = digits(append(b, ", deraumere "...), int(s[wire.Deraumere]))
	b = digits(append(b, ", sibur "...), int(s[wire.Sibur]))
	b = digits(append(b, ", mendiane "...), int(s[wire.Mendiane]))
	b = digits(append(b, ", phiras "...), int(s[wire.Phiras]))
	b = digits(append(b, ", thystame "...), int(s[wire.Thystame]))
	return append(b, " ]\n"...)
}

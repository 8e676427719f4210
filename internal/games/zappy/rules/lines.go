package rules

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// The functions of this file append lines of the protocol, each with its
// newline. Those for GUIs are named after their first word.

// numerals holds the digits of each number below 10,000 as four bytes, in
// little-endian order and padded with zeros.
var numerals = func() (table [10_000]uint32) {
	for n := range table {
		var text [4]byte
		strconv.AppendInt(text[:0], int64(n), 10)
		table[n] = binary.LittleEndian.Uint32(text[:])
	}
	return table
}()

// digits appends a number. It writes four bytes and keeps those that count, since
// a branch on the length would be mispredicted all the time.
func digits(b []byte, n int) []byte {
	if uint(n) >= uint(len(numerals)) {
		return strconv.AppendInt(b, int64(n), 10)
	}
	return binary.LittleEndian.AppendUint32(b, numerals[n])[:len(b)+width(numerals[n])]
}

// width counts a numeral's digits, the top bits of each of which are 0011.
func width(numeral uint32) int { return (bits.Len32(numeral|1) + 2) / 8 }

func field(b []byte, n int) []byte { return digits(append(b, ' '), n) }

// notice appends a line that ends in its only number.
func notice(b []byte, head string, n int) []byte { return append(digits(append(b, head...), n), '\n') }

// counts appends the seven counts of a stock, and ends the line.
func counts(b []byte, s *wire.Stock) []byte {
	b = field(field(b, int(s[wire.Food])), int(s[wire.Linemate]))
	if s[2]|s[3]|s[4]|s[5]|s[6] < 8 { // Then each is one digit.
		const zeros = 0x3020302030203020 // " 0 0 0 0"
		b = binary.LittleEndian.AppendUint64(b, zeros|uint64(s[2])<<8|uint64(s[3])<<24|uint64(s[4])<<40|uint64(s[5])<<56)
		return append(b, ' ', '0'+byte(s[6]), '\n')
	}
	for _, n := range s[wire.Deraumere:] {
		b = field(b, int(n))
	}
	return append(b, '\n')
}

// position appends a tile, whose coordinates have at most three digits.
func position(b []byte, at wire.Point) []byte {
	x, y := numerals[at.X], numerals[at.Y]
	first := 1 + width(x)
	both := uint64(' '|x<<8) | uint64(' '|y<<8)<<(8*first&63)
	return binary.LittleEndian.AppendUint64(b, both)[:len(b)+first+1+width(y)]
}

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
	b = digits(append(b, "[ food "...), int(s[wire.Food]))
	b = digits(append(b, ", linemate "...), int(s[wire.Linemate]))
	b = digits(append(b, ", deraumere "...), int(s[wire.Deraumere]))
	b = digits(append(b, ", sibur "...), int(s[wire.Sibur]))
	b = digits(append(b, ", mendiane "...), int(s[wire.Mendiane]))
	b = digits(append(b, ", phiras "...), int(s[wire.Phiras]))
	b = digits(append(b, ", thystame "...), int(s[wire.Thystame]))
	return append(b, " ]\n"...)
}

package wire

import (
	"encoding/binary"
	"math/bits"
	"strconv"

	"example.com/rewind/game"
)

// This file writes the lines of the GUI protocol, for the server and for cast.
// Each function that is named after a line appends that line with its newline.

// AppendMsz appends the size of the map.
func AppendMsz(b []byte, size Size) []byte {
	return append(AppendField(AppendField(append(b, "msz"...), size.Width), size.Height), '\n')
}

// AppendBct appends the content of a tile.
func AppendBct(b []byte, at Point, stock *Stock) []byte {
	return appendStock(appendPoint(append(b, "bct"...), at), stock)
}

// AppendPnw appends the line that introduces a player.
func AppendPnw(b []byte, id game.Player, at Point, facing Facing, level int, team string) []byte {
	b = appendPoint(AppendInt(append(b, "pnw #"...), int(id)), at)
	b = append(AppendField(AppendField(b, int(facing)), level), ' ')
	return append(append(b, team...), '\n')
}

// AppendPpo appends a player's position. The facing must be valid.
func AppendPpo(b []byte, id game.Player, at Point, facing Facing) []byte {
	return append(appendPoint(AppendInt(append(b, "ppo #"...), int(id)), at), ' ', '0'+byte(facing), '\n')
}

// AppendPlv appends a player's level.
func AppendPlv(b []byte, id game.Player, level int) []byte {
	return append(AppendField(AppendInt(append(b, "plv #"...), int(id)), level), '\n')
}

// AppendPin appends a player's inventory.
func AppendPin(b []byte, id game.Player, at Point, inventory *Stock) []byte {
	return appendStock(appendPoint(AppendInt(append(b, "pin #"...), int(id)), at), inventory)
}

// AppendPbc appends a player's broadcast.
func AppendPbc(b []byte, id game.Player, text []byte) []byte {
	b = append(AppendInt(append(b, "pbc #"...), int(id)), ' ')
	return append(append(b, text...), '\n')
}

// AppendEnw appends a new egg.
func AppendEnw(b []byte, egg int, parent game.Player, at Point) []byte {
	b = AppendInt(append(AppendInt(append(b, "enw #"...), egg), " #"...), int(parent))
	return append(appendPoint(b, at), '\n')
}

// AppendPic appends the start of a ritual.
func AppendPic(b []byte, at Point, level int, members []game.Player) []byte {
	b = AppendField(appendPoint(append(b, "pic"...), at), level)
	for _, id := range members {
		b = AppendInt(append(b, " #"...), int(id))
	}
	return append(b, '\n')
}

// AppendPie appends the end of a ritual. The result is 1 for a success and 0 for a failure.
func AppendPie(b []byte, at Point, result int) []byte {
	return append(AppendField(appendPoint(append(b, "pie"...), at), result), '\n')
}

// AppendItemLine appends pgt or pdr: a player took or dropped one item of a resource.
func AppendItemLine(b []byte, tag Tag, id game.Player, resource int) []byte {
	name := tag.String() // Three single bytes are faster to append than a string.
	return append(AppendField(AppendInt(append(b, name[0], name[1], name[2], ' ', '#'), int(id)), resource), '\n')
}

// AppendIDLine appends a line whose only field is a player or an egg: pex, pfk, pdi, ebo or edi.
func AppendIDLine(b []byte, tag Tag, id int) []byte {
	return append(AppendInt(append(append(b, tag.String()...), " #"...), id), '\n')
}

// AppendFrequencyLine appends sgt or sst.
func AppendFrequencyLine(b []byte, tag Tag, frequency int) []byte {
	return append(AppendField(append(b, tag.String()...), frequency), '\n')
}

// AppendTextLine appends a line whose only field is a text: tna, seg or smg.
func AppendTextLine(b []byte, tag Tag, text string) []byte {
	return append(append(append(append(b, tag.String()...), ' '), text...), '\n')
}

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

// AppendInt appends a number. It writes four bytes and keeps only the digits, because
// a branch on the length would be mispredicted all the time.
func AppendInt(b []byte, n int) []byte {
	if uint(n) >= uint(len(numerals)) {
		return strconv.AppendInt(b, int64(n), 10)
	}
	return binary.LittleEndian.AppendUint32(b, numerals[n])[:len(b)+numeralWidth(numerals[n])]
}

// numeralWidth counts a numeral's digits. The top four bits of every digit are 0011.
func numeralWidth(numeral uint32) int { return (bits.Len32(numeral|1) + 2) / 8 }

// AppendField appends a space and a number.
func AppendField(b []byte, n int) []byte { return AppendInt(append(b, ' '), n) }

// appendStock appends the seven counts of a stock, and ends the line.
func appendStock(b []byte, s *Stock) []byte {
	b = AppendField(AppendField(b, int(s[Food])), int(s[Linemate]))
	if uint32(s[2]|s[3]|s[4]|s[5]|s[6]) < 8 { // Then each is one digit.
		const zeros = 0x3020302030203020 // " 0 0 0 0"
		b = binary.LittleEndian.AppendUint64(b, zeros|uint64(s[2])<<8|uint64(s[3])<<24|uint64(s[4])<<40|uint64(s[5])<<56)
		return append(b, ' ', '0'+byte(s[6]), '\n')
	}
	for _, n := range s[Deraumere:] {
		b = AppendField(b, int(n))
	}
	return append(b, '\n')
}

// appendPoint appends a space before each coordinate of a tile.
func appendPoint(b []byte, at Point) []byte {
	if uint(at.X) > 999 || uint(at.Y) > 999 { // The rest needs at most three digits for each.
		return AppendField(AppendField(b, at.X), at.Y)
	}
	x, y := numerals[at.X], numerals[at.Y]
	first := 1 + numeralWidth(x)
	both := uint64(' '|x<<8) | uint64(' '|y<<8)<<(8*first&63)
	return binary.LittleEndian.AppendUint64(b, both)[:len(b)+first+1+numeralWidth(y)]
}

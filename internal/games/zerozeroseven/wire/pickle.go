package wire

import (
	"encoding/binary"
	"errors"
	"fmt"

	"example.com/rewind/game"
)

// PickleStart is the first byte of a roster on the original's wire.
const PickleStart = 0x80

var errShort = errors.New("the roster is not complete")

// argumentSizes has the pickle instructions that a roster can hold, and the bytes that
// follow each. For a text, those bytes are its length.
var argumentSizes = map[byte]int{
	PickleStart: 1, 0x95: 8, '}': 0, '(': 0, 's': 0, 'u': 0, '.': 0, // Protocol, frame, and the dictionary.
	'K': 1, 0x8c: 1, 'X': 4, 0x88: 0, 0x89: 0, 0x86: 0, // An id, two kinds of text, true, false, a pair.
	0x94: 0, 'q': 1, 'r': 4, 'h': 1, 'j': 4, // Remember the last value; repeat one.
}

// parseRoster reads a Python pickle of {id: (name, ready)} from the start of data, and
// returns its length in bytes. It reads the values in order, and runs nothing.
func parseRoster(data []byte) (players []Rival, size int, err error) {
	var last Rival // The last name or pair, which the pickle may remember.
	var memo []Rival
	for size < len(data) {
		code := data[size]
		width, known := argumentSizes[code]
		if !known || len(players) > MaxPlayers {
			return nil, 0, fmt.Errorf("byte %d of the roster, %#02x, cannot be part of one", size, code)
		}
		if size += 1 + width; size > len(data) {
			break
		}
		var argument [8]byte
		copy(argument[:], data[size-width:size])
		n := binary.LittleEndian.Uint64(argument[:])
		switch code {
		case '.':
			return players, size, nil
		case 'K':
			players, last = append(players, Rival{ID: game.Player(n)}), Rival{}
		case 0x8c, 'X':
			if n > uint64(len(data)-size) {
				return nil, 0, errShort
			}
			last.Name, size = string(data[size:size+int(n)]), size+int(n)
		case 0x88, 0x89:
			last.Ready = code == 0x88
		case 0x94, 'q', 'r':
			memo = append(memo, last)
		case 'h', 'j':
			if n < uint64(len(memo)) {
				last = memo[n]
			}
		}
		if len(players) > 0 {
			players[len(players)-1].Name, players[len(players)-1].Ready = last.Name, last.Ready
		}
	}
	return nil, 0, errShort
}

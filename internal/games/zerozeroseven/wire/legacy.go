package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf8"

	"example.com/rewind/game"
)

// MaxLegacyPlayers is how many the original's client has keys for, with itself.
const MaxLegacyPlayers = len(Keys) + 1

// Legacy is the original's wire, which has no framing: each read is a message.
// Ids and rounds travel as the character of that value.
type Legacy struct{}

// Split implements [game.Wire].
func (Legacy) Split(from game.Side, buf []byte) (msg []byte, size int, err error) {
	if from == game.FromClient && len(buf) > MaxLine {
		return nil, 0, fmt.Errorf("a message is longer than the limit of %d bytes", MaxLine)
	}
	return buf, len(buf), nil
}

// Binary implements [game.Wire].
func (Legacy) Binary() bool { return true }

// LegacyName makes a name that cannot upset the original's client, which finds
// the roster by searching for a byte that is not ASCII.
func LegacyName(name string) string {
	return strings.Map(func(r rune) rune {
		if r > '~' {
			return '?'
		}
		return r
	}, name)
}

// LegacyChoice reads what a client sent in a game. Choices made in quick
// succession may arrive together, and the last counts.
func LegacyChoice(msg []byte, me game.Player) Choice {
	if id, _ := utf8.DecodeLastRune(msg); game.Player(id) != me {
		return Choice{Fire, game.Player(id)}
	}
	return Choice{Action: Shield}
}

// AppendID appends an id several times: twice to seat a player, ten times to start.
func AppendID(dst []byte, id game.Player, times int) []byte {
	return append(dst, bytes.Repeat([]byte{byte(id)}, times)...)
}

// AppendRoster appends a Python pickle, in protocol 2, of {id: (name, ready)}.
func AppendRoster(dst []byte, players []Rival) []byte {
	dst = append(dst, 0x80, 2, '}', '(')
	for _, p := range players {
		dst = binary.LittleEndian.AppendUint32(append(dst, 'K', byte(p.ID), 'X'), uint32(len(p.Name)))
		flag := byte(0x89)
		if p.Ready {
			flag = 0x88
		}
		dst = append(append(dst, p.Name...), flag, 0x86)
	}
	return append(dst, 'u', '.')
}

// AppendOptions appends what opens a window for a player.
func AppendOptions(dst []byte, p Rival) []byte {
	if p.Died != 0 {
		return append(dst, "xxx"...)
	}
	if dst = append(dst, "*###"[:1+p.Shields]...); p.Loaded {
		dst = append(dst, '!')
	}
	return dst
}

// AppendReport appends a round's report, as one player is sent it.
func AppendReport(dst []byte, round int, players []Rival, me game.Player) []byte {
	dst = utf8.AppendRune(dst, rune(round))
	for _, p := range players {
		switch p.Did.Action {
		case Shield:
			dst = AppendID(dst, p.ID, 2)
		case Fire:
			dst = append(dst, byte(p.ID), byte(p.Did.Target))
		default:
		}
	}
	dst = append(AppendID(append(dst, 0), me, 5), 0)
	for _, p := range players {
		if p.Died == 0 {
			dst = append(dst, byte(p.ID))
		}
	}
	return dst
}

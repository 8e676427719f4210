package wire

import "bytes"

// A ReplyKind is the form of a line that a server sends to a player.
type ReplyKind uint8

// The forms.
const (
	ReplyOther     ReplyKind = iota // None of those below.
	ReplyWelcome                    // WELCOME
	ReplyOK                         // ok
	ReplyKO                         // ko
	ReplyNumber                     // N: the slot count, or the answer to Connect_nbr.
	ReplySize                       // N M: the map's width and height.
	ReplyLook                       // A list with no digit; see [ParseLook].
	ReplyInventory                  // A list with a digit; see [ParseInventory].
	ReplyUnderway                   // Elevation underway
	ReplyLevel                      // Current level: N
	ReplyMessage                    // message N, Text
	ReplyEject                      // eject: N
	ReplyDead                       // dead
)

// A Reply is a line that a server sent to a player.
type Reply struct {
	Kind ReplyKind
	N, M int
	Text []byte
}

// ParseReply tells a line's form. It takes any spacing around punctuation.
func ParseReply(line []byte) Reply {
	line = Trim(line)
	switch string(line) {
	case "":
		return Reply{}
	case "ok":
		return Reply{Kind: ReplyOK}
	case "ko":
		return Reply{Kind: ReplyKO}
	case "dead":
		return Reply{Kind: ReplyDead}
	case Welcome:
		return Reply{Kind: ReplyWelcome}
	case Underway:
		return Reply{Kind: ReplyUnderway}
	}
	switch line[0] {
	case '[':
		return Reply{Kind: listKind(line)}
	case 'm':
		head, text, comma := bytes.Cut(line, []byte{','})
		if reply := labelled(ReplyMessage, "message", head); comma && reply.Kind == ReplyMessage {
			reply.Text = skipBlanks(text)
			return reply
		}
		return Reply{}
	case 'e':
		return labelled(ReplyEject, "eject:", line)
	case 'C':
		return labelled(ReplyLevel, "Current level:", line)
	}
	word, rest := Word(line)
	n, first := Number(word)
	m, second := Number(rest)
	switch {
	case first && len(rest) == 0:
		return Reply{Kind: ReplyNumber, N: n}
	case first && second:
		return Reply{Kind: ReplySize, N: n, M: m}
	}
	return Reply{}
}

// listKind reads only the first item, which in an inventory holds a count.
func listKind(line []byte) ReplyKind {
	for _, b := range line {
		switch {
		case b == ',':
			return ReplyLook
		case b-'0' <= 9:
			return ReplyInventory
		}
	}
	return ReplyLook
}

func labelled(kind ReplyKind, label string, line []byte) Reply {
	if len(line) > len(label) && string(line[:len(label)]) == label {
		if n, ok := Number(Trim(line[len(label):])); ok {
			return Reply{Kind: kind, N: n}
		}
	}
	return Reply{}
}

// A Sight is one tile of a Look.
type Sight struct {
	Stock   Stock
	Players int32
	Eggs    int32
	Strange int32 // The number of unknown words.
}

// ParseLook appends the tiles of a Look to dst, one more than it has commas. It
// takes any spacing and order of words, and returns false if a bracket is missing.
func ParseLook(dst []Sight, line []byte) ([]Sight, bool) {
	list, ok := unbracket(line)
	if !ok {
		return dst, false
	}
	var sight Sight
	start := 0
	for i, b := range list {
		if b != ',' && !blank(b) {
			continue
		}
		if i > start {
			sight.add(list[start:i])
		}
		if start = i + 1; b == ',' {
			dst, sight = append(dst, sight), Sight{}
		}
	}
	if start < len(list) {
		sight.add(list[start:])
	}
	return append(dst, sight), true
}

func (s *Sight) add(word []byte) {
	switch r, ok := ParseResource(word); {
	case ok:
		s.Stock[r]++
	case string(word) == "player":
		s.Players++
	case string(word) == "egg":
		s.Eggs++
	default:
		s.Strange++
	}
}

func unbracket(line []byte) ([]byte, bool) {
	line = Trim(line)
	if len(line) < 2 || line[0] != '[' || line[len(line)-1] != ']' {
		return nil, false
	}
	return line[1 : len(line)-1], true
}

// ParseInventory reads an inventory with any spacing and order of pairs; a
// resource left out counts 0. It returns false if a bracket is missing, or an
// item is not a resource and its count, or comes twice.
func ParseInventory(line []byte) (stock Stock, ok bool) {
	list, more := unbracket(line)
	var seen uint8
	for more {
		var pair []byte
		pair, list, more = bytes.Cut(list, []byte{','})
		name, count := Word(Trim(pair))
		r, known := ParseResource(name)
		n, number := Number(count)
		if number && string(name) == "egg" { // Some servers count eggs among the resources.
			continue
		}
		if !known || !number || seen&(1<<r) != 0 {
			return stock, false
		}
		stock[r], seen = int32(n), seen|1<<r
	}
	return stock, seen != 0
}

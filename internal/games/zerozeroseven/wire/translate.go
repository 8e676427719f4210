package wire

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/rewind/game"
)

// The original's wire does not send its times, so these are the ones that its server uses.
const legacyCountdown, legacyWindow = 3000, 2000

// maxUnread is how many bytes of an unfinished message are kept.
const maxUnread = 512 << 10

// A Translation turns what the server sends to one client on the original's wire into
// our lines. One read may hold several messages, or a part of one.
type Translation struct {
	Unread []byte
	// Shift is added to each id. The original server counts players from 0, and we count
	// from 1. Our own server's rosters are known by their pickle protocol, which is 2.
	Shift   game.Player
	Greeted bool
	Seated  bool
	Me      game.Player   // As on the wire.
	Living  []game.Player // As on the wire, in roster order.
	Stage   string        // As in a [Table].
	Round   int
}

// Hear takes the next bytes from the server, and returns the lines that they complete.
func (t *Translation) Hear(data []byte) (lines []string) {
	t.Unread = append(t.Unread, data...)
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for len(t.Unread) > 0 && t.Stage != Over {
		size, err := t.next(say)
		if err != nil || len(t.Unread) > maxUnread {
			say("%s the server's bytes are not the original game's: %v", Error, err)
			size = len(t.Unread)
		}
		if size == 0 {
			return lines
		}
		t.Unread = t.Unread[size:]
	}
	t.Unread = nil
	return lines
}

type sayer func(format string, args ...any)

// next reads one message, and returns its size, or 0 if it is not complete.
func (t *Translation) next(say sayer) (int, error) {
	data := t.Unread
	tenTimes := []byte(strings.Repeat(string(rune(t.Me)), 10))
	switch {
	case t.Stage == "" && data[0] == PickleStart:
		return t.roster(say)
	case !t.Seated:
		id, size := utf8.DecodeRune(data)
		if len(data) < 2*size {
			return 0, nil
		} else if id >= MaxPlayers || !bytes.HasPrefix(data[size:], data[:size]) {
			return 0, errors.New("an id was expected")
		}
		t.Seated, t.Me = true, game.Player(id)
		return 2 * size, nil
	case t.Stage == Round:
		return t.report(say), nil
	case data[0] == '*' && t.Stage != "", bytes.HasPrefix(data, []byte("xxx")) && t.Stage != "":
		return t.options(say), nil
	case bytes.HasPrefix(tenTimes, data) && len(data) < len(tenTimes):
		return 0, nil
	case !bytes.HasPrefix(data, tenTimes):
		return 0, errors.New("the start of the game or of a round was expected")
	case t.Stage == "":
		t.Stage = Start
		say("%s %d", Start, legacyCountdown)
	default:
		t.finish(say)
	}
	return len(tenTimes), nil
}

func (t *Translation) roster(say sayer) (int, error) {
	players, size, err := parseRoster(t.Unread)
	if errors.Is(err, errShort) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if !t.Greeted {
		if t.Greeted = true; t.Unread[1] != 2 {
			t.Shift = 1
		}
		say(Welcome)
	}
	if !t.Seated {
		return size, nil
	}
	if t.Living == nil {
		say("%s %d", You, t.Me+t.Shift)
	}
	before := t.Living
	t.Living = []game.Player{}
	for _, p := range players {
		state := "waiting"
		if p.Ready {
			state = Ready
		}
		t.Living = append(t.Living, p.ID)
		say("%s %d %s %s", Seat, p.ID+t.Shift, state, strings.TrimFunc(p.Name, unicode.IsControl))
	}
	for _, id := range before {
		if !slices.Contains(t.Living, id) {
			say("%s %d", Left, id+t.Shift)
		}
	}
	return size, nil
}

func (t *Translation) options(say sayer) int {
	t.Stage, t.Round = Round, t.Round+1
	gun, shields, size := Dead, 0, len("xxx")
	if t.Unread[0] == '*' {
		rest := bytes.TrimLeft(t.Unread[1:], "#")
		gun, size = Empty, len(t.Unread)-len(rest)
		if shields = size - 1; bytes.HasPrefix(rest, []byte("!")) {
			gun, size = Loaded, size+1
		}
	}
	say("%s %d %d %s %d", Round, t.Round, legacyWindow, gun, shields)
	return size
}

// report reads the round, a pair for each player who did not load, a separator, and the living.
func (t *Translation) report(say sayer) int {
	runes, me := bytes.Runes(t.Unread), rune(t.Me)
	separator := []rune{0, me, me, me, me, me, 0}
	did, at := map[game.Player]Choice{}, 1
	for ; ; at += 2 {
		if at+len(separator) > len(runes) {
			return 0
		}
		// For player 0 the separator is seven zeros, and that player's own shield is two more.
		ownShield := me == 0 && at+9 <= len(runes) && slices.Max(runes[at:at+9]) == 0 && did[0].Action == None
		if !ownShield && slices.Equal(runes[at:at+len(separator)], separator) {
			break
		}
		actor, target := game.Player(runes[at]), game.Player(runes[at+1])
		if did[actor] = (Choice{Fire, target + t.Shift}); actor == target {
			did[actor] = Choice{Action: Shield}
		}
	}
	at += len(separator)
	say("%s %d", Seven, t.Round)
	var living, dead []game.Player
	for _, id := range t.Living {
		choice, acted := did[id]
		if !acted {
			choice.Action = Load
		}
		if say("%s %d %v", Did, id+t.Shift, choice); at < len(runes) && runes[at] == rune(id) {
			living, at = append(living, id), at+1
		} else {
			dead = append(dead, id)
		}
	}
	for _, id := range dead {
		say("%s %d", Died, id+t.Shift)
	}
	t.Stage, t.Living = Seven, living
	if say("%s%s", Alive, t.livingIDs()); len(living) < 2 {
		t.finish(say) // The original server crashes before it sends the end.
	}
	return min(len(string(runes[:at])), len(t.Unread))
}

func (t *Translation) livingIDs() (ids string) {
	for _, id := range t.Living {
		ids += fmt.Sprint(" ", id+t.Shift)
	}
	return ids
}

func (t *Translation) finish(say sayer) {
	t.Stage = Over
	say("%s %s%s", Over, [...]string{"nobody", "winner", "draw"}[min(len(t.Living), 2)], t.livingIDs())
}

// Choice reads what the client sent during the game, with our ids.
func (t *Translation) Choice(msg []byte) Choice {
	c := LegacyChoice(msg, t.Me)
	if c.Action == Fire {
		c.Target += t.Shift
	}
	return c
}

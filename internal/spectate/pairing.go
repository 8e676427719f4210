package spectate

import (
	"bytes"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/replay"
)

// ImmediatePairing follows one connection. In a journal, a reply is what the command's
// own step sent first. A capture does not tell that, so there it is the first
// line since the command that starts with one of these words.
func ImmediatePairing(replies ...string) inspect.Pairing { return &immediate{replies: replies} }

type immediate struct {
	replies []string
	asked   []int64 // The steps of the latest commands that have no reply.
}

func (p *immediate) Asked(_ []byte, step *replay.Step) {
	const remembered = 16
	p.asked = append(p.asked[max(len(p.asked)-remembered, 0):], step.Number)
}

func (p *immediate) Told(msg []byte, step *replay.Step) (command int64, ok bool) {
	if step.Input.Kind != game.Reply {
		ok = slices.Contains(p.asked, step.Number)
		p.asked = p.asked[:0]
		return step.Number, ok
	}
	word, _, _ := bytes.Cut(bytes.TrimSpace(msg), []byte(" "))
	if len(p.asked) == 0 || !slices.Contains(p.replies, string(word)) {
		return 0, false
	}
	command, p.asked = p.asked[0], p.asked[1:]
	return command, true
}

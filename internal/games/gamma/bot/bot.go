// Package bot holds the bots for Gamma. They keep a board of their own from
// the server's lines, and so make only legal moves.
package bot

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/wire"
	"example.com/rewind/internal/safetext"
)

type spot struct{ x, y uint32 }

// sides returns the four spots beside s. A spot off the board gets very large coordinates.
func (s spot) sides() [4]spot {
	return [4]spot{{s.x, s.y + 1}, {s.x + 1, s.y}, {s.x, s.y - 1}, {s.x - 1, s.y}}
}

// A Bot plays one game.
type Bot struct {
	wire.Position

	name   string
	greedy bool
	expert bool
	dice   *rand.Rand
	err    error

	// near holds each empty field that touches the bot's, and some that no longer do.
	near   []spot
	listed map[spot]bool
	last   spot // Where a rival last moved.
	scout  scout
}

// The styles of play.
const (
	Expert = "expert" // Looks ahead in a game of two on a small board, and is greedy in any other.
	Greedy = "greedy" // Takes the field that wins it most ground.
	Random = "random" // Picks evenly among its normal moves, and the golden move as one more.
)

// New returns a bot of one of the styles.
func New(name, style string, seed uint64) *Bot {
	return &Bot{name: cmp.Or(name, "bot"), greedy: style != Random, expert: style == Expert, dice: rand.New(rand.NewPCG(seed, 0)), listed: map[spot]bool{}}
}

// Start implements [game.Bot].
func (b *Bot) Start(link game.Link) { link.Send([]byte(wire.Join + " " + b.name)) }

// Err says why the bot gave up, if it did.
func (b *Bot) Err() error { return b.err }

// Hear implements [game.Bot].
func (b *Bot) Hear(msg []byte, link game.Link) {
	switch line := b.Position.Hear(msg); {
	case line.Word == wire.Error && b.Me == 0:
		b.err = fmt.Errorf("the server refused %s: %s", b.name, safetext.Clip(line.Rest, 200))
		link.Close()
	case b.Board == nil:
		b.err = errors.New("the server did not send Gamma's greeting")
		link.Close()
	case line.Word == wire.Moved || line.Word == wire.Took || line.Word == wire.Field:
		b.note(engine.Player(line.Args[0]), spot{line.Args[1], line.Args[2]})
	case line.Word == wire.Turn && b.Current == b.Me:
		link.Send([]byte(b.choose()))
	case line.Word == wire.Refused && b.Current == b.Me:
		b.Current = 0
		link.Send([]byte(wire.Pass))
	case line.Word == wire.Over:
		link.Close()
	}
}

func (b *Bot) note(who engine.Player, at spot) {
	if who != b.Me {
		b.last = at
		return
	}
	for _, side := range at.sides() {
		if b.empty(side) && !b.listed[side] {
			b.near, b.listed[side] = append(b.near, side), true
		}
	}
}

func (b *Bot) empty(s spot) bool { return b.Board.Inside(s.x, s.y) && b.Board.Owner(s.x, s.y) == 0 }

func (b *Bot) legal(s spot) bool { return b.Board.CheckMove(b.Me, s.x, s.y) == engine.Legal }

func (b *Bot) choose() string {
	if b.expert && searchable(b.Board.Spec()) && (b.Me == 1 || b.Me == 2) {
		return b.searchMove()
	}
	free := b.Board.Free(b.Me)
	if b.Golden && (free == 0 || !b.greedy && b.dice.Int64N(free+1) == 0) {
		if at, ok := b.goldenTarget(); ok {
			return fmt.Sprintf("%s %d %d", wire.Golden, at.x, at.y)
		}
	}
	if free == 0 {
		return wire.Pass
	}
	at, ok := spot{}, false
	if b.greedy {
		at, ok = b.bestMove()
	}
	if !ok {
		at = b.anyMove()
	}
	return fmt.Sprintf("%s %d %d", wire.Move, at.x, at.y)
}

// anyMove returns a normal move, of which there is at least one.
func (b *Bot) anyMove() spot {
	spec := b.Board.Spec()
	if b.Board.Areas(b.Me) < int64(spec.Areas) {
		for {
			if at := (spot{b.dice.Uint32N(spec.Width), b.dice.Uint32N(spec.Height)}); b.empty(at) {
				return at
			}
		}
	}
	for len(b.near) > 0 {
		i, last := b.dice.IntN(len(b.near)), len(b.near)-1
		at := b.near[i]
		if b.legal(at) {
			return at
		}
		b.near[i], b.near = b.near[last], b.near[:last]
		delete(b.listed, at)
	}
	return spot{} // The server's lines made no sense, and it will say so.
}

// goldenTarget picks evenly among the legal fields; a greedy bot, among those
// with the most empty fields around them, into which it can then spread.
func (b *Bot) goldenTarget() (spot, bool) {
	best := pick{dice: b.dice}
	for f := range b.Board.Held() {
		at, worth := spot{f.X, f.Y}, 0
		if b.Board.CheckGolden(b.Me, f.X, f.Y) != engine.Legal {
			continue
		}
		for _, side := range at.sides() {
			if b.greedy && b.empty(side) {
				worth++
			}
		}
		best.offer(at, worth)
	}
	return best.at, best.ties > 0
}

// A pick keeps the spot with the best score. Among equal scores it chooses at random.
type pick struct {
	dice        *rand.Rand
	at          spot
	worth, ties int
}

func (p *pick) offer(at spot, worth int) {
	if p.ties == 0 || worth > p.worth {
		p.worth, p.ties = worth, 0
	}
	if worth == p.worth {
		if p.ties++; p.dice.IntN(p.ties) == 0 {
			p.at = at
		}
	}
}

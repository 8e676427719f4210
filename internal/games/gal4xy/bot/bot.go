// Package bot holds the AIs of Gal4Xy. Each knows only its own player's
// position and notices, and leaves building automatic.
package bot

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/safetext"
)

// The styles of play.
const (
	Dumb    = "dumb"
	Average = "average"
	Smart   = "smart"
	Expert  = "expert"
)

// A Bot plays one game.
type Bot struct {
	wire.Chart

	name, key, style string
	dice             *rand.Rand
	err              error
	memory           [wire.Sectors]sectorMemory
	watches          [wire.Sectors]watch
	habits           habits
}

// A sectorMemory is what every AI but the dumb one remembers about a sector.
type sectorMemory struct {
	fought    int  // The turn of the last battle there, or 0.
	met, left int  // The enemy power in it, and what remained of that.
	attacked  int  // The last turn in which the bot's own planet there was attacked, or 0.
	won       bool // The bot won that battle.
	unopposed bool // It was no battle: the bot's planet fell undefended.
	income    int  // Known once the planet has been the bot's.
}

// New returns a bot. With a key that is a number, it takes over the seat that has that key.
func New(name, key, style string, seed uint64) *Bot {
	return &Bot{name: cmp.Or(name, "bot"), key: key, style: style, dice: rand.New(rand.NewPCG(seed, 0))}
}

// Start implements [game.Bot].
func (b *Bot) Start(link game.Link) {
	if (wire.Line{b.key}).Numbers(0, 1) {
		link.Send([]byte(wire.Rejoin + " " + b.key))
	} else {
		link.Send([]byte(wire.Join + " " + b.name))
	}
	if b.style == Dumb {
		link.Send([]byte(wire.Dumb))
	}
}

// Err says why the bot gave up, if it did.
func (b *Bot) Err() error { return b.err }

// Hear implements [game.Bot].
func (b *Bot) Hear(msg []byte, link game.Link) {
	switch l := b.Chart.Hear(msg); {
	case b.Seats == 0:
		b.err = errors.New("the server did not send Gal4Xy's greeting")
		link.Close()
	case l.Word(0) == wire.Error && b.Me == 0:
		b.err = fmt.Errorf("the server refused %s: %s", b.name, safetext.Clip(l.Rest(1), 200))
		link.Close()
	case l.Word(0) == wire.Over:
		link.Close()
	case l.Word(0) == wire.Turn && !b.Players[b.Me].Out:
		b.play(link)
	case l.Word(0) == wire.Battle && l.At(1) != wire.Nowhere:
		b.remember(l)
	case l.Word(0) == wire.Lost && l.At(1) != wire.Nowhere:
		if m := &b.memory[l.At(1)]; m.fought != b.Turn+1 { // It fell undefended, to at least one ship.
			m.fought, m.attacked, m.met, m.left, m.unopposed = b.Turn+1, b.Turn+1, 1, 1, true
		}
	}
}

// remember notes a battle. It comes before the new position, which has the next turn's number.
func (b *Bot) remember(battle wire.Line) {
	m, total := &b.memory[battle.At(1)], 0
	m.fought, m.met, m.left, m.unopposed, m.won = b.Turn+1, 0, 0, false, battle.Int(3) == b.Me
	for i := 4; i+1 < len(battle); i += 2 {
		if total += battle.Int(i + 1); battle.Int(i) != b.Me {
			m.met = max(m.met, battle.Int(i+1))
		}
	}
	if winner := battle.Int(3); winner != 0 && winner != b.Me {
		m.left = max(2*m.met-total, 1)
	}
	if b.Planets[battle.At(1)] != nil {
		m.attacked = m.fought
	}
}

func (b *Bot) play(link game.Link) {
	for at, planet := range b.Planets {
		if planet != nil {
			b.memory[at].income = planet.Income
		}
	}
	p := &plan{Bot: b, spare: b.Fleets}
	switch b.style {
	case Dumb:
		p.dumb()
	case Average:
		p.settle()
		p.average()
	case Expert:
		p.settle()
		p.expert()
	default:
		p.settle()
		p.smart()
	}
	for _, order := range p.orders {
		link.Send([]byte(order))
	}
	link.Send(fmt.Appendf(nil, "%s %d", wire.End, b.Turn))
}

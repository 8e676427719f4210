// Package bot holds the bots for Zerozeroseven. They make each choice
// final, so a lockstep clock need not wait for them.
package bot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/safetext"
)

// A Bot plays one game.
type Bot struct {
	wire.Table

	name      string
	remembers bool
	dice      game.SeededDice
	err       error
}

// New returns a bot. One that remembers works out every gun and shield from the
// reports; the other picks evenly among what it is allowed.
func New(name string, remembers bool, seed uint64) *Bot {
	// Mixed, so that a bot and a server that are given one seed do not draw alike.
	return &Bot{name: cmp.Or(name, "bot"), remembers: remembers, dice: game.SeededDice{Seed: ^seed * 0xd1342543de82ef95}}
}

// Start implements [game.Bot].
func (b *Bot) Start(link game.Link) { link.Send([]byte(wire.Join + " " + b.name)) }

// Err says why the bot gave up, if it did.
func (b *Bot) Err() error { return b.err }

// Hear implements [game.Bot].
func (b *Bot) Hear(msg []byte, link game.Link) {
	switch word, rest := b.Table.Hear(msg); {
	case !b.Greeted:
		b.err = errors.New("the server does not speak Zerozeroseven's protocol of lines")
		link.Close()
	case word == wire.Error && b.Me == 0:
		b.err = fmt.Errorf("the server refused %s: %s", b.name, safetext.Clip(rest, 200))
		link.Close()
	case word == wire.You:
		link.Send([]byte(wire.Ready))
	case word == wire.Round:
		if me, others := b.Find(b.Me), b.Opponents(); me != nil && me.Died == 0 && len(others) > 0 {
			link.Send([]byte(b.choose(me.Hand, others).String() + " " + wire.Final))
		}
	case word == wire.Over:
		link.Close()
	}
}

func (b *Bot) choose(hand wire.Hand, others []*wire.Rival) wire.Choice {
	if !b.remembers {
		ids := make([]game.Player, len(others))
		for i, r := range others {
			ids[i] = r.ID
		}
		return hand.Random(ids, &b.dice)
	}
	armed := slices.DeleteFunc(slices.Clone(others), func(r *wire.Rival) bool { return !r.Loaded })
	switch {
	case len(armed) > 0 && hand.Shields > 0 && b.dice.Draw("", 100) < caution(hand, len(others)):
		return wire.Choice{Action: wire.Shield}
	case !hand.Loaded:
		return wire.Choice{Action: wire.Load}
	case len(armed) > 0:
		return b.fire(armed) // Firing back is a defence too.
	}
	c := b.fire(others)
	if b.Find(c.Target).Shields > 0 && b.dice.Draw("", 3) == 0 {
		return wire.Choice{Action: wire.Load} // Nobody can shoot, so it is safe to let the shields run out.
	}
	return c
}

// caution returns the chance in a hundred of shielding while somebody is armed.
// It is never certain, or a bot that knew the rule could count on it.
func caution(hand wire.Hand, opponents int) int {
	switch {
	case !hand.Loaded:
		return 90
	case opponents > 1:
		return 75
	}
	return 50 // In a duel, a shot is as safe as a shield.
}

// fire picks a target, among those who cannot shield if there are any.
func (b *Bot) fire(targets []*wire.Rival) wire.Choice {
	if bare := slices.DeleteFunc(slices.Clone(targets), func(r *wire.Rival) bool { return r.Shields > 0 }); len(bare) > 0 {
		targets = bare
	}
	return wire.Choice{Action: wire.Fire, Target: targets[b.dice.Draw("", len(targets))].ID}
}

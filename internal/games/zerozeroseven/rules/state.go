package rules

import (
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/spectate"
)

// State implements [game.Machine]. It holds everybody's choices.
func (w *World) State() game.Node {
	return w.tree(func(game.Player) bool { return true })
}

// View implements [spectate.Source]. It holds only the viewer's choice.
func (w *World) View(viewer game.Player) game.Node {
	return w.tree(func(id game.Player) bool { return id == viewer }).
		Leaf("you", func() game.Value { return only(viewer != spectate.Public, game.Int(viewer)) })
}

// only makes a value absent unless a condition holds.
func only(holds bool, v game.Value) game.Value {
	if holds {
		return v
	}
	return game.Value{}
}

func (w *World) tree(confided func(game.Player) bool) spectate.Record {
	return spectate.Record{}.
		Leaf("phase", func() game.Value { return game.String(phaseNames[w.phase]) }).
		Leaf("round", func() game.Value { return game.Int(w.round) }).
		Leaf("winner", func() game.Value {
			if p := w.winner(); p != nil {
				return game.Int(p.ID)
			}
			return game.Value{}
		}).
		With("players", spectate.List{
			List: func() []string {
				keys := make([]string, len(w.players))
				for i, p := range w.players {
					keys[i] = strconv.Itoa(int(p.ID))
				}
				return keys
			},
			Item: func(key string) game.Node {
				id, err := strconv.ParseUint(key, 10, 31)
				if err != nil {
					return nil
				}
				return w.playerNode(game.Player(id), confided(game.Player(id)))
			},
		})
}

func (w *World) playerNode(id game.Player, confided bool) game.Node {
	var node spectate.Record
	add := func(key string, get func(*player) game.Value) {
		node = node.Leaf(key, func() game.Value {
			if p := w.player(id); p != nil {
				return get(p)
			}
			return game.Value{}
		})
	}
	action := func(c wire.Choice) game.Value { return only(c.Action != wire.None, game.String(c.Action.String())) }
	target := func(c wire.Choice) game.Value { return only(c.Action == wire.Fire, game.Int(c.Target)) }
	add("name", func(p *player) game.Value { return game.String(p.Name) })
	add("bot", func(p *player) game.Value { return game.Bool(p.bot) })
	add("connected", func(p *player) game.Value { return only(!p.bot, game.Bool(p.conn != 0)) })
	add("ready", func(p *player) game.Value { return game.Bool(p.Ready) })
	add("alive", func(p *player) game.Value { return game.Bool(p.alive()) })
	add("died", func(p *player) game.Value { return only(!p.alive(), game.Int(p.Died)) })
	add("loaded", func(p *player) game.Value { return game.Bool(p.Loaded) })
	add("shields", func(p *player) game.Value { return game.Int(p.Shields) })
	add("action", func(p *player) game.Value { return action(p.Did) })
	add("target", func(p *player) game.Value { return target(p.Did) })
	if confided {
		add("choice", func(p *player) game.Value { return action(p.choice) })
		add("choice_target", func(p *player) game.Value { return target(p.choice) })
		add("final", func(p *player) game.Value { return only(p.final, game.Bool(true)) })
	}
	return node
}

package ai

import (
	"fmt"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// A dialect rewrites a line of our server as another server would have sent it.
type dialect func(i *interpreter, reply wire.Reply, line string) []string

// An interpreter stands between a bot and the server, and so for its offspring.
type interpreter struct {
	game.Link
	bot     game.Bot
	dialect dialect
	lines   int
	said    []string // Broadcasts that the bot has not heard back.
	called  bool     // It has sent an Incantation that is not over.
	untold  bool     // It is in a ritual and does not know.
}

func (i *interpreter) Start(link game.Link) {
	i.Link = link
	i.bot.Start(i)
}

func (i *interpreter) Hear(msg []byte, link game.Link) {
	i.Link = link
	i.lines++
	for _, line := range i.dialect(i, wire.ParseReply(msg), string(msg)) {
		i.bot.Hear([]byte(line), i)
	}
}

func (i *interpreter) Send(msg []byte) {
	switch cmd, text := wire.ParseCommand(msg); cmd.Verb {
	case wire.Broadcast:
		i.said = append(i.said, string(text))
	case wire.Incantation:
		i.called = true
	default:
	}
	i.Link.Send(msg)
}

func (i *interpreter) Spawn(bot game.Bot) { i.Link.Spawn(&interpreter{bot: bot, dialect: i.dialect}) }

func replacing(pairs ...string) dialect {
	return func(_ *interpreter, _ wire.Reply, line string) []string {
		return []string{strings.NewReplacer(pairs...).Replace(line)}
	}
}

var dialects = map[string]dialect{
	"tight spacing": replacing("[ ", "[", " ]", "]", ", ", ","),
	"wide spacing":  replacing(",", " , ", "]", "] "),
	"trailing comma": func(_ *interpreter, reply wire.Reply, line string) []string {
		if reply.Kind == wire.ReplyLook {
			line = strings.Replace(line, " ]", ",]", 1)
		}
		return []string{line}
	},
	"CRLF": func(_ *interpreter, _ wire.Reply, line string) []string { return []string{line + "\r"} },
	"ten food at birth": func(_ *interpreter, reply wire.Reply, line string) []string {
		if reply.Kind == wire.ReplyInventory {
			stock, _ := wire.ParseInventory([]byte(line))
			_, stones, _ := strings.Cut(strings.TrimSuffix(line, " ]"), ",")
			line = fmt.Sprintf("[%s, food %d]", stones, stock[wire.Food]+1)
		}
		return []string{line}
	},
	"a stray refusal": func(i *interpreter, reply wire.Reply, line string) []string {
		if reply.Kind == wire.ReplyInventory && i.lines%23 == 0 {
			line = "ko"
		}
		return []string{line}
	},
	"the sender hears itself": func(i *interpreter, reply wire.Reply, line string) []string {
		if reply.Kind != wire.ReplyOK || len(i.said) == 0 {
			return []string{line}
		}
		own := "message 0, " + i.said[0]
		i.said = i.said[1:]
		return []string{own, line}
	},
	"only the caller is told": func(i *interpreter, reply wire.Reply, line string) []string {
		switch {
		case reply.Kind == wire.ReplyUnderway && !i.called:
			i.untold = true
			return nil
		case i.untold && (reply.Kind == wire.ReplyLevel || reply.Kind == wire.ReplyKO):
			i.untold = false
			return nil
		case reply.Kind == wire.ReplyLevel || reply.Kind == wire.ReplyKO:
			i.called = false
		}
		return []string{line}
	},
}

func TestZappyWinsInEveryDialectSoak(t *testing.T) {
	for name, d := range dialects {
		for _, style := range both {
			t.Run(name+"/"+style, func(t *testing.T) {
				for seed := range zappySeeds(1, 30) {
					a := newArena(t, seed, 16, "--display-eggs", "true")
					for range 6 {
						a.engine.Join(&interpreter{bot: a.bot("red", style), dialect: d})
					}
					a.mustWinBy(6000) // Time to replace a climber once.
				}
			})
		}
	}
}

// A hermit is a bot whose eggs never get a connection.
type hermit struct{ game.Bot }

type noSpawn struct{ game.Link }

func (noSpawn) Spawn(game.Bot)                   {}
func (h hermit) Hear(msg []byte, link game.Link) { h.Bot.Hear(msg, noSpawn{link}) }

func TestZappyColonyWinsWhereForkingBringsNobodySoak(t *testing.T) {
	for seed := range zappySeeds(2, 30) {
		a := newArena(t, seed, 20)
		for range 6 {
			a.engine.Join(hermit{a.bot("red", "colony")})
		}
		a.mustWinBy(5000)
	}
}

func TestZappyWinsWhereSlotsComeBackSoak(t *testing.T) {
	for seed := range zappySeeds(2, 30) {
		a := newArena(t, seed, 20, "--quirks", "reference")
		a.hire(6, "red", "colony")
		a.hooks = append(a.hooks, func(e game.Event) {
			if e.Kind == view.Death || e.Kind == view.Starved {
				a.engine.Do(func() { a.console("/fork red %d %d", e.Player*7%20, e.Player*11%20) })
			}
		})
		a.mustWinBy(5000)
	}
}

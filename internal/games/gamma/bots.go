package gamma

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/bot"
)

// BotStyles implements [game.BotMaker].
func (Game) BotStyles() []string { return []string{"greedy", "random"} }

// NewBot implements [game.BotMaker].
func (Game) NewBot(o game.BotOptions) (game.Bot, error) {
	return bot.New(o.Name, o.Style == "greedy", o.Seed), nil
}

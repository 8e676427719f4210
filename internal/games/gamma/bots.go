package gamma

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/bot"
)

// BotStyles implements [game.BotMaker].
func (Game) BotStyles() []string { return []string{bot.Expert, bot.Greedy, bot.Random} }

// NewBot implements [game.BotMaker].
func (Game) NewBot(o game.BotOptions) (game.Bot, error) {
	return bot.New(o.Name, o.Style, o.Seed), nil
}

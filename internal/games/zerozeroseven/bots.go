package zerozeroseven

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/bot"
)

// BotStyles implements [game.BotMaker].
func (Game) BotStyles() []string { return []string{"remembering", "random"} }

// NewBot implements [game.BotMaker].
func (Game) NewBot(o game.BotOptions) (game.Bot, error) {
	return bot.New(o.Name, o.Style == "remembering", o.Seed), nil
}

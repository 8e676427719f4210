package gal4xy

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/bot"
)

// BotStyles implements [game.BotMaker].
func (Game) BotStyles() []string { return []string{bot.Expert, bot.Smart, bot.Average, bot.Dumb} }

// NewBot implements [game.BotMaker].
func (Game) NewBot(o game.BotOptions) (game.Bot, error) {
	return bot.New(o.Name, o.Key, o.Style, o.Seed), nil
}

package rails

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/bot"
)

// BotStyles implements [game.BotMaker].
func (Game) BotStyles() []string { return []string{"planner", "random"} }

// NewBot implements [game.BotMaker].
func (Game) NewBot(o game.BotOptions) (game.Bot, error) {
	return bot.New(bot.Options{
		Name: o.Name, Room: o.Room, Password: o.Key, Players: o.Players, Turns: o.Turns,
		Random: o.Style == "random", Seed: o.Seed,
	}), nil
}

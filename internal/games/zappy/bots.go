package zappy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/bot"
	"example.com/rewind/internal/games/zappy/wire"
)

// BotStyles implements [game.BotMaker].
func (Game) BotStyles() []string { return []string{"colony", "solo", "raider"} }

// NewBot implements [game.BotMaker].
func (Game) NewBot(o game.BotOptions) (game.Bot, error) {
	switch {
	case o.Name == "":
		return nil, errors.New("a Zappy player needs the name of its team")
	case o.Name == wire.Graphic || strings.ContainsFunc(o.Name, unicode.IsControl):
		return nil, fmt.Errorf("%q cannot be the name of a team", o.Name)
	}
	style := bot.Style(slices.Index(Game{}.BotStyles(), o.Style)) // The styles are listed in the order of their values.
	return bot.New(bot.Config{Team: o.Name, Key: o.Key, Style: style, Seed: o.Seed}), nil
}

package ai

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/rewind/ai/internal/zappy"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// zappyStyles is in the order of the values of [zappy.Style].
var zappyStyles = []string{"colony", "solo", "raider"}

func init() {
	breeds["zappy"] = breed{styles: zappyStyles, hatch: func(o Options) (game.Bot, error) {
		switch {
		case o.Name == "":
			return nil, errors.New("a Zappy player needs the name of its team")
		case o.Name == wire.Graphic || strings.ContainsFunc(o.Name, unicode.IsControl):
			return nil, fmt.Errorf("%q cannot be the name of a team", o.Name)
		}
		style := zappy.Style(slices.Index(zappyStyles, o.Style))
		return zappy.New(zappy.Config{Team: o.Name, Key: o.Key, Style: style, Seed: o.Seed}), nil
	}}
}

package games

import "example.com/rewind/internal/games/gamma"

func init() { catalog = append(catalog, gamma.Game{}) }

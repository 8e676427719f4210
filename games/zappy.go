package games

import "example.com/rewind/internal/games/zappy"

func init() { catalog = append(catalog, zappy.Game{}) }

package games

import "example.com/rewind/internal/games/zerozeroseven"

func init() { catalog = append(catalog, zerozeroseven.Game{}) }

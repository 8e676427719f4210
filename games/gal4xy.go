package games

import "example.com/rewind/internal/games/gal4xy"

func init() { catalog = append(catalog, gal4xy.Game{}) }

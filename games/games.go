// Package games is the catalog of the games that come with the toolkit.
package games

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy"
	"example.com/rewind/internal/games/gamma"
	"example.com/rewind/internal/games/rails"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/games/zerozeroseven"
)

// Catalog returns every game.
func Catalog() game.Catalog {
	return game.Catalog{gal4xy.Game{}, gamma.Game{}, rails.Game{}, zappy.Game{}, zerozeroseven.Game{}}
}

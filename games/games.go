// Package games is the catalog of the games that come with the toolkit.
package games

import (
	"slices"

	"example.com/rewind/game"
)

// catalog is filled by one file for each game.
var catalog game.Catalog

// Catalog returns every game.
func Catalog() game.Catalog { return slices.Clone(catalog) }

package games

import "example.com/rewind/internal/games/rails"

func init() { catalog = append(catalog, rails.Game{}) }

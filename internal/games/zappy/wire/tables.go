// Package wire holds what Zappy servers and clients share: the tables, the
// geometry, and how the lines of the protocol read.
//
// The parsers of server lines take every dialect that a grader must accept, and
// report what was unusual instead of refusing it. No parser allocates once its
// buffers have grown, and every slice of text returned shares its input.
package wire

import (
	"strconv"

	"example.com/rewind/game"
)

// Unit is the machine time in one time unit, which lasts 1/f seconds.
const Unit game.Time = 64

// Durations, in time units, and other numbers of the rule book.
const (
	FoodUnits   = 126 // From one meal to the next.
	RefillUnits = 20  // From one refill to the next.
	RitualUnits = 300 // From "Elevation underway" to the result.

	StartingFood = 9  // What a new player shows; the tenth is being eaten.
	QueueLimit   = 10 // Commands that may await an answer.
	MaxLevel     = 8
	Winners      = 6 // Players that one team needs at MaxLevel.
)

// Limits of this implementation.
const (
	MaxSide       = 200       // Of a map, in tiles.
	MaxFrequency  = 1_000_000 // Time units in a second.
	MaxClientLine = 8192      // Bytes, without the newline.
	MaxServerLine = 16 << 20  // A Look grows with the players and items in sight.
)

// Lines with a fixed text.
const (
	Welcome  = "WELCOME"
	Graphic  = "GRAPHIC"
	Underway = "Elevation underway"
)

// A Resource is food or one of the six stones, numbered as on the wire.
type Resource uint8

// The resources.
const (
	Food Resource = iota
	Linemate
	Deraumere
	Sibur
	Mendiane
	Phiras
	Thystame
	// Resources is their number, so "for r := range Resources" visits each.
	Resources
)

var resourceNames = [Resources]string{"food", "linemate", "deraumere", "sibur", "mendiane", "phiras", "thystame"}

// String returns the resource's name on the wire.
func (r Resource) String() string {
	if r < Resources {
		return resourceNames[r]
	}
	return "resource " + strconv.Itoa(int(r))
}

// ParseResource returns the resource of that name.
func ParseResource[T ~string | ~[]byte](name T) (Resource, bool) {
	switch string(name) {
	case "food":
		return Food, true
	case "linemate":
		return Linemate, true
	case "deraumere":
		return Deraumere, true
	case "sibur":
		return Sibur, true
	case "mendiane":
		return Mendiane, true
	case "phiras":
		return Phiras, true
	case "thystame":
		return Thystame, true
	}
	return 0, false
}

// A Stock is a count of each resource: on a tile, in an inventory, or in a recipe.
type Stock [Resources]int32

// Covers reports whether s holds at least need of every resource.
func (s Stock) Covers(need Stock) bool {
	for r, n := range need {
		if n > 0 && s[r] < n {
			return false
		}
	}
	return true
}

// Sum returns the number of items.
func (s *Stock) Sum() int32 { return s[0] + s[1] + s[2] + s[3] + s[4] + s[5] + s[6] }

// Density returns how many items of the resource lie on a hundred tiles.
func (r Resource) Density() int { return [Resources]int{50, 30, 15, 10, 10, 8, 5}[r] }

// Share returns what the ground of a map holds after a refill: the densities
// rounded down, and at least one of each resource.
func (s Size) Share() Stock {
	var share Stock
	for r := range Resources {
		share[r] = int32(max(1, s.Area()*r.Density()/100))
	}
	return share
}

// A Recipe is what a ritual needs on its tile.
type Recipe struct {
	Players int
	Stones  Stock
}

var recipes = [MaxLevel]Recipe{
	1: {1, Stock{0, 1, 0, 0, 0, 0, 0}},
	2: {2, Stock{0, 1, 1, 1, 0, 0, 0}},
	3: {2, Stock{0, 2, 0, 1, 0, 2, 0}},
	4: {4, Stock{0, 1, 1, 2, 0, 1, 0}},
	5: {4, Stock{0, 1, 2, 1, 3, 0, 0}},
	6: {6, Stock{0, 1, 2, 3, 0, 1, 0}},
	7: {6, Stock{0, 2, 2, 2, 2, 2, 1}},
}

// RecipeFrom returns what players of that level need to rise, or false if there
// is no such ritual. The reference server neither needs nor consumes sibur at
// level 2, which noSibur imitates.
func RecipeFrom(level int, noSibur bool) (Recipe, bool) {
	if level < 1 || level >= MaxLevel {
		return Recipe{}, false
	}
	recipe := recipes[level]
	if noSibur && level == 2 {
		recipe.Stones[Sibur] = 0
	}
	return recipe, true
}

// Package view is what tools see of a Zappy game, whether our rules play it or
// an observer rebuilds it from somebody else's traffic: a read-only world, the
// events, and the state tree.
package view

import (
	"iter"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// Unknown stands for any count, level, team, time or coordinate that the
// traffic does not tell. Our own rules never use it.
const Unknown = -1

// Nowhere is the position of something whose tile is unknown.
var Nowhere = wire.Point{X: Unknown, Y: Unknown}

// UnknownStock is the content of a tile or inventory that nothing has shown.
var UnknownStock = wire.Stock{Unknown, Unknown, Unknown, Unknown, Unknown, Unknown, Unknown}

// A World is a Zappy machine as of its last step. Every Zappy machine is one:
// get it with m.(view.World).
//
// Times are game time, of which [wire.Unit] make one time unit, also in a capture.
// Slices are read-only, and valid until the next step. No method panics on a
// player, team or tile that does not exist.
type World interface {
	// Size is zero while it is unknown.
	Size() wire.Size
	// Now is the time of the last step.
	Now() game.Time
	// Setup returns what holds for the game as a whole.
	Setup() Setup
	// Teams lists the teams' names. A team's index never changes.
	Teams() []string
	// Slots returns how many eggs a team has.
	Slots(team int) int
	// Heads counts a team's living players.
	Heads(team int) Heads
	// Tile returns what is on a tile.
	Tile(at wire.Point) Tile
	// Items fills in the sum of each tile's Stock, row by row, far faster than Tile.
	// Where a tile is unknown, so that its sum means nothing, the sum is below 0.
	Items(sums []int32)
	// Players yields the living players in order of number.
	Players() iter.Seq[Player]
	// PlayersAt yields the players on a tile in order of number.
	PlayersAt(at wire.Point) iter.Seq[Player]
	// Player returns a living player.
	Player(id game.Player) (Player, bool)
	// Queue yields a player's commands that await an answer, the running one
	// first. An Incantation leaves the queue when its ritual starts.
	Queue(id game.Player) iter.Seq[Order]
	// Eggs yields the eggs in order of number.
	Eggs() iter.Seq[Egg]
	// Egg returns an egg that is neither hatched nor destroyed.
	Egg(id int) (Egg, bool)
	// Rituals lists those under way, in the order of their start.
	Rituals() []Ritual
}

// Setup is what holds for a game as a whole.
type Setup struct {
	Frequency int    // Time units in a second.
	Over      bool   // The game has ended.
	Winner    string // The team that won, if any.
	Paused    bool   // By the console, or waiting for its /start.
	NoHunger  bool   // By the console.
	NoRefill  bool   // By the console.
	NoSibur   bool   // Level 2 needs no sibur; see [wire.RecipeFrom].
	NorthUp   bool   // North is towards y+1; see [wire.Size.Mirror].
}

// Heads counts a team's living players by level. Index 0 counts all of them.
type Heads [wire.MaxLevel + 1]int

// A Tile is the content of one tile.
type Tile struct {
	Stock   wire.Stock
	Players int
	Eggs    int
	// Stale means that a silent refill may have added to Stock since it was seen.
	Stale bool
}

// A Player is a living player.
type Player struct {
	ID        game.Player
	Conn      game.Conn // 0 if unknown.
	Team      int       // An index into Teams.
	Level     int
	At        wire.Point
	Facing    wire.Facing // 0 if unknown.
	Inventory wire.Stock
	Born      game.Time
	NextMeal  game.Time // When it next eats, or dies for lack of food.
	Queued    int       // The length of its queue.
	Frozen    bool      // It is a member of a ritual,
	Ritual    int       // the one with this ID.
}

// Life returns how long the player lives if it finds no more food, or Unknown.
func (p Player) Life(now game.Time) game.Time {
	if p.NextMeal == Unknown || p.Inventory[wire.Food] == Unknown {
		return Unknown
	}
	return max(0, p.NextMeal-now) + game.Time(p.Inventory[wire.Food])*wire.FoodUnits*wire.Unit
}

// An Order is a command that awaits its answer.
type Order struct {
	Command wire.Command
	Line    string    // The command, tidied; a flawed one as it was sent.
	Ends    game.Time // When its answer is due; Unknown while it waits or is paused.
}

// An Egg is a free slot of a team.
type Egg struct {
	ID     int
	Team   int         // An index into Teams.
	Parent game.Player // Nobody for a starting egg.
	At     wire.Point
}

// A Ritual is an incantation under way.
type Ritual struct {
	ID      int // From 0, in order of starting.
	At      wire.Point
	Level   int           // That of its members before they rise.
	Caller  game.Player   // Nobody if the console began it, or if unknown.
	Members []game.Player // All who began it, dead or not: the caller, then in order of number.
	Start   game.Time
	End     game.Time
}

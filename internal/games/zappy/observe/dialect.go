package observe

import (
	"fmt"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

// Told is a yes or a no that a capture may leave open.
type Told traffic.Answer

// The answers.
const (
	Untold = Told(traffic.Untold)
	Yes    = Told(traffic.Yes)
	No     = Told(traffic.No)
)

// String returns "yes", "no" or "unknown".
func (t Told) String() string { return [...]string{"unknown", "yes", "no"}[t%3] }

// A vote counts the evidence for and against.
type vote struct{ yes, no int64 }

func (v *vote) cast(yes bool) {
	if yes {
		v.yes++
	} else {
		v.no++
	}
}

func (v vote) told() Told {
	switch {
	case v.yes > v.no:
		return Yes
	case v.no > 0:
		return No
	}
	return Untold
}

// A Dialect is how a server reads what the rules leave open. Zero values are unknown.
type Dialect struct {
	Language wire.Language
	// Frequency is f at the start, as a GUI or the server's flags gave it; Measured
	// is what the times of the replies suggest where neither did.
	Frequency, Measured int
	// Size is the map's, as the server gave it; Extent covers the tiles mentioned.
	Size, Extent wire.Size
	StartFood    int  // What a new player shows.
	FoodInUnits  bool // Inventories give food as the time units that it lasts.

	NorthUp     Told // North is towards y+1.
	NoSibur     Told // Level 2 needs no sibur, as on the reference server.
	PicNewLevel Told // A pic gives the level aimed at.
	CallerFirst Told // A pic names the caller first.

	// Whether GUIs are told of these unasked.
	Moves, Takes, Pushes, Meals, Refills Told

	// Success is the result by which a pie says that players rose. LevelResult
	// means that the result is their level instead.
	Success     string
	LevelResult bool

	Timed   bool // The capture has times.
	GUI     bool // It has a GUI's connection,
	Players bool // and players' own.
}

// essentials returns the dialect without what changes no reading of a line.
func (d Dialect) essentials() Dialect {
	if d.Frequency > 0 {
		d.Measured = 0
	}
	return d
}

// inItems returns an inventory with its food counted in items, apart from the one being eaten.
func (d *Dialect) inItems(stock wire.Stock) wire.Stock {
	if d.FoodInUnits {
		stock[wire.Food] = max(stock[wire.Food]-1, 0) / wire.FoodUnits
	}
	return stock
}

// Succeeded reads the result of a pie, for a ritual begun at that level.
func (d *Dialect) Succeeded(result []byte, level int) bool {
	n, number := wire.Number(result)
	switch {
	case d.LevelResult && number && level > 0:
		return n > level
	case d.Success != "":
		return string(result) == d.Success
	case number:
		return n > 0
	}
	switch string(result) {
	case "ko", "KO", "Ko", "false", "False", "fail", "failed", "failure", "no":
		return false
	}
	return true
}

// pace returns the f by which to count time units until the server gives one.
func (d *Dialect) pace() int {
	switch {
	case d.Frequency > 0:
		return d.Frequency
	case d.Measured > 0:
		return d.Measured
	}
	return defaultFrequency
}

// Notes says what the capture cannot show, and where its server departs from
// ours in a way that changes what a failure means.
func (d *Dialect) Notes() (notes []string) {
	note := func(holds bool, text string) {
		if holds {
			notes = append(notes, text)
		}
	}
	note(d.Language != wire.English, fmt.Sprintf("This server speaks the %s dialect. Rewind names commands, items and "+
		"replies by today's English words, and explains the game by today's rules, which may differ from that subject's.", d.Language))
	note(d.GUI && !d.Players, "A GUI log cannot show refused commands: a GUI is told nothing of a ko, "+
		"a refused Incantation or a dropped command. Record the players through rewind tap to see them.")
	note(d.Players && !d.GUI, "No GUI connection was recorded, so tiles and positions are unknown, "+
		"and players are numbered from 0 in the order of their joining.")
	note(!d.Timed, "The log has no times, so moments are steps.")
	note(d.Timed && d.Frequency == 0 && d.Measured > 0,
		fmt.Sprintf("The server never gave its f at the start; times assume %d, which its replies suggest.", d.Measured))
	note(d.Timed && d.Frequency == 0 && d.Measured == 0,
		fmt.Sprintf("The server never gave its f at the start; times assume the default, %d.", defaultFrequency))
	note(d.Refills == No, "This server does not announce refills, so a tile may have held more than was seen.")
	note(d.NoSibur == Yes, "This server needs no sibur at level 2, like the reference server.")
	return notes
}

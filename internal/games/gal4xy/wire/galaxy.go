// Package wire is what Gal4Xy's clients and server share: the tables of ships
// and planets, the lines of the protocol, and the chart that a client keeps.
package wire

import (
	"fmt"
	"iter"
	"slices"
)

const (
	// Size is the rows of the galaxy, and its columns.
	Size = 10
	// Sectors is how many sectors there are.
	Sectors = Size * Size
	// MaxSeats is how many can play. Seats are numbered from 1.
	MaxSeats = 8
	// Symbols are those that the seats start with.
	Symbols = "*@~#%&$="
	// Reserved are the characters to which a map gives another meaning.
	Reserved = "?xo.!"
)

// A Sector is a place, numbered row by row from the top left: sector order.
type Sector int

// Nowhere is the absence of a sector.
const Nowhere Sector = -1

// At returns the sector at a row and column, or Nowhere.
func At(row, column int) Sector {
	if row < 0 || column < 0 || row >= Size || column >= Size {
		return Nowhere
	}
	return Sector(row*Size + column)
}

// Row returns the sector's row.
func (s Sector) Row() int { return int(s) / Size }

// Column returns the sector's column.
func (s Sector) Column() int { return int(s) % Size }

// String writes the sector for people.
func (s Sector) String() string { return fmt.Sprintf("(%d,%d)", s.Row(), s.Column()) }

// Words writes the sector for the wire.
func (s Sector) Words() string { return fmt.Sprint(s.Row(), s.Column()) }

// Key writes the sector for the state tree.
func (s Sector) Key() string { return fmt.Sprintf("%d,%d", s.Row(), s.Column()) }

// ParseKey reads what Key wrote, or returns Nowhere.
func ParseKey(key string) Sector {
	if len(key) != 3 || key[1] != ',' {
		return Nowhere
	}
	return At(int(key[0])-'0', int(key[2])-'0')
}

// Distance returns the rows plus the columns between two sectors.
func (s Sector) Distance(t Sector) int {
	return max(s.Row()-t.Row(), t.Row()-s.Row()) + max(s.Column()-t.Column(), t.Column()-s.Column())
}

// Around yields the sector and the up to eight around it.
func (s Sector) Around() iter.Seq[Sector] {
	return func(yield func(Sector) bool) {
		for i := range 9 {
			if t := At(s.Row()+i/3-1, s.Column()+i%3-1); t != Nowhere && !yield(t) {
				return
			}
		}
	}
}

// A Kind is a type of ship. Plain is the only one, unless ship types replace it by the others.
type Kind int

// The kinds, in the order in which the winner of a duel loses them.
const (
	Plain Kind = iota
	Guard
	Raider
	Scout
	Settler
	Kinds
)

// Specs gives each kind's name, price and power.
var Specs = [Kinds]struct {
	Name                     string
	Price, Arriving, InPlace int
}{
	Plain:   {"ship", 1000, 1, 1},
	Guard:   {"guard", 1000, 2, 6},
	Raider:  {"raider", 1000, 5, 3},
	Scout:   {"scout", 400, 1, 1},
	Settler: {"settler", 800, 1, 1},
}

// String returns the kind's name.
func (k Kind) String() string { return Specs[k].Name }

// ParseKind reads a kind's name, or its plural.
func ParseKind(word string) (Kind, bool) {
	for k := range Kinds {
		if word == k.String() || word == k.String()+"s" {
			return k, true
		}
	}
	return Plain, false
}

// Count writes "1 raider" or "3 raiders".
func (k Kind) Count(n int) string {
	if n == 1 {
		return "1 " + k.String()
	}
	return fmt.Sprintf("%d %ss", n, k)
}

// A Fleet is a number of ships of each kind.
type Fleet [Kinds]int

// Total returns the number of ships.
func (f Fleet) Total() int { return f[Plain] + f[Guard] + f[Raider] + f[Scout] + f[Settler] }

// Plus returns two fleets merged.
func (f Fleet) Plus(g Fleet) Fleet {
	for k, n := range g {
		f[k] += n
	}
	return f
}

// All yields the kinds that the fleet has, with their numbers.
func (f Fleet) All() iter.Seq2[Kind, int] {
	return func(yield func(Kind, int) bool) {
		for k, n := range f {
			if n > 0 && !yield(Kind(k), n) {
				return
			}
		}
	}
}

// String lists the ships: "2 guards, 1 scout".
func (f Fleet) String() string {
	text := ""
	for k, n := range f.All() {
		text += ", " + k.Count(n)
	}
	if text == "" {
		return "no ships"
	}
	return text[2:]
}

// Options are the rules that are off unless they are asked for.
type Options struct {
	BonusNearest bool `json:"bonus_nearest,omitempty"`
	ManualBuild  bool `json:"manual_build,omitempty"`
	Economy      bool `json:"economy,omitempty"`
	ShipTypes    bool `json:"ship_types,omitempty"`
}

// Each yields every option with its name, which is also its flag.
func (o *Options) Each() iter.Seq2[string, *bool] {
	return func(yield func(string, *bool) bool) {
		_ = yield("bonus-nearest", &o.BonusNearest) && yield("manual-build", &o.ManualBuild) &&
			yield("economy", &o.Economy) && yield("ship-types", &o.ShipTypes)
	}
}

// Standard returns the kind that a planet builds at first.
func (o Options) Standard() Kind {
	if o.ShipTypes {
		return Raider
	}
	return Plain
}

// A Grade is a planet's temperature or gravity. Zero is mild, or normal.
type Grade int

// The grades.
const (
	Low  Grade = -1
	High Grade = 1
)

var (
	temperatures = []string{"cold", "mild", "hot"}
	gravities    = []string{"low", "normal", "high"}
)

// A Planet is what its owner knows of one.
type Planet struct {
	Income, Stock int
	// These matter only in the economy, and Income includes the temperature's share.
	Ore                  int
	Temperature, Gravity Grade

	Manual bool  // Automatic building is off.
	Builds Kind  // What automatic building makes.
	Queued Fleet // Ordered and paid for.
}

// Price returns what a ship costs here.
func (p *Planet) Price(k Kind) int { return Specs[k].Price * (100 + 10*int(p.Gravity)) / 100 }

// Climate returns the words for the temperature and the gravity.
func (p *Planet) Climate() (temperature, gravity string) {
	return temperatures[p.Temperature-Low], gravities[p.Gravity-Low]
}

func parseGrade(names []string, word string) Grade {
	if i := slices.Index(names, word); i >= 0 {
		return Grade(i) + Low
	}
	return 0
}

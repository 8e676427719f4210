package wire

import "fmt"

// A Kind is the type of a post, and of the cargo that is fetched there.
type Kind int

// The kinds of post.
const (
	NoCargo Kind = iota // Of a train only.
	Town
	Market
	Storage
)

func (k Kind) String() string {
	switch k {
	case Town:
		return "town"
	case Market:
		return "market"
	case Storage:
		return "storage"
	default:
		return "none"
	}
}

// Goods names what a post of this kind supplies.
func (k Kind) Goods() string {
	switch k {
	case Market:
		return "product"
	case Storage:
		return "armor"
	default:
		return "none"
	}
}

// A Post is a town, a market or a storage. Fields that its kind lacks are zero.
type Post struct {
	ID, Point                 int
	Name                      string
	Kind                      Kind
	Owner                     string // A player's id, or "".
	Level                     int
	Population, PopulationCap int
	Product, ProductCap       int
	Armor, ArmorCap           int
	Price                     int // Of the next level, or 0.
	Penalty                   int // The ticks that the town's trains wait after a crash.
	Refill                    int
	Events                    []Event
}

// Stock returns the post's store of one kind of cargo, and that store's capacity.
func (p *Post) Stock(cargo Kind) (amount *int, capacity int) {
	if cargo == Storage {
		return &p.Armor, p.ArmorCap
	}
	return &p.Product, p.ProductCap
}

// A Train is a train as every player sees it.
type Train struct {
	ID                    int
	Owner                 string
	Line, Position, Speed int
	Level, Price          int // Price is that of the next level, or 0.
	Goods, GoodsCap       int
	Cargo                 Kind
	Cooldown              int
	Fuel, FuelCap         int // Zero in the classic dialect.
	Events                []Event
}

// A Topic is an event's type together with the one field that it carries.
type Topic uint8

// The topics.
const (
	Crash Topic = iota
	Bandits
	Parasites
	Refugees
	FullProduct
	FullArmor
	FullPopulation
	LackProduct
	LackArmor
	GameOver
	Topics // How many there are.
)

var topics = [Topics]struct {
	code        int
	field, name string
}{
	{1, "train", "crash with train"},
	{2, "hijackers_power", "hijackers"},
	{3, "parasites_power", "parasites"},
	{4, "refugees_number", "refugees"},
	{5, "product", "product full at"},
	{5, "armor", "armor full at"},
	{5, "population", "population full at"},
	{6, "product", "product at"},
	{6, "armor", "armor at"},
	{100, "population", "game over, population"},
}

// An Event is an entry in the event list of a town or a train.
type Event struct {
	Topic       Topic
	Tick, Value int
}

func (e Event) String() string {
	return fmt.Sprintf("tick %d: %s %d", e.Tick, topics[e.Topic].name, e.Value)
}

// A Rating is one row of the rating table. Classic has no ID; only final has Town.
type Rating struct {
	ID, Name, Town string
	Value          int
}

// A Situation is layer 1 of the map: all that changes.
type Situation struct {
	MapID   int
	Posts   []Post
	Trains  []Train
	Ratings []Rating
}

// A Player is the reply to LOGIN and PLAYER.
type Player struct {
	ID, Name string
	Town     Post
	Trains   []Train
	Ready    bool // Contest only.
	Rating   int  // Final only.
}

// A Phase is the state of a game, numbered as GAMES reports it.
type Phase int

// The phases.
const (
	Waiting Phase = iota + 1
	Running
	Finished
)

func (p Phase) String() string { return [...]string{"waiting", "running", "finished"}[p-Waiting] }

// A Listing is one game in the reply to GAMES.
type Listing struct {
	Name           string
	Players, Turns int
	Phase          Phase
}

// A PastGame is one game in the reply to OBSERVER.
type PastGame struct {
	ID, MapID, Length, Players int
	Name, Created              string
	Ratings                    []Rating // Nil until the game is over.
}

// MaxLevel is the highest level of a town or a train.
const MaxLevel = 3

// TownPrice returns what a town of that level pays for the next, or 0 if there is none.
func TownPrice(level int) int { return [...]int{100, 200, 0}[level-1] }

// TrainPrice is [TownPrice] for a train.
func TrainPrice(level int) int { return [...]int{40, 80, 0}[level-1] }

// FitTown gives a town a level and all that follows from it.
func (d Dialect) FitTown(p *Post, level int) {
	i := level - 1
	p.Level, p.Price, p.Penalty, p.PopulationCap = level, TownPrice(level), MaxLevel-level, 10<<i
	if d == Classic {
		p.ProductCap, p.ArmorCap = 200<<i, 100<<i
	} else {
		p.ProductCap = [...]int{200, 500, 10000}[i]
		p.ArmorCap = p.ProductCap
	}
}

// FitTrain gives a train a level and all that follows from it.
func (d Dialect) FitTrain(t *Train, level int) {
	t.Level, t.Price, t.GoodsCap = level, TrainPrice(level), 40<<(level-1)
	if d != Classic {
		t.FuelCap = 400 << (level - 1)
	}
}

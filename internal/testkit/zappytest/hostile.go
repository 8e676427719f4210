package zappytest

import (
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// Flags are the settings of a game that is crowded enough for every kind of failure.
var Flags = []string{"-x", "5", "-y", "4", "-n", "red", "blue", "-c", "8", "--display-eggs", "true"}

// Crowd returns a GUI, and then so many players, of the teams in turn.
func Crowd(seed uint64, players int, teams ...string) []game.Bot {
	bots := []game.Bot{Watcher(seed)}
	for i := range players {
		bots = append(bots, Player(seed<<16+uint64(i), teams[i%len(teams)]))
	}
	return bots
}

// Player returns a client that plays for a team until it dies or hangs up. It
// counts its unanswered commands only roughly, and always has one on its way.
func Player(seed uint64, team string) game.Bot {
	p := &player{dice: game.SeededDice{Seed: seed}, team: team, level: 1}
	p.careless = p.roll(6) == 0
	return p
}

type player struct {
	dice     game.SeededDice
	team     string
	level    int
	careless bool // It takes no food.
	joined   bool
	awaited  int
	carried  wire.Stock
	sights   []wire.Sight
}

func (p *player) roll(bound int) int { return p.dice.Draw("", bound) }

func (*player) Start(game.Link) {}

func (p *player) Hear(msg []byte, link game.Link) {
	switch reply := wire.ParseReply(msg); reply.Kind {
	case wire.ReplyWelcome:
		link.Send([]byte(p.team))
		return
	case wire.ReplyMessage, wire.ReplyEject, wire.ReplyDead:
		return
	case wire.ReplyUnderway:
		if p.roll(40) == 0 {
			link.Close()
		}
		return
	case wire.ReplySize:
		p.joined = true
	case wire.ReplyLevel:
		p.level = reply.N
	case wire.ReplyLook:
		p.sights, _ = wire.ParseLook(p.sights[:0], msg)
	case wire.ReplyInventory:
		p.carried, _ = wire.ParseInventory(msg)
	case wire.ReplyKO:
		if !p.joined {
			link.Close()
		}
	default:
	}
	// The end of a ritual counts as an answer even for a member who did not call
	// it. That errs towards sending too soon, never towards waiting for ever.
	if p.awaited--; p.joined && p.awaited <= 0 {
		p.awaited = 0
		p.act(link)
	}
}

func (p *player) send(link game.Link, lines ...string) {
	for _, line := range lines {
		link.Send([]byte(line))
	}
	p.awaited = min(p.awaited+len(lines), wire.QueueLimit-1)
}

var nonsense = []string{
	"", " \t", "Dance", "forward", "Forward now", "Take", "Take gold", "Set food food", "Fork x", "Incantation x",
	"Broadcast", "Broadcast a\x00b", " Look\r", "Broadcast \x1b[2J two words", "msz", "\xff\xfe",
}

func (p *player) act(link game.Link) {
	stone := wire.Resource(1 + p.roll(int(wire.Resources)-1)).String()
	switch n := p.roll(100); {
	case n < 30 && len(p.sights) > 0:
		p.gather(link)
	case n < 52:
		p.send(link, "Forward", "Look")
	case n < 60:
		p.send(link, [...]string{"Left", "Right"}[n%2], "Look")
	case n < 76:
		p.attempt(link)
	case n < 81:
		p.send(link, "Eject")
	case n < 86:
		p.send(link, "Take linemate")
	case n < 89:
		p.send(link, [...]string{"Take ", "Set "}[p.roll(2)]+stone)
	case n < 91:
		p.send(link, fmt.Sprintf("Broadcast call-%d", p.roll(100)))
	case n < 94:
		p.send(link, nonsense[p.roll(len(nonsense))])
	case n < 95:
		p.send(link, slices.Repeat([]string{"Inventory"}, 9+p.roll(6))...)
	case n < 96 && p.roll(3) == 0:
		p.send(link, "Fork")
		link.Spawn(Player(uint64(p.roll(1<<30)), p.team))
	case n < 97 && p.roll(30) == 0:
		link.Close()
	default:
		p.send(link, "Connect_nbr", "Inventory")
	}
}

// gather takes one of everything that the last Look showed underfoot.
func (p *player) gather(link game.Link) {
	for r := range wire.Resources {
		if p.sights[0].Stock[r] > 0 && (r != wire.Food || !p.careless) {
			p.send(link, "Take "+r.String())
		}
	}
	p.sights = p.sights[:0]
	p.send(link, "Inventory")
}

// attempt sets down what it has of the stones for its level, and calls a ritual.
func (p *player) attempt(link game.Link) {
	recipe, _ := wire.RecipeFrom(p.level, false)
	for r := range wire.Resources {
		for n := min(recipe.Stones[r], p.carried[r]); n > 0 && p.awaited < wire.QueueLimit-2; n-- {
			p.send(link, "Set "+r.String())
		}
	}
	p.send(link, "Incantation")
}

// Watcher returns a GUI that now and then makes a request, good or bad, but never sst.
func Watcher(seed uint64) game.Bot { return &watcher{game.SeededDice{Seed: ^seed}} }

type watcher struct{ dice game.SeededDice }

func (*watcher) Start(game.Link) {}

var requests = []string{
	"msz", "tna", "sgt", "bct 0 0", "bct 999 0", "bct a b", "ppo #0", "ppo 1", "plv #2", "pin #3", "pin #99999", "ppo", "foo", "",
}

func (w *watcher) Hear(msg []byte, link game.Link) {
	switch n := w.dice.Draw("", 200*len(requests)); {
	case string(msg) == wire.Welcome:
		link.Send([]byte(wire.Graphic))
	case n < len(requests):
		link.Send([]byte(requests[n]))
	}
}

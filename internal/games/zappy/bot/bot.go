// Package bot is the built-in Zappy player.
//
// Seven rituals take 2,100 time units, so a team is fast when six climbers do
// nothing else. One player becomes the chief and gives out the roles:
//
//   - A keeper is a chief that may fork. It stays on one tile, the nest, and
//     hatches climbers there, who never move; fetchers, who bring stones; and
//     donors, who drop their food and leave.
//   - A captain is a chief that climbs. Its team gathers all that the climb
//     needs, meets at a nest, and then holds the rituals back to back.
//
// A player knows neither where it is nor what time it is. It measures both from
// its birth, by counting its own commands. All that it knows of its teammates
// comes from their signed broadcasts.
package bot

import (
	"fmt"
	"math/rand/v2"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// A Style is a way to play.
type Style uint8

// The styles.
const (
	Colony Style = iota // Forks, and opens a connection for each egg.
	Solo                // Never forks.
	Raider              // Does not climb; robs other teams' rituals.
)

// Config says who a player is. It is all that a player passes to its offspring.
type Config struct {
	Team  string
	Key   string
	Style Style
	Seed  uint64
}

// A Bot is one player. It implements [game.Bot].
type Bot struct {
	Config
	body
	rand    *rand.Rand
	hatched bool // Its connection was opened by a teammate, so it may hang up.
	stage   stage
	err     error

	id     playerID
	role   role
	signer signer
	team   team
	nest   compass

	seeker  seekerState
	member  memberState
	chief   chiefState
	keeper  keeperState
	climber climberState
	fetcher fetcherState
	raider  raiderState
}

// A stage is how far the handshake has come.
type stage uint8

const (
	awaitWelcome stage = iota
	awaitSlots
	awaitSize
	playing
	gone
)

// New returns a player that has not connected yet.
func New(c Config) *Bot {
	b := &Bot{Config: c, rand: rand.New(rand.NewPCG(c.Seed, 0)), signer: newSigner(c.Key, c.Team)}
	b.id = playerID(1 + b.rand.Uint32N(maxID))
	b.body = newBody()
	b.team = newTeam()
	b.seeker = newSeeker(0)
	return b
}

// Start implements [game.Bot]. The server speaks first.
func (b *Bot) Start(game.Link) {}

// Err says why the player never got into the game. A hatchling that finds its
// egg gone is no failure: the team lays another.
func (b *Bot) Err() error {
	switch {
	case b.hatched:
		return nil
	case b.err == nil && b.stage < playing:
		return &RefusedError{Team: b.Team}
	}
	return b.err
}

// A RefusedError means that the server did not seat a player. The protocol does
// not tell an unknown team from a full one.
type RefusedError struct{ Team string }

func (e *RefusedError) Error() string {
	return fmt.Sprintf("the server refused team %q: it has no such team, or no free slot in it", e.Team)
}

// SeatMayOpen reports that a later attempt may succeed, since forks add slots.
func (*RefusedError) SeatMayOpen() bool { return true }

// Hear implements [game.Bot]. When it returns, a living player has a command outstanding.
func (b *Bot) Hear(msg []byte, link game.Link) {
	b.link = link
	reply := wire.ParseReply(msg)
	switch {
	case b.stage == gone:
	case b.stage < playing:
		b.handshake(reply, msg)
	default:
		b.perceive(reply, msg)
	}
	if b.stage == playing && len(b.pending) == 0 {
		b.act()
		if b.stage == playing {
			b.endBatch()
		}
	}
}

func (b *Bot) handshake(reply wire.Reply, line []byte) {
	switch {
	case b.stage == awaitWelcome && reply.Kind == wire.ReplyWelcome:
		b.stage = awaitSlots
		b.link.Send([]byte(b.Team))
	case b.stage == awaitWelcome:
		b.quit(fmt.Errorf("this is no Zappy server: expected %s, got %.40q", wire.Welcome, line))
	case reply.Kind == wire.ReplyKO:
		b.quit(&RefusedError{Team: b.Team})
	case reply.Kind == wire.ReplyNumber:
		b.stage = awaitSize
	case reply.Kind == wire.ReplySize:
		b.stage = playing
		b.size = wire.Size{
			Width:  min(max(reply.N, 1), wire.MaxSide),
			Height: min(max(reply.M, 1), wire.MaxSide),
		}
		b.nest = newCompass(b.size)
	}
}

func (b *Bot) quit(err error) {
	b.stage, b.err = gone, err
	b.link.Close()
}

func (b *Bot) perceive(reply wire.Reply, line []byte) {
	switch reply.Kind {
	case wire.ReplyMessage:
		b.overhear(reply.N, reply.Text)
	case wire.ReplyEject:
		b.pushed(reply.N)
		b.onEjected()
	case wire.ReplyUnderway:
		b.freeze()
	case wire.ReplyLevel:
		b.rise(reply.N)
	case wire.ReplyOK, wire.ReplyKO:
		b.onVerdict(reply.Kind == wire.ReplyOK)
	case wire.ReplyNumber:
		if b.answered(wire.ConnectNbr) {
			b.onSlots(reply.N)
		}
	case wire.ReplyLook:
		b.see(line)
	case wire.ReplyInventory:
		b.count(line)
	case wire.ReplyDead:
		b.quit(nil)
	default:
	}
}

func (b *Bot) onVerdict(ok bool) {
	if b.frozen && !ok {
		b.thaw()
		b.team.doubt() // One of them may be dead.
		b.onRitualFailed()
		return
	}
	switch cmd := b.settle(ok); {
	case cmd.Verb == wire.Incantation:
		b.onRitualFailed()
	case cmd.Verb == wire.Fork && ok && b.running() != wire.ConnectNbr:
		b.spawn(1)
	}
}

// spawn opens connections for eggs. The offspring learn the rest from the wire.
func (b *Bot) spawn(n int) {
	for range n {
		c := b.Config
		c.Seed = b.rand.Uint64()
		child := New(c)
		child.hatched = true
		b.link.Spawn(child)
	}
}

// act chooses the next batch of commands, once the last has been answered.
func (b *Bot) act() {
	if b.stillFrozen() {
		return
	}
	if !b.counted && !b.hatched {
		b.look()
		b.do(wire.Inventory)
		return
	}
	if b.Style == Raider {
		b.raid()
		return
	}
	b.review()
	switch {
	case b.member.breed:
		b.member.breed = false
		b.do(wire.Fork)
	case b.role == seeker:
		b.seek()
	case b.role == keeper:
		b.keep()
	case b.role == captain:
		b.lead()
	case b.role == climber:
		b.climb()
	case b.role == fetcher:
		b.fetch()
	case b.role == donor:
		b.donate()
	}
}

// Package bot is the built-in bot for rails. It tells the dialect from the
// reply to its login, and then reads layer 1, gives its orders and sends TURN
// for each tick. It sends a request only when the one before has been answered,
// because the course's own server handles one request for each read of its socket.
package bot

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/internal/safetext"
)

// Options say who a bot is.
type Options struct {
	Name, Room, Password string
	Players              int // Of a room that the bot opens.
	Turns                int // It leaves after so many ticks, unless that is 0.
	Random               bool
	Seed                 uint64
}

// A style turns layer 1 into orders.
type style interface {
	decide(now *wire.Situation) (wire.Upgrade, []wire.Move, error)
}

// pollEvery is how often the bot asks whether its room has filled.
const pollEvery = 200 * time.Millisecond

// A question is the kind of a request, which says what to do with its reply.
type question uint8

const (
	askLogin question = iota
	askGraph
	askSituation
	askOrder
	askTurn
	askLogout
)

type request struct {
	question question
	msg      []byte
}

// A Bot plays one seat.
type Bot struct {
	options Options
	decoder wire.Decoder
	id      string
	graph   *wire.Map
	now     wire.Situation
	style   style
	queue   []request // The first has been sent, and the others wait for its reply.
	ticks   int
	err     error
}

// New returns a bot.
func New(o Options) *Bot {
	if o.Players = max(o.Players, 1); o.Room == "" && o.Players > 1 {
		o.Room = "rewind"
	}
	return &Bot{options: o, decoder: wire.Decoder{Trusting: true}}
}

// Err says why the bot gave up, if it did.
func (b *Bot) Err() error { return b.err }

func (b *Bot) ask(q question, msg []byte) { b.queue = append(b.queue, request{q, msg}) }

// Start implements [game.Bot].
func (b *Bot) Start(link game.Link) {
	o := b.options
	b.ask(askLogin, wire.AppendLogin(nil, o.Name, o.Room, o.Password, o.Players, o.Turns))
	link.Send(b.queue[0].msg)
}

// Hear implements [game.Bot].
func (b *Bot) Hear(msg []byte, link game.Link) {
	if len(b.queue) == 0 {
		return
	}
	code, body, _ := wire.Cut(msg)
	q := b.queue[0].question
	b.queue = b.queue[1:]
	var err error
	switch {
	case q == askLogout:
		link.Close()
	case q == askOrder:
	case q == askTurn:
		b.turned(code, link)
	case code != 0:
		what := map[question]string{askLogin: "login", askGraph: "request for the map", askSituation: "request for layer 1"}[q]
		reason := safetext.Clip(body, 200)
		if reason == "" && q == askLogin { // Classic gives none.
			reason = "the name may have another key, or the room be full or of another size"
		}
		err = fmt.Errorf("the server refused the %s with result %d: %s", what, code, cmp.Or(reason, "it gave no reason"))
	case q == askLogin:
		err = b.joined(body)
	case q == askGraph:
		b.graph = b.decoder.Graph(body)
	default:
		err = b.play(body, link)
	}
	if err != nil {
		b.err, b.queue = err, nil
		link.Close()
	}
	if len(b.queue) > 0 {
		link.Send(b.queue[0].msg)
	}
}

func (b *Bot) joined(body []byte) error {
	dialect, sure := wire.Sniff(body)
	b.decoder.Dialect = dialect
	if b.id = b.decoder.Player(body).ID; !sure || b.id == "" {
		return errors.New("the reply to the login is not a rails reply; is this a rails server?")
	}
	b.ask(askGraph, wire.AppendMapRequest(nil, 0))
	b.ask(askSituation, wire.AppendMapRequest(nil, 1))
	return nil
}

func (b *Bot) play(body []byte, link game.Link) error {
	b.decoder.Situation(body, &b.now)
	if b.ticks == 0 && len(b.now.Ratings) < b.options.Players && b.rest(link) {
		b.ask(askSituation, wire.AppendMapRequest(nil, 1))
		return nil
	}
	if b.style == nil {
		t, err := newTrack(b.graph, b.now.Posts)
		if err != nil {
			return err
		}
		random, dialect := rand.New(rand.NewPCG(b.options.Seed, 0)), b.decoder.Dialect
		if b.options.Random {
			b.style = &randomStyle{track: t, id: b.id, random: random}
		} else {
			b.style = &pilot{
				router: router{track: t, agile: dialect != wire.Classic}, dialect: dialect, id: b.id,
				temper: random.IntN(8), rivals: map[int]rival{},
				region: region{weather: newWeather(dialect, random), dialect: dialect},
			}
		}
	}
	upgrade, moves, err := b.style.decide(&b.now)
	if err != nil {
		return err
	}
	if len(upgrade.Posts)+len(upgrade.Trains) > 0 {
		b.ask(askOrder, b.decoder.Dialect.AppendUpgrade(nil, upgrade))
	}
	for _, m := range moves {
		b.ask(askOrder, wire.AppendMove(nil, m))
	}
	b.ask(askTurn, wire.Frame(nil, uint32(wire.ActTurn), "{}"))
	return nil
}

// rest pauses the bot if it is connected through a socket, and reports whether it paused.
func (b *Bot) rest(link game.Link) bool {
	rester, ok := link.(game.RestingLink)
	if ok {
		rester.Rest(pollEvery)
	}
	return ok
}

// turned goes on after a TURN. One that is refused means that the game has
// not begun or, after a tick, that it is over.
func (b *Bot) turned(code uint32, link game.Link) {
	result, _ := b.decoder.Dialect.Result(code)
	switch {
	case result == wire.Timeout:
		b.ask(askTurn, wire.Frame(nil, uint32(wire.ActTurn), "{}"))
		return
	case result == wire.OK:
		b.ticks++
	case b.ticks == 0:
		b.style = nil // Its plans count on a tick that did not come.
		b.rest(link)
	}
	if b.ticks > 0 && (result != wire.OK || b.ticks == b.options.Turns) {
		b.ask(askLogout, wire.Frame(nil, uint32(wire.ActLogout), ""))
		return
	}
	b.ask(askSituation, wire.AppendMapRequest(nil, 1))
}

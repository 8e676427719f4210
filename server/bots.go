package server

import (
	"context"
	"encoding/binary"
	"errors"

	"example.com/rewind/game"
)

const (
	maxClients = 1 << 14 // Beyond this many connections, a Spawn is ignored.
	// fullAllowance is how often bots may send at one instant and in one turn
	// before time moves on anyway. It stops a bot that answers each free
	// command with another from freezing the game.
	fullAllowance = 1 << 15
	// stallRounds is how many allowances bots may use up when time cannot move on.
	stallRounds = 32
)

// Play runs a game between bots to its end, as [Engine.Run] does, and closes the journal.
func Play(ctx context.Context, cfg Config, bots ...game.Bot) (Result, error) {
	e, err := New(cfg)
	if err != nil {
		return Result{End: Failed}, err
	}
	for _, bot := range bots {
		e.Join(bot)
	}
	result, err := e.Run(ctx)
	return result, errors.Join(err, e.Close())
}

// Join connects a bot, which then answers each message without any delay in game time.
func (e *Engine) Join(bot game.Bot) game.Conn {
	c := e.open(0)
	c.bot = bot
	e.inbox.push(c.conn, game.Connect)
	return c.conn
}

// Adopt gives an open connection of the game to a bot, and calls its Start. To
// tell the rules of a takeover, first apply a [game.Takeover] input.
func (e *Engine) Adopt(conn game.Conn, bot game.Bot) {
	c := e.open(conn)
	c.bot = bot
	bot.Start(c)
}

// Run plays with no sockets and no waiting: whenever the bots have nothing more
// to send, time jumps to the next timer. Equal seeds and bots give equal
// games. It returns at any [End], with the context's error if that ended it.
func (e *Engine) Run(ctx context.Context) (result Result, err error) {
	if e.closed {
		return e.result(), errClosed
	}
	e.running = true
	defer func() { e.running, result = false, e.result() }()
	defer e.recoverPanic(&err)
	defer context.AfterFunc(ctx, e.mail.notify)()
	e.mail.alert.Store(true)
	e.clients.changed = true
	if e.end = e.run(ctx); e.end == Interrupted {
		err = ctx.Err()
	}
	return result, err
}

func (e *Engine) run(ctx context.Context) End {
	rounds, turn := 0, e.status.Turn
	for {
		if e.mail.alert.Load() {
			if e.readMail(); ctx.Err() != nil {
				return Interrupted
			}
		}
		if end := e.finished(); end != "" {
			return end
		}
		if e.clients.changed && e.inbox.empty() && e.due > e.now {
			if e.clients.changed = false; !e.hasPlayers() {
				return Deserted
			}
		}
		if e.tick(game.Never) {
			continue
		}
		if turn != e.status.Turn {
			rounds, turn = 0, e.status.Turn
		}
		if rounds++; e.inbox.empty() || rounds == stallRounds {
			return Stalled
		}
		e.inbox.allowance = fullAllowance
	}
}

// hear gives a bot the messages in what the machine sent.
func (c *client) hear(wire []byte) {
	for len(wire) > 0 && !c.hungUp {
		msg, size, err := c.engine.wire.Split(game.FromServer, wire)
		if err != nil || size == 0 {
			c.Close() // A bot on a socket also closes it when it cannot read a message.
			return
		}
		c.bot.Hear(msg, c)
		wire = wire[size:]
	}
}

// Send implements [game.Link].
func (c *client) Send(msg []byte) {
	if c.gone || c.hungUp {
		return
	}
	q := &c.engine.inbox
	start := q.push(c.conn, game.Message)
	q.back = game.Frame(c.engine.wire, q.back, msg)
	binary.LittleEndian.PutUint32(q.back[start-4:], uint32(len(q.back)-start))
}

// Close implements [game.Link].
func (c *client) Close() {
	if !c.gone && !c.hungUp {
		c.hungUp = true
		c.engine.inbox.push(c.conn, game.Disconnect)
	}
}

// Spawn implements [game.Link].
func (c *client) Spawn(bot game.Bot) {
	if len(c.engine.clients.live) < maxClients {
		c.engine.Join(bot)
	}
}

// An inbox queues what bots do. Each entry is a kind, a connection, a length
// and that many bytes. Entries are read from front while new ones go to back.
type inbox struct {
	front, back []byte
	read        int
	allowance   int
	shut        bool // For now, the clock and the sockets come first.
}

const entryHeader = 1 + 4 + 4

func (q *inbox) empty() bool { return q.read == len(q.front) && len(q.back) == 0 }

// push adds an entry with no bytes, and returns where they would begin.
func (q *inbox) push(conn game.Conn, kind game.InputKind) int {
	q.back = binary.LittleEndian.AppendUint64(append(q.back, byte(kind)), uint64(uint32(conn)))
	return len(q.back)
}

func (q *inbox) pop() (conn game.Conn, kind game.InputKind, data []byte) {
	if q.read == len(q.front) {
		q.front, q.back, q.read = q.back, q.front[:0], 0
	}
	entry := q.front[q.read:]
	end := entryHeader + int(binary.LittleEndian.Uint32(entry[5:]))
	q.read += end
	q.allowance--
	return game.Conn(binary.LittleEndian.Uint32(entry[1:])), game.InputKind(entry[0]), entry[entryHeader:end]
}

// refillAllowance is called when time moves on. Bots that never stop sending get only
// one message each until they stop.
func (q *inbox) refillAllowance(bots int) {
	if q.empty() {
		q.allowance = fullAllowance
	} else {
		q.allowance = max(q.allowance, bots, 1)
	}
}

func (e *Engine) readInbox() {
	conn, kind, data := e.inbox.pop()
	switch c := e.clients.find(conn); {
	case c == nil || c.bot == nil:
	case kind == game.Message:
		e.readBot(c, data)
	case kind == game.Connect:
		c.bot.Start(c)
		e.input(c, kind, nil)
	default:
		e.leave(c, c.rest, "")
	}
}

// readBot cuts a bot's bytes into messages, just as if they came from a socket.
func (e *Engine) readBot(c *client, data []byte) {
	if len(c.rest) > 0 {
		data, c.rest = append(c.rest, data...), nil
	}
	for len(data) > 0 && !c.gone {
		msg, size, err := e.wire.Split(game.FromClient, data)
		if err != nil {
			c.hungUp = true
			e.leave(c, data, err.Error())
			return
		}
		if size == 0 {
			c.rest = append(c.rest, data...)
			return
		}
		e.receive(c, game.Message, msg)
		data = data[size:]
	}
}

package branch

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/report"
	"example.com/rewind/server"
)

// handToBots gives each seat to a bot that has heard only that seat's handshake.
func (b *Branch) handToBots(engine *server.Engine, seats []report.Seat) error {
	h := b.rec.Header()
	var seating game.Seating
	if contest, ok := b.rec.Game().(game.Contest); ok {
		var err error
		if seating, err = contest.Seating(h.Settings); err != nil {
			return err
		}
	}
	bots, last := map[game.Conn]*replacementBot{}, int64(-1)
	for _, seat := range seats {
		bot, err := game.NewBot(b.rec.Game(), game.BotOptions{Name: seat.Team, Seed: h.Seed + uint64(seat.Conn), Key: b.opts.Key, Dialect: seating.Dialect})
		if err != nil {
			return err
		}
		bots[seat.Conn], last = &replacementBot{Bot: bot, talk: report.NewConversation(b.rec.Game(), seat)}, max(last, min(seat.Greeted, b.step))
	}
	c := b.rec.Cursor()
	for c.At() < last && c.Next() {
		for line := range c.Lines() {
			bot := bots[line.Conn]
			if bot != nil && line.Note == nil && bot.talk.InHandshake(c.At(), line, bot.talk.AddLine(c, line)) {
				bot.handshake = append(bot.handshake, game.Input{Kind: line.Kind, Data: slices.Clone(line.Data)})
			}
		}
	}
	for _, seat := range seats {
		if err := engine.Apply(engine.Now(), game.Input{Kind: game.Takeover, Conn: seat.Conn}); err != nil {
			return err
		}
	}
	for _, seat := range seats {
		bots[seat.Conn].addReplies(b.rec.Wire(), b.answers[seat.Conn])
		engine.Adopt(seat.Conn, bots[seat.Conn])
	}
	return c.Err()
}

// A replacementBot is a bot that takes over a connection after its handshake.
type replacementBot struct {
	game.Bot
	talk      *report.Conversation
	handshake []game.Input
}

// addReplies adds what the server sent to the end of the handshake.
func (h *replacementBot) addReplies(wire game.Wire, sent []byte) {
	for len(sent) > 0 {
		msg, size, _ := wire.Split(game.FromServer, sent)
		if size == 0 {
			return
		}
		h.handshake, sent = append(h.handshake, game.Input{Kind: game.Reply, Data: msg}), sent[size:]
	}
}

// Start plays the handshake to the bot. What the bot sends before the server's
// last answer is dropped, because the game has already received a handshake.
func (h *replacementBot) Start(link game.Link) {
	lastSent := -1
	for i, in := range h.handshake {
		if in.Kind == game.Message {
			lastSent = i
		}
	}
	h.Bot.Start(muted{link})
	for i, in := range h.handshake {
		switch {
		case in.Kind == game.Reply && i < lastSent:
			h.Hear(in.Data, muted{link})
		case in.Kind == game.Reply:
			h.Hear(in.Data, link)
		}
	}
}

type muted struct{ game.Link }

func (muted) Send([]byte) {}

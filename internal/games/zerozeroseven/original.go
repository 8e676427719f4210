package zerozeroseven

import (
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/client"
	"example.com/rewind/internal/games/zerozeroseven/wire"
)

// eitherWire is the wire of somebody else's server: our lines, unless the server opens
// with the original game's roster.
type eitherWire struct{ game.Lines }

// Detect implements [client.Detector].
func (eitherWire) Detect(first byte) (client.Dialect, bool) {
	settings, err := game.Configure(Game{}, "--legacy")
	translate := func(bot game.Bot) client.Translator { return &translator{bot: bot} }
	return client.Dialect{Wire: wire.Legacy{}, Settings: settings, Translate: translate}, err == nil && first == wire.PickleStart
}

// A translator lets a client of our lines play on the original's wire.
type translator struct {
	wire.Translation

	bot    game.Bot
	chosen bool // A choice was sent for the coming report.
}

// A translatedLink is the link that the client sees.
type translatedLink struct {
	game.Link

	translator *translator
}

func (l translatedLink) Send(msg []byte) { l.translator.Say(msg, l.Link) }

func (t *translator) Start(link game.Link) { t.bot.Start(translatedLink{link, t}) }

func (t *translator) Hear(msg []byte, link game.Link) {
	for _, line := range t.Translation.Hear(msg) {
		t.chosen = t.chosen && !strings.HasPrefix(line, wire.Seven)
		t.tell(line, link)
	}
}

func (t *translator) tell(line string, link game.Link) {
	t.bot.Hear([]byte(line), translatedLink{link, t})
}

// Say implements [client.Translator]. The original confirms no choice, so Say does.
func (t *translator) Say(msg []byte, link game.Link) {
	sendID := func(id game.Player) { link.Send([]byte(string(rune(id)))) }
	c, isChoice := wire.ParseChoice(wire.Words([]byte(strings.TrimSuffix(string(msg), wire.Final))))
	switch name, joins := strings.CutPrefix(string(msg), wire.Join+" "); {
	case joins:
		link.Send([]byte(wire.LegacyName(name)))
	case string(msg) == wire.Ready:
		sendID(t.Me)
	case !isChoice:
	case c.Action == wire.Load && t.chosen:
		t.tell(wire.Error+" On this server you can change a choice, but not take it back.", link)
	case c.Action == wire.Fire && !slices.Contains(t.Living, c.Target-t.Shift):
		// Such a shot would crash the original server.
	default:
		if t.chosen = c.Action != wire.Load; c.Action == wire.Shield {
			sendID(t.Me)
		} else if c.Action == wire.Fire {
			sendID(c.Target - t.Shift)
		}
		t.tell(wire.Chosen+" "+c.String(), link)
	}
}

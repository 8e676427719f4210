package check

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

var (
	wrongWelcome   = breaks(ruleWelcome, "the server does not begin with WELCOME")
	welcomeTwice   = breaks(ruleWelcome, "WELCOME comes twice")
	wrongSizeAsked = breaks(ruleCLIFlags, "the map is not the size that -x and -y ask for")

	nameUnanswered  = breaks(ruleJoinReply, "a team's name is not answered")
	answersNoName   = breaks(ruleJoinReply, "a client that is not in the game is sent a line that answers nothing")
	noSlotCount     = breaks(ruleJoinReply, "a handshake does not begin with the slot count")
	noMapSize       = breaks(ruleJoinReply, "the second line of a handshake is not the size of the map")
	unknownTeamIn   = breaks(ruleJoinReply, "a client joins a team that does not exist")
	strangerHears   = breaks(ruleBroadcastDelivery, "a client that is no player yet is sent a player's notice")
	splitNameLost   = breaks(ruleLineFraming, "a name that arrives in pieces is refused")
	unknownIgnored  = breaks(ruleJoinRefused, "an unknown team's name is not answered")
	refusalHangsUp  = differs(ruleJoinRefused, anyJoinCount, "a refused client is hung up on")
	looseName       = breaks(ruleJoinName, "a name in the wrong case, or with a second word, gets a client in")
	returnIsIgnored = differs(ruleLineCR, anyErrorCost, "a carriage return is ignored")

	triedAdmission   = decides(ruleJoinReply, "a client that is let in")
	triedUnknownTeam = decides(ruleJoinReply, "an unknown team's name")
	triedLongerName  = decides(ruleJoinReply, "a team's name with letters added")
	triedMapSize     = decides(ruleCLIFlags, "the size of the map")
)

// handshakes judges each connection until it has a role.
type handshakes struct {
	*reading
	welcomed   map[game.Conn]bool
	unwelcomed map[game.Conn]bool // Those that opened in the log, and have had no line.
	refused    map[game.Conn]*traffic.Line
	sized      bool
}

func newHandshakes(r *reading) *handshakes {
	return &handshakes{reading: r, welcomed: map[game.Conn]bool{}, unwelcomed: map[game.Conn]bool{}, refused: map[game.Conn]*traffic.Line{}}
}

func (h *handshakes) hear(e *traffic.Event) {
	switch e.Kind {
	case traffic.Opened:
		h.unwelcomed[e.Conn.ID] = e.Line.Kind == game.Connect
	case traffic.Welcomed:
		delete(h.unwelcomed, e.Conn.ID)
		h.welcome(e)
	case traffic.Refused:
		h.greeted(e)
		h.refusal(e, e.Command)
	case traffic.Admitted:
		if e.Command != nil {
			h.greeted(e)
			h.admission(e)
		}
	case traffic.Sized:
		h.size(e)
	case traffic.Announced:
		if e.Conn.Hello != nil {
			h.greeted(e)
		}
		if e.Sign.Tag == wire.Msz && e.Sign.Exact() && (wire.Size{Width: e.Sign.At.X, Height: e.Sign.At.Y}) == h.style.Size {
			h.askedSize(e.Line)
		}
	case traffic.Stray:
		if e.Conn.Role == game.Joining {
			h.stray(e)
		}
	case traffic.Closed:
		h.closed(e)
	default:
	}
}

func (h *handshakes) finish() {
	for _, line := range h.refused {
		if line.At+h.lag < h.now {
			h.pass(ruleJoinRefused)
		}
	}
}

func (h *handshakes) welcome(e *traffic.Event) {
	switch {
	case h.welcomed[e.Conn.ID] && h.header.Capture && h.style.Timed:
		h.fail(welcomeTwice, e.Line, "one", "two")
	case h.style.Timed:
		h.expect(string(e.Text) == wire.Welcome, wrongWelcome, e.Line, `"WELCOME"`)
	default: // A plain log may begin with words of the program that saved it.
		if string(e.Text) == wire.Welcome {
			h.pass(ruleWelcome)
		}
	}
	h.welcomed[e.Conn.ID] = true
}

// greeted checks that the answer to a name is not the first line of a connection.
func (h *handshakes) greeted(e *traffic.Event) {
	if h.unwelcomed[e.Conn.ID] && h.style.Timed {
		delete(h.unwelcomed, e.Conn.ID)
		h.fail(wrongWelcome, e.Line, `"WELCOME"`, "")
	}
}

func (h *handshakes) refusal(e *traffic.Event, name *traffic.Command) {
	teams := h.style.Flags.Teams
	if e.Kind == traffic.Refused {
		h.refused[e.Conn.ID] = e.Line
	}
	switch text := name.Name(); {
	case strings.HasSuffix(name.Text, "\r"):
		h.pass(ruleLineCR)
	case slices.Contains(teams, text):
		if name.Split {
			h.fail(splitNameLost, e.Line, "a slot count", "", name.Line)
		}
	case len(teams) == 0:
	case slices.ContainsFunc(teams, func(team string) bool { return strings.EqualFold(team, text) || strings.HasPrefix(text, team+" ") }):
		h.pass(ruleJoinName)
	case slices.ContainsFunc(teams, func(team string) bool { return strings.HasPrefix(text, team) }):
		h.earn(triedUnknownTeam, triedLongerName)
	default:
		h.earn(triedUnknownTeam)
	}
}

func (h *handshakes) admission(e *traffic.Event) {
	name, teams := e.Command, h.style.Flags.Teams
	if h.refused[e.Conn.ID] != nil {
		h.pass(ruleJoinRefused)
		delete(h.refused, e.Conn.ID)
	}
	if e.Reply.Kind != wire.ReplyNumber {
		h.fail(noSlotCount, e.Line, "one number", "", name.Line)
	}
	word, _, _ := strings.Cut(name.Name(), " ")
	switch {
	case strings.HasSuffix(name.Text, "\r"):
		h.fail(returnIsIgnored, e.Line, `"ko"`, "", name.Line)
	case len(teams) == 0 || slices.Contains(teams, name.Name()):
	case slices.ContainsFunc(teams, func(team string) bool { return strings.EqualFold(team, word) }):
		h.fail(looseName, e.Line, `"ko"`, "", name.Line)
	default:
		h.fail(unknownTeamIn, e.Line, `"ko" or a hang-up`, "", name.Line)
	}
}

func sizeText(s wire.Size) string { return fmt.Sprintf(`"%d %d"`, s.Width, s.Height) }

func (h *handshakes) size(e *traffic.Event) {
	switch size := (wire.Size{Width: e.Reply.N, Height: e.Reply.M}); {
	case e.Reply.Kind != wire.ReplySize && e.Conn.Midway:
	case e.Reply.Kind != wire.ReplySize:
		h.fail(noMapSize, e.Line, "WIDTH HEIGHT", "", e.Conn.Hello)
	case h.style.Size.Area() == 0:
	case size != h.style.Size:
		h.fail(noMapSize, e.Line, sizeText(h.style.Size), "", e.Conn.Hello)
	default:
		h.earn(triedAdmission)
		h.askedSize(e.Line)
	}
}

// askedSize compares the flags with the first line that gives the true size of the map.
func (h *handshakes) askedSize(line *traffic.Line) {
	switch asked := h.style.Flags.Size(); {
	case h.sized || asked.Area() == 0:
	case asked == h.style.Size:
		h.earn(triedMapSize)
	default:
		h.fail(wrongSizeAsked, line, sizeText(asked), "")
	}
	h.sized = true
}

func (h *handshakes) stray(e *traffic.Event) {
	switch {
	case !h.style.Timed || e.Conn.NextSplit || h.cued(h.now, h.now, cueTell):
	case e.Reply.Kind == wire.ReplyMessage || e.Reply.Kind == wire.ReplyEject:
		h.fail(strangerHears, e.Line, "nothing before the slot count", "")
	case len(e.Conn.Names) > 0 && len(h.style.Flags.Teams) > 0 && !slices.Contains(h.style.Flags.Teams, e.Conn.Names[0].Name()):
		// The subject does not say how to refuse a client.
	case e.Conn.Said == 0 && e.Conn.SpokeAt < 0 && e.Reply.Kind != wire.ReplyOther && e.Reply.Kind != wire.ReplyKO:
		// The log has only the server's side.
	default:
		h.fail(answersNoName, e.Line, "a slot count after a team's name, or nothing", "")
	}
}

func (h *handshakes) closed(e *traffic.Event) {
	refusal, cut := h.refused[e.Conn.ID], e.Conn.Ending == traffic.ClosedByServer
	delete(h.welcomed, e.Conn.ID)
	delete(h.unwelcomed, e.Conn.ID)
	delete(h.refused, e.Conn.ID)
	switch {
	case e.Conn.Role != game.Joining || h.now >= h.over:
	case cut && len(e.Conn.Names) > 0 && h.now-e.Conn.Names[0].Line.At < h.lag && refusal == nil:
		if name := &e.Conn.Names[0]; !slices.Contains(h.style.Flags.Teams, name.Name()) && len(h.style.Flags.Teams) > 0 {
			h.refusal(e, name)
			h.fail(refusalHangsUp, e.Line, "ko, with the connection left open", "a hang-up", name.Line)
		}
	case refusal == nil:
	case cut && h.now-refusal.At < h.lag:
		h.fail(refusalHangsUp, e.Line, "the connection to stay open", "a hang-up", refusal)
	case h.now-refusal.At > h.lag:
		h.pass(ruleJoinRefused)
	}
}

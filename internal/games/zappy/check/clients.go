package check

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

var flawTexts = [wire.Flaws]string{
	wire.EmptyLine:     "a player sends an empty line",
	wire.UnknownWord:   "a player sends a word that is no command",
	wire.MissingWord:   "a command lacks its argument",
	wire.ExtraWord:     "a command has a word too many",
	wire.UnknownObject: "Take or Set names no resource",
	wire.NulByte:       "a broadcast holds a NUL byte",
}

// judgeClientHandshake runs before the handshake is cut off a connection's lines.
func (c *checker) judgeClientHandshake(k *conn) {
	if k.opened == none || len(k.said) == 0 {
		return
	}
	said, heard := k.said, k.heard
	if len(heard) > 0 && wire.ParseReply(c.text(heard[0])).Kind == wire.ReplyWelcome {
		if !c.expect(ruleClientHandshake, said[0] > heard[0], said[0], "a client speaks before WELCOME", "it to wait") {
			c.findings[len(c.findings)-1].context = []ref{heard[0]}
		}
		heard = heard[1:]
	}
	for i, r := range said {
		text := c.text(r)
		command, _ := wire.ParseCommand(text)
		switch name := string(wire.Trim(text)); {
		case c.isName(r) && name == string(text), len(c.flags.Teams) == 0 && command.Flaw != wire.NoFlaw && name == string(text) && name != "":
			c.pass(ruleClientHandshake)
		case command.Flaw == wire.NoFlaw && i > 0:
			c.fault(ruleClientHandshake, r, "a client that was refused sends commands", "another name, or a hang-up", "")
			return
		case command.Flaw == wire.NoFlaw:
			c.fault(ruleClientHandshake, r, "a client sends a command in place of its team's name", "a team's name", "")
			return
		case name != string(text) || name == "":
			c.fault(ruleClientHandshake, r, "a team's name is empty, or has blanks or a carriage return around it", "the name alone", "")
		default:
			c.fault(ruleClientHandshake, r, "a client names a team that does not exist", "one of "+quoted(strings.Join(c.flags.Teams, " ")), "")
		}
		if i >= len(heard) || wire.ParseReply(c.text(heard[i])).Kind != wire.ReplyKO {
			return
		}
	}
}

func (c *checker) judgeClients() {
	for _, k := range c.conns {
		if i := slices.IndexFunc(k.scraps, func(r ref) bool { return c.lines[r].kind == game.Partial }); i >= 0 && !c.cutOff(k) {
			broken := [...]rule{stranger: ruleClientHandshake, playing: ruleClientCommand, watching: ruleClientRequest}[k.role]
			c.fault(broken, k.scraps[i], "a client's last line has no newline", "a newline", "")
		}
	}
	for _, k := range c.players() {
		over := false
		for i := range k.orders {
			o := &k.orders[i]
			c.judgeCommand(o)
			switch {
			case o.ahead >= wire.QueueLimit && !over && k.hello != none && c.answersAll(k, i):
				c.fault(ruleClientQueue, o.sent, "a player has more than ten commands waiting", "it to wait for an answer", fmt.Sprintf("%s, with %d unanswered", c.quote(o.sent), o.ahead))
				over = true
			case o.ahead < wire.QueueLimit:
				over = over && o.ahead > 0
				c.pass(ruleClientQueue)
			}
		}
	}
	for _, s := range c.screens {
		for _, q := range s.requests {
			c.judgeRequest(q)
		}
	}
}

// answersAll reports whether the server was still answering when an order was sent, so that the client is to blame.
func (c *checker) answersAll(k *conn, i int) bool {
	return c.at(k.orders[i].sent) < min(c.left(k), c.over)
}

func (c *checker) judgeCommand(o *order) {
	switch {
	case o.Flaw != wire.NoFlaw:
		c.fault(ruleClientCommand, o.sent, flawTexts[o.Flaw], "one of the twelve commands", "")
	case o.cr:
		c.fault(ruleClientCommand, o.sent, "a command ends in a carriage return", "a newline alone", "")
	case o.indented:
		c.fault(ruleClientCommand, o.sent, "a command starts with a blank", "its word first", "")
	default:
		c.pass(ruleClientCommand)
	}
}

func (c *checker) judgeRequest(q request) {
	switch {
	case q.tag == wire.NoTag:
		c.fault(ruleClientRequest, q.ref, "a GUI sends a word that is no request", "one of the nine requests", "")
	case !q.wellFormed || bytes.HasSuffix(c.text(q.ref), []byte("\r")):
		c.fault(ruleClientRequest, q.ref, "a request has the wrong parameters", "those of "+q.tag.String(), "")
	case q.tag == wire.Bct && modelled(c.size) && !c.size.Contains(wire.Point{X: int(q.x), Y: int(q.y)}), q.tag == wire.Sst && q.n < 1:
		c.fault(ruleClientRequest, q.ref, "a request has a parameter out of range", "a tile of the map, or a speed from 1", "")
	case q.bare:
		c.fault(ruleClientRequest, q.ref, "a request has a number without its #", quoted(q.tag.String()+" #n"), "")
	default:
		c.pass(ruleClientRequest)
	}
}

package check

import (
	"bytes"
	"slices"
	"strings"

	"example.com/rewind/internal/games/zappy/wire"
)

// A refusal is a team's name that did not get its client in.
type refusal struct {
	hello, answer ref
	team          string
}

// greet judges a connection's handshake, settles its role, and leaves only the lines that follow.
func (c *checker) greet(k *conn) {
	if c.begunEarlier(k) {
		c.guessRole(k)
		return
	}
	c.judgeWelcome(k)
	for k.role == stranger && len(k.said) > 0 {
		hello := k.said[0]
		k.said = k.said[1:]
		if !c.attempt(k, hello) {
			break
		}
	}
	if k.role == stranger {
		k.said, k.heard = nil, nil
	}
}

// begunEarlier reports whether the log lacks the start of this connection.
func (c *checker) begunEarlier(k *conn) bool {
	switch {
	case len(k.heard) > 0 && wire.ParseReply(c.text(k.heard[0])).Kind == wire.ReplyWelcome:
		if len(k.said) == 0 && len(k.heard) > 1 { // Only the server's side was logged.
			k.heard = k.heard[1:]
			return true
		}
		return false
	case k.opened == none:
		return len(k.said) == 0 || len(k.heard) > 0 && k.heard[0] < k.said[0] || !c.isName(k.said[0])
	}
	return len(k.said) == 0 && len(k.heard) > 0 && (!c.timed || c.guiLines(k) > 0)
}

func (c *checker) isName(r ref) bool {
	name := string(wire.Trim(c.text(r)))
	return name == wire.Graphic || slices.Contains(c.flags.Teams, name)
}

// guiLines counts those among a connection's first lines that belong to the GUI protocol.
func (c *checker) guiLines(k *conn) int {
	var g wire.GUILine
	return count(k.heard[:min(len(k.heard), 20)], func(r ref) bool {
		g.Parse(c.text(r))
		return g.Tag != wire.NoTag
	})
}

func (c *checker) guessRole(k *conn) {
	switch {
	case c.guiLines(k) > 0:
		k.role = watching
	case slices.ContainsFunc(k.said, func(r ref) bool {
		command, _ := wire.ParseCommand(c.text(r))
		return command.Flaw == wire.NoFlaw
	}):
		k.role = playing
		// The log may begin within the handshake.
		if i := slices.IndexFunc(k.heard[:min(2, len(k.heard))], func(r ref) bool {
			return wire.ParseReply(c.text(r)).Kind == wire.ReplySize
		}); i >= 0 {
			k.heard = k.heard[i+1:]
		}
	default:
		k.said, k.heard = nil, nil
	}
}

func (c *checker) judgeWelcome(k *conn) {
	const gist = "the server does not begin with WELCOME"
	switch {
	case len(k.heard) == 0:
		if k.opened != none && !c.flags.Held && !k.deaf {
			c.waits = append(c.waits, wait{k, k.opened, 0, &finding{rule: ruleWelcome, at: k.opened, gist: gist, expected: `"WELCOME"`, found: "nothing"}})
		}
	case k.opened == none && len(k.said) > 0 && k.said[0] < k.heard[0] && string(c.text(k.heard[0])) != wire.Welcome:
	case c.expect(ruleWelcome, string(c.text(k.heard[0])) == wire.Welcome, k.heard[0], gist, `"WELCOME"`):
		if k.opened != none && !c.flags.Held {
			c.echoes = append(c.echoes, c.at(k.heard[0])-c.at(k.opened))
		}
		k.heard = k.heard[1:]
		if len(k.heard) > 0 && string(c.text(k.heard[0])) == wire.Welcome {
			c.fault(ruleWelcome, k.heard[0], "WELCOME comes twice", "one", "two")
			k.heard = k.heard[1:]
		}
	case len(k.said) == 0 || k.heard[0] < k.said[0] || bytes.EqualFold(wire.Trim(c.text(k.heard[0])), []byte(wire.Welcome)):
		k.heard = k.heard[1:] // It stands in for WELCOME.
	}
}

// attempt follows one try at joining, and reports whether another may follow.
func (c *checker) attempt(k *conn, hello ref) bool {
	name := string(wire.Trim(c.text(hello)))
	for len(k.heard) > 0 && (k.heard[0] < hello || c.isNotice(k.heard[0])) {
		if c.isNotice(k.heard[0]) {
			c.fault(ruleBroadcastDelivery, k.heard[0], "a client that is no player yet is sent a player's notice", "nothing before the slot count", "")
		} else if !c.lines[hello].split {
			c.fault(ruleJoinReply, k.heard[0], "a client is answered before it has named a team", "nothing", "")
		}
		k.heard = k.heard[1:]
	}
	var answer wire.Reply
	if len(k.heard) > 0 {
		answer = wire.ParseReply(c.text(k.heard[0]))
	}
	switch {
	case answer.Kind == wire.ReplyKO:
		c.refused(k, hello, k.heard[0], name)
		k.heard = k.heard[1:]
		return true
	case name == wire.Graphic && (len(k.heard) > 0 || !c.cutOff(k)):
		k.role, k.hello = watching, hello
	case len(k.heard) > 0:
		c.admit(k, hello, name)
	case c.cutOff(k):
		c.refused(k, hello, k.closed, name)
	case !k.deaf:
		unanswered := &finding{rule: ruleJoinReply, at: hello, gist: "a team's name is not answered", expected: "a slot count, ko or a hang-up", found: "nothing"}
		if !c.isName(hello) && len(c.flags.Teams) > 0 {
			unanswered.rule, unanswered.gist = ruleJoinRefused, "an unknown team's name is not answered"
		}
		c.waits = append(c.waits, wait{k, hello, 0, unanswered})
		c.hopefuls = append(c.hopefuls, refusal{hello, none, name})
	}
	return false
}

func (c *checker) isNotice(r ref) bool {
	kind := wire.ParseReply(c.text(r)).Kind
	return kind == wire.ReplyMessage || kind == wire.ReplyEject
}

func (c *checker) refused(k *conn, hello, answer ref, name string) {
	raw := string(c.text(hello))
	switch {
	case strings.HasSuffix(raw, "\r"):
		c.pass(ruleLineCR)
	case raw != name:
		if c.isName(hello) && c.flags.Slots > len(c.conns) {
			c.fault(ruleJoinName, answer, "blanks around a team's name get it refused", "a slot count", "", hello)
		}
	case c.lines[hello].split && c.isName(hello):
		c.fault(ruleLineFraming, answer, "a name that arrives in pieces is refused", "a slot count", "", hello)
	case name == wire.Graphic && answer != k.closed:
		c.fault(ruleWelcome, answer, "GRAPHIC does not make a client a GUI", "the GUI protocol", "", hello)
	default:
		c.refusals = append(c.refusals, refusal{hello, answer, name})
	}
	c.declined = append(c.declined, refusal{hello, answer, name})
}

// judgeRefusals notes how the server turns clients away. It runs once the end of the server is known.
func (c *checker) judgeRefusals() {
	for _, r := range c.declined {
		k := c.conns[c.lines[r.hello].conn]
		closed := k.role == stranger && c.cutOff(k)
		if closed && c.at(k.closed) >= c.over {
			continue
		}
		c.prefer(ruleJoinRefused, !closed, r.answer, anyJoinCount, "a refused client is hung up on", "ko, with the connection left open")
		if len(c.flags.Teams) > 0 && !slices.Contains(c.flags.Teams, r.team) {
			c.pass(ruleJoinReply)
			if slices.ContainsFunc(c.flags.Teams, func(team string) bool { return strings.EqualFold(team, r.team) }) {
				c.pass(ruleJoinName)
			}
		}
	}
}

// admit reads the two lines that let a player in.
func (c *checker) admit(k *conn, hello ref, name string) {
	first := k.heard[0]
	reply := wire.ParseReply(c.text(first))
	if reply.Kind == wire.ReplyOther && !bytes.ContainsAny(c.text(first), "0123456789") {
		c.fault(ruleJoinReply, first, "a team's name gets a strange answer", "a slot count or ko", "", hello)
		return
	}
	k.role, k.hello, k.admit, k.team = playing, hello, first, name
	c.lines[first].form, c.lines[first].n = reply.Kind, int32(reply.N)
	c.judgeName(k)
	k.heard = k.heard[1:]
	second := wire.ReplyOther
	if len(k.heard) > 0 {
		second = wire.ParseReply(c.text(k.heard[0])).Kind
	}
	switch {
	case reply.Kind != wire.ReplyNumber:
		c.fault(ruleJoinReply, first, "a handshake does not begin with a slot count", "one number", "", hello)
		if len(k.heard) > 0 && (second == wire.ReplySize || second == wire.ReplyNumber && reply.Kind == wire.ReplySize && (len(k.said) == 0 || k.heard[0] < k.said[0])) {
			k.heard = k.heard[1:]
		}
	case len(k.heard) == 0:
		c.waits = append(c.waits, wait{k, first, 0, &finding{rule: ruleJoinReply, at: first, gist: "a handshake lacks the size of the map", expected: "WIDTH HEIGHT", found: "nothing"}})
	case second == wire.ReplySize:
		c.pass(ruleJoinReply)
		k.sized, k.heard = k.heard[0], k.heard[1:]
	default:
		c.fault(ruleJoinReply, k.heard[0], "a handshake lacks the size of the map", "WIDTH HEIGHT", "", hello, first)
		if second == wire.ReplyOther || len(k.said) == 0 || k.heard[0] < k.said[0] {
			k.heard = k.heard[1:]
		}
	}
}

func (c *checker) judgeName(k *conn) {
	if bytes.HasSuffix(c.text(k.hello), []byte("\r")) {
		c.prefer(ruleLineCR, false, k.admit, anyErrorCost, "a carriage return is ignored", `"ko"`)
	}
	if len(c.flags.Teams) == 0 || slices.Contains(c.flags.Teams, k.team) {
		return
	}
	word, _, _ := strings.Cut(k.team, " ")
	if i := slices.IndexFunc(c.flags.Teams, func(team string) bool { return strings.EqualFold(team, word) }); i >= 0 {
		c.fault(ruleJoinName, k.admit, "a name in the wrong case, or with a second word, gets a client in", `"ko"`, "", k.hello)
		k.team = c.flags.Teams[i]
		return
	}
	c.fault(ruleJoinReply, k.admit, "a client joins a team that does not exist", `"ko" or a hang-up`, "", k.hello)
}

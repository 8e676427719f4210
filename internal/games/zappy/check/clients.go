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
	speaksFirst     = breaks(ruleClientHandshake, "a client speaks before WELCOME")
	playsRefused    = breaks(ruleClientHandshake, "a client that was refused sends commands")
	commandForName  = breaks(ruleClientHandshake, "a client sends a command in place of its team's name")
	untidyName      = breaks(ruleClientHandshake, "a team's name is empty, or has blanks or a carriage return around it")
	namesNoTeam     = breaks(ruleClientHandshake, "a client names a team that does not exist")
	commandReturn   = breaks(ruleClientCommand, "a command ends in a carriage return")
	commandIndented = breaks(ruleClientCommand, "a command starts with a blank")
	commandForeign  = breaks(ruleClientCommand, "a command is not in the server's dialect")
	tooManyWaiting  = breaks(ruleClientQueue, "a player has more than ten commands waiting")
	noRequest       = breaks(ruleClientRequest, "a GUI sends a word that is no request")
	badParameters   = breaks(ruleClientRequest, "a request has the wrong parameters")
	outOfRange      = breaks(ruleClientRequest, "a request has a parameter out of range")
	bareRequest     = breaks(ruleClientRequest, "a request has a number without its #")

	flawedCommand = [wire.Flaws]fault{
		wire.EmptyLine:     breaks(ruleClientCommand, "a player sends an empty line"),
		wire.UnknownWord:   breaks(ruleClientCommand, "a player sends a word that is no command"),
		wire.MissingWord:   breaks(ruleClientCommand, "a command lacks its argument"),
		wire.ExtraWord:     breaks(ruleClientCommand, "a command has a word too many"),
		wire.UnknownObject: breaks(ruleClientCommand, "Take or Set names no resource"),
		wire.NulByte:       breaks(ruleClientCommand, "a broadcast holds a NUL byte"),
	}
	unfinishedLine = map[game.Role]fault{
		game.Joining:    breaks(ruleClientHandshake, "a client's last line has no newline"),
		game.Playing:    breaks(ruleClientCommand, "a client's last line has no newline"),
		game.Spectating: breaks(ruleClientRequest, "a client's last line has no newline"),
	}
)

// clients judges what the clients send.
type clients struct {
	*reading
	byConn map[game.Conn]*manners
}

type manners struct {
	early   *traffic.Line // Its first line, if the server had not spoken yet.
	scrap   *traffic.Line
	refused bool
	lost    bool // It plays though it is not in the game, which is reported once.
	over    bool // It has too many commands waiting, which is reported once.
}

func (cs *clients) finish() {}

func (cs *clients) hear(e *traffic.Event) {
	if e.Conn == nil {
		return
	}
	switch m := cs.byConn[e.Conn.ID]; e.Kind {
	case traffic.Opened:
		if cs.byConn == nil {
			cs.byConn = map[game.Conn]*manners{}
		}
		cs.byConn[e.Conn.ID] = &manners{}
	case traffic.Welcomed:
		if m.early != nil && e.Reply.Kind == wire.ReplyWelcome {
			cs.fail(speaksFirst, m.early, "it to wait", "", e.Line)
		}
		m.early = nil
	case traffic.Named:
		if !e.Conn.Greeted {
			m.early = e.Command.Line
		}
		cs.name(m, e.Command)
	case traffic.Refused:
		m.refused = true
	case traffic.Sent:
		cs.command(e.Command)
		cs.queue(m, e)
	case traffic.Requested:
		cs.request(e.Request)
	case traffic.Scrap:
		if e.Line.Kind == game.Partial {
			m.scrap = e.Line
		}
	case traffic.Closed:
		if m.scrap != nil && e.Conn.Ending != traffic.ClosedByServer {
			cs.fail(unfinishedLine[e.Conn.Role], m.scrap, "a newline", "")
		}
		delete(cs.byConn, e.Conn.ID)
	default:
	}
}

func (cs *clients) name(m *manners, cmd *traffic.Command) {
	teams := cs.style.Flags.Teams
	switch name := cmd.Name(); {
	case m.lost:
	case name == cmd.Text && (name == wire.Graphic || slices.Contains(teams, name) || len(teams) == 0 && cmd.Flaw != wire.NoFlaw && name != ""):
		cs.pass(ruleClientHandshake)
	case cmd.Flaw == wire.NoFlaw && m.refused:
		m.lost = true
		cs.fail(playsRefused, cmd.Line, "another name, or a hang-up", "")
	case cmd.Flaw == wire.NoFlaw:
		m.lost = true
		cs.fail(commandForName, cmd.Line, "a team's name", "")
	case name != cmd.Text || name == "":
		cs.fail(untidyName, cmd.Line, "the name alone", "")
	default:
		cs.fail(namesNoTeam, cmd.Line, "one of "+quoted(strings.Join(teams, " ")), "")
	}
}

func (cs *clients) command(cmd *traffic.Command) {
	switch {
	case cmd.Flaw != wire.NoFlaw:
		cs.fail(flawedCommand[cmd.Flaw], cmd.Line, "one of the twelve commands", "")
	case cmd.Foreign:
		cs.fail(commandForeign, cmd.Line, "a command of "+cs.style.Language.String(), "")
	case strings.HasSuffix(cmd.Text, "\r"):
		cs.fail(commandReturn, cmd.Line, "a newline alone", "")
	default:
		cs.expect(cmd.Text[0] != ' ' && cmd.Text[0] != '\t', commandIndented, cmd.Line, "its word first")
	}
}

func (cs *clients) queue(m *manners, e *traffic.Event) {
	switch cmd := e.Command; {
	case e.Conn.Midway || cs.now >= cs.over || e.Conn.Ending != traffic.StillOpen:
	case cmd.Ahead < wire.QueueLimit:
		m.over = m.over && cmd.Ahead > 0
		cs.pass(ruleClientQueue)
	case !m.over:
		m.over = true
		cs.fail(tooManyWaiting, cmd.Line, "it to wait for an answer", fmt.Sprintf("%s, with %d unanswered", quoted(cmd.Line.Text), cmd.Ahead))
	}
}

func (cs *clients) request(q *traffic.Request) {
	switch {
	case q.Tag == wire.NoTag:
		cs.fail(noRequest, q.Line, "one of the nine requests", "")
	case !q.Exact || strings.HasSuffix(q.Line.Text, "\r"):
		cs.fail(badParameters, q.Line, "those of "+q.Tag.String(), "")
	case q.Due == wire.Sbp:
		cs.fail(outOfRange, q.Line, "a tile of the map, or a speed from 1", "")
	default:
		cs.expect(!q.Bare, bareRequest, q.Line, quoted(q.Tag.String()+" #n"))
	}
}

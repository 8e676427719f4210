package check

import (
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

var (
	goesDown        = breaks(ruleStaysUp, "the server goes down")
	hangs           = breaks(ruleStaysUp, "the server stops answering")
	badGetsHangup   = breaks(ruleUnknownCommand, "a bad command gets a hang-up")
	excessHangsUp   = breaks(ruleQueueDrop, "a client with too many commands waiting is hung up on")
	ritualNeverEnds = breaks(ruleRitualEnd, "a player is never told how its ritual ended")
	joinsAfterEnd   = shares(bugAfterEnd, ruleEndWin, "a player joins after the game has ended")
	staysAfterEnd   = breaks(ruleEndAfter, "players stay connected after the game has ended")
	staysAfterDead  = breaks(ruleDeathClose, "the connection stays open after dead")

	triedHangup   = decides(ruleStaysUp, "a client that hangs up while the others play on")
	triedNonsense = decides(ruleStaysUp, "a client that sends a bad line")
)

// survival judges crashes, hangs, hang-ups, and the answers that never come.
type survival struct {
	*reading
	byConn map[game.Conn]*client
	used   [wire.Verbs]bool // Such a command has been answered.
	asked  [wire.Tags]bool

	// These hold what has happened since the server last sent a line.
	hangups []*traffic.Line // By clients.
	cut     []cutOff
	stuck   []debt

	provoked *traffic.Line // The latest line that a server may not have been ready for.
	nonsense bool
}

type client struct {
	opened *traffic.Line
	since  *traffic.Line // The server's latest line that let it go on.
	call   bool          // It called the ritual that it is in.
	dead   *traffic.Line
}

// A cutOff is a connection that the server closed.
type cutOff struct {
	line    *traffic.Line
	playing bool
	cause   *traffic.Command // The command that it was waiting for.
	unusual bool             // That command is bad, or the first of its kind, and was due.
	crowded bool
}

// A debt is an answer that the server owes.
type debt struct {
	line   *traffic.Line
	due    micros
	charge func()
}

func newSurvival(r *reading) *survival { return &survival{reading: r, byConn: map[game.Conn]*client{}} }

func (s *survival) hear(e *traffic.Event) {
	if e.Conn == nil || e.Line == nil {
		return
	}
	if e.Line.Kind == game.Reply {
		s.alive()
	}
	switch k := s.byConn[e.Conn.ID]; e.Kind {
	case traffic.Opened:
		s.byConn[e.Conn.ID] = &client{opened: e.Line, since: e.Line}
	case traffic.Named:
		s.provoked = e.Line
	case traffic.Sent:
		if !e.Command.Plain() {
			s.provoked, s.nonsense = e.Line, true
		}
	case traffic.Requested:
		if q := e.Request; q.Due != q.Tag || !s.asked[q.Tag] {
			s.provoked, s.nonsense, s.asked[q.Tag] = e.Line, s.nonsense || q.Due != q.Tag, true
		}
	case traffic.Admitted:
		if k.since = e.Line; e.Command != nil && e.Command.Line.At > s.over+s.lag && s.style.GUI {
			s.fail(joinsAfterEnd, e.Line, `"ko" or a hang-up`, "", e.Command.Line)
		}
	case traffic.Answered:
		if verb := e.Command.Verb; !s.used[verb] && verb != wire.Look && verb != wire.Inventory {
			s.provoked, s.used[verb] = e.Line, true
		}
		k.since = e.Line
	case traffic.Began, traffic.Ended:
		k.since, k.call = e.Line, e.Kind == traffic.Began && e.Command != nil && e.Doubt == traffic.Sure
	case traffic.Told:
		if e.Reply.Kind == wire.ReplyDead {
			k.dead = e.Line
		}
	case traffic.Closed:
		s.closed(k, e)
		delete(s.byConn, e.Conn.ID)
	default:
	}
}

// alive takes a line of the server as the proof that it has outlived what came before.
func (s *survival) alive() {
	if s.nonsense && s.now > s.provoked.At+s.slack {
		s.earn(triedNonsense)
		s.nonsense = false
	}
	if len(s.hangups) > 0 && s.now > s.hangups[0].At+s.slack {
		s.earn(triedHangup)
		s.hangups = s.hangups[:0]
	}
	for ; len(s.cut) > 0 && s.now > s.cut[0].line.At+s.lag; s.cut = s.cut[1:] {
		s.singledOut(s.cut[0])
	}
	s.stuck = s.stuck[:0] // The whole server was held up for a while, which the machine may have caused.
}

func (s *survival) closed(k *client, e *traffic.Event) {
	const most = 1024
	c := e.Conn
	s.collect(k, c, e.Doubt)
	if k.dead != nil && s.header.Capture && (e.Line.Kind == game.Hangup || s.now > k.dead.At+s.patience) {
		s.expect(s.now < k.dead.At+s.patience, staysAfterDead, k.dead, "a hang-up")
	}
	switch {
	case c.Role == game.Playing && s.now >= s.over-s.lag:
		if c.Ending == traffic.ClosedByServer {
			s.pass(ruleEndAfter)
		}
	case c.Ending == traffic.ClosedByClient && len(s.hangups) < most:
		s.hangups = append(s.hangups, e.Line)
	case c.Ending == traffic.ClosedByServer && c.Role != game.Joining && !c.Deaf && s.header.Capture && len(s.cut) < most:
		cut := cutOff{line: e.Line, playing: c.Role == game.Playing}
		if waiting := c.Waiting(); len(waiting) > 0 {
			cmd := &waiting[0]
			start := max(cmd.Line.At, k.since.At)
			near := func(t micros) bool { return abs(s.now-t) < 25*millisecond+s.slack }
			rare := !s.used[cmd.Verb] && cmd.Cost() > 0 && cmd.Verb != wire.Look && cmd.Verb != wire.Inventory
			cut.cause, cut.crowded = cmd, len(waiting) > wire.QueueLimit
			cut.unusual = (rare || !cmd.Plain()) && (near(start) || near(start+s.usual(cmd.Cost(), start, s.now)))
		}
		s.cut = append(s.cut, cut)
	}
}

// singledOut judges the end of one connection, while the server goes on serving the others.
func (s *survival) singledOut(cut cutOff) {
	switch at := cut.line.At; {
	case !cut.playing || at >= s.over-s.patience || s.cued(at, at, cueKill) || s.style.Flags.Duration > 0:
	case cut.crowded:
		s.fail(excessHangsUp, cut.line, "them to be dropped", "a hang-up")
	case cut.unusual && !cut.cause.Runnable() && len(cut.cause.Text) <= longLine:
		s.fail(badGetsHangup, cut.line, `"ko"`, "a hang-up", cut.cause.Line)
	default:
		s.remark("The server closed a player's connection without \"dead\", at " + place(cut.line) + ", and went on serving the others.")
	}
}

// owed returns the first answer that a connection is waiting for, if any.
func (s *survival) owed(k *client, c *traffic.Conn, doubt traffic.Doubt) (d debt, ok bool) {
	owe := func(f fault, line *traffic.Line, units int, expected string) (debt, bool) {
		due := line.At + s.patience
		if units > 0 {
			due += s.most(units, line.At, s.now)
		}
		return debt{line, due, func() { s.fail(f, line, expected, "nothing") }}, true
	}
	switch waiting := c.Waiting(); {
	case c.Deaf || k.dead != nil || !s.style.Timed || s.everCued(cuePause) || s.style.Flags.Held:
	case !c.Greeted && k.opened.Kind == game.Connect:
		return owe(wrongWelcome, k.opened, 0, `"WELCOME"`)
	case len(c.Names) > 0 && (len(s.style.Flags.Teams) == 0 || slices.Contains(s.style.Flags.Teams, c.Names[0].Name())):
		return owe(nameUnanswered, c.Names[0].Line, 0, "a slot count, ko or a hang-up")
	case len(c.Names) > 0:
		return owe(unknownIgnored, c.Names[0].Line, 0, "ko or a hang-up")
	case c.WantSize:
		return owe(noMapSize, k.since, 0, "WIDTH HEIGHT")
	case doubt == traffic.Adrift:
	case c.Turn.Frozen && k.call:
		return owe(ritualNeverEnds, k.since, wire.RitualUnits, `"Current level: K" or "ko"`)
	case len(waiting) > 0 && !c.Turn.Frozen:
		cmd := &waiting[0]
		start := max(cmd.Line.At, k.since.At)
		units := cmd.Cost() + wire.RitualUnits*count(s.known(membersUntold) || !s.style.GUI && s.used[wire.Incantation])
		return debt{cmd.Line, start + s.patience + s.most(units, start, s.now), func() { s.lost(c, cmd, false) }}, true
	}
	return debt{}, false
}

// collect judges what a connection is still waiting for, when it or the log ends.
func (s *survival) collect(k *client, c *traffic.Conn, doubt traffic.Doubt) {
	const most = 16
	switch d, ok := s.owed(k, c, doubt); {
	case !ok || d.due > s.over:
	case d.due < s.spoke:
		d.charge()
	case d.due+traffic.Second < s.now && len(s.stuck) < most:
		s.stuck = append(s.stuck, d)
	}
}

func (s *survival) finish() {
	served := false // Some connection has a role and is still open.
	for _, c := range s.reader.Conns() {
		k := s.byConn[c.ID]
		s.collect(k, c, s.reader.Doubt(c))
		served = served || c.Role != game.Joining && !c.Deaf && k.dead == nil
		if k.dead != nil && s.header.Capture && s.style.Timed && k.dead.At+s.patience < s.spoke {
			s.fail(staysAfterDead, k.dead, "a hang-up", "none")
		} else if c.Role == game.Playing && s.style.GUI && s.style.Timed && k.opened.At < s.over && s.over+s.patience < s.now {
			s.fail(staysAfterEnd, k.since, "a hang-up", "none")
		}
	}
	switch {
	case len(s.cut) > 0 && s.over == traffic.Forever && (!served || len(s.cut) > 1 && s.now < s.cut[0].line.At+s.lag):
		s.shutdown()
	case len(s.stuck) > 1:
		s.fail(hangs, s.stuck[0].line, "it to go on serving", fmt.Sprintf("nothing on any connection for the last %s", s.now-s.spoke), s.stuck[1].line)
	case len(s.stuck) == 1:
		s.stuck[0].charge()
	}
}

// shutdown tells a crash from somebody stopping the server. The traffic looks the same, so
// it is a crash only if something just before provoked it.
func (s *survival) shutdown() {
	first := s.cut[0].line
	near := func(l *traffic.Line) bool {
		return l != nil && l.Index < first.Index && first.At-l.At < 25*millisecond+s.slack
	}
	var cause *traffic.Line
	if i := slices.IndexFunc(s.cut, func(cut cutOff) bool { return cut.unusual }); i >= 0 {
		cause = s.cut[i].cause.Line
	} else if near(s.provoked) {
		cause = s.provoked
	} else if len(s.hangups) == 1 && near(s.hangups[0]) && slices.ContainsFunc(s.cut, func(cut cutOff) bool { return cut.playing }) {
		cause = s.hangups[0] // If several clients hang up together, everything is being stopped.
	}
	switch {
	case s.everCued(cueQuit):
	case len(s.cut) == 1 && s.cut[0].playing: // Nobody else was there to be served.
		s.doubt(ruleStaysUp, "The server closed its only connection at "+place(first)+". The traffic does not tell whether it was still running.")
	case cause != nil || s.style.Supervised:
		s.fail(goesDown, first, "it to go on serving", "every connection closed", cause)
	default:
		text := "The server closed every connection at " + place(first) + ". The traffic does not tell whether it crashed or was stopped."
		s.remark(text)
		s.doubt(ruleStaysUp, text)
	}
}

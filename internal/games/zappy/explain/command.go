package explain

import (
	"fmt"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/observe"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// The causes of a refused or dropped command.
const (
	emptyLine      = "empty-line"
	unknownCommand = "unknown-command"
	badArguments   = "bad-arguments"
	carriageReturn = "carriage-return"
	broadcastText  = "broadcast-text"
	itemMissing    = "item-missing"
	itemTaken      = "item-taken"
	notCarried     = "not-carried"
	nothingToEject = "nothing-to-eject"
	serverLimit    = "server-limit"
	noSuchTeam     = "no-such-team"
	noEgg          = "no-egg"
	gameOver       = "game-over"
	queueFull      = "queue-full"
	takenOver      = "taken-over"
)

// causeOf names the cause that each reason amounts to, and says how much it matters.
// A line that can never work is a bug, and so outweighs bad luck.
func causeOf(reason view.Reason) (cause string, weight int) {
	switch reason {
	case view.EmptyLine:
		return emptyLine, 28
	case view.UnknownWord:
		return unknownCommand, 30
	case view.MissingWord, view.ExtraWord, view.UnknownObject, view.NulByte:
		return badArguments, 30
	case view.NotOnTile:
		return itemMissing, 5
	case view.NotCarried:
		return notCarried, 12
	case view.NothingToEject:
		return nothingToEject, 3
	case view.NoRoom:
		return serverLimit, 10
	case view.NoSuchTeam:
		return noSuchTeam, 40
	case view.NoEgg:
		return noEgg, 15
	case view.GameOver:
		return gameOver, 1
	case view.QueueFull:
		return queueFull, 35
	case view.TakenOver:
		return takenOver, 1
	default:
		return unknown, 25
	}
}

func (q *Inquiry) refusedCommand(e *game.Event) {
	cmd, reason, l := view.CommandOf(*e), view.ReasonOf(*e), q.life(e.Player, e.Team)
	l.refusals += int64(cmd.Cost())
	l.resumed(q.now)
	f := q.failure(commandRefused, e, 0)
	f.Cause, f.Weight = causeOf(reason)
	why := reason.String()
	var loss act
	raced := false
	switch {
	case reason == view.NotOnTile && !q.contradicts(e, cmd, l):
		if loss = q.lostSinceLook(l, e.Place, cmd.Object); loss.happened() && (loss.by != l.id || loss.way != taken) {
			blame(&f, []breach{{cause: itemTaken, by: loss}})
			f.Weight, why = 10, "it has gone since its Look"
		} else if rival, overtook := q.overtook(l, e.Place, cmd.Object); overtook {
			if f.Cause, f.Weight, why, raced = itemTaken, 10, "another player on the tile took it at the same instant", true; rival != game.Nobody {
				f.Culprits, why = []game.Player{rival}, name(rival)+" took it at the same instant"
			}
		}
		if cmd.Object == wire.Food {
			l.missedFood(f.Cause == itemTaken)
		}
	case cmd.Flaw != wire.NoFlaw:
		why = flaw(cmd, e.Text)
	case reason == view.NoReason, q.contradicts(e, cmd, l):
		f.Cause, why = quirk(cmd, e.Text)
		f.Weight = 30
	}
	q.report(f, func() inspect.Story {
		s := story{}
		s.Text = fmt.Sprintf("%s's %s%s was refused: %s", name(e.Player), quote(e.Text), at(e.Place), why)
		if reason == view.NotOnTile && !raced {
			q.tellEmptyTile(&s, l, e.Place, cmd.Object, loss)
		}
		return s.done()
	})
}

// overtook reports whether a capture shows a ko before the GUI's line about the Take that
// caused it: the item still seems to be there, and so is another player. It returns that
// player if its Take is known to be under way.
func (q *Inquiry) overtook(l *life, place game.Place, r wire.Resource) (rival game.Player, overtook bool) {
	if stock, _ := q.stock(place); !q.capture || stock[r] <= 0 {
		return game.Nobody, false
	}
	if p := q.tile(place).piles[r]; p != nil && p.gained.after(l.look.moment) && q.now.turn-p.gained.turn <= q.slack() {
		return game.Nobody, false // The item may have come after the ko was written.
	}
	for p := range q.world.PlayersAt(view.PointOf(place)) {
		if p.ID == l.id {
			continue
		}
		overtook = overtook || p.Conn == 0
		for order := range q.world.Queue(p.ID) {
			if order.Command == (wire.Command{Verb: wire.Take, Object: r}) {
				return p.ID, true
			}
			break
		}
	}
	return game.Nobody, overtook
}

// contradicts reports whether a capture shows that a refused Take or Set should have worked.
func (q *Inquiry) contradicts(e *game.Event, cmd wire.Command, l *life) bool {
	if !q.capture || cmd.Flaw != wire.NoFlaw || cmd.Verb != wire.Take && cmd.Verb != wire.Set {
		return false
	}
	if cmd.Verb == wire.Set {
		p, alive := q.world.Player(l.id)
		return alive && p.Inventory[cmd.Object] > 0 && strings.HasSuffix(e.Text, "\r")
	}
	if stock, _ := q.stock(e.Place); stock[cmd.Object] <= 0 || q.now.turn-l.arrived.turn <= q.slack() && l.arrived.way == pushed {
		return false
	}
	// A delayed reply may be older than what was added, or newer than what was taken.
	p := q.tile(e.Place).piles[cmd.Object]
	return strings.HasSuffix(e.Text, "\r") ||
		q.world.Tile(view.PointOf(e.Place)).Players == 1 && (p == nil || q.now.turn-p.gained.turn > q.slack())
}

// quirk explains a ko that the rules do not.
func quirk(cmd wire.Command, line string) (cause, why string) {
	switch {
	case strings.HasSuffix(line, "\r") && cmd.Verb != wire.Broadcast:
		return carriageReturn, `the line ends in \r, which this server keeps; end lines with \n alone`
	case cmd.Verb == wire.Broadcast && strings.ContainsAny(strings.TrimPrefix(line, "Broadcast "), " \t\""):
		return broadcastText, "this server, like the reference, takes only one word or one quoted string"
	}
	return unknown, "by the rules it should have worked, so the server may be at fault"
}

// flaw says what is wrong with a line, and what was probably meant.
func flaw(cmd wire.Command, line string) string {
	why := view.Reason(cmd.Flaw).String()
	words := strings.Fields(line)
	switch {
	case cmd.Flaw == wire.EmptyLine:
		return why + "; look for a doubled newline"
	case cmd.Flaw == wire.UnknownWord && len(words) > 0:
		for verb := wire.Forward; verb < wire.Verbs; verb++ {
			if strings.EqualFold(words[0], verb.String()) {
				return fmt.Sprintf("%s; case matters: %s", why, verb)
			}
			if strings.HasPrefix(words[0], verb.String()) {
				return fmt.Sprintf("%s; a newline or a space may be missing after %s", why, verb)
			}
		}
	case cmd.Flaw == wire.UnknownObject && len(words) > 1:
		if r, known := wire.ParseResource(strings.ToLower(words[1])); known {
			return fmt.Sprintf("%s; case matters: %s", why, r)
		}
	}
	return why
}

// lostSinceLook returns a removal of that resource since the player's Look at the
// tile: another's if there is one, or else its own.
func (q *Inquiry) lostSinceLook(l *life, place game.Place, r wire.Resource) act {
	p := q.tile(place).piles[r]
	if p == nil || !p.lost.after(l.look.moment) || !q.sawTile(l, place) {
		return act{}
	}
	if loss := p.lostTo(l.id); loss.after(l.look.moment) {
		return loss
	}
	return p.lost
}

func (q *Inquiry) tellEmptyTile(s *story, l *life, place game.Place, r wire.Resource, loss act) {
	switch {
	case loss.happened() && loss.way == consumed && loss.by == l.id:
		s.add(l.look.moment, "%s looked at the tile", name(l.id))
		s.add(loss.moment, "its own ritual used %d %s", -loss.change, r)
	case loss.happened():
		s.add(l.look.moment, "%s looked at the tile", name(l.id))
		s.add(loss.moment, "%s", q.stoneAct(loss, r, true))
	case q.justPushed(l):
		s.add(l.arrived.moment, "%s%s, and it has not looked since", q.absence(l.arrived, l.id), at(l.from))
	case q.sawTile(l, place):
		if q.sawNone(l, place, r) {
			s.add(l.look.moment, "its last Look showed no %s there", r)
		}
	case place.Known:
		s.add(l.look.moment, "its last Look did not take in this tile")
	}
}

// sawNone reports whether it is certain that the player's last Look showed none of a
// resource on a tile. In a capture, the GUI's lines may be early, late or missing.
func (q *Inquiry) sawNone(l *life, place game.Place, r wire.Resource) bool {
	o, observed := q.world.(*observe.Observer)
	if !observed {
		return true
	}
	stock, _ := q.stock(place)
	p := q.tile(place).piles[r]
	return stock[r] == 0 && o.Dialect().Takes != observe.No && (p == nil || !p.lost.happened() || l.look.turn-p.lost.turn > q.slack())
}

func (q *Inquiry) dropped(e *game.Event) {
	reason, l := view.ReasonOf(*e), q.life(e.Player, e.Team)
	f := q.failure(commandDropped, e, 0)
	if reason < view.NotOnTile { // It stands for the line's flaw, which is not why it was dropped.
		reason = view.NoReason
	}
	f.Cause, f.Weight = causeOf(reason)
	q.report(f, func() inspect.Story {
		s := story{}
		why := reason.String()
		if reason == view.NoReason {
			why = "the server answered a later command instead"
		}
		s.Text = fmt.Sprintf("%s's %s will never be answered: %s", name(e.Player), quote(e.Text), why)
		if reason != view.QueueFull {
			return s.done()
		}
		if l.ritual != nil {
			s.add(l.ritual.began, "a ritual froze %s, and its queue with it", name(l.id))
		}
		if waiting := queue(q.world, l.id); waiting != "" {
			s.add(q.now, "waiting: %s", waiting)
		}
		return s.done()
	})
}

// queue lists a player's commands, with runs of one command folded.
func queue(w view.World, id game.Player) string {
	const longest = 24
	var parts []string
	last, run := "", 0
	for order := range w.Queue(id) {
		if run++; order.Line != last || len(parts) == 0 {
			last, run, parts = order.Line, 1, append(parts, "")
		}
		text := clip(last, longest)
		if order.Command.Flaw != wire.NoFlaw {
			text = quote(text)
		}
		if parts[len(parts)-1] = text; run > 1 {
			parts[len(parts)-1] = fmt.Sprintf("%s ×%d", text, run)
		}
	}
	return strings.Join(parts, ", ")
}

func (q *Inquiry) refusedJoin(e *game.Event) {
	f := q.failure(commandRefused, e, 0)
	f.Cause, f.Weight = causeOf(view.ReasonOf(*e))
	why := view.ReasonOf(*e).String()
	if strings.HasSuffix(e.Text, "\r") && q.capture {
		f.Cause, why = quirk(wire.Command{}, e.Text)
	}
	q.report(f, func() inspect.Story {
		return inspect.Story{Text: fmt.Sprintf("connection %d could not join as %s: %s", e.Args[0], quote(e.Text), why)}
	})
}

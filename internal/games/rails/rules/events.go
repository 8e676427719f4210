package rules

import (
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
)

// The kinds of event, each with its Args.
const (
	EventLogin          = "login"           // town, 1 if the player had the seat already
	EventLeave          = "leave"           //
	EventStart          = "start"           // players
	EventFinish         = "finish"          // tick; Text is the winner
	EventTick           = "tick"            // tick
	EventLate           = "late"            // 1 if absent; the timer ran out on this player
	EventMove           = "move"            // train, line, speed, Effect
	EventSwitch         = "switch"          // train, line, speed, point
	EventHalt           = "halt"            // train, point
	EventCrash          = "crash"           // train, other train, Collision, goods lost; Text tells it
	EventLoad           = "load"            // train, post, amount, wire.Kind
	EventUnload         = "unload"          // train, post, amount, wire.Kind
	EventSpill          = "spill"           // train, post, amount, wire.Kind
	EventTownLevel      = "town-level"      // level, post, price
	EventTrainLevel     = "train-level"     // train, level, price
	EventFamine         = "famine"          // post, population left, product that there was
	EventKilled         = "killed"          // post, population left, armor that there was, victims
	EventDecline        = "decline"         // post, population left, 0, loss; an observer cannot tell why
	EventRefugees       = "refugees"        // post, population now, power
	EventHijackers      = "hijackers"       // post, armor left, power
	EventParasites      = "parasites"       // post, product left, power
	EventMoveRefused    = "move-refused"    // train, wire.Action, wire.Result, Cause; Text says why
	EventUpgradeRefused = "upgrade-refused" // the same
	EventRefused        = "refused"         // the same, for any other action
)

// Emit reports an event that has no place. The seat is -1 for nobody.
func (r *Room) Emit(out *game.Output, kind string, seat int, mark game.Mark, args ...int) {
	r.emit(out, kind, seat, mark, game.Place{}, args...)
}

func (r *Room) emit(out *game.Output, kind string, seat int, mark game.Mark, place game.Place, args ...int) {
	if out.Mute {
		return
	}
	e := game.Event{Kind: kind, Player: game.Nobody, Other: game.Nobody, Place: place, Mark: mark}
	if r != nil {
		e.Room = r.Label
	}
	if r != nil && seat >= 0 {
		e.Player, e.Team = r.Seats[seat].Player, r.Seats[seat].Name
	}
	for i, arg := range args {
		e.Args[i] = int32(arg)
	}
	out.Emit(e)
}

func (r *Room) emitTrain(out *game.Output, kind string, t *Train, args ...int) {
	if !out.Mute {
		all := [4]int{t.ID}
		copy(all[1:], args)
		r.emit(out, kind, t.Seat, game.Routine, r.TrainPlace(t), all[:]...)
	}
}

// EmitRefusal reports a refused request. The room is nil before a login.
func (r *Room) EmitRefusal(out *game.Output, seat int, action wire.Action, refusal *Refusal) {
	if out.Mute {
		return
	}
	kind, mark, place := EventRefused, game.Routine, game.Place{}
	switch action {
	case wire.ActMove:
		kind, mark = EventMoveRefused, game.Notable
	case wire.ActUpgrade:
		kind, mark = EventUpgradeRefused, game.Notable
	default:
	}
	if r != nil && r.Train(refusal.Train) != nil {
		place = r.TrainPlace(r.Train(refusal.Train))
	}
	r.emit(out, kind, seat, mark, place, refusal.Train, int(action), int(refusal.Result), int(refusal.Cause))
	out.Events[len(out.Events)-1].Text = refusal.Text
}

// EmitFinish reports the end of the game.
func (r *Room) EmitFinish(out *game.Output) {
	if r.Emit(out, EventFinish, -1, game.Notable, r.Tick); !out.Mute {
		out.Events[len(out.Events)-1].Text = r.Winner()
	}
}

// PlaceOf returns a point's coordinates.
func (r *Room) PlaceOf(point int) game.Place {
	if r.Map == nil || r.Map.Point(point) == nil {
		return game.Place{}
	}
	p := r.Map.Point(point)
	return game.At(p.X, p.Y)
}

// TrainPlace returns a train's coordinates, rounded towards the start of its line.
func (r *Room) TrainPlace(t *Train) game.Place {
	if r.Map == nil || r.Map.Line(t.Line) == nil {
		return game.Place{}
	}
	l := r.Map.Line(t.Line)
	from, to := r.Map.Point(l.From), r.Map.Point(l.To)
	along := func(a, b int) int { return a + int(int64(b-a)*int64(t.Position)/int64(l.Length)) }
	return game.At(along(from.X, to.X), along(from.Y, to.Y))
}

// Describe tells an event in a few words.
func Describe(e game.Event) string {
	a, who := e.Args, e.Team
	switch e.Kind {
	case EventLogin:
		return fmt.Sprintf("%s %s %q with town %d", who, [...]string{"joined", "came back to"}[a[1]], e.Room, a[0])
	case EventLeave:
		return fmt.Sprintf("%s left %q", who, e.Room)
	case EventStart:
		return fmt.Sprintf("%q began", e.Room)
	case EventFinish:
		if e.Text == "" {
			return fmt.Sprintf("%q ended after tick %d, with no winner", e.Room, a[0])
		}
		return fmt.Sprintf("%q ended after tick %d; %s has the highest rating", e.Room, a[0], e.Text)
	case EventTick:
		return fmt.Sprintf("tick %d", a[0])
	case EventLate:
		return fmt.Sprintf("the timer ran out on %s, who %s", who, [...]string{"had not sent TURN", "is absent"}[a[0]])
	case EventMoveRefused, EventUpgradeRefused, EventRefused:
		text := fmt.Sprintf("%s refused with %s: %s", wire.Action(a[1]), wire.Result(a[2]), e.Text)
		if who == "" {
			return text
		}
		return who + "'s " + text
	case EventCrash:
		return e.Text
	case EventMove, EventSwitch, EventHalt, EventLoad, EventUnload, EventSpill, EventTrainLevel:
		return fmt.Sprintf("%s's train %d %s", who, a[0], describeTrain(e.Kind, a))
	}
	return who + "'s town " + describeTown(e.Kind, a)
}

func describeTrain(kind string, a [4]int32) string {
	goods := wire.Kind(a[3]).Goods()
	switch kind {
	case EventMove:
		return fmt.Sprintf("was ordered to line %d, speed %d%s", a[1], a[2], [...]string{
			Ordered: "", Stopped: ": it stands", RollsOn: ": it rolls on to the next point", Started: ": it sets off",
			Reversed: ": it turns back", KeepsOn: ": it keeps its course", Entered: ": it enters that line",
			Queued: ": it will switch at the point ahead",
		}[a[3]])
	case EventSwitch:
		return fmt.Sprintf("switched to line %d, speed %d, at point %d", a[1], a[2], a[3])
	case EventHalt:
		return fmt.Sprintf("halted at point %d", a[1])
	case EventLoad:
		return fmt.Sprintf("loaded %d %s at post %d", a[2], goods, a[1])
	case EventUnload:
		return fmt.Sprintf("delivered %d %s", a[2], goods)
	case EventSpill:
		return fmt.Sprintf("threw away %d %s that the town had no room for", a[2], goods)
	}
	return fmt.Sprintf("rose to level %d for %d armor", a[1], a[2])
}

func describeTown(kind string, a [4]int32) string {
	switch kind {
	case EventTownLevel:
		return fmt.Sprintf("rose to level %d for %d armor", a[0], a[2])
	case EventFamine:
		return fmt.Sprintf("starved: %d product for a population of %d, now %d", a[2], a[1]+1, a[1])
	case EventKilled:
		return fmt.Sprintf("had only %d armor: hijackers killed %d, population now %d", a[2], a[3], a[1])
	case EventDecline:
		return fmt.Sprintf("lost %d of its population, now %d", a[3], a[1])
	case EventRefugees:
		return fmt.Sprintf("was sent refugees: %d, population now %d", a[2], a[1])
	case EventHijackers:
		return fmt.Sprintf("met hijackers of power %d, armor now %d", a[2], a[1])
	case EventParasites:
		return fmt.Sprintf("met parasites of power %d, product now %d", a[2], a[1])
	}
	return kind
}

package rules

import (
	"fmt"
	"math"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/engine"
)

// The kinds of event. Args[0] of a player's event holds all 32 bits of their number.
const (
	EventJoin    = "join"
	EventLeave   = "leave"
	EventStart   = "start"
	EventMove    = "move"
	EventGolden  = "golden" // Args[1] is the victim.
	EventPass    = "pass"
	EventRefused = "refused" // Args[1] is the field's owner; see Cause.
	EventBadLine = "bad-line"
	EventEnd     = "end" // Args[0] is the winner's fields.
)

// outOfTurn is the one verdict that the engine does not know.
const outOfTurn = engine.VictimLimit + 1

// The causes of a refusal that have more to tell than the event's text.
const (
	CauseOccupied    = "field-taken"
	CauseSpent       = "golden-spent"
	CauseMoverLimit  = "mover-area-limit"
	CauseVictimLimit = "victim-area-limit"
)

var causes = [...]string{
	engine.Legal: "unknown", engine.NoSuchPlayer: "no-such-player", engine.OffBoard: "off-board",
	engine.Occupied: CauseOccupied, engine.GoldenSpent: CauseSpent, engine.EmptyField: "field-empty",
	engine.OwnField: "own-field", engine.MoverLimit: CauseMoverLimit, engine.VictimLimit: CauseVictimLimit,
	outOfTurn: "out-of-turn",
}

// Cause names the reason for a refused event.
func Cause(e game.Event) string {
	if verdict := int(e.Args[2]); verdict > 0 && verdict < len(causes) {
		return causes[verdict]
	}
	return causes[engine.Legal]
}

// number returns a player as the toolkit counts them, which is up to 2^31-1.
func number(p engine.Player) game.Player {
	if p == 0 || p > math.MaxInt32 {
		return game.Nobody
	}
	return game.Player(p)
}

func (w *World) event(kind string, p engine.Player) game.Event {
	e := game.Event{Kind: kind, Player: number(p), Other: game.Nobody, Args: [4]int32{int32(p)}}
	if !w.settings.Batch {
		e.Team = w.name(p)
	}
	return e
}

// An attempt is what a player tries to do.
type attempt struct {
	player       engine.Player
	x, y         uint32
	golden, pass bool
}

func (w *World) eventAt(kind string, a attempt, owner engine.Player) game.Event {
	e := w.event(kind, a.player)
	e.Other, e.Args[1] = number(owner), int32(owner)
	if !a.pass && w.board.Inside(a.x, a.y) {
		e.Place = game.At(int(a.x), int(a.y))
	}
	return e
}

// try makes a move if it is legal.
func (w *World) try(a attempt, out *game.Output) engine.Verdict {
	owner, kind, mark, move := w.board.Owner(a.x, a.y), EventMove, game.Routine, w.board.Move
	if a.golden {
		kind, mark, move = EventGolden, game.Notable, w.board.Golden
	}
	verdict := move(a.player, a.x, a.y)
	if verdict != engine.Legal {
		return verdict
	}
	w.moves++
	if w.hub.Watched() {
		w.hub.Touch(fieldsKey, FieldKey(a.x, a.y))
	}
	e := w.eventAt(kind, a, owner)
	e.Mark = mark
	w.hub.Announce(out, e)
	return verdict
}

func (w *World) refusal(a attempt, verdict engine.Verdict) game.Event {
	owner, what := w.board.Owner(a.x, a.y), fmt.Sprintf("move at (%d,%d)", a.x, a.y)
	if a.pass {
		owner, what = 0, "pass"
	} else if a.golden {
		what = "golden " + what
	}
	e := w.eventAt(EventRefused, a, owner)
	e.Mark, e.Args[2] = game.Setback, int32(verdict)
	e.Text = fmt.Sprintf("#%d's %s was refused: %s", a.player, what, w.reason(a, verdict))
	return e
}

func (w *World) reason(a attempt, verdict engine.Verdict) string {
	spec, owner := w.board.Spec(), w.board.Owner(a.x, a.y)
	switch {
	case verdict == engine.NoSuchPlayer:
		return fmt.Sprintf("the players are 1 to %d", spec.Players)
	case verdict == engine.OffBoard:
		return fmt.Sprintf("the board ends at (%d,%d)", spec.Width-1, spec.Height-1)
	case verdict == engine.Occupied:
		return fmt.Sprintf("#%d holds the field", owner)
	case verdict == engine.GoldenSpent:
		return "the golden move is used up"
	case verdict == engine.EmptyField:
		return "the field is empty"
	case verdict == engine.OwnField:
		return "the field is the player's own"
	case verdict == engine.MoverLimit:
		return fmt.Sprintf("#%d is at the limit of %s, and the field touches none of theirs", a.player, count(int64(spec.Areas), "area"))
	case verdict == engine.VictimLimit:
		pieces := int64(w.board.Split(a.x, a.y))
		return fmt.Sprintf("#%d's area would split in %d, giving #%[1]d %[3]d areas where the limit is %d", owner, pieces, w.board.Areas(owner)-1+pieces, spec.Areas)
	case w.phase == lobby:
		return "the game has not started"
	case w.phase == over:
		return "the game is over"
	}
	return fmt.Sprintf("it is #%d's turn", w.current)
}

func count(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Describe tells an event in a few words.
func Describe(e game.Event) string {
	who := fmt.Sprint("#", uint32(e.Args[0]))
	switch e.Kind {
	case EventJoin:
		return who + " joined as " + e.Team
	case EventLeave:
		return who + " left"
	case EventMove:
		return fmt.Sprintf("%s took (%d,%d)", who, e.Place.X, e.Place.Y)
	case EventGolden:
		return fmt.Sprintf("%s took (%d,%d) from #%d by a golden move", who, e.Place.X, e.Place.Y, uint32(e.Args[1]))
	case EventPass:
		return who + " passed"
	}
	return e.Text
}

package rules

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/spectate"
)

// A refusal is why an order changed nothing.
type refusal struct{ cause, words string }

func refuse(cause, format string, args ...any) *refusal {
	return &refusal{cause, fmt.Sprintf(format, args...)}
}

var usages = map[string]string{
	wire.Move:    "move ROW COL ROW COL SHIPS [TYPE]",
	wire.Auto:    "auto ROW COL",
	wire.Build:   "build ROW COL SHIPS [TYPE]",
	wire.Produce: "produce ROW COL TYPE",
	wire.End:     "end [TURN]",
}

func misuse(l wire.Line) *refusal { return refuse("malformed", "the order is %s", usages[l[0]]) }

// obey handles a player's line. The answer to every command except view and quit ends with
// one ok or refused line.
func (s step) obey(p *player, l wire.Line) {
	var done string
	var no *refusal
	switch word := l.Word(0); word {
	case "":
		return
	case spectate.Request:
		if _, streamed := s.hub.Viewer(p.conn); !streamed {
			s.hub.Join(p.conn, p.id)
		}
		return
	case wire.Quit:
		s.out.Close(p.conn)
		s.leave(p.conn)
		return
	case wire.Dumb:
		p.dumb, done = true, "defeats teach you nothing"
	case wire.Symbol:
		done, no = s.pickSymbol(p, l.Rest(1))
	case wire.Look, wire.Cheat:
		done, no = s.look(p, word == wire.Cheat)
	default:
		done, no = s.order(p, l)
	}
	if no == nil {
		s.say(p.conn, "%s %s", wire.OK, done)
		return
	}
	s.say(p.conn, "%s %s %s", wire.Refused, no.cause, no.words)
	s.announceRefusal(p, l, no)
}

func (s step) announceRefusal(p *player, l wire.Line, no *refusal) {
	e := p.event(EventRefused, wire.Nowhere, fmt.Sprintf("was refused %+.40q: %s (%s)", l.Rest(0), no.words, no.cause))
	e.Mark, e.Place = game.Setback, place(l.At(1))
	s.hub.AnnounceTo(s.out, e, p.id)
}

func (s step) order(p *player, l wire.Line) (string, *refusal) {
	switch {
	case usages[l[0]] == "":
		return "", refuse("unknown-command", "the commands are move, auto, build, produce, end, look, symbol, view and quit")
	case s.phase == lobby:
		return "", refuse("not-started", "the game has not started")
	case s.phase == over:
		return "", refuse("game-over", "the game is over")
	case p.out:
		return "", refuse("eliminated", "you are out of the game")
	case p.ended:
		return "", refuse("turn-ended", "you have ended this turn")
	case l[0] == wire.Move:
		return s.move(p, l)
	case l[0] == wire.End:
		return s.end(p, l)
	}
	return s.manage(p, l)
}

func (s step) end(p *player, l wire.Line) (string, *refusal) {
	if len(l) > 2 || !l.Numbers(1, len(l)) {
		return "", misuse(l)
	}
	if len(l) == 2 && l.Int(1) != s.turn {
		return "", refuse("wrong-turn", "this is turn %d", s.turn)
	}
	p.ended = true
	s.hub.Announce(s.out, p.event(EventEnded, wire.Nowhere, "ended the turn"))
	return fmt.Sprintf("turn %d is ended", s.turn), nil
}

// kind reads an order's ship type. An order names one only in a game with ship types.
func (w *World) kind(word string) (wire.Kind, *refusal) {
	kind, ok := wire.ParseKind(cmp.Or(word, wire.Plain.String()))
	switch {
	case ok && (kind != wire.Plain) == w.settings.ShipTypes:
		return kind, nil
	case w.settings.ShipTypes:
		return kind, refuse("bad-type", "name a type: scout, settler, raider or guard")
	}
	return kind, refuse("bad-type", "ships have no types in this game")
}

func checkCoordinates(l wire.Line, count int) *refusal {
	var numbers []int
	for i := range count {
		numbers = append(numbers, l.Int(1+i))
	}
	if slices.Min(numbers) < 0 {
		return refuse("negative-coordinate", "a coordinate is negative")
	}
	if slices.Max(numbers) >= wire.Size {
		return refuse("coordinate-too-large", "a coordinate is above %d", wire.Size-1)
	}
	return nil
}

// move sends ships, which leave at once.
func (s step) move(p *player, l wire.Line) (string, *refusal) {
	if len(l) > 7 || !l.Numbers(1, 6) {
		return "", misuse(l)
	}
	if no := checkCoordinates(l, 4); no != nil {
		return "", no
	}
	from, to, n := l.At(1), l.At(3), l.Int(5)
	source := &s.sectors[from]
	kind, no := s.kind(l.Word(6))
	switch {
	case n < 1:
		return "", refuse("no-ships", "at least 1 ship must be sent")
	case from == to:
		return "", refuse("same-sector", "the source and the target are the same")
	case source.holder != p.id:
		return "", refuse(CauseNoFleet, "you have no fleet at %v", from)
	case no != nil:
		return "", no
	case source.ships[kind] < n:
		return "", refuse(CauseSmallFleet, "the fleet at %v has only %s", from, kind.Count(source.ships[kind]))
	}
	return s.launch(p, from, to, kind, n), nil
}

// launch carries out a legal move, and returns it in words.
func (s step) launch(p *player, from, to wire.Sector, kind wire.Kind, n int) string {
	source := &s.sectors[from]
	if source.ships[kind] = max(source.ships[kind]-n, 0); source.ships.Total() == 0 {
		source.holder = 0
	}
	p.sent[to][kind] += n
	done := fmt.Sprintf("sent %s from %v to %v", kind.Count(n), from, to)
	e := p.event(EventOrder, to, done)
	e.Args = [4]int32{int32(from), int32(n), int32(kind)}
	s.hub.AnnounceTo(s.out, e, p.id)
	return done
}

// manage carries out an auto, build or produce order.
func (s step) manage(p *player, l wire.Line) (done string, no *refusal) {
	switch verb := l[0]; {
	case verb == wire.Produce && !s.settings.ShipTypes:
		return "", refuse("option-off", "ships have no types in this game")
	case verb != wire.Produce && !s.settings.ManualBuild:
		return "", refuse("option-off", "building is always automatic in this game")
	case !l.Numbers(1, 3), verb == wire.Auto && len(l) != 3, verb == wire.Produce && len(l) != 4,
		verb == wire.Build && (len(l) > 5 || !l.Numbers(3, 4)):
		return "", misuse(l)
	}
	if no = checkCoordinates(l, 2); no != nil {
		return "", no
	}
	at := l.At(1)
	switch planet := &s.sectors[at]; {
	case planet.owner != p.id:
		no = refuse("no-planet", "you have no planet at %v", at)
	case l[0] == wire.Build:
		done, no = s.commission(p, at, l.Int(3), l.Word(4))
	case l[0] == wire.Auto:
		planet.Manual = !planet.Manual
		done = fmt.Sprintf("switched automatic building at %v %s", at, map[bool]string{false: "on", true: "off"}[planet.Manual])
	default:
		var kind wire.Kind
		if kind, no = s.kind(l[3]); no == nil {
			planet.Builds, done = kind, fmt.Sprintf("set %v to build %ss", at, kind)
		}
	}
	if no == nil {
		s.hub.AnnounceTo(s.out, p.event(EventPlan, at, done), p.id)
	}
	return done, no
}

// commission orders ships, which are paid for at once.
func (s step) commission(p *player, at wire.Sector, n int, typeName string) (string, *refusal) {
	planet := &s.sectors[at]
	kind, no := s.kind(typeName)
	switch price, purse := planet.Price(kind), s.purse(p, planet); {
	case n < 1:
		return "", refuse("no-ships", "at least 1 ship must be ordered")
	case no != nil:
		return "", no
	case n > *purse/price:
		return "", refuse("too-poor", "%s would cost %d, and there is only %d", kind.Count(n), int64(n)*int64(price), *purse)
	case s.settings.Economy && n > planet.Ore:
		return "", refuse("no-ore", "%s would take %d ore, and %v has only %d", kind.Count(n), n, at, planet.Ore)
	}
	for range n {
		s.pay(p, planet, kind)
	}
	planet.Queued[kind] += n
	return fmt.Sprintf("ordered %s at %v", kind.Count(n), at), nil
}

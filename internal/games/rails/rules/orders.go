package rules

import (
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
)

// A Cause is why a request was refused.
type Cause int32

// The causes.
const (
	Unexplained Cause = iota // Somebody else's server refused, and the traffic does not tell why.
	Malformed
	NotLoggedIn
	NotRunning
	UnknownTrain
	UnknownLine
	UnknownPost
	UnknownLayer
	NotYours
	CoolingDown
	BadSpeed
	MidLine
	NotConnected
	WrongWay
	NotATown
	TopLevel
	TooLittleArmor
	NotAtHome
	LoginRefused
	TimedOut
)

func (c Cause) String() string {
	return [...]string{
		"unknown", "malformed", "not-logged-in", "not-running", "unknown-train", "unknown-line", "unknown-post",
		"unknown-layer", "not-yours", "cooldown", "bad-speed", "mid-line", "not-connected", "wrong-way", "not-a-town",
		"max-level", "too-little-armor", "not-at-home", "login-refused", "timeout",
	}[c]
}

// A Refusal is why a request failed. Its text goes on the wire, so a change to
// any of these texts is a new revision of the rules.
type Refusal struct {
	Result wire.Result
	Cause  Cause
	Train  int // The train that it is about, or 0.
	Text   string
}

func refuse(result wire.Result, cause Cause, train int, format string, args ...any) *Refusal {
	return &Refusal{result, cause, train, fmt.Sprintf(format, args...)}
}

// An Effect is what an accepted MOVE did.
type Effect int32

// The effects.
const (
	Ordered  Effect = iota // Not known: the observer cannot place the train.
	Stopped                // It stands.
	RollsOn                // It will halt at the next point.
	Started                // It moves on its own line.
	Reversed               // It turned back.
	KeepsOn                // It was moving, and nothing changed.
	Entered                // It is on another line.
	Queued                 // It will switch at the point ahead.
)

// Move carries out a MOVE, or changes nothing and says why not.
func (r *Room) Move(seat int, m wire.Move, out *game.Output) *Refusal {
	t, line := r.Train(m.Train), r.Map.Line(m.Line)
	switch {
	case t == nil:
		return refuse(wire.NotFound, UnknownTrain, m.Train, "there is no train %d", m.Train)
	case line == nil:
		return refuse(wire.NotFound, UnknownLine, t.ID, "there is no line %d", m.Line)
	case t.Seat != seat:
		return refuse(wire.Denied, NotYours, t.ID, "train %d belongs to %s", t.ID, r.Seats[t.Seat].Name)
	case t.Cooldown > 0:
		return refuse(wire.BadCommand, CoolingDown, t.ID, "train %d crashed, and its cooldown is still %d", t.ID, t.Cooldown)
	case m.Speed < -1 || m.Speed > 1:
		return refuse(wire.BadCommand, BadSpeed, t.ID, "the speed must be -1, 0 or 1, not %d", m.Speed)
	}
	effect, refusal := r.steer(t, line, m.Speed)
	if refusal != nil {
		return refusal
	}
	if t.NextLine, t.NextSpeed = 0, 0; effect == Queued {
		t.NextLine, t.NextSpeed = line.ID, m.Speed
	}
	r.emitTrain(out, EventMove, t, m.Line, m.Speed, int(effect))
	return nil
}

// steer implements the rules from move-stop to move-queue.
func (r *Room) steer(t *Train, line *wire.Line, speed int) (Effect, *Refusal) {
	own := r.Map.Line(t.Line)
	switch {
	case speed == 0 && t.Speed != 0 && r.RollOn:
		return RollsOn, nil
	case speed == 0:
		t.Speed = 0
		return Stopped, nil
	case line == own && t.Speed == 0:
		t.Speed = speed
		return Started, nil
	case line == own && (speed == t.Speed || r.Dialect == wire.Classic):
		return KeepsOn, nil
	case line == own:
		t.Speed = speed
		return Reversed, nil
	case t.Speed != 0:
		return Queued, checkSwitch(t, own, line, speed)
	}
	point := own.PointAt(t.Position)
	if point == 0 {
		return 0, refuse(wire.BadCommand, MidLine, t.ID,
			"train %d stands at position %d of line %d, and can change lines only at a point", t.ID, t.Position, own.ID)
	}
	position, touches := line.PositionOf(point)
	if !touches {
		return 0, refuse(wire.NoPath, NotConnected, t.ID,
			"train %d is at point %d, but line %d joins points %d and %d", t.ID, point, line.ID, line.From, line.To)
	}
	t.Line, t.Position, t.Speed = line.ID, position, speed
	return Entered, nil
}

func checkSwitch(t *Train, own, line *wire.Line, speed int) *Refusal {
	ahead, entry := own.To, line.From
	if t.Speed < 0 {
		ahead = own.From
	}
	if speed < 0 {
		entry = line.To
	}
	switch _, touches := line.PositionOf(ahead); {
	case ahead == entry:
		return nil
	case touches:
		return refuse(wire.NoPath, WrongWay, t.ID,
			"train %d is heading for point %d, and line %d leaves it with speed %d, not %d", t.ID, ahead, line.ID, -speed, speed)
	}
	return refuse(wire.NoPath, NotConnected, t.ID,
		"train %d is heading for point %d, but line %d joins points %d and %d", t.ID, ahead, line.ID, line.From, line.To)
}

// Upgrade carries out an UPGRADE, or changes nothing and says why not.
func (r *Room) Upgrade(seat int, u wire.Upgrade, out *game.Output) *Refusal {
	if refusal := r.checkOwner(seat, u); refusal != nil {
		return refusal
	}
	if refusal := r.checkMeans(seat, u); refusal != nil {
		return refusal
	}
	town := r.Home(seat)
	for range u.Posts {
		price := wire.TownPrice(town.Level)
		town.Armor -= price
		r.Dialect.FitTown(&town.Post, town.Level+1)
		r.emit(out, EventTownLevel, seat, game.Milestone, r.PlaceOf(town.Point), town.Level, town.ID, price)
	}
	for _, id := range u.Trains {
		t := r.Train(id)
		price := wire.TrainPrice(t.Level)
		town.Armor -= price
		r.Dialect.FitTrain(&t.Train, t.Level+1)
		r.emitTrain(out, EventTrainLevel, t, t.Level, price)
	}
	return nil
}

func (r *Room) checkOwner(seat int, u wire.Upgrade) *Refusal {
	for _, id := range u.Posts {
		switch p := r.Post(id); {
		case p == nil:
			return refuse(wire.NotFound, UnknownPost, 0, "there is no post %d", id)
		case p.Kind != wire.Town:
			return refuse(wire.BadCommand, NotATown, 0, "post %d is a %s, and only towns have levels", id, p.Kind)
		case id != r.Seats[seat].Town:
			return refuse(wire.Denied, NotYours, 0, "your town is post %d, not %d", r.Seats[seat].Town, id)
		}
	}
	for _, id := range u.Trains {
		switch t := r.Train(id); {
		case t == nil:
			return refuse(wire.NotFound, UnknownTrain, id, "there is no train %d", id)
		case t.Seat != seat:
			return refuse(wire.Denied, NotYours, id, "train %d belongs to %s", id, r.Seats[t.Seat].Name)
		}
	}
	return nil
}

// checkMeans counts an id that is listed twice as two levels (upgrade-twice).
func (r *Room) checkMeans(seat int, u wire.Upgrade) *Refusal {
	town, price := r.Home(seat), 0
	for earlier := range u.Posts {
		if town.Level+earlier >= wire.MaxLevel {
			return refuse(wire.BadCommand, TopLevel, 0, "the town cannot rise above level %d", wire.MaxLevel)
		}
		price += wire.TownPrice(town.Level + earlier)
	}
	for i, id := range u.Trains {
		level := r.Train(id).Level
		for earlier := range slices.Values(u.Trains[:i]) {
			if earlier == id {
				level++
			}
		}
		if level >= wire.MaxLevel {
			return refuse(wire.BadCommand, TopLevel, id, "train %d cannot rise above level %d", id, wire.MaxLevel)
		}
		price += wire.TrainPrice(level)
	}
	if price > 0 && town.Armor < price {
		return refuse(wire.BadCommand, TooLittleArmor, 0, "the price is %d armor, and the town has %d", price, town.Armor)
	}
	for _, id := range u.Trains {
		if t := r.Train(id); r.PointOf(t) != town.Point {
			return refuse(wire.BadCommand, NotAtHome, id, "train %d is %s, not at home at point %d", id, r.Where(t), town.Point)
		}
	}
	return nil
}

// Where tells a train's place: "at point 7".
func (r *Room) Where(t *Train) string {
	if point := r.PointOf(t); point != 0 {
		return fmt.Sprintf("at point %d", point)
	}
	return fmt.Sprintf("at position %d of line %d", t.Position, t.Line)
}

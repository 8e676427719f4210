// Package diagnose says why a Zappy team did not win.
//
// It reads a journal or a capture once, and keeps three models up to date:
//
//   - for each team, the first thing that it lacks at each moment (lack.go, team.go);
//   - for each player, its life as a few periods and loops (conduct.go);
//   - for each connection, the last lines that mattered (talk.go).
//
// The verdict and its clues are read from these at the end. Habits are a thin layer on
// top. Every list has a bound, so memory does not grow with the length of a game.
package diagnose

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/observe"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/replay"
)

// maxTeams is the most teams that are diagnosed.
const maxTeams = 64

// A moment places something in the recording. The zero value is never.
type moment struct {
	time  int64
	order int64 // Its step, plus 1.
}

func (m moment) step() int64             { return max(0, m.order-1) }
func (m moment) happened() bool          { return m.order != 0 }
func (m moment) after(other moment) bool { return m.order > other.order }

// A Study follows one recording. It implements [inspect.Study].
type Study struct {
	rec     *replay.Recording
	timed   bool
	machine game.Machine
	world   view.World
	now     moment

	teams   []*team
	players map[game.Player]*player // The living.
	latest  *player                 // The one looked up last.
	talks   talks
	ground  ground
	calls   calls
	rituals map[int32]*ritual
	exodus  exodus
	sped    moment  // The latest change of speed.
	strays  []stray // Connections that tried to join and did not.
	checks  int64   // How many times a team's lack was worked out.

	over, damaged bool
	french        bool // The server greeted in French.
	noSibur       bool
	winner        string
}

// New begins a study.
func New(rec *replay.Recording) *Study {
	return &Study{
		rec: rec, timed: !rec.Header().Untimed, players: map[game.Player]*player{},
		talks: talks{open: map[game.Conn]*talk{}}, rituals: map[int32]*ritual{},
	}
}

// See implements [inspect.Study].
func (s *Study) See(c *replay.Cursor) {
	if s.over {
		return
	}
	step := c.Step()
	if m := c.Machine(); m != s.machine {
		s.machine, s.world = m, m.(view.World)
	}
	// A team's lack is worked out once for each time unit, after all that happened in it.
	time := int64(s.world.Now() / wire.Unit)
	if time != s.now.time || !s.timed {
		s.assess()
	}
	s.now = moment{time, step.Number + 1}
	if step.Lost {
		s.resume()
	}
	if step.Input.Kind != game.Timer {
		s.input(step.Input)
	}
	events := step.Output.Events
	for i := range events {
		s.event(&events[i], step.Input.Conn, events[i+1:])
	}
	for send := range step.Output.Sends() {
		s.output(send)
	}
	for i := range step.Notes {
		s.printed(&step.Notes[i])
	}
}

func (s *Study) assess() {
	for _, t := range s.teams {
		if t.changed.happened() {
			t.enter(s.lackOf(t), t.changed)
			t.changed = moment{}
		}
		if s.now.time-t.callsChecked >= callCheck {
			t.checkCalls(s.now)
		}
	}
}

// resume takes the state of the world after a damaged part of the file.
func (s *Study) resume() {
	s.damaged, s.ground = true, ground{}
	clear(s.rituals)
	for _, t := range s.teams {
		for i := len(t.living) - 1; i >= 0; i-- {
			p := t.living[i]
			if _, alive := s.world.Player(p.id); !alive {
				s.died(p, view.NoReason)
			}
		}
	}
	for seen := range s.world.Players() {
		if p := s.player(seen.ID); p != nil {
			s.refresh(p)
			p.talk.queue, p.frozen = nil, seen.Frozen
		}
	}
}

func (s *Study) event(e *game.Event, conn game.Conn, later []game.Event) {
	switch e.Kind {
	case view.CommandStarted:
	case view.CommandReceived:
		idle := len(later) > 0 && later[0].Kind == view.CommandStarted
		s.sent(s.talkOn(conn), e, idle)
	case view.Refill, view.TileSet, view.Consume:
		s.stockChanged(e)
	case view.RitualStart:
		s.ritualBegan(e)
	case view.RitualEnd, view.RitualFailed:
		s.ritualEnded(e)
	case view.Pushed:
		s.pushed(e)
	case view.EggLaid, view.EggDestroyed:
		s.eggsChanged(e)
	case view.JoinRefused:
		s.strayed(e.Text, view.ReasonOf(*e))
	case view.Speed:
		s.sped = s.now
	case view.Win:
		s.over, s.winner = true, e.Team
	default:
		if p := s.player(e.Player); p != nil {
			s.playerEvent(p, e)
		}
	}
}

func (s *Study) playerEvent(p *player, e *game.Event) {
	switch e.Kind {
	case view.Move:
		s.place(p, e.Place)
		p.did(s.now, action{verb: wire.Forward})
	case view.Turn:
		verb := wire.Right
		if wire.Facing(e.Args[1]).Left() == wire.Facing(e.Args[0]) || e.Args[0] == 0 && p.talk.answer.to.verb == wire.Left {
			verb = wire.Left
		}
		p.did(s.now, action{verb: verb})
	case view.Look:
		s.looked(p, e)
	case view.Inventory:
		if p.did(s.now, action{verb: wire.Inventory}); !p.at.Known || p.stock[wire.Food] != e.Args[0] {
			s.refresh(p)
		}
	case view.Take, view.Set:
		s.handled(p, e)
	case view.Meal:
		p.stock[wire.Food] = e.Args[0]
	case view.Broadcast:
		s.calls.made(p, e.Text, s.now)
		p.did(s.now, action{verb: wire.Broadcast})
	case view.Slots:
		p.did(s.now, action{verb: wire.ConnectNbr})
	case view.Fork:
		if p.did(s.now, action{verb: wire.Fork}); !p.at.Known { // No GUI will announce the egg.
			s.countEggs(p.team, 1)
		}
	case view.Eject:
		p.did(s.now, action{verb: wire.Eject})
	case view.CommandRefused:
		s.refused(p, e)
	case view.CommandDropped:
		p.dropped(e, s.now)
	case view.RitualRefused:
		s.ritualRefused(p, e)
	case view.RitualMember:
		s.joinedRitual(p, e)
	case view.Level:
		s.rose(p, e)
	case view.Join:
		s.joined(p, game.Conn(e.Args[0]))
	case view.Teleport, view.InventorySet, observe.Sighted:
		s.refresh(p)
	case view.Starved, view.Death:
		s.died(p, view.ReasonOf(*e))
	}
}

// dialect returns what a capture shows. A journal shows everything.
func (s *Study) dialect() observe.Dialect {
	if o, ok := s.world.(*observe.Observer); ok {
		return o.Dialect()
	}
	return observe.Dialect{Timed: true, GUI: true, Players: true}
}

func (s *Study) recipe(level int) wire.Recipe {
	recipe, _ := wire.RecipeFrom(level, s.noSibur)
	return recipe
}

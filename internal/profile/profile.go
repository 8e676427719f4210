// Package profile tells where the players' game time went: by command, and by function if a
// probe recorded which line sent each command.
//
// Each turn of a player's life is counted once. It belongs to the command whose reply came next,
// if that command had been sent by then. Otherwise the player was idle.
package profile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// A CommandNamer is a game that can sort its commands for a profile. Without it, a command is
// named by its first word.
type CommandNamer interface {
	// NameCommand returns the name under which a command is counted. Prepares is true for a
	// command that has no aim of its own, such as a step or a look around.
	NameCommand(msg []byte) (name string, prepares bool)
}

const (
	idle    = "(no command)"
	aimless = "(led to nothing)"
	other   = "(other)"

	maxSamples = 200_000
	maxPending = 256
)

// A Profile is the time of some players.
type Profile struct {
	Turn    string // What the game calls one turn.
	Samples []*Sample
	Players []*Player
	// Probed is set if any command has a source.
	Probed bool

	habits map[string][]string // By team.
}

// A Sample is the time that one player spent on one command, sent from one stack.
type Sample struct {
	Player *Player
	Stack  []probe.Frame // From the line that chose the command outwards.
	// Aim is the command itself or, for one that only prepares, the next that does not.
	Aim, Command string
	Cost
}

// A Cost is what some commands took.
type Cost struct {
	Time        int64 `json:"time"` // In turns.
	Commands    int64 `json:"commands"`
	ThinkMicros int64 `json:"think_us"`
	CPUMicros   int64 `json:"cpu_us"`
}

func (c *Cost) add(more Cost) {
	c.Time, c.Commands = c.Time+more.Time, c.Commands+more.Commands
	c.ThinkMicros, c.CPUMicros = c.ThinkMicros+more.ThinkMicros, c.CPUMicros+more.CPUMicros
}

// A Player is one player's totals.
type Player struct {
	Player game.Player `json:"player"`
	Team   string      `json:"team"`
	Cost
	Idle          int64 `json:"idle"` // Turns with no command under way.
	SlowestMicros int64 `json:"slowest_us"`
	Probed        bool  `json:"probed"` // Without a probe, thinking and processor time are not known.
}

// A Query says whose time to count.
type Query struct {
	Players  []game.Player
	Team     string
	From, To int64 // Steps, both included.
}

type sampleKey struct {
	player              *Player
	stack, aim, command string
}

type builder struct {
	Profile
	game  game.Game
	index map[sampleKey]*Sample
}

// A follower counts one connection's time.
type follower struct {
	*builder
	player       *Player
	talk         *report.Conversation
	counted      int64 // The turn up to which its time is counted.
	pending      []*sent
	answeredStep int64 // That of the latest command that got a reply.
	// aimless holds the commands that wait for the one that they prepare.
	aimless []*sent
	waiting []probe.Frame // Where its last command came from.
}

type sent struct {
	step, turn int64
	prepares   bool
	sample     Sample
}

// Build reads the recording.
func Build(ctx context.Context, rec *replay.Recording, q Query) (*Profile, error) {
	seats, err := report.Seats(ctx, rec, q.Players, q.Team)
	if err != nil {
		return nil, err
	} else if len(seats) == 0 && q.Team != "" {
		return nil, fmt.Errorf("the recording has no connection of a team named %q", safetext.Clip(q.Team, 60))
	} else if len(seats) == 0 {
		return nil, errors.New("the recording does not hold the players' own connections, so their commands are not known")
	}
	b := &builder{Profile: Profile{Turn: rec.Game().Info().Turn}, game: rec.Game(), index: map[sampleKey]*Sample{}}
	followers := b.follow(seats)
	c, turn := rec.Cursor(), int64(0)
	for c.At() < q.To && c.Next() && c.Err() == nil && ctx.Err() == nil {
		turn = c.Turn()
		for line := range c.Lines() {
			if f := followers[line.Conn]; f != nil && line.Note == nil {
				f.see(c, line, c.At() >= q.From)
				if line.Kind == game.Disconnect || line.Kind == game.Hangup {
					f.finish(turn)
					delete(followers, line.Conn)
				}
			}
		}
		if c.At() < q.From {
			for _, f := range followers {
				if f.counted >= 0 {
					f.counted = turn
				}
			}
		}
		if c.Machine().Status().Over {
			break
		}
	}
	for _, seat := range seats {
		if f := followers[seat.Conn]; f != nil {
			f.finish(turn)
		}
	}
	b.Players = slices.DeleteFunc(b.Players, func(p *Player) bool { return p.Cost == Cost{} })
	slices.SortFunc(b.Players, func(a, b *Player) int { return cmp.Compare(a.Player, b.Player) })
	return &b.Profile, cmp.Or(c.Err(), ctx.Err(), b.findHabits(ctx, rec))
}

// findHabits asks the game what the teams did wrong. That tells whether the time was needed.
func (b *builder) findHabits(ctx context.Context, rec *replay.Recording) error {
	if _, ok := b.game.(inspect.Diagnoser); !ok {
		return nil
	}
	diagnosis, err := inspect.Diagnose(ctx, rec, nil)
	b.habits = map[string][]string{}
	for _, h := range diagnosis.Habits {
		text := fmt.Sprintf("Habit %s, from time %d: %s.", h.Kind, h.Time, h.Text)
		b.habits[h.Team] = append(b.habits[h.Team], safetext.Line(text))
	}
	return err
}

func (b *builder) follow(seats []report.Seat) map[game.Conn]*follower {
	followers, players := map[game.Conn]*follower{}, map[game.Player]*Player{}
	for _, seat := range seats {
		if players[seat.Player] == nil {
			players[seat.Player] = &Player{Player: seat.Player, Team: seat.Team}
			b.Players = append(b.Players, players[seat.Player])
		}
		followers[seat.Conn] = &follower{builder: b, player: players[seat.Player], talk: report.NewConversation(b.game, seat), counted: -1}
	}
	return followers
}

func (f *follower) see(c *replay.Cursor, line record.Line, inSpan bool) {
	answered := f.talk.AddLine(c, line)
	if c.At() <= f.talk.Joined {
		if c.At() == f.talk.Joined {
			f.counted = c.Turn()
		}
		return
	}
	if line.Kind == game.Message {
		f.add(c, line.Data, inSpan)
	}
	if answered != nil {
		if i := slices.IndexFunc(f.pending, func(s *sent) bool { return s.step == answered.Step }); i >= 0 {
			f.charge(f.pending[i], c.Turn())
			f.answeredStep = answered.Step
			f.settle(i) // It stays, since a command may get a second reply.
		}
	}
}

func (f *follower) add(c *replay.Cursor, msg []byte, inSpan bool) {
	s := &sent{step: c.At(), turn: c.Turn(), sample: Sample{Player: f.player}}
	if namer, ok := f.game.(CommandNamer); ok {
		s.sample.Command, s.prepares = namer.NameCommand(msg)
	} else {
		word, _, _ := strings.Cut(inspect.Quote(f.game, game.FromClient, msg), " ")
		s.sample.Command = cmp.Or(safetext.Clip(word, 24), other)
	}
	source := probe.Of(c.Step())
	if s.sample.Stack = source.Callers(); inSpan {
		s.sample.Commands = 1
	}
	if source != nil && inSpan {
		s.sample.ThinkMicros, s.sample.CPUMicros = max(source.ThinkMicros, 0), max(source.CPUMicros, 0)
		f.Probed, f.player.Probed, f.player.SlowestMicros = true, true, max(f.player.SlowestMicros, source.ThinkMicros)
	}
	f.pending = append(f.pending, s)
	f.settle(len(f.pending) - maxPending)
}

// charge gives a command the time up to now, except for the part before it was sent.
func (f *follower) charge(s *sent, now int64) {
	f.idleUntil(s.turn)
	s.sample.Time += max(now-f.counted, 0)
	f.counted, f.waiting = max(f.counted, now), s.sample.Stack
}

func (f *follower) idleUntil(turn int64) {
	if turn > f.counted && f.counted >= 0 {
		f.player.Idle += turn - f.counted
		f.count(Sample{Player: f.player, Stack: f.waiting, Aim: idle, Command: idle, Cost: Cost{Time: turn - f.counted}})
		f.counted = turn
	}
}

// settle counts the first n pending commands, which get no more time.
func (f *follower) settle(n int) {
	for ; n > 0; n-- {
		s := f.pending[0]
		f.pending, f.aimless = f.pending[1:], append(f.aimless, s)
		if !s.prepares {
			f.aimAt(s.sample.Command)
		}
	}
}

func (f *follower) aimAt(aim string) {
	for _, s := range f.aimless {
		s.sample.Aim = aim
		f.count(s.sample)
	}
	f.aimless = f.aimless[:0]
}

// finish counts the end of the player's life. A command that was never answered took that time.
func (f *follower) finish(turn int64) {
	if i := slices.IndexFunc(f.pending, func(s *sent) bool { return s.step > f.answeredStep }); i >= 0 {
		f.charge(f.pending[i], turn)
	}
	f.idleUntil(turn)
	f.settle(len(f.pending))
	f.aimAt(aimless)
}

func (b *builder) count(s Sample) {
	if s.Cost == (Cost{}) {
		return
	}
	s.Player.add(s.Cost)
	if len(b.Samples) >= maxSamples {
		s.Stack, s.Aim, s.Command = nil, other, other
	}
	var stack strings.Builder
	for _, frame := range s.Stack {
		stack.WriteString(string(frame) + "\n")
	}
	key := sampleKey{s.Player, stack.String(), s.Aim, s.Command}
	if known := b.index[key]; known != nil {
		known.add(s.Cost)
	} else {
		b.index[key], b.Samples = &s, append(b.Samples, &s)
	}
}

// Package server runs a game's machine, keeps its clock and journals it. It
// knows no game.
//
// [Play] runs a whole game between bots in this process, with no sockets and
// no waiting. An [Engine] does the same step by step, and [Engine.Serve] opens it to
// clients on sockets. [Tap] and [Capture] record somebody else's server.
//
// One goroutine owns an engine. While Run or Serve is under way, others reach
// it through [Engine.Do] and [Engine.Note] alone.
package server

import (
	"errors"
	"fmt"
	"iter"
	"runtime/debug"

	"example.com/rewind/game"
	"example.com/rewind/internal/rwd/frame"
	"example.com/rewind/record"
)

// Config describes one game.
type Config struct {
	Game     game.Game
	Settings game.Settings // As [game.Configure] makes them.
	Seed     uint64
	// Journal, if not nil, records the game; make it with [Config.Header].
	// Closing the engine closes it.
	Journal *record.Writer
	// Limit, if more than 0, is the turn at which the game is stopped.
	Limit int64
	// Watch, if not nil, sees each step once it is made, with its events. Its
	// arguments are valid only during the call, and it must not call Apply.
	Watch func(now game.Time, in game.Input, out *game.Output)
	// Chaos delays, merges and splits messages in ways that the seed fixes.
	Chaos bool
	// From, if not nil, is a game under way to go on with.
	From *Start
}

// Header returns the header for a journal of this game.
func (c Config) Header() record.Header {
	info := c.Game.Info()
	return record.Header{
		Game: info.Name, Revision: info.Revision, Settings: c.Settings,
		Seed: c.Seed, Resolution: info.Resolution,
	}
}

// A Start is a game under way. Its open connections send nothing until
// [Engine.Adopt], [Engine.Attach] or the script takes them over.
type Start struct {
	Machine  game.Machine
	Time     game.Time // That of the last step.
	NextDraw int64
	NextConn game.Conn // Above every connection that the machine has seen.
	// Script, if not nil, yields inputs to apply at their times, which must not
	// decrease. One that connects gets the next free number in place of its own.
	// Inputs of a connection that has since been adopted or attached are dropped.
	// To wait for the game's next step, it yields the time [game.Never].
	Script iter.Seq2[game.Time, game.Input]
}

// An End says why a game stopped.
type End string

// The ends.
const (
	Decided     End = "decided"     // The rules say that the game is over.
	OutOfTurns  End = "limit"       // It reached [Config.Limit].
	Deserted    End = "deserted"    // No player is left.
	Stalled     End = "stalled"     // No timer is due and no bot makes a move.
	Quit        End = "quit"        // The rules asked the server to stop.
	Interrupted End = "interrupted" // The context ended.
	Failed      End = "failed"      // The returned error says why.
)

// A Result sums up what an engine has run so far.
type Result struct {
	game.Status
	End      End
	Time     game.Time
	Steps    int64
	Commands int64 // Messages from clients.
}

// An Engine is one machine with its dice, its journal and its connections.
type Engine struct {
	cfg      Config
	machine  game.Machine
	wire     game.Wire
	redactor game.Redactor // Or nil.
	dice     dice
	out      game.Output

	now      game.Time
	stepped  game.Time   // The time of the last step.
	due      game.Time   // The machine's next timer.
	limit    game.Time   // When the turn of Config.Limit begins, or Never.
	status   game.Status // As of the last step.
	steps    int64
	commands int64
	work     int64 // Roughly the cost of all steps so far; see [frame.Cost].
	inRules  bool  // The machine has been called and has not returned.
	running  bool  // Run or Serve is under way.
	end      End
	closed   bool

	clients  clients
	inbox    inbox
	script   script
	chaos    *chaos // Or nil.
	mail     mailbox
	attached []*attachment // Waiting for Serve to take them.
	holds    int
}

// dice records each draw in the journal.
type dice struct {
	seeded  game.SeededDice
	journal *record.Writer
}

func (d *dice) Draw(purpose string, bound int) int {
	value := d.seeded.Draw(purpose, bound)
	if d.journal != nil {
		d.journal.Draw(purpose, bound, value)
	}
	return value
}

// New returns an engine that has made no step. The caller must close it. If New
// fails, it closes the journal.
func New(cfg Config) (*Engine, error) {
	e := &Engine{cfg: cfg, dice: dice{game.SeededDice{Seed: cfg.Seed}, cfg.Journal}}
	if err := e.build(); err != nil {
		if cfg.Journal != nil {
			_ = cfg.Journal.Close(nil, err.Error()) // The first error matters more.
		}
		return nil, err
	}
	e.redactor, _ = e.wire.(game.Redactor)
	e.out.Mute = cfg.Watch == nil
	e.due, e.status = e.machine.Due(), e.machine.Status()
	e.inbox.allowance, e.limit = fullAllowance, game.Never
	if length := cfg.Game.Info().Resolution; cfg.Limit > 0 && length > 0 && game.Time(cfg.Limit) < game.Never/length {
		e.limit = game.Time(cfg.Limit) * length
	}
	if cfg.Chaos {
		e.chaos = newChaos(cfg.Seed)
	}
	return e, nil
}

func (e *Engine) build() (err error) {
	cfg := e.cfg
	if cfg.Game == nil {
		return errors.New("the configuration names no game")
	}
	if e.wire, err = cfg.Game.Wire(cfg.Settings); err != nil {
		return err
	}
	e.script.time = game.Never
	if cfg.From == nil {
		e.machine, err = cfg.Game.New(cfg.Settings, cfg.Game.Info().Revision)
		return err
	}
	if cfg.From.Machine == nil {
		return errors.New("the game to go on with has no machine")
	}
	e.machine, e.now = cfg.From.Machine, cfg.From.Time
	e.dice.seeded.Next, e.clients.last = cfg.From.NextDraw, max(cfg.From.NextConn-1, 0)
	e.script.begin(cfg.From.Script)
	return nil
}

// Machine returns the machine, which the caller may read but must not step.
func (e *Engine) Machine() game.Machine { return e.machine }

// Now returns the machine time.
func (e *Engine) Now() game.Time { return e.now }

// Apply runs all that is due up to now, then applies one input; a Timer input
// only lets the time pass. A time in the past means the present.
func (e *Engine) Apply(now game.Time, in game.Input) (err error) {
	if e.closed {
		return errClosed
	}
	if !e.running { // Else a panic is for Run or Serve to report.
		defer e.recoverPanic(&err)
	}
	for e.tick(now) {
	}
	e.now = max(e.now, now)
	if in.Kind == game.Timer {
		return nil
	}
	e.clients.last = max(e.clients.last, in.Conn)
	if c := e.clients.find(in.Conn); c != nil && in.Kind == game.Disconnect {
		e.drop(c)
	}
	e.step(e.redact(in))
	return nil
}

var errClosed = errors.New("the engine is closed")

func (e *Engine) redact(in game.Input) game.Input {
	if e.redactor != nil && (in.Kind == game.Message || in.Kind == game.Partial) {
		in.Data = e.redactor.Redact(in.Data)
	}
	return in
}

// tick does the next thing that is due by until, and reports whether there
// was one. With Never, there is no limit on time, unless the game is paused.
func (e *Engine) tick(until game.Time) bool {
	if e.due <= e.now {
		e.step(game.Input{})
		return true
	}
	if e.inbox.allowance > 0 && !e.inbox.empty() && !e.inbox.shut {
		e.readInbox()
		return true
	}
	next := e.next()
	if reach := min(next, until); e.running && next > e.limit && reach >= e.limit && reach != game.Never &&
		e.status.Rate > 0 && e.status.Turn < e.cfg.Limit {
		e.now, e.status.Turn = max(e.now, e.limit), e.cfg.Limit // No timer falls on the limit itself.
		return true
	}
	if next > max(until, e.now) || next == game.Never || until == game.Never && next > e.now && e.status.Rate == 0 {
		return false
	}
	e.now = max(e.now, next)
	e.inbox.refillAllowance(len(e.clients.live))
	switch {
	case e.due <= e.now:
		e.step(game.Input{})
	case e.script.time <= e.now:
		e.followScript()
	default:
		e.releaseDelayed()
	}
	return true
}

// next returns when the next timer, scripted input or delayed message is due.
func (e *Engine) next() game.Time {
	next := min(e.due, e.script.time)
	if e.chaos != nil {
		next = min(next, e.chaos.next())
	}
	return next
}

// step is the only function that calls the machine's Step.
func (e *Engine) step(in game.Input) {
	journal, turn := e.cfg.Journal, e.status.Turn
	e.out.Reset()
	if journal != nil {
		journal.Input(e.now, in)
	}
	e.steps++
	e.inRules = true
	e.machine.Step(e.now, in, &e.dice, &e.out)
	e.due, e.status = e.machine.Due(), e.machine.Status()
	if journal != nil {
		journal.Stepped(&e.out, e.machine)
	}
	e.inRules = false
	if in.Kind == game.Message {
		e.commands++
	}
	if e.status.Turn != turn && e.now == e.stepped { // The players moved the game on, not the clock.
		e.inbox.allowance = fullAllowance
	}
	e.stepped = e.now
	e.work += int64(frame.Cost(len(e.out.Encoded())))
	if e.cfg.Watch != nil {
		e.cfg.Watch(e.now, in, &e.out)
		if e.mail.alert.Load() { // A note that Watch made follows this very step.
			e.takeNotes()
		}
	}
	for send := range e.out.Sends() {
		if c := e.clients.find(send.To); c != nil {
			e.send(c, send)
		} else if send.To == game.Terminal && e.clients.terminal != nil {
			_, _ = e.clients.terminal.Write(send.Wire) // The game goes on without its console.
		}
	}
	if e.script.held {
		e.script.advance()
	}
}

// finished returns the end that the game has reached, or "".
func (e *Engine) finished() End {
	switch {
	case e.status.Quit && !e.status.Over:
		return Quit
	case e.status.Over:
		return Decided
	case e.cfg.Limit > 0 && e.status.Turn >= e.cfg.Limit:
		return OutOfTurns
	}
	return ""
}

func (e *Engine) result() Result {
	return Result{Status: e.status, End: e.end, Time: e.now, Steps: e.steps, Commands: e.commands}
}

// recoverPanic turns a panic into an error, and finishes the journal, which by then
// holds the input that caused it.
func (e *Engine) recoverPanic(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	reason := fmt.Sprintf("a bot or a hook panicked in turn %d: %v", e.status.Turn, cause)
	if e.inRules {
		reason = fmt.Sprintf("the rules panicked in turn %d: %v", e.status.Turn, cause)
	}
	e.end = Failed
	*err = errors.Join(fmt.Errorf("%s\n%s", reason, debug.Stack()), e.finish(nil, reason))
}

var reasons = map[End]string{
	Decided:     "the game was decided",
	OutOfTurns:  "the game reached its turn limit",
	Deserted:    "no player was left",
	Stalled:     "nobody had a move to make",
	Quit:        "the server quit",
	Interrupted: "the server was stopped",
	Failed:      "the server failed",
}

// Close finishes the journal, and returns the first error in writing it.
func (e *Engine) Close() error { return e.finish(e.machine, reasons[e.end]) }

func (e *Engine) finish(m game.Machine, reason string) error {
	if e.closed {
		return nil
	}
	e.closed = true
	e.script.close()
	e.takeNotes()
	for _, s := range e.attached {
		s.Conn.Close()
	}
	if e.cfg.Journal == nil {
		return nil
	}
	if err := e.cfg.Journal.Close(m, reason); err != nil {
		return fmt.Errorf("the recording is incomplete: %w", err)
	}
	return nil
}

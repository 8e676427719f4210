package match

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/client"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

const (
	// followEvery is how often the recording of another server is read, to learn whether the game is over.
	followEvery = 100 * time.Millisecond
	// emptyTime is how long such a game may have no player before it counts as deserted.
	emptyTime = time.Second
)

// A tappedGame is one game on somebody else's server, which the players reach through a tap.
type tappedGame struct {
	*tally
	wire     game.Wire
	server   *process.Process
	capture  *server.Capture
	address  string // The tap's.
	programs []tappedProgram
	helpers  sync.WaitGroup

	cursor  *replay.Cursor
	playing map[game.Conn]bool
}

type tappedProgram struct {
	*process.Process
	team      int
	exitedAt  int64 // The turn in which it was first seen to have exited, or -1.
	wasClosed bool  // By then, the server had closed a player's connection.
}

// playThroughTap is play for a match that has a server of its own.
func playThroughTap(ctx context.Context, o *Options, seed uint64) (*Outcome, []byte, error) {
	folder, err := os.MkdirTemp("", "rewind-match-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(folder)
	t, path := &tappedGame{tally: newTally(o, seed), playing: map[game.Conn]bool{}}, filepath.Join(folder, "game.rwd")
	if t.wire, err = o.Game.Wire(nil); err != nil {
		return nil, nil, err
	}
	address, args, err := t.startServer(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("--server: %w", err)
	}
	defer t.server.Stop(termTime)
	writer, err := record.Create(path, record.Header{Game: o.Game.Info().Name, Capture: true, Args: args})
	if err != nil {
		return nil, nil, err
	}
	t.capture = server.NewCapture(writer, t.wire)
	end, err := t.run(ctx, address, path)
	if err != nil && ctx.Err() == nil {
		return nil, nil, err
	}
	recording, err := os.ReadFile(path)
	if err == nil {
		err = t.read(context.WithoutCancel(ctx), recording, end)
	}
	if err != nil {
		return nil, nil, err
	}
	return t.outcome, recording, ctx.Err()
}

// fill replaces the placeholders of a command, and returns them as environment variables too.
func fill(command []string, values ...string) (argv, env []string) {
	argv = slices.Clone(command)
	for pair := range slices.Chunk(values, 2) {
		env = append(env, "REWIND_"+strings.ToUpper(pair[0])+"="+pair[1])
		for i, word := range argv {
			argv[i] = strings.ReplaceAll(word, "{"+pair[0]+"}", pair[1])
		}
	}
	return argv, env
}

// startServer returns once the server listens. Args are the game's flags, if it was given them.
func (t *tappedGame) startServer(ctx context.Context) (address string, args []string, err error) {
	listener, address, err := host.Listen(host.Loopback, 0)
	if err != nil {
		return "", nil, err
	}
	listener.Close()
	_, port, _ := net.SplitHostPort(address)
	command := t.opts.Server
	if !strings.Contains(strings.Join(command, " "), "{port}") {
		command = slices.Concat(command, []string{"-p", "{port}", "{flags}"})
	}
	argv, env := fill(command, "port", port, "seed", strconv.FormatUint(t.outcome.Seed, 10))
	if i := slices.Index(argv, "{flags}"); i >= 0 {
		argv, args = slices.Replace(argv, i, i+1, t.opts.Args...), t.opts.Args
	}
	if t.server, err = process.Start(argv, process.Options{Env: env, KeepStdin: true}); err != nil {
		return "", nil, err
	}
	for deadline := time.Now().Add(startTime); ; {
		conn, refused := client.Dial(ctx, address)
		switch {
		case refused == nil:
			return address, args, conn.Close()
		case exited(t.server):
			err = errors.New(t.serverExit())
		case time.Now().After(deadline):
			err = fmt.Errorf("%s did not listen on port %s within %v", argv[0], port, startTime)
		case client.Sleep(ctx, 20*time.Millisecond):
			continue
		}
		t.server.Stop(0)
		return "", nil, cmp.Or(ctx.Err(), err)
	}
}

func exited(p *process.Process) bool {
	select {
	case <-p.Done():
		return true
	default:
		return false
	}
}

func (t *tappedGame) serverExit() string {
	text := "the server stopped with " + t.server.Wait().String()
	if words := t.server.LastWords(); len(words) > 0 {
		text += ", after printing: " + safetext.Clip(strings.Join(words[max(len(words)-3, 0):], " | "), 400)
	}
	return text
}

// run plays the game, and finishes its recording.
func (t *tappedGame) run(ctx context.Context, address, path string) (end server.End, err error) {
	listener, tapAddress, err := host.Listen(host.Loopback, 0)
	if err != nil {
		return "", errors.Join(err, t.capture.Close("the tap could not listen"))
	}
	t.address = tapAddress
	open, hangUp := context.WithCancel(ctx)
	ready := make(chan struct{})
	markReady := sync.OnceFunc(func() { close(ready) })
	tap := server.Tap{Server: address, Capture: t.capture, Spectate: t.opts.Game.Info().Spectate, Ready: markReady}
	var tapErr error
	t.helpers.Go(func() {
		defer markReady()
		tapErr = tap.Serve(open, listener)
	})
	defer func() {
		t.countCrashes()
		hangUp()
		for _, p := range t.programs {
			t.helpers.Go(func() { p.Stop(termTime) })
		}
		t.helpers.Wait()
		if end != server.Failed {
			err = errors.Join(err, tapErr)
		}
	}()
	<-ready
	_ = t.capture.Sync() // If the file is not whole, opening it says so.
	rec, err := replay.Open(path, game.Catalog{t.opts.Game})
	if err != nil {
		return server.Interrupted, err
	}
	defer rec.Close()
	t.cursor = rec.Cursor()
	return t.conduct(open)
}

// conduct lets the teams join one after another, and follows the game to its end.
func (t *tappedGame) conduct(ctx context.Context) (server.End, error) {
	waiting, seen := joinOrder(len(t.opts.Teams), t.outcome.Seed), -1
	var joinBy, emptyAt time.Time
	turn, turnAt := int64(0), time.Now()
	for {
		serverGone := exited(t.server)
		if err := t.follow(); err != nil {
			return server.Interrupted, err
		}
		now, status := time.Now(), t.cursor.Machine().Status()
		joining := len(t.joined) == seen && now.Before(joinBy)
		if !joining && len(waiting) > 0 {
			if err := t.join(ctx, waiting[0]); err != nil {
				return server.Interrupted, blame(t.opts.Teams[waiting[0]].Name, err)
			}
			waiting, seen, joinBy, joining = waiting[1:], len(t.joined), now.Add(startTime), true
		}
		if joining && len(t.programs) > 0 && t.programs[len(t.programs)-1].exitedAt >= 0 && joinBy.Sub(now) > launchTime {
			joinBy = now.Add(launchTime)
		}
		if joining || len(t.playing) > 0 {
			emptyAt = now
		}
		if joining || status.Turn != turn {
			turn, turnAt = status.Turn, now
		}
		switch {
		case status.Over:
			return server.Decided, nil
		case t.opts.Limit > 0 && status.Turn >= t.opts.Limit:
			return server.OutOfTurns, nil
		case serverGone:
			t.outcome.Error = t.serverExit()
			return server.Failed, nil
		case now.Sub(emptyAt) > emptyTime:
			return server.Deserted, nil
		case t.opts.Stall > 0 && now.Sub(turnAt) > t.opts.Stall:
			return server.Stalled, nil
		case !client.Sleep(ctx, followEvery):
			return server.Interrupted, nil
		}
	}
}

// follow reads what the tap has recorded since the last call.
func (t *tappedGame) follow() error {
	if err := t.capture.Sync(); err != nil && t.capture.Err() != nil {
		return err
	}
	if _, err := t.cursor.Recording().Refresh(); err != nil {
		return err
	}
	closed := false
	for t.cursor.Next() {
		in := t.cursor.Step().Input
		closed = closed || in.Kind == game.Hangup
		if t.cursor.Machine().Client(in.Conn).Role == game.Playing {
			t.playing[in.Conn], t.joined[in.Conn] = true, true
		} else {
			closed = closed || t.playing[in.Conn] && in.Kind != game.Disconnect
			delete(t.playing, in.Conn)
		}
	}
	for i := range t.programs {
		if p := &t.programs[i]; p.exitedAt < 0 {
			if p.wasClosed = p.wasClosed || closed; exited(p.Process) {
				p.exitedAt = t.cursor.Turn()
			}
		}
	}
	return t.cursor.Err()
}

func (t *tappedGame) join(ctx context.Context, index int) error {
	team := t.opts.Teams[index]
	_, port, _ := net.SplitHostPort(t.address)
	for n := range team.Players {
		if team.Command == nil {
			bot, err := t.opts.Bot(team.Name, team.Style, t.outcome.Seed, index*maxPrograms+n)
			if err != nil {
				return err
			}
			t.helpers.Go(func() { _ = client.RunBot(ctx, t.address, t.wire, bot) }) // The recording shows how it ended.
			continue
		}
		argv, env := fill(team.Command, "host", host.Loopback, "port", port, "team", team.Name,
			"seed", strconv.FormatUint(t.outcome.Seed, 10), "index", strconv.Itoa(n+1))
		printed := 0
		p, err := process.Start(argv, process.Options{Env: env, OnLine: func(line string) {
			if printed += len(line) + 64; printed <= maxOutput/team.Players {
				t.capture.Note(record.Note{Kind: record.NoteOutput, Team: team.Name, Text: line})
			}
		}})
		if err != nil {
			return err
		}
		t.programs = append(t.programs, tappedProgram{Process: p, team: index, exitedAt: -1})
	}
	return nil
}

// countCrashes is called before the programs are stopped. All of them share one port, so an
// exit with an error is excused once the server has closed any player's connection.
func (t *tappedGame) countCrashes() {
	for _, p := range t.programs {
		if p.exitedAt < 0 {
			continue
		}
		if exit := p.Wait(); exit.Crashed() && (exit.Signal != 0 || !p.wasClosed) {
			t.outcome.Crashes = append(t.outcome.Crashes, Crash{
				Team: t.opts.Teams[p.team].Name, Time: p.exitedAt, Exit: exit.String(), LastWords: append([]string{}, p.LastWords()...),
			})
		}
	}
}

// read makes the outcome from the whole recording, which tells more than it did while it grew.
func (t *tappedGame) read(ctx context.Context, recording []byte, end server.End) error {
	rec, err := replay.New(bytes.NewReader(recording), game.Catalog{t.opts.Game})
	if err != nil {
		return err
	}
	defer rec.Close()
	c, result := rec.Cursor(), server.Result{End: end}
	for !result.Over && c.Next() {
		if result.Status = c.Machine().Status(); t.opts.Limit > 0 && result.Turn > t.opts.Limit {
			result.Status, result.End = game.Status{Turn: t.opts.Limit}, server.OutOfTurns
			break
		}
		step := c.Step()
		if step.Input.Kind == game.Message && c.Machine().Client(step.Input.Conn).Role != game.Spectating {
			result.Commands++
		}
		t.see(c.Machine(), step.Input, &step.Output)
	}
	if result.Over {
		result.End, t.outcome.Error = server.Decided, ""
	}
	t.finish(c.Machine(), result)
	return errors.Join(c.Err(), t.explain(ctx, recording))
}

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
	"sync/atomic"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/client"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/launch"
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
	wire        game.Wire
	serverPlace *place
	server      *process.Process
	address     string // The server's.
	capture     *server.Capture

	places   places
	ports    *tapPorts
	programs []*tappedProgram
	helpers  sync.WaitGroup
	notes    programNotes
	now      atomic.Int64 // The turn.
	mu       sync.Mutex
	owners   map[game.Conn]*tappedProgram

	cursor  *replay.Cursor
	playing map[game.Conn]bool
}

// playThroughTap is play for a match that has a server of its own.
func playThroughTap(ctx context.Context, o *Options, seed uint64, places places) (*Outcome, []byte, error) {
	folder, err := os.MkdirTemp("", "rewind-match-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(folder)
	t := &tappedGame{tally: newTally(o, seed), places: places, playing: map[game.Conn]bool{}, owners: map[game.Conn]*tappedProgram{}}
	path := filepath.Join(folder, "game.rwd")
	if t.wire, err = o.Game.Wire(nil); err != nil {
		return nil, nil, err
	}
	if t.serverPlace, err = openPlace(ctx, o.Sandbox, o.Server, ""); err != nil {
		return nil, nil, fmt.Errorf("--server: %w", err)
	}
	defer t.serverPlace.close()
	args, err := t.startServer(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("--server: %w", err)
	}
	defer t.server.Stop(termTime)
	writer, err := record.Create(path, record.Header{Game: o.Game.Info().Name, Capture: true, Args: args})
	if err != nil {
		return nil, nil, err
	}
	t.capture = server.NewCapture(writer, t.wire)
	t.notes.record = t.capture.Note
	end, err := t.run(ctx, path)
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

// startServer returns once the server listens. Args are the game's flags, if it was given them.
func (t *tappedGame) startServer(ctx context.Context) (args []string, err error) {
	listener, err := t.serverPlace.listen()
	if err != nil {
		return nil, err
	}
	listener.Close()
	port, seed := strconv.Itoa(launch.Port(listener.Addr())), strconv.FormatUint(t.outcome.Seed, 10)
	t.address = net.JoinHostPort(host.Loopback, port)
	argv := slices.Clone(t.serverPlace.command)
	if !strings.Contains(strings.Join(argv, " "), "{port}") {
		argv = append(argv, "-p", "{port}", "{flags}")
	}
	fill := strings.NewReplacer("{port}", port, "{seed}", seed)
	for i, word := range argv {
		argv[i] = fill.Replace(word)
	}
	if i := slices.Index(argv, "{flags}"); i >= 0 {
		argv, args = slices.Replace(argv, i, i+1, t.opts.Args...), t.opts.Args
	}
	how := process.Options{Env: []string{"REWIND_PORT=" + port, "REWIND_SEED=" + seed}, KeepStdin: true, Sandbox: t.serverPlace.sandbox}
	if t.server, err = process.Start(argv, how); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(startTime); ; {
		conn, refused := t.dial(ctx)
		switch {
		case refused == nil:
			return args, conn.Close()
		case exited(t.server):
			err = errors.New(t.serverExit())
		case time.Now().After(deadline):
			err = fmt.Errorf("%s did not listen on port %s within %v", argv[0], port, startTime)
		case client.Sleep(ctx, 20*time.Millisecond):
			continue
		}
		t.server.Stop(0)
		return nil, cmp.Or(ctx.Err(), err)
	}
}

func (t *tappedGame) dial(ctx context.Context) (net.Conn, error) {
	if sandbox := t.serverPlace.sandbox; sandbox != nil {
		return sandbox.Dial(ctx, t.address)
	}
	return client.Dial(ctx, t.address)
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
func (t *tappedGame) run(ctx context.Context, path string) (end server.End, err error) {
	if t.ports, err = openTapPorts(); err != nil {
		return "", errors.Join(err, t.capture.Close("the tap could not listen"))
	}
	open, hangUp := context.WithCancel(ctx)
	ready := make(chan struct{})
	markReady := sync.OnceFunc(func() { close(ready) })
	tap := server.Tap{Dial: t.dial, Relayed: t.relayed, Capture: t.capture, Spectate: t.opts.Game.Info().Spectate, Ready: markReady}
	var tapErr error
	t.helpers.Go(func() {
		defer markReady()
		tapErr = tap.Serve(open, t.ports)
	})
	defer func() {
		t.countCrashes()
		hangUp()
		t.stopPrograms()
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
				return server.Interrupted, err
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
	// The exits are looked for first, so that the recording holds all that came before them.
	gone := slices.DeleteFunc(slices.Clone(t.programs), func(p *tappedProgram) bool { return p.exitedAt >= 0 || !exited(p.Process) })
	if err := t.capture.Sync(); err != nil && t.capture.Err() != nil {
		return err
	}
	if _, err := t.cursor.Recording().Refresh(); err != nil {
		return err
	}
	for t.cursor.Next() {
		in := t.cursor.Step().Input
		if t.cursor.Machine().Client(in.Conn).Role == game.Playing {
			t.playing[in.Conn], t.joined[in.Conn] = true, true
		} else if t.playing[in.Conn] || in.Kind == game.Hangup {
			t.ended(in.Conn, in.Kind != game.Disconnect)
			delete(t.playing, in.Conn)
		}
	}
	t.now.Store(t.cursor.Turn())
	for _, p := range gone {
		p.exitedAt = t.cursor.Turn()
	}
	return t.cursor.Err()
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

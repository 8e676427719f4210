package branch_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/internal/branch"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/report"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, file *bytes.Buffer) *replay.Recording {
	rec, err := replay.New(bytes.NewReader(file.Bytes()), games.Catalog())
	check(t, err)
	return rec
}

// parent records a game between two teams of built-in bots.
func parent(t *testing.T, name, style string, limit int64) (host.Setup, *replay.Recording) {
	g, err := games.Catalog().Find(name)
	check(t, err)
	teams := []string{"red", "blue"}
	contest, _ := g.(game.Contest)
	setup, err := host.Configure(g, contest.TeamFlags(teams))
	check(t, err)
	seating, err := setup.Seating()
	check(t, err)
	var bots []game.Bot
	for n := range 2 * seating.PerTeam {
		bot, err := setup.Bot(teams[n%2], style, 4, n)
		check(t, err)
		bots = append(bots, bot)
	}
	var file bytes.Buffer
	cfg := setup.Config(4)
	cfg.Journal, cfg.Limit = record.NewWriter(&file, setup.Header(4)), limit
	_, err = server.Play(t.Context(), cfg, bots...)
	check(t, err)
	return setup, open(t, &file)
}

// fork plays on in lockstep, with a program on the port if there is one.
func fork(t *testing.T, rec *replay.Recording, at replay.Moment, opts branch.Options, program func(address string)) (*replay.Recording, server.Result) {
	opts.Progress, opts.Serve = io.Discard, server.ServeOptions{Lockstep: true, Patience: -1, Finish: true}
	b, err := branch.Plan(t.Context(), rec, at, opts)
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	var client sync.WaitGroup
	if program != nil {
		client.Go(func() { program(listener.Addr().String()) })
	}
	var file bytes.Buffer
	result, err := b.Run(t.Context(), listener, record.NewWriter(&file, b.Header("parent.rwd")))
	client.Wait()
	check(t, err)
	child := open(t, &file)
	if proof, err := report.Verify(t.Context(), child); err != nil || !proof.OK || child.Header().Parent.File != "parent.rwd" {
		t.Fatalf("the branch does not verify, or name its parent: %+v, %v", proof, err)
	}
	return child, result
}

func TestLeftAloneEveryGameRepeatsItself(t *testing.T) {
	for _, name := range games.Catalog().Names() {
		t.Run(name, func(t *testing.T) {
			_, rec := parent(t, name, "", 200)
			child, _ := fork(t, rec, replay.AtStep(rec.Last()/2), branch.Options{}, nil)
			parting, err := report.Compare(t.Context(), rec, child)
			if check(t, err); parting.Step < rec.Last() && !parting.Same && parting.Sides[1].Duration != parting.Sides[0].Duration {
				t.Errorf("of %d steps, the futures part at %+v", rec.Last()+1, parting)
			}
		})
	}
}

func TestBotsPlayOnInEveryGame(t *testing.T) {
	for _, name := range games.Catalog().Names() {
		t.Run(name, func(t *testing.T) {
			_, rec := parent(t, name, "", 200)
			child, result := fork(t, rec, replay.AtStep(rec.Last()/2), branch.Options{Bots: true, Limit: 400}, nil)
			c, commands := child.Cursor(), 0
			check(t, c.SeekStep(rec.Last()/2))
			for step := range c.Steps() {
				if step.Input.Kind == game.Message {
					commands++
				}
			}
			if commands < 2 || result.End != server.Decided && result.End != server.OutOfTurns {
				t.Errorf("the bots sent %d commands, and the game ended as %+v", commands, result)
			}
		})
	}
}

func TestAProgramIsFedItsPastAndGoesLive(t *testing.T) {
	setup, rec := parent(t, "zappy", "solo", 300)
	child, result := fork(t, rec, replay.AtTurn(150), branch.Options{Players: []game.Player{2}, Limit: 500}, func(address string) {
		if bot, err := setup.Bot("red", "solo", 4, 2); err == nil {
			_ = ai.Run(t.Context(), address, rec.Wire(), bot) // The recording tells how it went.
		}
	})
	c, live := child.Cursor(), 0
	for step := range c.Steps() {
		if step.Input.Kind == game.Takeover {
			t.Fatal("the program that made the recording departed from it")
		}
		if step.Input.Kind == game.Message && c.Turn() > 310 && c.Machine().Client(step.Input.Conn).Player == 2 {
			live++
		}
	}
	if live < 10 || result.End != server.OutOfTurns {
		t.Errorf("after the parent's end, the program sent %d commands; the game ended as %+v", live, result)
	}
}

// The others must not run ahead of a program that has yet to end its turn.
func TestTheOthersRepeatEachCommandInItsTurn(t *testing.T) {
	for _, name := range []string{"gamma", "gal4xy", "rails", "zerozeroseven"} {
		t.Run(name, func(t *testing.T) {
			setup, rec := parent(t, name, "", 200)
			seats, err := report.Seats(t.Context(), rec, nil, "blue")
			check(t, err)
			opts := branch.Options{Players: []game.Player{seats[0].Player}, Limit: 200}
			child, _ := fork(t, rec, replay.AtStep(rec.Last()/4), opts, func(address string) {
				if bot, err := setup.Bot("blue", "", 4, 1); err == nil {
					_ = ai.Run(t.Context(), address, rec.Wire(), bot) // The recording tells how it went.
				}
			})
			if diff := cmp.Diff(orders(rec, seats[0].Conn), orders(child, seats[0].Conn)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// orders lists what each connection but one sent before the last turn, with the turn in which it did.
func orders(rec *replay.Recording, but game.Conn) map[game.Conn][]string {
	sent, c := map[game.Conn][]string{}, rec.Cursor()
	for turn := c.Turn(); c.Next() && c.Turn() < 200 && !c.Machine().Status().Over; turn = c.Turn() {
		if in := c.Step().Input; in.Kind == game.Message && in.Conn != but {
			sent[in.Conn] = append(sent[in.Conn], fmt.Sprintf("%d %q", turn, in.Data))
		}
	}
	return sent
}

func TestTheLastToJoinDoesNotPlayTheFirstTurnAgain(t *testing.T) {
	setup, rec := parent(t, "gal4xy", "", 200)
	for _, players := range [][]game.Player{nil, {2}} {
		opts := branch.Options{Players: players, Fresh: true, Bots: true}
		child, _ := fork(t, rec, replay.AtTurn(6), opts, func(address string) {
			if bot, err := setup.Bot("blue", "", 4, 1); err == nil && players != nil {
				_ = ai.Run(t.Context(), address, rec.Wire(), bot) // The recording tells how it went.
			}
		})
		for step := range child.Cursor().Steps() {
			for _, e := range step.Output.Events {
				if e.Kind == "refused" {
					t.Errorf("with programs for %v: %s", players, e.Text)
				}
			}
		}
	}
}

func TestANewProgramGetsAHandshakeAndAnEmptyQueue(t *testing.T) {
	_, rec := parent(t, "zappy", "solo", 300)
	for _, fresh := range []bool{true, false} {
		var heard []string
		fork(t, rec, replay.AtTurn(150), branch.Options{Players: []game.Player{2}, Fresh: fresh, Limit: 700}, func(address string) {
			conn, err := net.Dial("tcp", address)
			if err != nil {
				return
			}
			defer conn.Close()
			fmt.Fprint(conn, "red\nConnect_nbr\nWhat\n")
			for lines := bufio.NewScanner(conn); len(heard) < 6 && lines.Scan(); {
				if !strings.HasPrefix(lines.Text(), "message") {
					heard = append(heard, lines.Text())
				}
			}
		})
		if got := strings.Join(heard, "|"); got != "WELCOME|4|20 20|Current level: 2|0|ko" { // It was in a ritual.
			t.Errorf("with fresh = %v, the program heard %s", fresh, got)
		}
	}
}

func TestAFreshProgramPlaysOnInEveryGame(t *testing.T) {
	for _, name := range games.Catalog().Names() {
		t.Run(name, func(t *testing.T) {
			setup, rec := parent(t, name, "", 200)
			seats, err := report.Seats(t.Context(), rec, nil, "red")
			check(t, err)
			seat, at := seats[0], rec.Last()/4
			opts := branch.Options{Players: []game.Player{seat.Player}, Fresh: true, Bots: true, Limit: 700}
			child, _ := fork(t, rec, replay.AtStep(at), opts, func(address string) {
				if bot, err := setup.Bot("red", "", 4, 0); err == nil {
					_ = ai.Run(t.Context(), address, rec.Wire(), bot) // The recording tells how it went.
				}
			})
			commands := 0
			for step := range child.Cursor().Steps() {
				if step.Number > at && step.Input.Kind == game.Message && step.Input.Conn == seat.Conn {
					commands++
				}
			}
			if commands < 2 {
				t.Errorf("the program sent %d commands", commands)
			}
		})
	}
}

func TestPlanSaysWhatIsWrong(t *testing.T) {
	_, rec := parent(t, "zappy", "solo", 50)
	_, err := branch.Plan(t.Context(), rec, replay.End(), branch.Options{Players: []game.Player{77}})
	if err == nil || !strings.Contains(err.Error(), "player 77 is not connected") {
		t.Errorf("Plan gives %v", err)
	}
}

// A failingDisk fails every read after the first few.
type failingDisk struct {
	io.ReaderAt
	reads, allowed int
}

var errDisk = errors.New("the disk failed")

func (d *failingDisk) ReadAt(p []byte, offset int64) (int, error) {
	if d.reads++; d.reads > d.allowed {
		return 0, errDisk
	}
	return d.ReaderAt.ReadAt(p, offset)
}

// Whichever read of the parent fails, Run must say so.
func TestAnUnreadableParentIsReported(t *testing.T) {
	g, err := games.Catalog().Find("zappy")
	check(t, err)
	setup, err := host.Configure(g, strings.Fields("-x 10 -y 10 -c 1 -n red blue"))
	check(t, err)
	var file bytes.Buffer
	cfg := setup.Config(4)
	cfg.Journal = record.NewWriter(&file, setup.Header(4))
	engine, err := server.New(cfg)
	check(t, err)
	for conn := range game.Conn(4) { // One block for each step.
		check(t, engine.Apply(0, game.Input{Kind: game.Connect, Conn: conn + 1}))
		check(t, cfg.Journal.Sync())
	}
	check(t, engine.Close())

	for allowed, failed := 0, true; failed; allowed++ {
		disk := &failingDisk{ReaderAt: bytes.NewReader(file.Bytes()), allowed: math.MaxInt}
		rec, err := replay.New(disk, games.Catalog())
		check(t, err)
		opts := branch.Options{Progress: io.Discard, Serve: server.ServeOptions{Lockstep: true, Patience: time.Millisecond, Finish: true}}
		b, err := branch.Plan(t.Context(), rec, replay.AtStep(1), opts)
		check(t, err)
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		disk.reads, disk.allowed = 0, allowed
		_, err = b.Run(t.Context(), listener, record.NewWriter(io.Discard, b.Header("parent.rwd")))
		if failed = disk.reads > allowed; failed != errors.Is(err, errDisk) {
			t.Errorf("%d of %d reads were allowed, and Run returned %v", allowed, disk.reads, err)
		}
	}
}

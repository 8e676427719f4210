package zappy_test

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"testing"

	"github.com/cespare/xxhash/v2"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

var forageMix = bytes.Split([]byte("Look,Take food,Forward,Take food,Inventory,Right,Forward,Take food,"+
	"Look,Take linemate,Forward,Take food,Left,Set linemate,Forward,Take food"), []byte(","))

// A forage is the standard workload: one GUI, and players who each keep ten
// commands of a fixed mix unanswered. Every line is formatted, and digested
// either by the journal or here.
type forage struct {
	machine  game.Machine
	journal  *record.Writer // Or nil.
	dice     game.SeededDice
	digest   xxhash.Digest
	out      game.Output
	now      game.Time
	next     []int       // Where each connection is in the mix.
	owed     []game.Conn // Those to be sent a command; Terminal for a player to be replaced.
	commands int
}

const forageGUI game.Conn = 1

func newForage(tb testing.TB, players, side int, journal io.Writer) *forage {
	tb.Helper()
	settings, err := game.Configure(zappy.Game{}, "-x", strconv.Itoa(side), "-y", strconv.Itoa(side), "-n", "red", "-c", strconv.Itoa(players))
	if err != nil {
		tb.Fatal(err)
	}
	info := zappy.Game{}.Info()
	f := &forage{next: make([]int, forageGUI+1), out: game.Output{Mute: true}}
	if f.machine, err = (zappy.Game{}).New(settings, info.Revision); err != nil {
		tb.Fatal(err)
	}
	if f.digest.Reset(); journal != nil {
		f.journal = record.NewWriter(journal, record.Header{Game: info.Name, Revision: info.Revision, Settings: settings, Resolution: info.Resolution})
	}
	f.step(game.Input{})
	f.join(forageGUI, wire.Graphic)
	for i := range players {
		f.now = game.Time(i) * wire.Unit / game.Time(players)
		f.addPlayer()
	}
	return f
}

func (f *forage) addPlayer() {
	conn := game.Conn(len(f.next))
	f.next = append(f.next, int(conn))
	f.join(conn, "red")
	for range wire.QueueLimit {
		f.send(conn)
	}
}

func (f *forage) Draw(purpose string, bound int) int {
	value := f.dice.Draw(purpose, bound)
	if f.journal != nil {
		f.journal.Draw(purpose, bound, value)
	}
	return value
}

func (f *forage) step(in game.Input) {
	f.out.Reset()
	if f.journal != nil {
		f.journal.Input(f.now, in)
		f.machine.Step(f.now, in, f, &f.out)
		f.journal.Stepped(&f.out, f.machine)
		return
	}
	if f.machine.Step(f.now, in, f, &f.out); len(f.out.Encoded()) > 0 {
		_, _ = f.digest.Write(f.out.Encoded())
	}
}

func (f *forage) join(conn game.Conn, name string) {
	f.step(game.Input{Kind: game.Connect, Conn: conn})
	f.step(game.Input{Kind: game.Message, Conn: conn, Data: []byte(name)})
}

func (f *forage) send(conn game.Conn) {
	f.next[conn]++
	f.commands++
	f.step(game.Input{Kind: game.Message, Conn: conn, Data: forageMix[f.next[conn]%16]})
}

// play goes on until so many more commands have been answered and replaced. The
// few players who starve are replaced too.
func (f *forage) play(commands int) {
	for target := f.commands + commands; f.commands < target; {
		f.now = f.machine.Due()
		f.step(game.Input{})
		answered, starved := game.Terminal, false
		for send := range f.out.Sends() {
			if send.To != forageGUI {
				answered, starved = send.To, send.Close
			}
		}
		if answered != game.Terminal {
			f.owed = append(f.owed, answered)
		}
		if starved {
			f.owed[len(f.owed)-1] = game.Terminal
		}
		if f.machine.Due() > f.now { // Inputs come after every timer of their instant.
			f.replace()
		}
	}
}

func (f *forage) replace() {
	for _, conn := range f.owed {
		if conn != game.Terminal {
			f.send(conn)
			continue
		}
		f.step(game.Input{Kind: game.Console, Data: fmt.Appendf(nil, "/fork red %d 0", len(f.next)%20)})
		f.addPlayer()
	}
	f.owed = f.owed[:0]
}

func (f *forage) close(tb testing.TB) {
	tb.Helper()
	if err := f.journal.Close(f.machine, ""); err != nil {
		tb.Fatal(err)
	}
}

func TestForageAllocatesNothingPerCommand(t *testing.T) {
	f := newForage(t, 100, 30, nil)
	if allocs := testing.AllocsPerRun(1, func() { f.play(100_000) }); allocs > float64(20*(len(f.next)-100)) {
		t.Errorf("100,000 commands made %v allocations, more than its newcomers explain", allocs)
	}
}

// measure times work, which returns how many commands it ran.
func measure(b *testing.B, work func() int) {
	b.Helper()
	b.ReportAllocs()
	b.ResetTimer()
	start := testkit.CPUTime()
	commands := work()
	b.ReportMetric(float64(commands)/(testkit.CPUTime()-start).Seconds()/1e6, "Mcommands/cpu-s")
}

// BenchmarkForage counts one command as an operation, but in replay a million.
func BenchmarkForage(b *testing.B) {
	b.Run("play", func(b *testing.B) {
		f := newForage(b, 100, 30, nil)
		measure(b, func() int {
			f.play(b.N)
			return b.N
		})
	})
	b.Run("journal", func(b *testing.B) {
		f := newForage(b, 100, 30, io.Discard)
		measure(b, func() int {
			f.play(b.N)
			f.close(b)
			return b.N
		})
	})
	b.Run("replay", func(b *testing.B) {
		var file bytes.Buffer
		f := newForage(b, 100, 30, &file)
		f.play(1_000_000)
		f.close(b)
		measure(b, func() int {
			for range b.N {
				replayAll(b, file.Bytes())
			}
			return b.N * f.commands
		})
	})
}

func replayAll(b *testing.B, file []byte) {
	b.Helper()
	recording, err := replay.New(bytes.NewReader(file), game.Catalog{zappy.Game{}})
	if err != nil {
		b.Fatal(err)
	}
	cursor, steps := recording.Cursor(), int64(0)
	for cursor.Mute(true); cursor.Next(); {
		steps++
	}
	if cursor.Err() != nil || steps != recording.Last()+1 {
		b.Fatalf("the replay stopped at step %d: %v", cursor.At(), cursor.Err())
	}
}

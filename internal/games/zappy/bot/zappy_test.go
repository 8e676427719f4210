package bot

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

var sampleCall = note{
	from: 0xabcdef, stamp: 300, role: keeper, level: 1, flags: rally | beacon | war,
	stock: wire.Stock{40, 1, 2, 3, 4, 5, 15}, rank: 99, site: 2, aim: 4, stocked: 5,
	orders: []order{{to: 1, role: climber, breed: true}, {to: maxID, role: donor}},
}

func TestNotesSurviveTheWire(t *testing.T) {
	longest := sampleCall
	longest.stamp = 1<<64 - 1
	for len(longest.orders) < maxOrders {
		longest.orders = append(longest.orders, order{to: 7, role: fetcher})
	}
	for _, want := range []note{
		sampleCall, longest,
		{from: 5, stamp: 1, role: seeker, level: 8, flags: hatched, rank: 20},
		{from: 5, stamp: 9, role: climber, level: 3, flags: ready | fed, stock: wire.Stock{0, 2}},
	} {
		sender, hearer := newSigner("key", "red"), newSigner("key", "red")
		got, ok := hearer.read(sender.write(&want, 42), 42)
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(note{}, order{})); !ok || diff != "" {
			t.Errorf("read: %v, with the difference\n%s", ok, diff)
		}
	}
}

func TestASignatureBindsKeyTeamAndChief(t *testing.T) {
	report := note{from: 5, stamp: 9, role: climber, level: 3}
	sender := newSigner("key", "red")
	word := sender.write(&report, 42)
	for name, hearer := range map[string]struct {
		signer signer
		chief  playerID
	}{
		"another key":   {newSigner("kez", "red"), 42},
		"another team":  {newSigner("key", "blue"), 42},
		"another chief": {newSigner("key", "red"), 43},
	} {
		if _, ok := hearer.signer.read(word, hearer.chief); ok {
			t.Errorf("a report was accepted under %s", name)
		}
	}
}

func TestPlan(t *testing.T) {
	for name, c := range map[string]struct {
		census census
		want   plan
	}{
		"nobody":                          {census{}, plan{1, 6, 6}},
		"six together":                    {census{4: 6}, plan{4, 6, 0}},
		"a straggler is not waited for":   {census{1: 1, 5: 6}, plan{5, 6, 0}},
		"one dead early":                  {census{2: 5}, plan{1, 1, 1}},
		"one dead at level 5":             {census{5: 5}, plan{1, 4, 4}},
		"one dead at level 7":             {census{7: 5}, plan{1, 6, 6}},
		"two can catch up":                {census{2: 2, 4: 4}, plan{2, 2, 0}},
		"two left at a ritual for four":   {census{4: 2, 5: 4}, plan{1, 2, 2}},
		"only the caller rose at level 1": {census{1: 5, 2: 1}, plan{1, 5, 0}},
	} {
		if got := c.census.plan(); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

// Whichever fair direction a server names for a sound, following the compass leads to the source.
func TestCompassLeadsHomeOnAnyFairServer(t *testing.T) {
	size := wire.Size{Width: 42, Height: 17}
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		source, c, p := size.Point(r.IntN(size.Area())), newCompass(size), pose{facing: wire.North}
		for sounds := 0; !c.sure; sounds++ {
			if sounds > 60 {
				t.Fatalf("seed %d: no way home after %d sounds", seed, sounds)
			}
			fair := size.FairSounds(size.Move(wire.Point{}, p.at.X, p.at.Y), p.facing, source)
			k := r.IntN(9)
			for !fair.Has(k) {
				k = r.IntN(9)
			}
			c.hear(k, p, wire.Look)
			for n := 0; n < 3 && p.at != c.at; n++ {
				p = p.after(p.toward(c.at))
			}
		}
		if got := size.Move(wire.Point{}, c.at.X, c.at.Y); got != source {
			t.Errorf("seed %d: home is %v, want %v", seed, got, source)
		}
	}
}

// A sink is a link to nowhere, which checks that all that is sent is a command.
type sink struct{ t *testing.T }

func (s sink) Send(msg []byte) {
	if cmd, _ := wire.ParseCommand(msg); cmd.Flaw != wire.NoFlaw && string(msg) != "red" {
		s.t.Errorf("sent %q", msg)
	}
}

func (sink) Close()         {}
func (sink) Spawn(game.Bot) {}

// hearAll feeds a bot lines, and checks that it keeps a command outstanding and its queue in bounds.
func hearAll(t *testing.T, b *Bot, lines []byte) {
	for line := range bytes.SplitSeq(lines, []byte("\n")) {
		b.Hear(line, sink{t})
		if n := len(b.pending); b.stage == playing && (n == 0 || n > wire.QueueLimit) {
			t.Fatalf("%d commands are outstanding after %q", n, line)
		}
	}
}

const (
	handshake = "WELCOME\n5\n10 10\n"
	answers   = "[ player linemate,, food, player player sibur ]\n[ food 9, linemate 1 ]\nok\n[ food 2 ]\n3\n"
)

func FuzzServerLines(f *testing.F) {
	f.Add(byte(0), []byte(handshake+answers+answers+"Elevation underway\neject: 3\nko\n"+answers+"Current level: 8\n"+answers))
	f.Add(byte(1), []byte("WELCOME\n-1\n0 2147483647\n[\n[]\n[ food -5 ]\nmessage 9, x\neject: 0\ndead"))
	f.Add(byte(2), []byte(handshake+answers+"message 2, hello\n"+answers))
	f.Fuzz(func(t *testing.T, style byte, lines []byte) {
		hearAll(t, New(Config{Team: "red", Style: Style(style % 3)}), lines)
	})
}

// The default key is no secret, so even a signed note may hold anything.
func FuzzSignedNotes(f *testing.F) {
	s := newSigner("", "red")
	call := sampleCall
	call.orders = []order{{to: New(Config{}).id, role: fetcher}}
	s.write(&call, 0)
	f.Add(byte(0), s.plain[:len(s.plain)-macBytes])
	f.Fuzz(func(t *testing.T, answered byte, plain []byte) {
		n, ok := parseNote(plain)
		if !ok {
			return
		}
		b := New(Config{Team: "red"})
		hearAll(t, b, append([]byte(handshake), bytes.Repeat([]byte(answers), int(answered%4))...))
		b.overhear(int(answered/4%9), bytes.Clone(s.write(&n, b.member.call.from)))
		hearAll(t, b, bytes.Repeat([]byte(answers), 20))
	})
}

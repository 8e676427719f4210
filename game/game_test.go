package game_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/game"
)

// The first outputs of SplitMix64 for the seed 1234567, as its author publishes them.
func TestDrawsAreSplitMix64(t *testing.T) {
	dice := game.SeededDice{Seed: 1234567}
	for _, output := range []uint64{6457827717110365317, 3203168211198807973, 9817491932198370423} {
		if got := dice.Draw("", 1<<30); uint64(got) != output>>34 {
			t.Errorf("draw %d is %d, want %d", dice.Next-1, got, output>>34)
		}
	}
}

func TestOutputKeepsSendsAndClosesInOrder(t *testing.T) {
	var out game.Output
	out.Send(1, "a\n")
	out.Close(1)
	out.Repeat(70000)
	out.Send(2, "")
	var got []string
	for send := range out.Sends() {
		got = append(got, fmt.Sprintf("%d %q %v", send.To, send.Wire, send.Close))
	}
	if want := []string{`1 "a\n" false`, `1 "" true`, `70000 "a\n" false`, `2 "" false`}; !slices.Equal(got, want) {
		t.Errorf("the sends are %q", got)
	}
	if want := "\x01\x00\x00\x00\x02\x00\x00\x00a\n\x01\x00\x00\x00\xff\xff\xff\xff"; !strings.HasPrefix(string(out.Encoded()), want) {
		t.Errorf("the canonical form is %q", out.Encoded())
	}
}

func TestANodeTellsThePresentValue(t *testing.T) {
	type room struct {
		Seats  []*int8 `state:"seats"`
		Secret int
	}
	var rooms map[string]room
	root := game.Tree(func() map[string]room { return rooms })
	seat := game.Resolve(root, "v1_0.seats.1")
	if seat.Value().Kind != game.Absent {
		t.Errorf("before it exists, the seat is %v", seat.Value())
	}
	rooms = map[string]room{"v1.0": {Seats: []*int8{nil, new(int8(7))}}}
	keys := slices.Concat(root.Keys(), root.Child("v1_0").Keys(), game.Resolve(root, "v1_0.seats").Keys())
	if seat.Value() != game.Int(7) || !slices.Equal(keys, []string{"v1_0", "seats", "1"}) {
		t.Errorf("the seat is %v, and the keys on the way are %q", seat.Value(), keys)
	}
	for _, path := range []string{"a.Secret", "a.seats.-1", "a.seats.0.deeper", "a."} {
		if game.Resolve(root, path) != nil {
			t.Errorf("%s resolves", path)
		}
	}
}

func FuzzLines(f *testing.F) {
	f.Add([]byte("Look\nFor"))
	f.Add([]byte("123456789\n"))
	wire := game.Lines{MaxClient: 8}
	f.Fuzz(func(t *testing.T, buf []byte) {
		msg, size, err := wire.Split(game.FromClient, buf)
		line, _, whole := strings.Cut(string(buf), "\n")
		if (err != nil) != (len(line) > 8) || err == nil && whole != (size > 0) || size > 0 && string(game.Frame(wire, nil, msg)) != string(buf[:size]) {
			t.Errorf("%q splits as %q, %d, %v", buf, msg, size, err)
		}
	})
}

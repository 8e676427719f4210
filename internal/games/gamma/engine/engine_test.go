package engine

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"example.com/rewind/internal/snap"
)

// A naive board follows the rules to the letter, by counting areas anew each time.
type naive struct {
	Spec

	owners map[[2]int]Player
	spent  map[Player]bool
}

// sizes returns the size of each of a player's areas.
func (n naive) sizes(p Player) []int {
	seen := map[[2]int]bool{}
	var walk func(x, y int) int
	walk = func(x, y int) int {
		if at := [2]int{x, y}; n.owners[at] != p || seen[at] {
			return 0
		}
		seen[[2]int{x, y}] = true
		return 1 + walk(x+1, y) + walk(x-1, y) + walk(x, y+1) + walk(x, y-1)
	}
	var sizes []int
	for at := range n.owners {
		if size := walk(at[0], at[1]); size > 0 {
			sizes = append(sizes, size)
		}
	}
	return sizes
}

func (n naive) legal(p Player, at [2]int, golden bool) bool {
	victim := n.owners[at]
	if golden != (victim != 0) || victim == p || golden && n.spent[p] {
		return false
	}
	n.owners[at] = p
	defer func() { n.owners[at] = victim }()
	return len(n.sizes(p)) <= int(n.Areas) && (!golden || len(n.sizes(victim)) <= int(n.Areas))
}

func (n naive) options(p Player) (free int64, golden bool) {
	for i := range int(n.Fields()) {
		at := [2]int{i % int(n.Width), i / int(n.Width)}
		if n.legal(p, at, false) {
			free++
		}
		golden = golden || n.legal(p, at, true)
	}
	return free, golden
}

func restored(t *testing.T, b *Board) *Board {
	t.Helper()
	r := snap.NewReader(b.Snapshot(nil))
	again := Restore(r, DefaultMaxFields)
	if err := r.Done(); err != nil || !bytes.Equal(again.Snapshot(nil), b.Snapshot(nil)) {
		t.Fatalf("the snapshot does not restore: %v", err)
	}
	return again
}

func TestAgreesWithANaiveBoardSoak(t *testing.T) {
	seeds := uint64(60)
	if os.Getenv("REWIND_SOAK") != "" {
		seeds = 3000
	}
	for seed := range seeds {
		dice := rand.New(rand.NewPCG(seed, 0))
		spec := Spec{1 + dice.Uint32N(7), 1 + dice.Uint32N(7), 2 + dice.Uint32N(14), 1 + dice.Uint32N(3)}
		b, _ := New(spec, DefaultMaxFields)
		n := naive{spec, map[[2]int]Player{}, map[Player]bool{}}
		for step := range 250 {
			x, y, golden := dice.Uint32N(spec.Width), dice.Uint32N(spec.Height), dice.IntN(8) == 0
			p, try := Player(1+dice.Uint32N(2)), b.Move
			if golden {
				p, try = Player(1+dice.Uint32N(spec.Players)), b.Golden
			}
			at := [2]int{int(x), int(y)}
			want := n.legal(p, at, golden)
			if got := try(p, x, y); (got == Legal) != want {
				t.Fatalf("seed %d, step %d: verdict %d, want legal = %t", seed, step, got, want)
			}
			if want {
				n.owners[at], n.spent[p] = p, n.spent[p] || golden
			}
			if step%5 == 0 {
				free, possible := n.options(p)
				if b.Free(p) != free || b.GoldenPossible(p) != possible || b.Areas(p) != int64(len(n.sizes(p))) {
					t.Fatalf("seed %d, step %d: player %d's counts are wrong", seed, step, p)
				}
			}
			if dice.IntN(100) == 0 {
				b = restored(t, b)
			}
		}
	}
}

// Areas here are large enough for races to take several laps, and to be indexed.
func TestSplitsMatchARecountOnLargeAreas(t *testing.T) {
	for seed := range uint64(6) {
		dice := rand.New(rand.NewPCG(seed, 1))
		spec := Spec{24, 24, 500, math.MaxUint32}
		b, _ := New(spec, DefaultMaxFields)
		b.reserve(math.MaxUint32 - 500) // The marks run out during the game.
		n := naive{spec, map[[2]int]Player{}, nil}
		for step := range 1100 {
			x, y := dice.Uint32N(24), dice.Uint32N(24)
			at := [2]int{int(x), int(y)}
			if b.Move(1, x, y) == Legal {
				n.owners[at] = 1
			}
			if n.owners[at] != 1 || step < 300 {
				continue
			}
			n.owners[at] = 0
			after, pieces := n.sizes(1), b.SplitSizes(x, y)
			if len(after) != int(b.Areas(1))-1+b.Split(x, y) || len(pieces) != b.Split(x, y) ||
				slices.ContainsFunc(pieces, func(size int) bool { return !slices.Contains(after, size) }) {
				t.Fatalf("seed %d, step %d: pieces %v, but the areas would be %v", seed, step, pieces, after)
			}
			if thief := Player(2 + step%499); step%7 == 0 && b.Golden(thief, x, y) == Legal {
				n.owners[at] = thief
			} else {
				n.owners[at] = 1
			}
		}
	}
}

func TestWideText(t *testing.T) {
	b, _ := New(Spec{3, 2, 12, 1}, DefaultMaxFields)
	b.Move(12, 2, 1)
	b.Move(1, 0, 0)
	if got := string(bytes.Join(slices.Collect(b.Text()), nil)); got != " .  . 12\n 1  .  .\n" {
		t.Errorf("got %q", got)
	}
}

func FuzzRestore(f *testing.F) {
	b, _ := New(Spec{4, 3, 2, 2}, DefaultMaxFields)
	b.Move(1, 1, 1)
	b.Move(1, 2, 1)
	b.Golden(2, 2, 1)
	f.Add(b.Snapshot(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		if b := Restore(snap.NewReader(data), 1000); b != nil {
			b.GoldenPossible(1)
			b.Golden(1, 0, 0)
			restored(t, b)
		}
	})
}

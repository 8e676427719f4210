package wire_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit"
)

func TestSoundMatchesEveryMeasuredRow(t *testing.T) {
	table, err := os.ReadFile(testkit.Path(t, "zappy/reference/broadcast-directions.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	if len(rows) < 2000 {
		t.Fatalf("the table has only %d rows", len(rows))
	}
	for _, row := range rows {
		var size wire.Size
		var listener, sender wire.Point
		var k [4]int
		if _, err := fmt.Sscan(row, &size.Width, &size.Height, &listener.X, &listener.Y,
			&sender.X, &sender.Y, &k[0], &k[1], &k[2], &k[3]); err != nil {
			t.Fatalf("row %q: %v", row, err)
		}
		for f := wire.North; f <= wire.West; f++ {
			if got := size.Sound(listener, f, sender); got != k[f-1] {
				t.Errorf("row %q, facing %v: got %d", row, f, got)
			}
		}
	}
}

func TestSoundIsFairAndPointsAtItsSource(t *testing.T) {
	for _, size := range []wire.Size{{Width: 1, Height: 1}, {Width: 2, Height: 7}, {Width: 10, Height: 14}} {
		listener := size.Move(wire.Point{}, 1, 1)
		for i := range size.Area() * 4 {
			sender, f := size.Point(i/4), wire.North+wire.Facing(i%4)
			if k := size.Sound(listener, f, sender); !size.FairSounds(listener, f, sender).Has(k) {
				t.Errorf("%v: facing %v, %v is heard as %d, which is not fair", size, f, sender, k)
			}
		}
	}
	size, listener := wire.Size{Width: 10, Height: 10}, wire.Point{}
	for i := range 32 {
		k, f := 1+i/4, wire.North+wire.Facing(i%4)
		dx, dy := f.Absolute(wire.Bearing(k))
		if fair := size.FairSounds(listener, f, size.Move(listener, dx, dy)); fair != 1<<k {
			t.Errorf("facing %v, the neighbour %d may be heard as %b", f, k, fair)
		}
	}
	if fair := size.FairSounds(listener, wire.North, wire.Point{X: 5, Y: 9}); fair != 1<<2|1<<3|1<<7|1<<8 {
		t.Errorf("half the map away, a sound may be heard as %b", fair)
	}
}

func TestAnEjectionSoundsLikeTheTileLeft(t *testing.T) {
	size, from := wire.Size{Width: 5, Height: 5}, wire.Point{}
	for i := range 16 {
		ejector, victim := wire.North+wire.Facing(i/4), wire.North+wire.Facing(i%4)
		if got, want := wire.EjectDirection(ejector, victim), size.Sound(size.Forward(from, ejector), victim, from); got != want {
			t.Errorf("%v pushes %v: got %d, want %d", ejector, victim, got, want)
		}
	}
}

func TestConeGoesFromLeftToRightAndWraps(t *testing.T) {
	size := wire.Size{Width: 5, Height: 4}
	cone := size.Cone(nil, wire.Point{}, wire.West, 2)
	if got, want := fmt.Sprint(cone), "[{0 0} {4 1} {4 0} {4 3} {3 2} {3 1} {3 0} {3 3} {3 2}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for i, at := range cone {
		if dx, dy := wire.West.Absolute(wire.ConeOffset(i)); size.Move(wire.Point{}, dx, dy) != at {
			t.Errorf("the offset of tile %d does not lead to %v", i, at)
		}
	}
}

func TestRecipes(t *testing.T) {
	var got strings.Builder
	for level := range wire.MaxLevel + 2 {
		if recipe, ok := wire.RecipeFrom(level, false); ok {
			fmt.Fprint(&got, level, recipe.Players, recipe.Stones[1:], " ")
		}
	}
	const want = "1 1 [1 0 0 0 0 0] 2 2 [1 1 1 0 0 0] 3 2 [2 0 1 0 2 0] 4 4 [1 1 2 0 1 0] " +
		"5 4 [1 2 1 3 0 0] 6 6 [1 2 3 0 1 0] 7 6 [2 2 2 2 2 1] "
	if got.String() != want {
		t.Errorf("got %s", got.String())
	}
}

package wire_test

import (
	"fmt"
	"testing"

	"example.com/rewind/internal/games/zappy/wire"
)

// A capture can hold numbers that our own server never writes, and cast sends them on.
func TestNumbersOfAnySizeAreWrittenInDecimal(t *testing.T) {
	numbers := []int{-1, 0, 7, 8, 10, 999, 1000, 9999, 10_000, 1 << 30}
	for _, x := range numbers {
		for _, y := range numbers {
			stock := wire.Stock{wire.Food: int32(y), wire.Sibur: int32(x)}
			want := fmt.Sprintf("bct %d %d %d 0 0 %d 0 0 0\n", x, y, y, x)
			if got := string(wire.AppendBct(nil, wire.Point{X: x, Y: y}, &stock)); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

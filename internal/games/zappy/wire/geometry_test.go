package wire_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/outside"
)

func TestSoundMatchesEveryMeasuredRow(t *testing.T) {
	table, err := os.ReadFile(outside.Path(t, "zappy/reference/broadcast-directions.tsv"))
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

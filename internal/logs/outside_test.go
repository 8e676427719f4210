package logs_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/internal/logs"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// The capture was made by tcpdump, beside the server's own journal.
func TestARealPacketCaptureHasTheTrafficOfItsJournal(t *testing.T) {
	dir := testkit.Path(t, "cases/logs")
	journal, err := replay.Open(filepath.Join(dir, "game.rwd"), catalog)
	must(t, err)
	defer journal.Close()
	file, err := os.ReadFile(filepath.Join(dir, "game.pcap"))
	must(t, err)
	sessions, err := read(file, logs.Options{})
	must(t, err)
	// A journal has ideal times, so only the order within each direction must be the same.
	bySide := func(lines []record.Line) map[[2]int][]string {
		sides := map[[2]int][]string{}
		for _, l := range lines {
			key := [2]int{int(l.Conn), int(l.Kind)}
			sides[key] = append(sides[key], string(l.Data))
		}
		return sides
	}
	if diff := cmp.Diff(bySide(traffic(t, journal)), bySide(traffic(t, sessions[0]))); diff != "" || len(sessions) != 1 {
		t.Errorf("%d sessions; -journal +capture:\n%s", len(sessions), diff)
	}
}

package live_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/gui/internal/live"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/replay"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestALineThatIsTooLongIsOnePartialLine(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	g, err := games.Catalog().Find("zappy")
	must(t, err)
	link, err := live.Dial(t.Context(), g, listener.Addr().String(), nil)
	must(t, err)
	defer link.Close()
	conn, err := listener.Accept()
	must(t, err)
	_, err = io.WriteString(conn, strings.Repeat("x", 2*wire.MaxServerLine)+"\nmsz 4 4\n")
	must(t, errors.Join(err, conn.Close()))

	var kinds []game.InputKind
	for !slices.Contains(kinds, game.Hangup) {
		<-link.Grown()
		file, err := io.ReadAll(io.NewSectionReader(link.Capture(), 0, 1<<30))
		must(t, err)
		rec, err := replay.New(bytes.NewReader(file), games.Catalog())
		must(t, err)
		kinds = nil
		for step := range rec.Cursor().Steps() {
			kinds = append(kinds, step.Input.Kind)
		}
	}
	if want := []game.InputKind{game.Connect, game.ReplyPartial, game.Reply, game.Hangup}; !slices.Equal(kinds, want) {
		t.Errorf("recorded %v, want %v", kinds, want)
	}
}

package capture_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/internal/capture"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

func TestRecorderUsesTheGivenTimesAndGoesOnAfterALongLine(t *testing.T) {
	var file bytes.Buffer
	writer := record.NewWriter(&file, record.Header{Game: "zappy", Capture: true})
	conn := capture.New(writer, game.Lines{MaxClient: 8, MaxServer: 8}).Connect(10)
	conn.Data(20, game.FromServer, []byte("WEL"))
	conn.Data(30, game.FromServer, []byte("COME\n0123456789"))
	conn.Data(40, game.FromClient, []byte("red\n"))
	conn.Data(50, game.FromServer, []byte("still too long\nok\nde"))
	conn.End(60, game.FromServer)
	conn.End(70, game.FromClient)
	if err := writer.Close(nil, ""); err != nil {
		t.Fatal(err)
	}

	rec, err := replay.New(bytes.NewReader(file.Bytes()), games.Catalog())
	if err != nil {
		t.Fatal(err)
	}
	line := func(now game.Time, kind game.InputKind, data string) string { return fmt.Sprint(now, kind, " ", data) }
	var got []string
	for step := range rec.Cursor().Steps() {
		got = append(got, line(step.Time, step.Input.Kind, string(step.Input.Data)))
		for _, note := range step.Notes {
			got = append(got, note.Kind)
		}
	}
	want := []string{
		line(10, game.Connect, ""), line(30, game.Reply, "WELCOME"), line(30, game.ReplyPartial, "0123456789"), "unframed",
		line(40, game.Message, "red"), line(50, game.Reply, "ok"), line(60, game.ReplyPartial, "de"), line(60, game.Hangup, ""),
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

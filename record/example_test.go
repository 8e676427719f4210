package record_test

import (
	"fmt"
	"log"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/record"
)

func ExampleReadTranscript() {
	text, err := record.ReadTranscript(strings.NewReader(
		"# game: zappy\n0\t1\topen\t\n90\t1\tserver\tWELCOME\n250\t1\tclient\tred\n"))
	if err != nil {
		log.Fatal(err)
	}
	for line, err := range text.Lines() {
		if err != nil {
			log.Fatal(err)
		}
		if line.Kind == game.Message {
			fmt.Printf("%s, line %d: at %d µs, connection %d sent %s\n", text.Header.Game, line.Number, line.Micros, line.Conn, line.Data)
		}
	}
	// Output: zappy, line 4: at 250 µs, connection 1 sent red
}

// A program that sees traffic can write a capture of it, which every tool opens.
func ExampleCreate() {
	w, err := record.Create("seen.rwd", record.Header{Game: "zappy", Capture: true})
	if err != nil {
		log.Fatal(err)
	}
	w.Input(0, game.Input{Kind: game.Connect, Conn: 1})
	w.Input(90, game.Input{Kind: game.Reply, Conn: 1, Data: []byte("WELCOME")})
	w.Note(record.Note{Kind: record.NoteBookmark, Text: "the greeting"})
	if err := w.Close(nil, "enough was seen"); err != nil {
		log.Fatal(err)
	}
}

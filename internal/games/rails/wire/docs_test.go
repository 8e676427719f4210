package wire

import (
	"os"
	"regexp"
	"testing"
)

func TestTheRepliesInTheManualAreSound(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/rails.md")
	if err != nil {
		t.Fatal(err)
	}
	d := Decoder{Dialect: Final}
	for title, read := range map[string]func([]byte){
		"MAP, layer 0":  func(body []byte) { d.Graph(body) },
		"MAP, layer 10": func(body []byte) { d.Coordinates(body) },
		"MAP, layer 1":  func(body []byte) { d.Situation(body, new(Situation)) },
		"GAMES":         func(body []byte) { d.Games(body) },
		"OBSERVER":      func(body []byte) { d.PastGames(body) },
	} {
		found := regexp.MustCompile(`(?s)\*\*` + title + "\\.\\*\\*.*?```json(.*?)```").FindSubmatch(page)
		if found == nil {
			t.Fatalf("the page has no example of %s", title)
		}
		if read(found[1]); len(d.Defects) > 0 {
			t.Errorf("%s: %v", title, d.Defects)
		}
	}
}

package report

import (
	"io"
	"path/filepath"
	"strings"
	"testing"
)

func TestBadTournamentsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`[]`:            "not a tournament",
		`{}`:            "has no version",
		`{"version":9}`: "has version 9",
		`{"version":1,"games":[{"recording":"../a.rwd"}]}`: "not in the tournament's folder",
	} {
		if _, err := decodeTournament(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzTournament(f *testing.F) {
	f.Add(`{"version":1,"standings":[{"team":"a"}],"games":[{"teams":["a","b"],"winner":"a","forfeit":"x","recording":"g.rwd"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		read, err := decodeTournament(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, g := range read.Games {
			if !strings.HasPrefix(filepath.Join("/folder", g.Recording), "/folder") {
				t.Errorf("%q is outside the folder", g.Recording)
			}
		}
		if err := read.Print(io.Discard); err != nil {
			t.Error(err)
		}
	})
}

package match

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"example.com/rewind/games"
	"example.com/rewind/internal/host"
	"example.com/rewind/server"
)

func withFlags(t testing.TB, o Options, args ...string) Options {
	t.Helper()
	var err error
	if o.Setup, err = Configure(o.Game, args, o.Teams); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestEveryGameHasScoresAndTheWinnerHasTheBest(t *testing.T) {
	for _, name := range games.Catalog().Names() {
		result := run(t, options(t, name, Team{Name: "red"}, Team{Name: "blue"}))
		g := outcomes(result)[0]
		red, blue := g.Teams[0].score(), g.Teams[1].score()
		if result.ScoreUnit == "" || max(red, blue) <= 0 || g.wonBy("red") && red < blue || g.wonBy("blue") && blue < red || name == "zappy" && max(red, blue) != 42 {
			t.Errorf("%s: %d to %d %s, and %s", name, red, blue, result.ScoreUnit, g.result())
		}
	}
}

func TestGamesStopAtTheirLastTurn(t *testing.T) {
	o := options(t, "gal4xy", Team{Name: "red"}, Team{Name: "blue"})
	if g := outcomes(run(t, withFlags(t, o, "--turns", "3")))[0]; g.Duration != 3 {
		t.Errorf("a game of 3 turns lasted %d", g.Duration)
	}
	for _, clock := range []host.ClockKind{host.Lockstep, host.Real} {
		o = withFlags(t, options(t, "zappy", scripted(t, "red", "Fork")), "-f", "1000")
		o.Kind, o.Limit = clock, 100
		if g := outcomes(run(t, o))[0]; g.Duration != 100 || g.End != server.OutOfTurns {
			t.Errorf("on the %s clock, the game ended at %d: %s", clock, g.Duration, g.End)
		}
	}
}

func TestGameThatLacksATeamIsRefused(t *testing.T) {
	for _, blue := range []Team{{Name: "blue"}, scripted(t, "blue", "gamma")} {
		o := withFlags(t, options(t, "gamma", Team{Name: "red"}, blue), "--players", "3")
		o.Stall = 1
		if _, err := Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), "lacks 1 team") {
			t.Errorf("with %s, got %v", blue.Who(), err)
		}
	}
}

func TestEachGameIsOnDiskWhenItEnds(t *testing.T) {
	o := options(t, "gal4xy", Team{Name: "red"}, Team{Name: "blue"})
	o.Games, o.Keep, o.Sheet = 12, 2, &Sheet{Path: filepath.Join(t.TempDir(), "games.csv")}
	ended := 0
	o.Progress = func(Outcome) {
		ended++
		text, _ := os.ReadFile(o.Sheet.Path)
		rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
		files, _ := filepath.Glob(filepath.Join(o.Folder, "*"))
		if err != nil || len(rows) != 1+ended || len(files) != min(ended, 2) || bytes.Count(text, []byte(".rwd")) != len(files) {
			t.Errorf("after %d games, the recordings are %v, and the sheet is\n%s%v", ended, files, text, err)
		}
	}
	run(t, o)
}

// heldAtEnd plays a match, and returns the memory in use when its last game has ended.
func heldAtEnd(t testing.TB, games int) (held uint64, result *Report) {
	o := options(t, "zerozeroseven", Team{Name: "red"}, Team{Name: "blue"})
	o.Games, o.Keep, o.Jobs = games, 3, 1
	o.Progress = func(g Outcome) {
		if g.Seed == uint64(games) {
			var stats runtime.MemStats
			runtime.GC()
			runtime.GC() // This one empties the pools.
			runtime.ReadMemStats(&stats)
			held = stats.HeapAlloc
		}
	}
	result = run(t, o)
	return held, result
}

func TestLongMatchHoldsLittleAndReportsEveryGame(t *testing.T) {
	few, _ := heldAtEnd(t, 10)
	many, result := heldAtEnd(t, 500)
	if many > few+1<<20 || result.games.file == nil {
		t.Errorf("10 games hold %d bytes, and 500 hold %d", few, many)
	}
	var text bytes.Buffer
	var document struct{ Games []Outcome }
	if err := result.WriteJSON(&text); err != nil || json.Unmarshal(text.Bytes(), &document) != nil || len(document.Games) != 500 {
		t.Fatalf("got %d games, %v", len(document.Games), err)
	}
	for i, g := range document.Games {
		if g.Seed != uint64(i+1) {
			t.Fatalf("game %d has seed %d", i, g.Seed)
		}
	}
}

func BenchmarkMatch(b *testing.B) {
	for _, games := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(games, "-games"), func(b *testing.B) {
			for b.Loop() {
				held, _ := heldAtEnd(b, games)
				b.ReportMetric(float64(held)/1e6, "MB-held")
			}
		})
	}
}

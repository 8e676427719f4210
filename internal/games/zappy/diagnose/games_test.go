package diagnose_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// seeds returns how many to try.
func seeds(few uint64) uint64 {
	if os.Getenv("REWIND_SOAK") != "" {
		return 200
	}
	return few
}

// botGame records a game between two teams of our bots, with a GUI. The seed chooses their styles.
func botGame(tb testing.TB, seed uint64) *replay.Recording {
	styles := [][2]string{{"colony", "solo"}, {"solo", "solo"}, {"colony", "colony"}}[seed%3]
	flags := []string{"-x", "20", "-y", "20", "-n", "red", "blue", "-c", "6"}
	return zappytest.Journal(tb, server.Config{Seed: seed, Limit: 50_000}, flags, func(e *server.Engine) {
		e.Join(zappytest.Watcher(seed))
		for i := range uint64(12) {
			bot, err := game.NewBot(zappy.Game{}, game.BotOptions{Name: []string{"red", "blue"}[i/6], Style: styles[i/6], Seed: seed<<8 | i})
			zappytest.Must(tb, err)
			e.Join(bot)
		}
		_, err := e.Run(tb.Context())
		zappytest.Must(tb, err)
	})
}

// outline returns what a capture must agree on with its journal. Its steps are numbered differently.
func outline(d inspect.Diagnosis) (lines []string) {
	for _, team := range d.Teams {
		line := fmt.Sprint(team.Name, " ", team.Won, " ", team.Budget)
		if b := team.Blocker; b != nil {
			line += fmt.Sprint(" ", b.Cause, " ", b.Since, " ", b.Players, " ", b.Text)
		}
		lines = append(lines, line)
	}
	for _, h := range d.Habits {
		lines = append(lines, fmt.Sprint(h.Team, " ", h.Kind, " ", h.Time, " ", h.Players, " ", h.Count))
	}
	return lines
}

func TestOurBotsWinWithNoHabitSoak(t *testing.T) {
	for seed := range seeds(3) {
		journal := botGame(t, seed)
		d := diagnose(t, journal)
		i := slices.IndexFunc(d.Teams, func(team inspect.Standing) bool { return team.Won })
		if i < 0 {
			t.Fatalf("seed %d: nobody won", seed)
		}
		for _, h := range d.Habits {
			if h.Team == d.Teams[i].Name {
				t.Errorf("seed %d: the winner has the habit %s: %s %v", seed, h.Kind, h.Text, h.Clues)
			}
		}
		capture := diagnose(t, zappytest.Capture(t, zappytest.Lines(t, journal)))
		if diff := cmp.Diff(outline(d), outline(capture)); diff != "" {
			t.Errorf("seed %d (-journal +capture):\n%s", seed, diff)
		}
		checkClaims(t, journal, d)
	}
}

func TestCluesOfHostileGamesAreTrueSoak(t *testing.T) {
	for seed := range seeds(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			journal := zappytest.Hostile(t, seed, 1500+500*int64(seed%6))
			if checkClaims(t, journal, diagnose(t, journal)) < 2 {
				t.Error("there was nothing to check")
			}
		})
	}
}

// The window asks for the diagnosis again and again while a recording grows.
func TestAskingChangesNothing(t *testing.T) {
	rec := zappytest.Hostile(t, 2, 2500)
	study, c := zappy.Game{}.Diagnose(rec), rec.Cursor()
	study.Diagnosis()
	for c.Next() {
		if study.See(c); c.At()%37 == 0 {
			study.Diagnosis()
		}
	}
	if diff := cmp.Diff(diagnose(t, rec), study.Diagnosis()); diff != "" {
		t.Errorf("(-asked once +asked often):\n%s", diff)
	}
}

// Any traffic must give a diagnosis in which each team either won or has a blocker.
func TestBrokenCapturesAreDiagnosedSoak(t *testing.T) {
	for seed := range seeds(4) {
		lines := zappytest.Lines(t, zappytest.Hostile(t, seed, 2000))
		var players = lines[:0:0]
		for _, l := range lines {
			if l.Conn != 1 {
				players = append(players, l)
			}
		}
		for name, rec := range map[string]*replay.Recording{
			"mangled": zappytest.Capture(t, zappytest.Mangle(lines, seed)), "no GUI": zappytest.Capture(t, players),
			"GUI log": zappytest.Text(t, zappytest.GUILog(lines, 1)), "second half": zappytest.Capture(t, lines[len(lines)/2:]),
		} {
			d := diagnose(t, rec)
			if len(d.Teams) == 0 && name != "second half" || slices.ContainsFunc(d.Teams, func(team inspect.Standing) bool { return team.Won == (team.Blocker != nil) }) {
				t.Errorf("seed %d, %s: the teams are %+v", seed, name, d.Teams)
			}
		}
	}
}

// TestRealGames needs the games of students' AIs, and a table of their true causes.
func TestRealGames(t *testing.T) {
	for _, folder := range []string{"cases/lost", "cases/habits"} {
		dir := testkit.Path(t, folder)
		truth, err := os.ReadFile(filepath.Join(dir, "truth.tsv"))
		zappytest.Must(t, err)
		for _, row := range strings.Split(strings.TrimSpace(string(truth)), "\n")[1:] {
			cells := strings.Split(row, "\t")
			t.Run(cells[0], func(t *testing.T) {
				rec := zappytest.File(t, filepath.Join(dir, cells[0]))
				d := diagnose(t, rec)
				all := verdicts(d)
				got := strings.Fields(all[slices.IndexFunc(all, func(v string) bool { return strings.HasPrefix(v, cells[1]+" ") })])
				list := func(cell string) []string {
					return strings.FieldsFunc(strings.TrimPrefix(cell, "-"), func(r rune) bool { return r == ',' })
				}
				found := func(habit string) bool { return slices.Contains(got[2:], habit) }
				if causes := list(cells[2]); len(causes) > 0 && !slices.Contains(causes, got[1]) ||
					slices.ContainsFunc(list(cells[3]), func(habit string) bool { return !found(habit) }) || slices.ContainsFunc(list(cells[4]), found) {
					t.Errorf("got %v, want %v", got, cells[1:5])
				}
				checkClaims(t, rec, d)
			})
		}
	}
}

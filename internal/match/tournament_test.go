package match

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/ai"
	"example.com/rewind/games"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/testkit"
)

func playTournament(t *testing.T, name string, format Format, teams ...Team) (*report.Tournament, string) {
	t.Helper()
	g, _ := games.Catalog().Find(name)
	o := options(t, name, Team{Name: "a"}, Team{Name: "b"})
	o.Game, o.Args, o.Teams, o.Limit = g, nil, teams, 600
	tournament, err := NewTournament(o, format)
	if err == nil {
		err = tournament.Play(t.Context(), nil, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	read, err := report.ReadTournament(o.Folder)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(&tournament.Tournament, read); diff != "" || !read.Complete() {
		t.Fatalf("the file holds %d of %d games\n%s", len(read.Games), read.Planned, diff)
	}
	return read, o.Folder
}

func TestEveryGameHasTournaments(t *testing.T) {
	for _, name := range games.Catalog().Names() {
		t.Run(name, func(t *testing.T) {
			styles := ai.Styles(name)
			result, folder := playTournament(t, name, Format{},
				Team{Name: "absent", Command: []string{"./absent"}}, Team{Name: "ada"}, Team{Name: "bob", Style: styles[len(styles)-1]})
			last := result.Standings[2]
			if len(result.Games) != 6 || last.Team != "absent" || last.Losses != 4 || result.Standings[0].Progress <= 0 {
				t.Errorf("got %+v", result.Standings)
			}
			for i, g := range result.Games {
				played := 0
				for _, s := range g.Standings {
					played += s.Games
				}
				if other := result.Games[i^1]; played != 2*(i+1) || g.Teams[0] != other.Teams[1] || g.Seed != other.Seed {
					t.Errorf("game %d is %+v", i, g)
				}
				if !slices.Contains(g.Teams[:], "absent") {
					open(t, &Outcome{Recording: new(filepath.Join(folder, g.Recording))})
				}
			}
		})
	}
}

func TestNamesStayTextInThePage(t *testing.T) {
	_, folder := playTournament(t, "zappy", Format{Swiss: true}, Team{Name: "<script>"}, Team{Name: `"onload=x`})
	page, err := os.ReadFile(filepath.Join(folder, report.TournamentPage))
	if text := string(page); err != nil || strings.Contains(text, "<script") || strings.Contains(text, `"onload`) {
		t.Fatalf("got %s, %v", page, err)
	}
	shown := testkit.Browse(t, page, `return document.querySelector("table").innerText`)
	if !strings.Contains(shown, "<script>") || !strings.Contains(shown, `"onload=x`) {
		t.Errorf("the browser shows %q", shown)
	}
}

func TestNoPairMeetsTwiceAndNoTeamPlaysTwiceInARound(t *testing.T) {
	for n := 2; n <= 33; n++ {
		for _, format := range []Format{{}, {Swiss: true}} {
			o := options(t, "gamma", Team{Name: "a"}, Team{Name: "b"})
			o.Args, o.Teams = nil, nil
			for i := range n {
				o.Teams = append(o.Teams, Team{Name: "t" + strings.Repeat("x", i/10) + string(rune('a'+i%10))})
			}
			tournament, err := NewTournament(o, format)
			if err != nil {
				t.Fatal(err)
			}
			for round := range tournament.Rounds {
				due, games := tournament.fixtures(round), map[int]int{}
				for _, f := range due {
					games[f.pair[0]]++
					stronger := &o.Teams[max(f.pair[0], f.pair[1])].Name
					tournament.count(f, &Outcome{Winner: stronger, Teams: make([]TeamOutcome, 2)})
				}
				if len(due) != n/2*2 || len(games) != len(due) {
					t.Fatalf("%d teams, %+v: round %d is %v", n, format, round, due)
				}
			}
			best := standings(tournament.entrants)[0]
			if len(tournament.met) != tournament.Rounds*(n/2) || !tournament.Complete() || best.Wins != best.Games {
				t.Errorf("%d teams, %+v: %d pairs met in %d rounds, and the best is %+v", n, format, len(tournament.met), tournament.Rounds, best)
			}
		}
	}
}

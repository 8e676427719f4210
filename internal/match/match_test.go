package match

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/report"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// The test program is also the AI of its matches.
func TestMain(m *testing.M) {
	if len(os.Args) > 3 && os.Args[1] == "ai" {
		if err := actAsAI(os.Args[2], os.Args[3], os.Args[4:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(3)
		}
		return
	}
	goleak.VerifyTestMain(m)
}

// thinkTime is how long the command "think" computes, which is more than the default patience.
const thinkTime = 400 * time.Millisecond

// actAsAI runs a game's built-in bot, or else sends Zappy commands in turn and
// prints each before it does. "crash" fails, and "hang" prints a process id into a file.
func actAsAI(address, name string, script []string) error {
	if g, err := games.Catalog().Find(script[0]); err == nil {
		wire, _ := g.Wire(nil)
		bot, err := ai.New(script[0], ai.Options{Name: name, Seed: uint64(os.Getpid())})
		if err != nil {
			return err
		}
		return ai.Run(context.Background(), address, wire, bot)
	}
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(conn)
	fmt.Fprintln(conn, name)
	for range 3 { // The welcome, the slots and the map's size.
		lines.Scan()
	}
	for i := 0; ; i++ {
		command := script[min(i, len(script)-1)]
		switch verb, file, _ := strings.Cut(command, ":"); verb {
		case "crash":
			return errors.New("out of ideas")
		case "hang":
			_ = os.WriteFile(file, fmt.Append(nil, os.Getpid()), 0o666)
			time.Sleep(time.Hour)
		case "think":
			for began := time.Now(); time.Since(began) < thinkTime; {
				command = "Right"
			}
		case "once":
			if command = "Left"; os.Getenv("REWIND_INDEX") == "1" {
				command = file
			}
		}
		fmt.Println("now", command)
		if fmt.Fprintln(conn, command); !lines.Scan() || lines.Text() == "dead" {
			return errors.New("I am dead")
		}
	}
}

func scripted(t *testing.T, name string, script ...string) Team {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return Team{Name: name, Players: 1, Command: append([]string{self, "ai", "{host}:{port}", "{team}"}, script...)}
}

func options(t testing.TB, name string, teams ...Team) Options {
	t.Helper()
	g, err := games.Catalog().Find(name)
	if err != nil {
		t.Fatal(err)
	}
	setup, err := host.Configure(g, g.(game.Contest).TeamFlags(Names(teams)))
	if err != nil {
		t.Fatal(err)
	}
	return Options{
		Setup: setup, Clock: host.Clock{Kind: host.Lockstep}, Teams: teams,
		Seed: 1, Games: 1, Keep: KeepAll, Folder: t.TempDir(),
	}
}

func run(t testing.TB, o Options) *Report {
	t.Helper()
	result, err := Run(t.Context(), o)
	if err != nil || result.Failed() {
		t.Fatalf("got %+v, %v", result, err)
	}
	t.Cleanup(func() { result.Close() })
	return result
}

func outcomes(r *Report) []*Outcome { return slices.Collect(r.Games()) }

func open(t *testing.T, o *Outcome) *replay.Recording {
	t.Helper()
	rec, err := replay.Open(*o.Recording, games.Catalog())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { rec.Close() })
	if verdict, err := rec.Verify(t.Context()); err != nil || verdict.Divergence != nil || !rec.Complete() {
		t.Fatalf("the replay gave %+v, %v", verdict, err)
	}
	return rec
}

func TestEveryGameIsPlayedByAProgramUnderChaos(t *testing.T) {
	for _, name := range games.Catalog().Names() {
		t.Run(name, func(t *testing.T) {
			if ai.Styles(name) == nil {
				t.Skip("it has no bot")
			}
			o := options(t, name, Team{Name: "red"}, scripted(t, "blue", name))
			o.Games, o.Chaos, o.Limit = 2, true, 120
			for _, outcome := range outcomes(run(t, o)) {
				if outcome.End != server.Decided && outcome.End != server.OutOfTurns || outcome.Duration == 0 || len(outcome.Crashes) > 0 {
					t.Errorf("got %+v", outcome)
				}
				open(t, outcome)
			}
		})
	}
}

func TestShardsAddUpToTheMatch(t *testing.T) {
	o := options(t, "zappy", Team{Name: "red"}, Team{Name: "blue", Style: "raider"})
	o.Games, o.Seed, o.Keep = 5, 40, 0
	whole := run(t, o)
	var parts []*Outcome
	for index := range 3 {
		o.Shard = Shard{index + 1, 3}
		parts = append(parts, outcomes(run(t, o))...)
	}
	slices.SortFunc(parts, func(a, b *Outcome) int { return int(a.Seed) - int(b.Seed) })
	if diff := cmp.Diff(outcomes(whole), parts); diff != "" {
		t.Error(diff)
	}
	if red := whole.Teams[0]; len(red.Milestones) == 0 || red.Milestones[0].Name != "level 2" {
		t.Errorf("red's milestones are %v", red.Milestones)
	}
}

func TestOutputPrecedesItsCommandAndACrashKeepsItsLastWords(t *testing.T) {
	o := options(t, "zappy", scripted(t, "red", "Left", "Incantation x", "Fork", "crash"))
	o.Patience = -1
	result := run(t, o)
	outcome := outcomes(result)[0]
	want := []Crash{{"red", 49, "exit status 3", []string{"now Left", "now Incantation x", "now Fork", "out of ideas"}}}
	if diff := cmp.Diff(want, outcome.Crashes); diff != "" || outcome.End != server.Deserted {
		t.Errorf("it ended %s\n%s", outcome.End, diff)
	}
	if failures := result.Teams[0].Failures; len(failures) != 1 || failures[0].Count != 1 {
		t.Errorf("the failures are %v", failures)
	}
	var story []string
	for line, err := range open(t, outcome).Traffic() {
		if err != nil {
			t.Fatal(err)
		} else if line.Note != nil && !probe.IsData(*line.Note) {
			story = append(story, fmt.Sprint(line.Note.Conn, " ", line.Note.Team, ": ", line.Note.Text))
		} else if line.Kind == game.Message {
			story = append(story, string(line.Data))
		}
	}
	if diff := cmp.Diff([]string{
		"red", "1 red: now Left", "Left", "1 red: now Incantation x", "Incantation x", "1 red: now Fork", "Fork",
		"1 red: out of ideas", "1 red: (the program failed: exit status 3)",
	}, story); diff != "" {
		t.Error(diff)
	}
	var first string
	rec := open(t, outcome)
	err := report.Log(t.Context(), rec, report.Query{Filter: inspect.Filter{Kinds: []string{record.NoteOutput}}, To: rec.Last()}, func(e report.Entry) bool {
		first = e.Text
		return false
	})
	if err != nil || first != "#0 (red): now Left" {
		t.Errorf("the log's first output is %q: %v", first, err)
	}
}

func TestEggsHatchAndStarvingIsNoCrash(t *testing.T) {
	team := scripted(t, "red", "once:Fork", "once:Fork", "Left")
	team.Hatch = true
	result := run(t, options(t, "zappy", team))
	outcome, red := outcomes(result)[0], result.Teams[0]
	starved := 0
	for _, f := range red.Failures {
		if f.Kind == "starved" {
			starved += f.Count
		}
	}
	if outcome.End != server.Deserted || starved != 3 || red.Crashes != 0 {
		t.Errorf("%d starved, in %+v", starved, outcome)
	}
}

func TestProgramThatFailsAtOnceIsAResultAndAMissingOneAnError(t *testing.T) {
	result := run(t, options(t, "zappy", Team{Name: "red"}, Team{Name: "blue", Players: 2, Command: []string{"sh", "-c", "echo no; exit 84"}}))
	if red, blue := result.Teams[0], result.Teams[1]; red.Wins != 1 || blue.Crashes != 2 {
		t.Errorf("got %+v", result.Teams)
	}
	_, err := Run(t.Context(), options(t, "zappy", Team{Name: "red", Command: []string{"./absent"}}))
	if !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestInterruptKeepsTheGameAndLeavesNoProcess(t *testing.T) {
	file := filepath.Join(t.TempDir(), "pid")
	o := options(t, "zappy", scripted(t, "red", "hang:"+file))
	o.Patience, o.Games, o.Jobs = -1, 100, 1
	ctx, interrupt := context.WithCancel(t.Context())
	pids := make(chan int, 1)
	go func() {
		defer interrupt()
		for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			text, _ := os.ReadFile(file)
			if pid, err := strconv.Atoi(string(text)); err == nil {
				pids <- pid
				return
			}
		}
	}()
	result, err := Run(ctx, o)
	if !errors.Is(err, context.Canceled) || result.Count() != 0 || len(result.Interrupted) != 1 {
		t.Fatalf("got %+v, %v", result, err)
	}
	open(t, result.Interrupted[0])
	if pid := <-pids; syscall.Kill(pid, 0) == nil {
		t.Errorf("process %d is still there", pid)
	}
}

func TestWorstGamesAreKeptAndNoFileIsOverwritten(t *testing.T) {
	o := options(t, "zappy", Team{Name: "red"}, Team{Name: "blue", Command: []string{"ai"}})
	o.Games, o.Keep = 100, 5
	red, blue := "red", "blue"
	taken := filepath.Join(o.Folder, "zappy-seed-5.rwd")
	if err := os.WriteFile(taken, []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	s := newReport(&o).kept
	for seed, outcome := range []Outcome{
		{Winner: &blue, Duration: 10}, {Winner: &blue, Duration: 20}, {}, {Winner: &red, Duration: 9},
		{Winner: &red, Duration: 8}, {Winner: &blue, Crashes: []Crash{{Team: blue}}}, {Winner: &blue, Crashes: []Crash{{Team: red}}},
	} {
		outcome.Seed, outcome.Teams = uint64(seed), make([]TeamOutcome, 2)
		if _, err := s.offer(&outcome, []byte("recording")); err != nil {
			t.Fatal(err)
		}
	}
	if files, _ := os.ReadDir(o.Folder); len(files) != 6 {
		t.Errorf("the folder holds %v", files)
	}
	var names []string
	for _, outcome := range s.worst {
		names = append(names, strings.TrimPrefix(filepath.Base(*outcome.Recording), "zappy-seed-"))
	}
	if diff := cmp.Diff([]string{"5-2.rwd", "4.rwd", "3.rwd", "2.rwd", "1.rwd"}, names); diff != "" {
		t.Error(diff)
	}
	if text, _ := os.ReadFile(taken); string(text) != "mine" {
		t.Errorf("the file that was there now holds %q", text)
	}
}

func TestWilson(t *testing.T) {
	for games, want := range map[[2]int][2]float64{{0, 10}: {0, 0.2775}, {10, 10}: {0.7225, 1}, {50, 100}: {0.4038, 0.5962}} {
		if got := wilson(games[0], games[1]); got != want {
			t.Errorf("%d wins in %d: got %v, want %v", games[0], games[1], got, want)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	name := "@SUM(1)"
	o := options(t, "zappy", Team{Name: name})
	outcome := &Outcome{
		Winner: &name, End: server.Decided, Teams: make([]TeamOutcome, 1),
		Crashes: []Crash{{Team: name, LastWords: []string{"\x1b[2Jgone"}}},
	}
	result := newReport(&o)
	if err := result.games.add(outcome); err != nil {
		t.Fatal(err)
	}
	result.summarize()
	var text, sheet bytes.Buffer
	if err := errors.Join(result.Print(&text), result.WriteCSV(&sheet, report.PlainCSV)); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(text.String(), `\x1b[2Jgone`) || strings.Contains(sheet.String(), ",@") || !strings.Contains(sheet.String(), ",'@SUM") {
		t.Errorf("got\n%s\n%s", &text, &sheet)
	}
}

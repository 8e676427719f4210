package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.com/rewind/cli"
	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
)

// readingCommands are the rows of BenchmarkReading. What follows "<" is a script for debug.
var readingCommands = []string{
	"info FILE", "verify FILE", "show FILE", "show FILE --players", "log FILE", "log FILE --player 0", "log FILE --heard",
	"why FILE", "profile FILE", "check FILE", "diff FILE FILE", "export FILE",
	"blame FILE players -n 1", "blame FILE tiles -n 1", "blame FILE teams -n 1", "blame FILE eggs -n 1",
	"blame FILE rituals -n 1", "blame FILE players.0.inventory -n 1", "blame FILE width -n 1",
	"debug FILE < watch teams.red.players < 0;continue", "debug FILE < watch teams.blue.levels.8;continue",
	"debug FILE < watch rituals.9999;continue", "debug FILE < watch players.0.level > 8;goto end;reverse",
}

// BenchmarkReading runs each command that reads a recording on a game of the usual
// length, and on one that is ten times as long. It reports the CPU time on the long game
// as a multiple of that on the usual one, and of a plain replay. Run it with -benchtime 1x.
func BenchmarkReading(b *testing.B) {
	const usual = 10_000
	journals := [2]string{recordCrowd(b, usual), recordCrowd(b, 10*usual)}
	for _, kind := range []string{"journal", "capture"} {
		files := journals
		for i := 0; i < len(files) && kind == "capture"; i++ {
			files[i] += ".capture.rwd"
			runMain(b, "export "+journals[i]+" -o "+journals[i]+".tsv")
			runMain(b, "import "+journals[i]+".tsv -o "+files[i])
		}
		for _, command := range readingCommands {
			b.Run(kind+"/"+strings.ReplaceAll(command, " FILE", ""), func(b *testing.B) {
				for b.Loop() {
					var cost [2]time.Duration
					for i, file := range files {
						cost[i] = leastCPU(func() { runMain(b, strings.ReplaceAll(command, "FILE", file)) })
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(cost[0].Seconds()*1e3, "usual-ms")
					b.ReportMetric(cost[1].Seconds()/cost[0].Seconds(), "long/usual")
					b.ReportMetric(cost[1].Seconds()/leastCPU(func() { replayPlainly(b, files[1]) }).Seconds(), "long/replay")
				}
			})
		}
	}
}

// BenchmarkWatchATeam watches a team's count while its players join, one after another.
func BenchmarkWatchATeam(b *testing.B) {
	for _, players := range []int{1000, 10_000} {
		path := filepath.Join(b.TempDir(), "game.rwd")
		e := zappytest.Engine(b, path, strings.Fields(fmt.Sprint("-x 30 -y 30 -n red -c ", players))...)
		for conn := range game.Conn(players) {
			must(b, e.Apply(0, game.Input{Kind: game.Connect, Conn: conn + 1}))
			must(b, e.Apply(0, game.Input{Kind: game.Message, Conn: conn + 1, Data: []byte("red")}))
		}
		must(b, e.Apply(2000*wire.Unit, game.Input{}))
		must(b, e.Close())
		b.Run(fmt.Sprint(players, "-players"), func(b *testing.B) {
			for b.Loop() {
				watched := leastCPU(func() { runMain(b, "debug "+path+" < watch teams.red.players < 0;continue") })
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(watched.Seconds()/leastCPU(func() { replayPlainly(b, path) }).Seconds(), "watch/replay")
			}
		})
	}
}

// recordCrowd records twelve test players and a GUI for so many time units. Nobody starves.
func recordCrowd(b *testing.B, units game.Time) string {
	b.Helper()
	path := filepath.Join(b.TempDir(), "game.rwd")
	e := zappytest.Engine(b, path, strings.Fields("-x 20 -y 20 -n red blue -c 6")...)
	must(b, e.Apply(0, game.Input{Kind: game.Console, Data: []byte("/noFood true")}))
	for conn := range game.Conn(13) {
		must(b, e.Apply(0, game.Input{Kind: game.Connect, Conn: conn + 1}))
		name := []string{"red", "blue", wire.Graphic}[conn/6]
		must(b, e.Apply(0, game.Input{Kind: game.Message, Conn: conn + 1, Data: []byte(name)}))
	}
	mix := strings.Split("Forward,Look,Take food,Left,Forward,Inventory,Set food,Forward,Take sibur,Right,Set sibur,Forward,Broadcast here", ",")
	dice := game.SeededDice{Seed: 1}
	for now := game.Time(0); now < units; now += 7 {
		for conn := range game.Conn(12) {
			must(b, e.Apply(now*wire.Unit, game.Input{Kind: game.Message, Conn: conn + 1, Data: []byte(mix[dice.Draw("", len(mix))])}))
		}
	}
	must(b, e.Close())
	return path
}

// leastCPU returns the CPU time of the best of three runs.
func leastCPU(work func()) time.Duration {
	least := time.Hour
	for range 3 {
		runtime.GC()
		start := testkit.CPUTime()
		work()
		least = min(least, testkit.CPUTime()-start)
	}
	return least
}

func replayPlainly(b *testing.B, path string) {
	b.Helper()
	rec, err := replay.Open(path, games.Catalog())
	must(b, err)
	defer rec.Close()
	c := rec.Cursor()
	for c.Next() {
	}
	must(b, c.Err())
}

// runMain runs a command in this process, and throws its output away.
func runMain(b *testing.B, command string) {
	b.Helper()
	command, script, _ := strings.Cut(command, " < ")
	in, typed, err := os.Pipe()
	must(b, err)
	defer in.Close()
	fmt.Fprintln(typed, strings.ReplaceAll(script, ";", "\n"))
	typed.Close()
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	must(b, err)
	defer null.Close()
	stdin, stdout := os.Stdin, os.Stdout
	os.Stdin, os.Stdout = in, null
	code := cli.Main(games.Catalog(), strings.Fields(command))
	if os.Stdin, os.Stdout = stdin, stdout; code > 1 {
		b.Fatalf("%s: the exit code is %d", command, code)
	}
}

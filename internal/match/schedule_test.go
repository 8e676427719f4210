package match

import (
	"flag"
	"testing"
	"time"

	"github.com/google/shlex"
)

func TestMoreGamesRunAtOnceOnlyIfProgramsSleep(t *testing.T) {
	for name, c := range map[string]struct {
		jobs    int
		busy    float64 // In a game of one second.
		perCore int
	}{"busy": {0, 1.5, 1}, "half asleep": {0, 0.5, 2}, "asleep": {0, 0.01, maxJobsPerCore}, "the user chose": {1, 0.01, 0}} {
		s := newSchedule(c.jobs)
		s.learn(c.busy, time.Second)
		if want := max(c.perCore*s.cores, c.jobs); len(s.tickets) != want {
			t.Errorf("%s: %d games may run at once, want %d", name, len(s.tickets), want)
		}
	}
}

var (
	peerAI     = flag.String("ai", "python3 ../../examples/tutorial/my_ai.py -p {port} -n {team}", "the command of the AI for BenchmarkProbe")
	peerFolder = flag.String("ai-folder", "", "the folder in which that command runs")
	peerCopies = flag.Int("ai-processes", 6, "how many copies of it make a team")
)

// BenchmarkProbe plays the same seeds with the probe and without it. The AI makes other
// choices without it, so the cost is compared for each command.
func BenchmarkProbe(b *testing.B) {
	command, err := shlex.Split(*peerAI)
	if err != nil {
		b.Fatal(err)
	}
	o := options(b, "zappy", Team{Name: "red", Command: command, Folder: *peerFolder, Players: *peerCopies})
	o.Games, o.Keep, o.Limit = 4, 0, 2000
	var took, busy, commands [2]float64
	for b.Loop() {
		for i := range took {
			o.NoProbe = i == 1
			result := run(b, o)
			took[i] += result.Seconds
			for g := range result.Games() {
				busy[i], commands[i] = busy[i]+g.CPUSeconds, commands[i]+float64(g.Commands)
			}
		}
	}
	b.ReportMetric(took[0]/commands[0]/(took[1]/commands[1]), "with/without-probe")
	b.ReportMetric(took[0]/busy[0], "time/cpu")
}

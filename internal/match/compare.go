package match

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"example.com/rewind/server"
)

// maxSeeds bounds one comparison.
const maxSeeds = 10_000

// A Verdict says what the new version is, beside the old one.
type Verdict string

// The verdicts.
const (
	Better     Verdict = "better"
	Worse      Verdict = "worse"
	CannotTell Verdict = "cannot-tell"
)

// A Measure is what decided a comparison.
type Measure string

// The measures.
const (
	ByWins     Measure = "wins"
	ByProgress Measure = "progress"
)

// A Comparison is the result of playing two versions of one team on the same seeds.
type Comparison struct {
	Game      string   `json:"game"`
	Args      []string `json:"args"`
	Seconds   float64  `json:"seconds"`
	Verdict   Verdict  `json:"verdict"`
	DecidedBy Measure  `json:"decided_by,omitempty"`
	ScoreUnit string   `json:"score_unit,omitempty"`
	// WinRate is the change in the share of games won, and Progress that in the mean score of a game.
	WinRate  Estimate      `json:"win_rate"`
	Progress Estimate      `json:"progress"`
	Old      TeamReport    `json:"old"`
	New      TeamReport    `json:"new"`
	Habits   []HabitChange `json:"habits"`
	// DiffersMost is the seed on which the two differ most, or null if they differ on none.
	DiffersMost *uint64    `json:"differs_most"`
	Seeds       []SeedPair `json:"seeds"`
	Interrupted []*Outcome `json:"interrupted,omitempty"`

	opts     *Options
	most     int // The most seeds that it could play.
	evidence evidence
	extremes []SeedPair // Those that differ most, the most first.
}

// A SeedPair is the two games of one seed. In both, the first team is the one compared.
type SeedPair struct {
	Seed uint64   `json:"seed"`
	Old  *Outcome `json:"old"`
	New  *Outcome `json:"new"`
}

func (p SeedPair) differences() (win, progress float64) {
	name := p.Old.Teams[0].Name
	if p.New.wonBy(name) {
		win++
	}
	if p.Old.wonBy(name) {
		win--
	}
	return win, round(p.New.Teams[0].MeanScore - p.Old.Teams[0].MeanScore)
}

var versionNames = [2]string{"old", "new"}

var errEnough = errors.New("the evidence is enough")

// Compare plays each seed twice: with the first team as it is, and with that team played by
// another. It stops as soon as one is surely better. Like [Run], it may return a result with an error.
func Compare(ctx context.Context, o Options, newer Team) (*Comparison, error) {
	if o.Games < 1 || o.Games > maxSeeds {
		return nil, fmt.Errorf("--games must be from 1 to %d, not %d", maxSeeds, o.Games)
	}
	versions := [2]Options{o, o}
	versions[1].Teams = slices.Clone(o.Teams)
	changed := &versions[1].Teams[0]
	changed.Command, changed.Style, changed.Folder = newer.Command, newer.Style, newer.Folder
	seeds, err := o.Seeds()
	if err = cmp.Or(err, versions[0].settle(), versions[1].settle(), checkFolder(&o), o.Sheet.check()); err != nil {
		return nil, err
	}
	c := &Comparison{Game: o.Game.Info().Name, Args: o.Args, Verdict: CannotTell, Seeds: []SeedPair{}, opts: &versions[0], most: len(seeds)}
	began, ended := time.Now(), map[int]playedGame{}
	fixture := func(i int) (*Options, uint64) { return &versions[i%2], seeds[i/2] }
	err = playAll(ctx, c.opts.Jobs, 2*len(seeds), fixture, func(i int, outcome *Outcome, recording []byte) error {
		if c.Verdict != CannotTell {
			return nil
		}
		if outcome.End == server.Interrupted {
			c.Interrupted = append(c.Interrupted, outcome)
			return c.save(i%2, playedGame{outcome, recording})
		}
		if ended[i] = (playedGame{outcome, recording}); o.Progress != nil {
			o.Progress(*outcome)
		}
		return c.takeInOrder(ended)
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	c.Seconds = round(time.Since(began).Seconds())
	if c.summarize(versions); len(c.Seeds) > 0 {
		err = errors.Join(err, o.Sheet.save(c.WriteCSV, true))
	}
	return c, err
}

type playedGame struct {
	*Outcome
	recording []byte
}

// takeInOrder counts the seeds in their own order. In the order of ending, short games would come first, and bias the test.
func (c *Comparison) takeInOrder(ended map[int]playedGame) error {
	for {
		next := 2 * len(c.Seeds)
		older, newer := ended[next], ended[next+1]
		if older.Outcome == nil || newer.Outcome == nil {
			return nil
		}
		delete(ended, next)
		delete(ended, next+1)
		pair := SeedPair{older.Seed, older.Outcome, newer.Outcome}
		c.Seeds = append(c.Seeds, pair)
		c.evidence.add(pair.differences())
		if err := errors.Join(c.keep(pair, older, newer), c.opts.Sheet.save(c.WriteCSV, false)); err != nil {
			return err
		}
		if c.Verdict, c.DecidedBy = c.evidence.verdict(); c.Verdict != CannotTell {
			return errEnough
		}
	}
}

// keep saves the recordings of a seed if it is among those that differ most.
func (c *Comparison) keep(pair SeedPair, older, newer playedGame) error {
	size := func(p SeedPair) []float64 {
		win, progress := p.differences()
		return []float64{math.Abs(win), math.Abs(progress)}
	}
	i, _ := slices.BinarySearchFunc(c.extremes, pair, func(a, b SeedPair) int {
		return cmp.Or(slices.Compare(size(b), size(a)), cmp.Compare(a.Seed, b.Seed))
	})
	if i == 0 && slices.Max(size(pair)) > 0 {
		c.DiffersMost = &pair.Seed
	}
	c.extremes = slices.Insert(c.extremes, i, pair)
	room := int(c.opts.Keep)
	if i >= room {
		return nil
	}
	if err := cmp.Or(c.save(0, older), c.save(1, newer)); err != nil || len(c.extremes) <= room {
		return err
	}
	for _, g := range []*Outcome{c.extremes[room].Old, c.extremes[room].New} {
		_ = os.Remove(*g.Recording) // A file too many does no harm.
		g.Recording = nil
	}
	return nil
}

func (c *Comparison) save(version int, g playedGame) error {
	if c.opts.Keep == 0 {
		return nil
	}
	return saveRecording(c.opts.Folder, fmt.Sprintf("%s-seed-%d-%s", c.Game, g.Seed, versionNames[version]), g.Outcome, g.recording)
}

func (c *Comparison) summarize(versions [2]Options) {
	older, newer := newTeamSum(versions[0].Teams[0]), newTeamSum(versions[1].Teams[0])
	for _, p := range c.Seeds {
		older.add(p.Old, &p.Old.Teams[0])
		newer.add(p.New, &p.New.Teams[0])
	}
	c.Old, c.New = older.report(len(c.Seeds)), newer.report(len(c.Seeds))
	c.Old.Name, c.New.Name, c.Habits = versionNames[0], versionNames[1], habitChanges(c.Seeds)
	c.WinRate, c.Progress, c.ScoreUnit = c.evidence.winEstimate(), c.evidence.progressEstimate(), c.opts.scoreboard().Unit
}

// Failed reports whether the new version is worse, or a game could not be played to an end.
func (c *Comparison) Failed() bool {
	return c.Verdict == Worse || slices.ContainsFunc(c.Seeds, func(p SeedPair) bool { return p.Old.Error != "" || p.New.Error != "" })
}

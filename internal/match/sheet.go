package match

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"example.com/rewind/internal/report"
)

// A Sheet is a CSV file that holds every game as soon as it has ended.
type Sheet struct {
	Path  string
	Style report.CSVStyle
}

// check finds out now, and not after an hour, that the file cannot be written. A nil sheet does nothing.
func (s *Sheet) check() error {
	if s == nil {
		return nil
	}
	if _, err := os.Lstat(s.Path); err == nil {
		return report.CheckOutput(s.Path)
	}
	if err := report.WriteFile(s.Path, func(io.Writer) error { return nil }); err != nil {
		return err
	}
	return os.Remove(s.Path)
}

// save writes the whole file. A pipe or a device can be written only once, so it gets only the last call.
func (s *Sheet) save(write func(io.Writer, report.CSVStyle) error, last bool) error {
	if s == nil || !last && s.isStream() {
		return nil
	}
	return report.WriteFile(s.Path, func(w io.Writer) error { return write(w, s.Style) })
}

func (s *Sheet) isStream() bool {
	info, err := os.Stat(s.Path)
	return err == nil && !info.Mode().IsRegular()
}

func (s *Sheet) rewrite(r *Report) error {
	r.summarize()
	return s.save(r.WriteCSV, false)
}

// add appends a game's row. It writes the file anew if the game needs more columns, or if older rows are stale.
func (s *Sheet) add(r *Report, g *Outcome, stale bool) error {
	if s == nil || s.isStream() {
		return nil
	}
	if stale || r.Count() == 1 || !r.hasColumnsFor(g) {
		return s.rewrite(r)
	}
	file, err := os.OpenFile(s.Path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return s.rewrite(r) // Somebody has moved it.
	}
	w := report.NewCSVWriter(file, s.Style)
	w.Continue()
	r.row(w, g, r.milestoneNames())
	if err := errors.Join(w.EndRow(), file.Close()); err != nil {
		return fmt.Errorf("cannot add to %s: %w", s.Path, err)
	}
	return nil
}

func (r *Report) hasColumnsFor(g *Outcome) bool {
	names := r.milestoneNames()
	for i, t := range g.Teams {
		for name := range t.Milestones {
			if !slices.Contains(names, name) {
				return false
			}
		}
		if slices.ContainsFunc(t.Failures, func(f FailureCount) bool { return indexFailure(r.Teams[i].Failures, f) < 0 }) {
			return false
		}
	}
	return true
}

// WriteCSV writes one row for each game. After the game's own columns, each team has its crashes,
// the turn of each milestone, and each failure's count. Each team's score and clock come last.
func (r *Report) WriteCSV(out io.Writer, style report.CSVStyle) error {
	w, milestones := report.NewCSVWriter(out, style), r.milestoneNames()
	w.Text("seed", "winner", "duration", "commands", "recording", "end")
	for _, t := range r.Teams {
		w.Text(t.Name + " crashes")
		for _, name := range milestones {
			w.Text(t.Name + " " + name)
		}
		for _, f := range t.Failures {
			w.Text(t.Name + " " + f.Kind + " " + f.Cause)
		}
	}
	for _, t := range r.Teams {
		w.Text(t.Name+" score", t.Name+" slowest move", t.Name+" time lost", t.Name+" left", t.Name+" went quiet")
	}
	for g := range r.Games() {
		if err := w.EndRow(); err != nil {
			return err
		}
		r.row(w, g, milestones)
	}
	return errors.Join(w.EndRow(), r.games.err)
}

func (r *Report) row(w *report.CSVWriter, g *Outcome, milestones []string) {
	text := func(s *string) string {
		if s == nil {
			return ""
		}
		return *s
	}
	number := func(n int64, known bool) {
		if known {
			w.Int(n)
		} else {
			w.Text("")
		}
	}
	w.Text(strconv.FormatUint(g.Seed, 10), text(g.Winner))
	w.Int(g.Duration)
	w.Int(g.Commands)
	w.Text(text(g.Recording), string(g.End))
	for i, t := range r.Teams {
		w.Int(int64(g.crashesOf(t.Name)))
		for _, name := range milestones {
			turn, reached := g.Teams[i].Milestones[name]
			number(turn, reached)
		}
		for _, f := range t.Failures {
			count := 0
			if j := indexFailure(g.Teams[i].Failures, f); j >= 0 {
				count = g.Teams[i].Failures[j].Count
			}
			w.Int(int64(count))
		}
	}
	for _, t := range g.Teams {
		number(t.score(), t.Score != nil)
		slowest, lost, absent := 0.0, int64(0), map[AbsenceKind]int64{}
		for _, p := range t.Players {
			slowest, lost = max(slowest, p.Slowest), lost+p.Lost
		}
		for _, a := range t.Absences {
			absent[a.How]++
		}
		w.Float(slowest)
		w.Int(lost)
		w.Int(absent[Left])
		w.Int(absent[Quiet])
	}
}

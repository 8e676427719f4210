package match

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// Keep is how many of the worst games' recordings are kept.
type Keep int

// KeepAll keeps every recording.
const KeepAll Keep = maxGames

func (k *Keep) String() string {
	if *k == KeepAll {
		return "all"
	}
	return strconv.Itoa(int(*k))
}

// Type names the value in a flag's help.
func (*Keep) Type() string { return "N|all" }

// Set reads a number, or "all".
func (k *Keep) Set(text string) error {
	n, err := strconv.Atoi(text)
	switch {
	case text == "all":
		*k = KeepAll
	case err != nil || n < 0:
		return fmt.Errorf("expected a number of games, or all; found %.40q (the folder is set by -o)", text)
	default:
		*k = min(Keep(n), KeepAll)
	}
	return nil
}

// A keptGames holds the recordings of the worst games so far, the very worst first.
type keptGames struct {
	opts *Options
	kept []kept
}

type kept struct {
	outcome   *Outcome
	recording []byte // Nil once it is saved.
}

// check finds out now, and not after an hour, that the folder cannot be written to.
func (s *keptGames) check() error {
	if s.opts.Keep == 0 {
		return nil
	}
	_, missing := os.Stat(s.opts.Folder)
	err := os.MkdirAll(s.opts.Folder, 0o777)
	if err == nil {
		var probe *os.File
		if probe, err = os.CreateTemp(s.opts.Folder, ".probe"); err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
	}
	if missing != nil {
		os.Remove(s.opts.Folder) // It stays if another shard has begun to fill it.
	}
	if err != nil {
		return fmt.Errorf("cannot keep recordings in %s (choose another folder with -o, or --keep 0): %w", s.opts.Folder, err)
	}
	return nil
}

func (s *keptGames) offer(outcome *Outcome, recording []byte) error {
	k := kept{outcome, recording}
	if int(s.opts.Keep) >= s.opts.Games {
		err := s.write(&k)
		s.kept = append(s.kept, k)
		return err
	}
	i, _ := slices.BinarySearchFunc(s.kept, k, s.compare)
	s.kept = slices.Insert(s.kept, i, k)
	s.kept = slices.Delete(s.kept, min(len(s.kept), int(s.opts.Keep)), len(s.kept))
	return nil
}

// compare puts the worse game first, as the subject's author sees it: a failed
// game, a crash, a loss, no result, and then a win. Among equals, the one with
// fewer milestones is worse, then the slower win or the quicker loss.
func (s *keptGames) compare(a, b kept) int {
	team := subject(s.opts.Teams)
	name := s.opts.Teams[team].Name
	score := func(o *Outcome) []int64 {
		rank, tieBreak := int64(3), o.Duration
		switch {
		case o.Error != "":
			rank = 0
		case o.crashesOf(name) > 0:
			rank = 1
		case o.Winner != nil && *o.Winner != name:
			rank = 2
		case o.Winner != nil:
			rank, tieBreak = 4, -o.Duration
		}
		return []int64{rank, int64(len(o.Teams[team].Milestones)), tieBreak}
	}
	return cmp.Or(slices.Compare(score(a.outcome), score(b.outcome)), cmp.Compare(a.outcome.Seed, b.outcome.Seed))
}

func (s *keptGames) save() error {
	for i := range s.kept {
		if err := s.write(&s.kept[i]); err != nil {
			return err
		}
	}
	return nil
}

// write saves a recording under a name that no file has yet.
func (s *keptGames) write(k *kept) error {
	if k.recording == nil {
		return nil
	}
	stem := filepath.Join(s.opts.Folder, fmt.Sprintf("%s-seed-%d", s.opts.Game.Info().Name, k.outcome.Seed))
	path, err := stem+".rwd", os.MkdirAll(s.opts.Folder, 0o777)
	for n := 2; err == nil; n++ {
		if err = writeNew(path, k.recording); err == nil {
			k.outcome.Recording, k.recording = &path, nil
			return nil
		} else if errors.Is(err, fs.ErrExist) {
			path, err = fmt.Sprintf("%s-%d.rwd", stem, n), nil
		}
	}
	k.recording = nil
	return fmt.Errorf("cannot keep a recording: %w", err)
}

func writeNew(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// worst lists the saved games, the very worst first.
func (s *keptGames) worst() (outcomes []*Outcome) {
	slices.SortFunc(s.kept, s.compare)
	for _, k := range s.kept {
		if k.outcome.Recording != nil {
			outcomes = append(outcomes, k.outcome)
		}
	}
	return outcomes
}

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

// keptGames are the worst games so far. Their recordings are on disk, so that no crash loses them.
type keptGames struct {
	opts    *Options
	worst   []*Outcome // The very worst first. If all games are kept, only the first few are listed.
	count   int
	dropped map[uint64]bool // The seeds whose recordings were kept for a while.
}

// checkFolder finds out now, and not after an hour, that the folder cannot be written to.
func checkFolder(o *Options) error {
	if o.Keep == 0 {
		return nil
	}
	_, missing := os.Stat(o.Folder)
	err := os.MkdirAll(o.Folder, 0o777)
	if err == nil {
		var probe *os.File
		if probe, err = os.CreateTemp(o.Folder, ".probe"); err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
	}
	if missing != nil {
		os.Remove(o.Folder) // It stays if another shard has begun to fill it.
	}
	if err != nil {
		return fmt.Errorf("cannot keep recordings in %s (choose another folder with -o, or --keep 0): %w", o.Folder, err)
	}
	return nil
}

// offer saves a game's recording if it is among the worst, and reports whether another one was deleted for it.
func (s *keptGames) offer(outcome *Outcome, recording []byte) (dropped bool, err error) {
	i, _ := slices.BinarySearchFunc(s.worst, outcome, s.compare)
	room, all := int(s.opts.Keep), int(s.opts.Keep) >= s.opts.Games
	if i >= room {
		return false, nil
	}
	if err := s.save(outcome, recording); err != nil {
		return false, err
	}
	s.worst, s.count = slices.Insert(s.worst, i, outcome), s.count+1
	if all {
		room = shownGames
	}
	if len(s.worst) <= room {
		return false, nil
	}
	last := s.worst[room]
	if s.worst = slices.Delete(s.worst, room, room+1); all {
		return false, nil
	}
	s.dropped[last.Seed], s.count = true, s.count-1
	if err := os.Remove(*last.Recording); !errors.Is(err, fs.ErrNotExist) {
		return true, err
	}
	return true, nil
}

// compare puts the worse game first, as the subject's author sees it: a failed
// game, a crash, a loss, no result, and then a win. Among equals, the one with
// a lower score or fewer milestones is worse, then the slower win or the quicker loss.
func (s *keptGames) compare(a, b *Outcome) int {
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
		return []int64{rank, o.Teams[team].score(), int64(len(o.Teams[team].Milestones)), tieBreak}
	}
	return cmp.Or(slices.Compare(score(a), score(b)), cmp.Compare(a.Seed, b.Seed))
}

func (s *keptGames) save(outcome *Outcome, recording []byte) error {
	return saveRecording(s.opts.Folder, fmt.Sprintf("%s-seed-%d", s.opts.Game.Info().Name, outcome.Seed), outcome, recording)
}

// saveRecording saves a game's recording under a name that no file has yet, and notes it in the outcome.
func saveRecording(folder, name string, outcome *Outcome, recording []byte) error {
	stem := filepath.Join(folder, name)
	path, err := stem+".rwd", os.MkdirAll(folder, 0o777)
	for n := 2; err == nil; n++ {
		if err = writeNew(path, recording); err == nil {
			outcome.Recording = &path
			return nil
		} else if errors.Is(err, fs.ErrExist) {
			path, err = fmt.Sprintf("%s-%d.rwd", stem, n), nil
		}
	}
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

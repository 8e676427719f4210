package viewer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// ParentPath finds the file that a branch grew from: where its header says, or else beside the branch.
func (s *Source) ParentPath() (string, error) {
	parent := s.Rec.Header().Parent
	if parent == nil {
		return "", errors.New("this recording is not a branch")
	}
	folder := filepath.Dir(s.Path)
	for _, path := range []string{filepath.Join(folder, parent.File), parent.File, filepath.Join(folder, filepath.Base(parent.File))} {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && path != s.Path {
			return path, nil
		}
	}
	return "", fmt.Errorf("the parent %s was not found: put it in the same folder as this branch", safetext.Clip(filepath.Base(parent.File), 80))
}

func (s *Source) openParent() (*replay.Recording, error) {
	path, err := s.ParentPath()
	if err != nil {
		return nil, err
	}
	parent, err := replay.Open(path, game.Catalog{s.Rec.Game()})
	if err == nil && parent.Header().Seed != s.Rec.Header().Seed {
		return nil, errors.Join(fmt.Errorf("%s is another game than the one that this branch grew from", safetext.Clip(path, 200)), parent.Close())
	}
	return parent, err
}

// CompareWithParent makes [Session.Diff] compare a branch with its parent, or stops that.
func (s *Session) CompareWithParent(on bool) { s.withParent, s.pins = on, nil }

// ComparingWithParent reports what [Session.CompareWithParent] has set.
func (s *Session) ComparingWithParent() bool { return s.withParent }

// compareWithParent compares the two games at the end of a turn, or at the end of one that is shorter.
func (d *differ) compareWithParent(src *Source, room string, turn int64) Diff {
	diff := Diff{WithParent: true, From: turn, To: turn}
	if d.parent == nil {
		parent, err := src.openParent()
		if diff.Err = err; err != nil {
			return diff
		}
		parent.Focus(room)
		d.parent = parent.Cursor()
		d.parentErr = d.parent.Go(replay.End())
		d.parentEnd = d.parent.Machine().Status()
	}
	diff.ParentEnd = d.parentEnd
	var trees [2]inspect.Tree
	for i, c := range []*replay.Cursor{d.parent, d.cursor} {
		if err := errors.Join(d.parentErr, c.Go(replay.AtTurn(turn))); err != nil && !errors.Is(err, replay.ErrRange) {
			diff.Err = err
			return diff
		}
		trees[i] = inspect.Copy(c.Machine().State())
	}
	d.fill(&diff, trees[0], trees[1])
	return diff
}

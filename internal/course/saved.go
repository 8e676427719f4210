package course

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/rewind/internal/report"
	"example.com/rewind/internal/submission"
)

const (
	// unfinishedFile is in an output folder from the start of a run until its end.
	unfinishedFile = ".unfinished"
	maxSavedBytes  = 64 << 20
)

// markUnfinished makes the output folder, and reports whether the last run in it was stopped.
func markUnfinished(dir string) (resumed bool, err error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return false, err
	}
	path := filepath.Join(dir, unfinishedFile)
	_, missing := os.Stat(path)
	return missing == nil, os.WriteFile(path, nil, 0o666)
}

func markFinished(dir string) error { return removeFile(filepath.Join(dir, unfinishedFile)) }

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func partPath(dir, part string) string { return filepath.Join(dir, part+".json") }

func savePart(dir string, part report.Part) error {
	return report.WriteFile(partPath(dir, part.Part), func(out io.Writer) error { return json.NewEncoder(out).Encode(part) })
}

// forgetPart removes a result that is out of date, so that no report can show it.
func forgetPart(dir, part string) error {
	return errors.Join(removeFile(partPath(dir, part)), removeFile(filepath.Join(dir, report.StudentPage)))
}

func loadPart(dir, name string) (part report.Part, err error) {
	file, err := os.Open(partPath(dir, name))
	if err != nil {
		return part, err
	}
	defer file.Close()
	if err = json.NewDecoder(io.LimitReader(file, maxSavedBytes)).Decode(&part); err == nil && (part.Part != name || part.Run.Key == "") {
		err = errors.New("it does not say what was run")
	}
	if err != nil {
		return part, fmt.Errorf("%s is not a saved result: %w", file.Name(), err)
	}
	return part, nil
}

// Results reads the saved results in these folders of the output folder, and marks them.
// It leaves out the students who lack a result, and returns their folders.
func (c *Course) Results(dir string, folders []string) (students []report.Student, lacking []string, err error) {
	for _, folder := range folders {
		s := report.Student{Folder: folder}
		for _, part := range c.parts {
			saved, err := loadPart(filepath.Join(dir, folder), part.Name)
			if errors.Is(err, fs.ErrNotExist) {
				break
			} else if err != nil {
				return nil, nil, err
			} else if saved.Run.Subject != c.file.Subject {
				return nil, nil, fmt.Errorf("%s was tested by the subject of another year; name the submissions, so that they are tested again", partPath(filepath.Join(dir, folder), part.Name))
			}
			s.Name, s.Parts = saved.Name, append(s.Parts, saved)
		}
		if len(s.Parts) < len(c.parts) {
			lacking = append(lacking, folder)
			continue
		}
		c.judge(&s)
		students = append(students, s)
	}
	return students, lacking, nil
}

// SavedFolders lists the folders of an output folder that hold a saved result.
func SavedFolders(dir string) (folders []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if slices.ContainsFunc(partTables, func(part string) bool {
			_, err := os.Stat(partPath(filepath.Join(dir, entry.Name()), part))
			return err == nil
		}) {
			folders = append(folders, entry.Name())
		}
	}
	return folders, err
}

// Join copies the students' folders of several shards into one output folder, and returns their names.
func Join(ctx context.Context, dir string, shards []string) (folders []string, err error) {
	from := map[string]string{}
	for _, shard := range shards {
		if _, err := os.Stat(filepath.Join(shard, unfinishedFile)); err == nil {
			return nil, fmt.Errorf("the run in %s has not finished; run its command again, and it will go on", shard)
		}
		found, err := SavedFolders(shard)
		if _, missing := os.Stat(filepath.Join(shard, classJSON)); err == nil && len(found) == 0 && missing != nil {
			err = fmt.Errorf("%s holds no results of grade", shard)
		}
		if err != nil {
			return nil, err
		}
		for _, folder := range found {
			if other, twice := from[strings.ToLower(folder)]; twice {
				return nil, fmt.Errorf("%s and %s both hold %s; give every shard the same list of submissions", other, shard, folder)
			}
			from[strings.ToLower(folder)], folders = shard, append(folders, folder)
		}
	}
	for _, folder := range folders {
		if err := copyResults(ctx, filepath.Join(from[strings.ToLower(folder)], folder), filepath.Join(dir, folder)); err != nil {
			return nil, err
		}
	}
	slices.Sort(folders)
	return folders, nil
}

func copyResults(ctx context.Context, from, to string) error {
	if err := os.MkdirAll(to, 0o750); err != nil {
		return err
	}
	source, _ := os.Stat(from) // If that fails, so does the copy.
	if target, err := os.Stat(to); err != nil || os.SameFile(source, target) {
		return err
	}
	if _, err := submission.Open(from, "", math.MaxInt64-1).CopyTo(ctx, to); err != nil {
		return fmt.Errorf("cannot copy %s: %w", from, err)
	}
	return nil
}

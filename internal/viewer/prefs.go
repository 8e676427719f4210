package viewer

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const maxRecent = 8

// A Bookmark is a step that somebody marked.
type Bookmark struct {
	Step   int64   `json:"step"`
	Moment float64 `json:"moment"`
	Text   string  `json:"text,omitempty"`
}

// Prefs are what the window remembers from one run to the next.
type Prefs struct {
	Light     bool                  `json:"light,omitempty"`
	Recent    []string              `json:"recent,omitempty"` // Files, newest first.
	Address   string                `json:"address,omitempty"`
	AI        string                `json:"ai,omitempty"`        // The command that the user typed to start their AI.
	Bookmarks map[string][]Bookmark `json:"bookmarks,omitempty"` // By recording.
}

// A Store is the path of the file that holds the [Prefs]. With "", nothing is saved.
type Store string

// UserStore returns the store in the user's configuration folder.
func UserStore() Store {
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return Store(filepath.Join(dir, "rewind", "window.json"))
}

// Load returns what is stored; a missing or broken file gives the defaults.
func (s Store) Load() Prefs {
	p, _ := s.read()
	return p
}

func (s Store) read() (p Prefs, broken bool) {
	data, err := os.ReadFile(string(s))
	if err != nil || json.Unmarshal(data, &p) != nil {
		p, broken = Prefs{}, !errors.Is(err, fs.ErrNotExist)
	}
	if p.Bookmarks == nil {
		p.Bookmarks = map[string][]Bookmark{}
	}
	return p, broken
}

// Update changes the file. It reads the file again first, because other windows write it too. A
// broken file is renamed, so that its bookmarks are not lost.
func (s Store) Update(change func(p *Prefs)) error {
	if s == "" {
		return nil
	}
	p, broken := s.read()
	if broken {
		if err := os.Rename(string(s), string(s)+".broken"); err != nil {
			return err
		}
	}
	change(&p)
	data, err := json.MarshalIndent(p, "", "\t")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(string(s)), 0o750); err != nil {
		return err
	}
	fresh, err := os.CreateTemp(filepath.Dir(string(s)), "window-*.json")
	if err != nil {
		return err
	}
	_, err = fresh.Write(data)
	if err = errors.Join(err, fresh.Close()); err != nil {
		return errors.Join(err, os.Remove(fresh.Name()))
	}
	return os.Rename(fresh.Name(), string(s))
}

// Opened puts a file first among the recent ones.
func (p *Prefs) Opened(path string) {
	p.Recent = append([]string{path}, slices.DeleteFunc(p.Recent, func(old string) bool { return old == path })...)
	p.Recent = p.Recent[:min(len(p.Recent), maxRecent)]
}

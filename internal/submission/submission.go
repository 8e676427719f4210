// Package submission reads what a student hands in: a folder, an archive or a single program.
// It trusts none of it. No name and no link can make it read or write outside the
// submission and its copy, and a copy has limits on its size.
package submission

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/rewind/internal/safetext"
)

// MaxFiles is the most files, folders and links that a submission may hold.
const MaxFiles = 100_000

// A Source is a submission that can be read.
type Source struct {
	// MaxBytes is the most that its files may hold together.
	MaxBytes int64
	walk     func(visit func(entry) error) error
	// wrapped says that the files may all be inside one folder, which is then left out.
	wrapped bool
}

// An entry is a file, a folder or a link. Its content can be read only while it is visited.
type entry struct {
	name     string // With slashes.
	mode     fs.FileMode
	modified time.Time
	link     string // Where a symbolic link points.
	sameAs   string // The earlier file that a hard link repeats.
	content  io.Reader
}

// Open returns the submission at a path. If skip is a folder inside it, that folder is left out.
// Errors come when the submission is read.
func Open(path, skip string, maxBytes int64) Source {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		if format, ok := formatOf(path); ok {
			return Source{maxBytes, func(visit func(entry) error) error { return format.walk(path, visit) }, true}
		}
		return Source{maxBytes, func(visit func(entry) error) error { return visitProgram(path, visit) }, false}
	}
	return Source{MaxBytes: maxBytes, walk: func(visit func(entry) error) error {
		root, err := os.OpenRoot(path)
		if err != nil {
			return err
		}
		defer root.Close()
		skipped, _ := os.Stat(skip) // If it is missing, there is nothing to skip.
		return walkFolder(root, skipped, visit)
	}}
}

// InFolder returns the submission that an open folder holds.
func InFolder(root *os.Root, maxBytes int64) Source {
	return Source{MaxBytes: maxBytes, walk: func(visit func(entry) error) error { return walkFolder(root, nil, visit) }}
}

// isClutter reports whether a name is inside a folder that git or macOS adds.
func isClutter(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return part == ".git" || part == "__MACOSX" })
}

// each visits the entries within the limits, with clean names.
func (s Source) each(ctx context.Context, visit func(entry) error) error {
	files, budget := 0, &io.LimitedReader{N: s.MaxBytes + 1}
	return s.walk(func(e entry) error {
		if files++; files > MaxFiles {
			return fmt.Errorf("it holds more than %d files", MaxFiles)
		}
		if e.name = path.Clean(e.name); !filepath.IsLocal(e.name) {
			return fmt.Errorf("it holds the name %q, which is outside its folder", safetext.Clip(e.name, 80))
		}
		budget.R, e.content = e.content, budget
		var err error
		if e.name != "." && !isClutter(e.name) {
			err = visit(e)
		}
		if err == nil && budget.R != nil {
			_, err = io.Copy(io.Discard, budget) // An archive must unpack even what is left out.
		}
		if budget.N == 0 {
			return fmt.Errorf("its files hold more than %d MiB", s.MaxBytes>>20)
		}
		return errors.Join(err, ctx.Err())
	})
}

// Hash returns the SHA-256 of the names, contents and rights to run of all the files and links.
func (s Source) Hash(ctx context.Context) (string, error) {
	var lines []string
	err := s.each(ctx, func(e entry) (err error) {
		content := sha256.New()
		if e.mode.IsRegular() && e.sameAs == "" {
			_, err = io.Copy(content, e.content)
		}
		if !e.mode.IsDir() {
			lines = append(lines, fmt.Sprintf("%q %t %q %x\n", e.name, e.mode&0o100 != 0, e.link+e.sameAs, content.Sum(nil)))
		}
		return err
	})
	if err != nil {
		return "", err
	}
	slices.Sort(lines)
	sum := sha256.Sum256([]byte(strings.Join(lines, "")))
	return hex.EncodeToString(sum[:]), nil
}

// CopyTo copies the submission into an empty folder. It returns the folder that holds the
// submission's files: that one, or the only folder in it if an archive wraps its files in one.
func (s Source) CopyTo(ctx context.Context, folder string) (string, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := s.each(ctx, func(e entry) error { return write(root, e) }); err != nil {
		return "", err
	}
	if top, err := os.ReadDir(folder); err == nil && s.wrapped && len(top) == 1 && top[0].IsDir() {
		return filepath.Join(folder, top[0].Name()), nil
	}
	return folder, nil
}

func write(root *os.Root, e entry) error {
	if e.mode.IsDir() {
		return root.MkdirAll(e.name, 0o755)
	}
	if err := root.MkdirAll(path.Dir(e.name), 0o755); err != nil {
		return err
	}
	_ = root.Remove(e.name) // In an archive, a later file replaces an earlier one of the same name.
	switch {
	case e.mode&fs.ModeSymlink != 0:
		return root.Symlink(e.link, e.name)
	case e.sameAs != "":
		return root.Link(e.sameAs, e.name)
	}
	file, err := root.OpenFile(e.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, e.mode.Perm()|0o644)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, e.content)
	// Make compares the times of files. A time in the future would make it build for ever.
	if now := time.Now(); e.modified.After(now) {
		e.modified = now
	}
	return errors.Join(err, file.Close(), root.Chtimes(e.name, e.modified, e.modified))
}

func walkFolder(root *os.Root, skipped fs.FileInfo, visit func(entry) error) error {
	return fs.WalkDir(root.FS(), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		e := entry{name: name, mode: info.Mode(), modified: info.ModTime()}
		switch {
		case d.IsDir() && name != "." && (isClutter(name) || os.SameFile(info, skipped)):
			return fs.SkipDir
		case e.mode&fs.ModeSymlink != 0:
			if e.link, err = root.Readlink(name); err != nil {
				return err
			}
		case e.mode.IsRegular():
			file, err := root.Open(name)
			if err != nil {
				return err
			}
			defer file.Close()
			e.content = file
		case !d.IsDir():
			return nil // Sockets, pipes and devices have no content.
		}
		return visit(e)
	})
}

func visitProgram(name string, visit func(entry) error) error {
	file, info, err := openFile(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return visit(entry{name: filepath.Base(name), mode: info.Mode(), modified: info.ModTime(), content: file})
}

// openFile refuses a named pipe, whose opening would wait for ever.
func openFile(name string) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s is not a file", name)
	}
	file, err := os.Open(name)
	return file, info, err
}

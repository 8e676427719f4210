package grade

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Limits on the copy of a program's folder. The program may be in a home folder.
const (
	maxCopyBytes = 256 << 20
	maxCopyFiles = 20_000
)

// A folderCopy is the throwaway copy of a target's folder, in which all its processes run.
type folderCopy struct {
	network
	dir     string
	program string // The original.
	remarks []string

	bytes   int64
	files   int
	leftOut int
}

// fill copies the program, and then what is beside it, nearest first. It leaves out
// .git and the folder of the reports.
func (c *folderCopy) fill(program, reports string) error {
	info, err := os.Stat(program)
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a file", program)
	}
	if err == nil {
		err = copyFile(program, filepath.Join(c.dir, filepath.Base(program)), info.Mode())
	}
	if exhausted(err) {
		return err
	} else if err != nil {
		return StartError{Err: explainStartError(program, err)}
	}
	skipped, _ := os.Stat(reports) // If it is missing, there is nothing to skip.
	own, _ := os.Stat(c.dir)
	root := filepath.Dir(program)
	for folders := []string{"."}; len(folders) > 0 && c.files < maxCopyFiles; folders = folders[1:] {
		entries, _ := os.ReadDir(filepath.Join(root, folders[0])) // The program could not read it either.
		for _, entry := range entries {
			name := filepath.Join(folders[0], entry.Name())
			info, err := entry.Info()
			if err != nil || name == filepath.Base(program) || entry.Name() == ".git" || os.SameFile(info, skipped) || os.SameFile(info, own) {
				continue
			}
			if err := c.add(root, name, info); exhausted(err) {
				return err
			} else if err != nil {
				c.leftOut++
			} else if info.IsDir() {
				folders = append(folders, name)
			}
		}
	}
	if c.leftOut > 0 {
		c.remarks = []string{fmt.Sprintf("The copy of the program's folder is not complete. It takes only files that can be read, up to %d MiB and %d files.", maxCopyBytes>>20, maxCopyFiles)}
	}
	return nil
}

var errCopyFull = errors.New("the copy is full")

// add copies one entry. A link stays a link, and points into the copy if it pointed into the folder.
func (c *folderCopy) add(root, name string, info fs.FileInfo) error {
	from, to := filepath.Join(root, name), filepath.Join(c.dir, name)
	if c.files++; c.files >= maxCopyFiles || c.bytes+info.Size() > maxCopyBytes {
		return errCopyFull
	}
	switch {
	case info.IsDir():
		return os.Mkdir(to, 0o700)
	case info.Mode().IsRegular():
		c.bytes += info.Size()
		return copyFile(from, to, info.Mode())
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(from), target)
		}
		if inside, err := filepath.Rel(root, target); err == nil && filepath.IsLocal(inside) {
			target = filepath.Join(c.dir, inside)
		}
		return os.Symlink(target, to)
	}
	return nil // Sockets, pipes and devices have no content.
}

func copyFile(from, to string, mode fs.FileMode) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	if mode&0o111 != 0 {
		// A program that is started now would inherit the open file for a moment, and
		// the system refuses to run a file that is open for writing.
		starting.Lock()
		defer starting.Unlock()
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

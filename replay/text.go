package replay

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/logs"
	"example.com/rewind/record"
)

// maxPipeBytes limits the temporary copy of a file that can be read only once, such as
// a pipe.
const maxPipeBytes = 4 << 30

// Import converts a log, in any format of docs/logs.md, into a capture. It writes the
// capture to the writer that create returns, and then closes that writer. Name is the
// game's name, or "" to detect the game from the log. Secrets are redacted. Of several
// sessions, only the first is converted. The warnings say what was left out.
func Import(text io.Reader, catalog game.Catalog, name string, create func(record.Header) (*record.Writer, error)) (warnings []string, err error) {
	sessions := 0
	warnings, err = logs.Read(text, logs.Options{Catalog: catalog, Game: name, Create: func(h record.Header) (*record.Writer, error) {
		if sessions++; sessions > 1 {
			return record.NewWriter(io.Discard, h), nil
		}
		return create(h)
	}})
	if sessions > 1 {
		warnings = append(warnings, fmt.Sprintf("it holds %d sessions, and only the first was imported", sessions))
	}
	return warnings, err
}

// An Opener opens files like [Open], with more choices.
type Opener struct {
	Catalog game.Catalog
	// ServerPort is the server's port in a packet capture, or 0 to find it from the traffic.
	ServerPort uint16
}

// Open is like the function [Open], but does not warn of further sessions.
func (o Opener) Open(path string) (*Recording, error) {
	file, session, err := openPath(path)
	if err != nil {
		return nil, err
	}
	r, err := o.openFile(file)
	if err == nil && session > 0 {
		r, err = r.only(session)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// openPath opens a file. If there is none of that name, the name may end in # and the
// number of a session. Otherwise the session is 0.
func openPath(path string) (file *os.File, session int, err error) {
	file, err = os.Open(path)
	if i := strings.LastIndexByte(path, '#'); i > 0 && errors.Is(err, os.ErrNotExist) {
		if session, _ = strconv.Atoi(path[i+1:]); session > 0 {
			file, err = os.Open(path[:i])
		}
	}
	return file, session, err
}

// Sessions returns the number of sessions in the file. It is more than 1 if a log holds
// several games, and the path that was opened did not choose one.
func (r *Recording) Sessions() int { return max(1, len(r.sessions)) }

// Session returns one session of the file, counted from 1. It can be used until r is
// closed, and need not be closed itself.
func (r *Recording) Session(n int) (*Recording, error) {
	switch {
	case n < 1 || n > r.Sessions():
		return nil, fmt.Errorf("there is no session %d: the last one is %d", n, r.Sessions())
	case r.sessions == nil:
		return r, nil
	}
	session, err := New(r.sessions[n-1], r.catalog)
	if err == nil {
		session.imported = true
	}
	return session, err
}

// only replaces r by one of its sessions.
func (r *Recording) only(n int) (*Recording, error) {
	session, err := r.Session(n)
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	session.closer, session.warnings = r.closer, r.warnings
	return session, nil
}

// openFile takes ownership of file, so the caller must not close it.
func (o Opener) openFile(file *os.File) (r *Recording, err error) {
	defer func() {
		if err != nil || r.closer != file {
			_ = file.Close() // It was only read.
		}
	}()
	if info, err := file.Stat(); err != nil {
		return nil, err
	} else if info.IsDir() {
		return nil, errors.New("it is a folder, not a recording")
	} else if !info.Mode().IsRegular() {
		return o.openPipe(file)
	}
	r, err = New(file, o.Catalog)
	if errors.Is(err, record.ErrNotRecording) {
		return o.openLog(file)
	}
	if err == nil {
		r.closer = file
	}
	return r, err
}

// spool returns a temporary file that has no name, so it disappears when it is closed.
func spool() (*os.File, error) {
	file, err := os.CreateTemp("", "rewind-*.rwd")
	if err != nil {
		return nil, fmt.Errorf("making a temporary file: %w", err)
	}
	return file, os.Remove(file.Name())
}

// spools are temporary files that are closed together.
type spools []*os.File

func (s spools) Close() (err error) {
	for _, file := range s {
		err = errors.Join(err, file.Close())
	}
	return err
}

func (o Opener) openLog(log *os.File) (*Recording, error) {
	var files spools
	warnings, err := logs.Read(log, logs.Options{Catalog: o.Catalog, Port: o.ServerPort, Create: func(h record.Header) (*record.Writer, error) {
		file, err := spool()
		if err != nil {
			return nil, err
		}
		files = append(files, file)
		return record.NewWriter(file, h), nil
	}})
	var r *Recording
	if err == nil {
		r, err = New(files[0], o.Catalog)
	}
	if err != nil {
		return nil, errors.Join(err, files.Close())
	}
	r.imported, r.warnings, r.closer, r.sessions, r.catalog = true, warnings, files, files, o.Catalog
	return r, nil
}

func (o Opener) openPipe(pipe *os.File) (*Recording, error) {
	file, err := spool()
	if err != nil {
		return nil, err
	}
	n, err := io.Copy(file, io.LimitReader(pipe, maxPipeBytes+1))
	switch {
	case n > maxPipeBytes:
		err = fmt.Errorf("a pipe may bring at most %d GiB", maxPipeBytes>>30)
	case err == nil:
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return o.openFile(file)
}

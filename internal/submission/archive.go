package submission

import (
	"archive/tar"
	"archive/zip"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// maxLinkBytes is the longest target of a link that Linux takes.
const maxLinkBytes = 4096

// A format is a kind of archive. The end of a file's name tells which.
type format struct {
	suffix string
	// expand undoes the compression of a tar file. It is nil for zip.
	expand func(io.Reader) (io.Reader, error)
}

var formats = []format{
	{".zip", nil},
	{".tar", func(r io.Reader) (io.Reader, error) { return r, nil }},
	{".tar.gz", gunzip},
	{".tgz", gunzip},
	{".tar.bz2", func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }},
	{".tar.xz", func(r io.Reader) (io.Reader, error) { return xz.NewReader(r) }},
	{".tar.zst", func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) }},
}

func gunzip(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }

func formatOf(name string) (format, bool) {
	for _, f := range formats {
		if at := len(name) - len(f.suffix); at >= 0 && strings.EqualFold(name[at:], f.suffix) {
			return f, true
		}
	}
	return format{}, false
}

// CutArchiveSuffix returns a name without its ".zip" or ".tar.gz", and whether it had such an end.
func CutArchiveSuffix(name string) (string, bool) {
	f, ok := formatOf(name)
	return name[:len(name)-len(f.suffix)], ok
}

func (f format) walk(name string, visit func(entry) error) error {
	file, info, err := openFile(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if f.expand == nil {
		err = walkZip(file, info.Size(), visit)
	} else {
		err = f.walkTar(file, visit)
	}
	if err != nil {
		return fmt.Errorf("cannot unpack it as a %s file: %w", f.suffix, err)
	}
	return nil
}

func (f format) walkTar(file io.Reader, visit func(entry) error) error {
	plain, err := f.expand(file)
	if err != nil {
		return err
	}
	for archive := tar.NewReader(plain); ; {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		e := entry{name: h.Name, mode: h.FileInfo().Mode().Perm(), modified: h.ModTime, content: archive}
		switch h.Typeflag {
		case tar.TypeReg, tar.TypeGNUSparse:
		case tar.TypeDir:
			e.mode |= fs.ModeDir
		case tar.TypeSymlink:
			e.mode, e.link = fs.ModeSymlink, h.Linkname
		case tar.TypeLink:
			e.sameAs = h.Linkname
		default:
			e.name = "." // It has no content that a build could use, but it counts towards the limits.
		}
		if err := visit(e); err != nil {
			return err
		}
	}
}

func walkZip(file io.ReaderAt, size int64, visit func(entry) error) error {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return err
	}
	for _, f := range archive.File {
		if err := visitZipped(f, visit); err != nil {
			return err
		}
	}
	return nil
}

func visitZipped(f *zip.File, visit func(entry) error) error {
	content, err := f.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	e := entry{name: f.Name, mode: f.Mode() & (fs.ModeDir | fs.ModeSymlink | fs.ModePerm), modified: f.Modified, content: content}
	if f.ExternalAttrs>>16 == 0 { // Windows made it, so it does not say which files are programs.
		e.name, e.mode = strings.ReplaceAll(e.name, `\`, "/"), e.mode|0o755
	}
	if strings.HasSuffix(e.name, "/") {
		e.mode |= fs.ModeDir
	}
	if e.mode&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(content, maxLinkBytes))
		if e.link = string(target); err != nil {
			return err
		}
	}
	return visit(e)
}

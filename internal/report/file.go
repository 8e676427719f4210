package report

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"example.com/rewind/internal/rwd/frame"
)

// packetCaptureMagic holds the first bytes of pcapng, and of pcap in each byte order and precision.
var packetCaptureMagic = []string{"\x0a\x0d\x0d\x0a", "\xd4\xc3\xb2\xa1", "\xa1\xb2\xc3\xd4", "\x4d\x3c\xb2\xa1", "\xa1\xb2\x3c\x4d"}

// CheckOutput fails if writing to path would replace a recording or a packet capture,
// whatever its name. A long command calls it before it starts its work.
func CheckOutput(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // There is no file to protect.
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot tell whether %s is a recording: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 1<<20)) // The first label of a recording may be damaged.
	if err != nil {
		return err
	}
	if bytes.Contains(head, []byte(frame.Signature)) || slices.Contains(packetCaptureMagic, string(head[:min(len(head), 4)])) {
		return fmt.Errorf("%s is a recording, and no output may replace one: choose another name", path)
	}
	return nil
}

// WriteFile puts what write writes at path, or leaves path as it was. It never replaces
// a recording. Every file that a command writes, except a recording, goes through it.
func WriteFile(path string, write func(io.Writer) error) error {
	if err := CheckOutput(path); err != nil {
		return err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		// A link, a pipe or a device such as /dev/stdout must stay what it is.
		return writeInto(path, path, os.O_TRUNC, write)
	}
	draft := fmt.Sprintf("%s.%d.part", path, os.Getpid())
	err := writeInto(path, draft, os.O_EXCL, write)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft) // It may never have been created.
	}
	return err
}

// writeInto writes the file at path. Its errors speak of name.
func writeInto(name, path string, flag int, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o666)
	if err == nil {
		out := bufio.NewWriterSize(file, 64<<10)
		err = cmp.Or(write(out), out.Flush(), file.Close())
	}
	if pathErr, ok := errors.AsType[*os.PathError](err); ok && pathErr.Path == path {
		return fmt.Errorf("cannot write %s: %w", name, pathErr.Err)
	}
	return err
}

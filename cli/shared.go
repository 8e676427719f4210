package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/rewind/game"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// needs accepts exactly the named arguments, and says which one is missing.
func needs(names ...string) cobra.PositionalArgs { return needsUpTo(len(names), names...) }

// needsUpTo requires the named arguments and allows optional ones after them, up to a
// total of most.
func needsUpTo(most int, names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return usageError(cmd, fmt.Errorf("%s needs %s", cmd.Name(), strings.Join(names[len(args):], " and ")))
		case len(args) > most:
			return usageError(cmd, fmt.Errorf("unexpected argument %q", args[most]))
		}
		return nil
	}
}

// warnf prints a warning on standard error.
func warnf(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), "rewind: warning:", safetext.Line(fmt.Sprintf(format, args...)))
}

// addRoomFlag adds --room, which openRecording reads.
func addRoomFlag(cmd *cobra.Command) {
	cmd.Flags().String("room", "", "in a game that has rooms, use the room with this `NAME` (default: the first room)")
}

// openRecording opens a recording or a log. It prints a warning if the file is damaged or
// incomplete, or if it holds more sessions. The caller must close the recording.
func (p program) openRecording(cmd *cobra.Command, path string) (*replay.Recording, error) {
	rec, err := p.openFile(cmd, path)
	if err != nil {
		return nil, err
	}
	if n := rec.Sessions(); n > 1 {
		warnf(cmd, "%s holds %d sessions, and this is the first; for the second, write %s", path, n, safetext.Word(path+"#2"))
	}
	warnOfDamage(cmd, rec, path)
	if room, _ := cmd.Flags().GetString("room"); room != "" {
		if err := focusRoom(rec, room); err != nil {
			return nil, errors.Join(err, rec.Close())
		}
	}
	return rec, nil
}

func focusRoom(rec *replay.Recording, room string) error {
	c := rec.Cursor()
	house, ok := c.Machine().(game.House)
	if !ok {
		return fmt.Errorf("--room: %s has no rooms", rec.Header().Game)
	}
	if err := c.Go(replay.End()); err != nil {
		return err
	}
	if rooms := house.Rooms(); !slices.Contains(rooms, room) {
		return fmt.Errorf("there is no room %q: the rooms are %q", room, rooms)
	}
	rec.Focus(room)
	return nil
}

// reading returns the RunE function for a command whose first argument is a recording.
// It opens the recording and calls run with a buffered output.
func (p program) reading(run func(cmd *cobra.Command, rec *replay.Recording, args []string, out io.Writer) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		rec, err := p.openRecording(cmd, args[0])
		if err != nil {
			return err
		}
		defer rec.Close()
		out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
		err = run(cmd, rec, args, out)
		if flushErr := out.Flush(); flushErr != nil {
			return flushErr
		}
		return err
	}
}

// A momentFlag is a flag whose value is a moment.
type momentFlag struct{ replay.Moment }

func (m *momentFlag) Set(text string) (err error) {
	m.Moment, err = replay.ParseMoment(text)
	return err
}

func (*momentFlag) Type() string { return "MOMENT" }

// addMomentFlag adds a flag that takes a moment.
func addMomentFlag(cmd *cobra.Command, name string, value replay.Moment, usage string) *replay.Moment {
	flag := &momentFlag{value}
	cmd.Flags().Var(flag, name, usage)
	return &flag.Moment
}

// addJSONFlag adds --json.
func addJSONFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print one JSON document")
}

// printJSON prints one document.
func printJSON[T any](out io.Writer, document T) error {
	enc := json.NewEncoder(out)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(document)
}

// createRecording starts a recording in a file that must not exist yet.
func createRecording(path string, h record.Header) (*record.Writer, error) {
	w, err := record.Create(path, h)
	if errors.Is(err, os.ErrExist) {
		return nil, errRecordingExists(path)
	}
	return w, err
}

func errRecordingExists(path string) error {
	return fmt.Errorf("%s exists, and a recording never overwrites a file: choose another name", path)
}

// addFrenchCSVFlag adds --french-csv. The result gives the style that the user chose.
func addFrenchCSVFlag(cmd *cobra.Command, usual report.CSVStyle) func() report.CSVStyle {
	french := cmd.Flags().Bool("french-csv", false, "write CSV for a French Excel: semicolons, a byte order mark and CRLF")
	return func() report.CSVStyle {
		if *french {
			return report.FrenchCSV
		}
		return usual
	}
}

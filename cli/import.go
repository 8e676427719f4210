package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/logs"
	"example.com/rewind/internal/rwd"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
)

func init() { register(groupBring, program.newImportCommand) }

// lastWords is how long standard input is still read after a signal. Ctrl-C also stops the
// program that writes to the pipe, and that program may have output left.
const lastWords = 300 * time.Millisecond

// An importer writes one capture for each session of a log.
type importer struct {
	program
	output, game string
	paths        []string
	writers      []*record.Writer
}

func (p program) newImportCommand() *cobra.Command {
	im := importer{program: p}
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Turn a packet capture, a transcript or a log into a recording",
		Long: `Import reads a log of a game's traffic, and saves it as a capture (a .rwd file).
The log may be compressed with gzip or zstd, and can be:

  - a packet capture (pcap or pcapng) from tcpdump or Wireshark;
  - a transcript (.tsv);
  - the output of "socat -v";
  - the lines of one GUI or player, as nc, script or a program saved them. They
    may have colours, and a time or a fixed prefix before them.

If the log holds several sessions, each gets its own file: game.rwd, game-2.rwd
and so on. Use - as FILE to read standard input. Ctrl-C then ends the input, and
saves what has been read.

The other commands can also read these logs directly, but a capture is smaller
and opens faster. For them, game.log#2 names the second session of game.log.`,
		Example: `  rewind import traffic.tsv -o game.rwd
  echo GRAPHIC | nc localhost 4242 > gui.log; rewind import gui.log
  tcpdump -i any -U -w - port 4242 | rewind import - -o game.rwd`,
		Args: needs("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "-" {
				return im.fromInput(cmd)
			}
			return im.fromFile(cmd, args[0])
		},
	}
	cmd.Flags().StringVarP(&im.output, "output", "o", "", "write this new `FILE` (default: the input's name, with .rwd)")
	cmd.Flags().StringVar(&im.game, "game", "", "the `GAME`, if it cannot be recognized from the log (default "+p.catalog.Default()+")")
	return cmd
}

// fromInput keeps what it has read even after an error, because a pipe cannot be read again.
func (im *importer) fromInput(cmd *cobra.Command) error {
	if im.output == "" {
		return errors.New("standard input has no file name, so name the recording with -o FILE")
	}
	if _, err := os.Lstat(im.output); err == nil { // Say so now, and not after the game.
		return errRecordingExists(im.output)
	}
	input, pipe := io.Pipe()
	defer input.Close()
	go func() { // A read of standard input cannot be interrupted, so this may last until the program ends.
		_, err := io.Copy(pipe, cmd.InOrStdin())
		pipe.CloseWithError(err)
	}()
	defer context.AfterFunc(cmd.Context(), func() {
		time.AfterFunc(lastWords, func() { pipe.CloseWithError(nil) })
	})()
	err := im.read(cmd, input, "standard input")
	return errors.Join(err, im.report(cmd))
}

func (im *importer) fromFile(cmd *cobra.Command, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(cmd.Context(), func() { _ = file.Close() })() // Closing makes the next read fail.
	if _, err := rwd.Open(file); err == nil {
		return fmt.Errorf("%s is a recording already", path)
	}
	if im.output == "" {
		base := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".zst"), ".gz")
		im.output = strings.TrimSuffix(base, filepath.Ext(base)) + ".rwd"
	}
	if err = im.read(cmd, file, path); cmd.Context().Err() != nil {
		err = cmd.Context().Err()
	}
	if err == nil {
		return im.report(cmd)
	}
	for _, partial := range im.paths { // A partial capture could be mistaken for a complete one.
		err = errors.Join(err, os.Remove(partial))
	}
	return err
}

func (im *importer) read(cmd *cobra.Command, log io.Reader, name string) error {
	warnings, err := logs.Read(log, logs.Options{Catalog: im.catalog, Game: im.game, Port: serverPort(cmd), Create: im.create})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, warning := range warnings {
		warnf(cmd, "%s: %s", name, warning)
	}
	return nil
}

func (im *importer) create(h record.Header) (*record.Writer, error) {
	path := im.output
	if n := len(im.paths) + 1; n > 1 {
		path = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, filepath.Ext(path)), n, filepath.Ext(path))
	}
	w, err := createRecording(path, h)
	if err == nil {
		im.paths, im.writers = append(im.paths, path), append(im.writers, w)
	}
	return w, err
}

func (im *importer) report(cmd *cobra.Command) error {
	for i, w := range im.writers {
		if w.Err() != nil {
			continue
		}
		if lost := w.Lost(); lost != "" {
			warnf(cmd, "%s lacks %s", im.paths[i], lost)
		}
		if _, err := fmt.Fprintf(cmd.OutOrStdout(), "wrote %s: %d steps\n", safetext.Line(im.paths[i]), w.Steps()); err != nil {
			return err
		}
	}
	return nil
}

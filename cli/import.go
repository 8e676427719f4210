package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/rwd"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

func init() { register(groupBring, program.newImportCommand) }

func (p program) newImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Turn a transcript or a GUI log into a recording",
		Long: `Import reads a transcript (.tsv or .tsv.zst), or a plain log of the lines that a
GUI received, and saves it as a capture (a .rwd file). Use - as FILE to read
standard input.

The other commands can also read these text files directly, but a capture is
smaller and opens faster.`,
		Example: `  rewind import traffic.tsv -o game.rwd
  echo GRAPHIC | nc localhost 4242 > gui.log; rewind import gui.log`,
		Args: needs("FILE"),
	}
	output := cmd.Flags().StringP("output", "o", "", "write this new `FILE` (default: the input's name, with .rwd)")
	name := cmd.Flags().String("game", "", "the `GAME`, if it cannot be recognized from the text (default "+p.catalog.Default()+")")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		text := cmd.InOrStdin()
		if args[0] != "-" {
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			if _, err := rwd.Open(file); err == nil {
				return fmt.Errorf("%s is a recording already", args[0])
			}
			text = file
		} else if *output == "" {
			return errors.New("standard input has no file name, so name the recording with -o FILE")
		}
		if *output == "" {
			base := strings.TrimSuffix(filepath.Base(args[0]), ".zst")
			*output = strings.TrimSuffix(base, filepath.Ext(base)) + ".rwd"
		}
		var w *record.Writer
		warnings, err := replay.Import(text, p.catalog, *name, func(h record.Header) (_ *record.Writer, err error) {
			w, err = createRecording(*output, h)
			return w, err
		})
		if err != nil {
			if w != nil { // Remove the partial capture, which could be mistaken for a complete one.
				err = errors.Join(err, os.Remove(*output))
			}
			return fmt.Errorf("%s: %w", args[0], err)
		}
		for _, warning := range warnings {
			warnf(cmd, "%s: %s", args[0], warning)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "wrote %s: %d steps\n", safetext.Line(*output), w.Steps())
		return nil
	}
	return cmd
}

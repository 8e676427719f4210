package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/spf13/cobra"

	"example.com/rewind/internal/report"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

func init() { register(groupTake, program.newExportCommand) }

// An export is one run of the export command.
type export struct {
	cmd  *cobra.Command
	rec  *replay.Recording
	at   *replay.Moment
	span spanFlags
}

// exporters write the forms, by the ending of the output's name.
var exporters = map[string]func(e export, out io.Writer) error{
	".tsv":     export.transcript,
	".tsv.zst": export.packedTranscript,
	".jsonl":   export.jsonLines,
}

// exportFlags add the flags that only some forms have.
var exportFlags []func(*cobra.Command)

func (p program) newExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export FILE",
		Short: "Write a transcript, JSON Lines, a picture or a page to share",
		Long: `Export writes a recording in the form that the output's name picks:

  .tsv, .tsv.zst  a transcript: every message, byte for byte
  .jsonl          a JSON object for each message, random draw, event and note
  .png            the board at one moment (--at)
  .gif            the board from one moment to another (--from, --to)
  .html           one page that works offline: what went wrong, and the board around it

With no -o it prints the transcript.`,
		Example: `  rewind export game.rwd -o game.tsv
  rewind export game.rwd -o ritual.png --at 4612
  rewind export game.rwd -o ritual.gif --from 4312 --to 4612
  rewind export game.rwd -o ritual.html --at 4612`,
		Args: needs("FILE"),
	}
	output := cmd.Flags().StringP("output", "o", "", "write this `FILE`")
	e := export{cmd: cmd, span: addSpanFlags(cmd), at: addMomentFlag(cmd, "at", replay.End(), "the moment of a .png, or of the failure to show")}
	addRoomFlag(cmd)
	for _, add := range exportFlags {
		add(cmd)
	}
	cmd.RunE = p.reading(func(_ *cobra.Command, rec *replay.Recording, args []string, out io.Writer) error {
		if e.rec = rec; *output == "" || *output == "-" {
			return e.transcript(out)
		}
		if in, err := os.Stat(args[0]); err == nil {
			if old, err := os.Stat(*output); err == nil && os.SameFile(in, old) {
				return fmt.Errorf("%s is the input: choose another name", *output)
			}
		}
		for ending, write := range exporters {
			if strings.HasSuffix(strings.ToLower(*output), ending) {
				return replaceFile(*output, func(out io.Writer) error { return write(e, out) })
			}
		}
		return fmt.Errorf("cannot tell what form %s should have: end its name in %s",
			*output, strings.Join(slices.Sorted(maps.Keys(exporters)), ", "))
	})
	return cmd
}

// replaceFile is the one way in which commands write a file that is not a recording.
var replaceFile = report.WriteFile

func (e export) transcript(out io.Writer) error {
	from, to, err := e.span.steps(e.rec)
	if err != nil {
		return err
	}
	return record.WriteTranscript(out, e.rec.Header(), e.rec.Wire().Binary(), func(yield func(record.Line, error) bool) {
		for line, err := range e.rec.Traffic() {
			err = cmp.Or(err, e.cmd.Context().Err())
			if err == nil && line.Step > max(to, 0) || (err != nil || line.Step >= from) && !yield(line, err) {
				return
			}
		}
	})
}

func (e export) packedTranscript(out io.Writer) error {
	packer, err := zstd.NewWriter(out)
	if err != nil {
		return err
	}
	return cmp.Or(e.transcript(packer), packer.Close())
}

func (e export) jsonLines(out io.Writer) error {
	from, to, err := e.span.steps(e.rec)
	if err != nil {
		return err
	}
	return report.JSONLines(e.cmd.Context(), out, e.rec, from, to)
}

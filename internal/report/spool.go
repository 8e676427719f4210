package report

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"

	"example.com/rewind/inspect"
)

// HeldFindings is how many findings of one fault a check keeps in memory.
const HeldFindings = 200

// A Spool keeps the findings that do not fit in memory in temporary files, until the JSON
// report is written. The zero value is ready for use.
type Spool struct {
	files map[string]*spoolFile // By the id of the rule.
	err   error
}

type spoolFile struct {
	file    *os.File
	buffer  *bufio.Writer
	encoder *gob.Encoder
}

// For returns the [inspect.CheckOptions.Overflow] for one recording.
func (s *Spool) For(recording string) func(rule string, f inspect.Finding) {
	return func(rule string, f inspect.Finding) {
		if f.Recording = recording; s.err == nil {
			s.err = s.add(rule, f)
		}
	}
}

func (s *Spool) add(rule string, f inspect.Finding) error {
	if s.files[rule] == nil {
		file, err := os.CreateTemp("", "rewind-findings-")
		if err != nil {
			return err
		}
		if s.files == nil {
			s.files = map[string]*spoolFile{}
		}
		buffer := bufio.NewWriter(file)
		s.files[rule] = &spoolFile{file, buffer, gob.NewEncoder(buffer)}
		// The open file needs no name, and without one nothing is left if the program is killed.
		if err := os.Remove(file.Name()); err != nil {
			return err
		}
	}
	return s.files[rule].encoder.Encode(f)
}

// Close frees the temporary files.
func (s *Spool) Close() {
	for _, f := range s.files {
		_ = f.file.Close() // Nothing in it is needed any more.
	}
}

// A gap is a place in a JSON document where a rule's spooled findings belong.
type gap struct {
	rule      inspect.Rule
	recording string // If it is empty, the findings of all recordings belong there.
}

// gapMark matches the finding that stands for a gap: its step is the gap's number, negated.
var gapMark = regexp.MustCompile(`,\n( *)\{\n *"step": -(\d+),\n *"text": ""\n *\}`)

// CheckJSON writes the rules over all the files and, if there are several, each file's own.
// Each rule has all its findings: first those that it holds, then those of the spool.
func (s *Spool) CheckJSON(out io.Writer, servers []Server) error {
	if s.err != nil {
		return fmt.Errorf("the findings could not be kept in a temporary file: %w", s.err)
	}
	var document struct {
		inspect.Judgement
		Files []Server `json:"files,omitempty"`
	}
	var gaps []gap
	mark := func(j inspect.Judgement, recording string) inspect.Judgement {
		j.Rules = slices.Clone(j.Rules)
		for i, r := range j.Rules {
			if len(r.Omitted) > 0 && s.files[r.ID] != nil {
				gaps = append(gaps, gap{r, recording})
				j.Rules[i].Findings = append(slices.Clip(r.Findings), inspect.Finding{Step: -int64(len(gaps))})
			}
		}
		return j
	}
	var parts []inspect.Judgement
	for _, server := range servers {
		if parts = append(parts, server.Judgement); len(servers) > 1 {
			server.Judgement = mark(server.Judgement, server.Name)
			document.Files = append(document.Files, server)
		}
	}
	document.Judgement = mark(Merge(parts...), "")
	var text bytes.Buffer
	if err := indented(&text, "").Encode(document); err != nil {
		return err
	}
	w, outline, done := bufio.NewWriter(out), text.String(), 0
	for _, at := range gapMark.FindAllStringSubmatchIndex(outline, -1) {
		fmt.Fprint(w, outline[done:at[0]])
		number, _ := strconv.Atoi(outline[at[4]:at[5]])
		if err := s.fill(w, gaps[number-1], outline[at[2]:at[3]]); err != nil {
			return err
		}
		done = at[1]
	}
	fmt.Fprint(w, outline[done:])
	return w.Flush()
}

func indented(out io.Writer, margin string) *json.Encoder {
	encoder := json.NewEncoder(out)
	encoder.SetIndent(margin, "  ")
	encoder.SetEscapeHTML(false)
	return encoder
}

// fill writes the findings of a gap, except those that were waived.
func (s *Spool) fill(out io.Writer, g gap, margin string) error {
	from := s.files[g.rule.ID]
	if err := from.buffer.Flush(); err != nil {
		return err
	}
	var text bytes.Buffer
	decoder, encoder := gob.NewDecoder(io.NewSectionReader(from.file, 0, 1<<62)), indented(&text, margin)
	for {
		var f inspect.Finding
		if err := decoder.Decode(&f); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if f.Recording != cmp.Or(g.recording, f.Recording) ||
			!slices.ContainsFunc(g.rule.Omitted, func(o inspect.Omitted) bool { return o.Group == f.Group && o.Shared == f.Shared }) {
			continue
		}
		text.Reset()
		if err := encoder.Encode(f); err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, ",\n%s%s", margin, bytes.TrimSpace(text.Bytes())); err != nil {
			return err
		}
	}
}

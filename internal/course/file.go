package course

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"example.com/rewind/internal/safetext"
)

const maxFileBytes = 1 << 20

// A File is a course file as it was written. The zero value is a run without one.
type File struct {
	Title     string             `toml:"title"`
	Game      string             `toml:"game"`
	Subject   int                `toml:"subject"`
	Parts     []string           `toml:"parts"`
	Waive     []string           `toml:"waive"`
	Untested  policy             `toml:"untested"`
	NotGraded policy             `toml:"not_graded"`
	Limits    limits             `toml:"limits"`
	Points    map[string]float64 `toml:"points"`
	Overrides []override         `toml:"override"`
	// Students holds what differs for one student, by name.
	Students map[string]programs `toml:"students"`
	programs

	path  string
	lines map[string]int // The line of each key, by its path.
}

// A policy says what becomes of the points of a rule that has no verdict.
type policy string

const (
	undecided policy = "undecided"
	give      policy = "give"
	lose      policy = "lose"
)

// programs says how the programs of a submission are built and started.
type programs struct {
	// Build and Env are for every program.
	Build   *string           `toml:"build"`
	Env     map[string]string `toml:"env"`
	Server  settings          `toml:"server"`
	Program settings          `toml:"program"`
	AI      playerSettings    `toml:"ai"`
	GUI     settings          `toml:"gui"`
}

// settings are for one program. A nil field is one that the file does not give.
type settings struct {
	Build   *string           `toml:"build"`
	Command *string           `toml:"command"`
	Flags   *string           `toml:"flags"`
	Env     map[string]string `toml:"env"`
}

type playerSettings struct {
	settings
	Playing
}

// partTables are the names of the tables that hold settings.
var partTables = []string{"server", "program", "ai", "gui"}

func (p programs) of(part string) settings {
	return []settings{p.Server, p.Program, p.AI.settings, p.GUI}[slices.Index(partTables, part)]
}

type limits struct {
	MemoryMB     int64    `toml:"memory_mb"`
	DiskMB       int64    `toml:"disk_mb"`
	Processes    int      `toml:"processes"`
	BuildMinutes float64  `toml:"build_minutes"`
	RunMinutes   float64  `toml:"run_minutes"`
	Show         []string `toml:"show"`
}

type override struct {
	Student string   `toml:"student"`
	Rule    string   `toml:"rule"`
	Points  *float64 `toml:"points"`
	Reason  string   `toml:"reason"`
}

// ReadFile reads a course file. [New] checks it against its game.
func ReadFile(path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(safetext.Decode(file), maxFileBytes+1))
	if err != nil {
		return File{}, err
	}
	return parseFile(path, text)
}

func parseFile(path string, text []byte) (File, error) {
	f := File{path: path}
	if len(text) > maxFileBytes {
		return f, fmt.Errorf("%s is no course file: it is larger than %d MiB", path, maxFileBytes>>20)
	} else if bytes.IndexByte(text, 0) >= 0 {
		return f, fmt.Errorf("%s is no course file: %w", path, safetext.ErrNotText)
	}
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&f)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return f, fmt.Errorf("%s:%d: there is no setting %q; grade --init writes a file that shows them all, each under its [table]",
			path, line, safetext.Clip(strings.Join(unknown.Errors[0].Key(), "."), 80))
	} else if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := wrong.Position()
		return f, fmt.Errorf("%s:%d: %s", path, line, plainCause(wrong))
	} else if err != nil {
		return f, fmt.Errorf("%s: %w", path, err)
	}
	f.lines = keyLines(text)
	return f, nil
}

// wrongType matches the library's message for a value of the wrong kind, which names Go's types.
var wrongType = regexp.MustCompile(`cannot (?:decode|store) (?:TOML )?.*? (?:of type|into) (\S+)$`)

// plainCause says what is wrong in words that need no knowledge of Go.
func plainCause(err *toml.DecodeError) string {
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	found := wrongType.FindStringSubmatch(cause)
	if found == nil {
		return safetext.Clip(cause, 200)
	}
	wanted := "a [table]"
	switch goType := strings.TrimPrefix(found[1], "*"); {
	case goType == "[]string":
		wanted = `a list of texts, such as ["a", "b"]`
	case strings.HasPrefix(goType, "[]"):
		wanted = "written as [[override]], with two pairs of brackets"
	case strings.HasPrefix(goType, "int"):
		wanted = "a whole number, with no quotes"
	case goType == "float64":
		wanted = "a number, with no quotes"
	case goType == "string" || strings.HasSuffix(goType, "policy"):
		wanted = "a text in quotes"
	}
	return fmt.Sprintf("%s must be %s", cmp.Or(safetext.Clip(strings.Join(err.Key(), "."), 80), "this value"), wanted)
}

// keyLines finds the line of each key. The tables of a list are numbered from 0: "override.2.rule".
func keyLines(text []byte) map[string]int {
	lines, counts := map[string]int{}, map[string]int{}
	var parser unstable.Parser
	var table []string
	line, counted := 1, 0
	for parser.Reset(text); parser.NextExpression(); {
		node := parser.Expression()
		var path []string
		if node.Kind == unstable.KeyValue {
			path = slices.Clone(table)
		}
		for key := node.Key(); key.Next(); {
			at := int(key.Node().Raw.Offset)
			line, counted = line+bytes.Count(text[counted:at], []byte("\n")), at
			path = append(path, string(key.Node().Data))
			name := strings.Join(path, ".")
			lines[name] = cmp.Or(lines[name], line)
		}
		if name := strings.Join(path, "."); node.Kind == unstable.ArrayTable {
			path = append(path, strconv.Itoa(counts[name]))
			lines[strings.Join(path, ".")] = line
			counts[name]++
		}
		if node.Kind != unstable.KeyValue {
			table = path
		}
	}
	return lines
}

// errorAt returns an error that names the line of a key, or of the nearest table that holds it.
func (f *File) errorAt(key string, cause error) error {
	for {
		if line, ok := f.lines[key]; ok {
			return fmt.Errorf("%s:%d: %w", f.path, line, cause)
		}
		dot := strings.LastIndexByte(key, '.')
		if dot < 0 {
			return cause // It came from a flag.
		}
		key = key[:dot]
	}
}

// Set replaces the file's game and year with those of the command line, where it gives them.
func (f *File) Set(game string, subject int) {
	if game != "" {
		f.Game = game
		delete(f.lines, "game")
	}
	if subject != 0 {
		f.Subject = subject
		delete(f.lines, "subject")
	}
}

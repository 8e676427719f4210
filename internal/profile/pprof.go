package profile

import (
	"fmt"
	"io"
	"strings"

	pprof "github.com/google/pprof/profile"

	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/safetext"
)

// path returns a sample's calls from the outermost inwards, and then its command. Where there
// is no stack, the command's aim takes its place.
func (s *Sample) path() []probe.Frame {
	var path []probe.Frame
	for i := range s.Stack {
		path = append(path, s.Stack[len(s.Stack)-1-i])
	}
	if len(path) == 0 && s.Aim != idle {
		path = append(path, probe.Frame("for "+s.Aim))
	}
	return append(path, probe.Frame(s.Command))
}

// partsOf is like [probe.Frame.Parts], for a path, in which a command is a function with no file.
func partsOf(frame probe.Frame) (file string, line int, name string) {
	if file, line, name = frame.Parts(); line == 0 {
		return "", 0, safetext.Line(string(frame))
	}
	return safetext.Line(file), line, safetext.Line(name)
}

// WritePprof writes the profile for 'go tool pprof' and other programs that read its format.
func (p *Profile) WritePprof(out io.Writer) error {
	result := &pprof.Profile{
		DefaultSampleType: "game_time",
		SampleType: []*pprof.ValueType{
			{Type: "game_time", Unit: strings.ReplaceAll(p.Turn, " ", "_") + "s"}, {Type: "commands", Unit: "count"},
			{Type: "thinking", Unit: "microseconds"}, {Type: "cpu", Unit: "microseconds"},
		},
		Mapping: []*pprof.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}},
	}
	functions, locations := map[function]*pprof.Function{}, map[probe.Frame]*pprof.Location{}
	locate := func(frame probe.Frame) *pprof.Location {
		if locations[frame] == nil {
			file, line, name := partsOf(frame)
			f := function{name, file}
			if functions[f] == nil {
				// Pprof would drop the <> of "<module>", as if it were a template of C++.
				functions[f] = &pprof.Function{ID: uint64(len(functions) + 1), Name: strings.NewReplacer("<", "[", ">", "]").Replace(name), Filename: file}
				result.Function = append(result.Function, functions[f])
			}
			locations[frame] = &pprof.Location{
				ID: uint64(len(locations) + 1), Mapping: result.Mapping[0], Line: []pprof.Line{{Function: functions[f], Line: int64(line)}},
			}
			result.Location = append(result.Location, locations[frame])
		}
		return locations[frame]
	}
	for _, s := range p.Samples {
		sample := &pprof.Sample{
			Value: []int64{s.Time, s.Commands, s.ThinkMicros, s.CPUMicros},
			Label: map[string][]string{"team": {safetext.Line(s.Player.Team)}, "player": {fmt.Sprint(s.Player.Player)}, "aim": {s.Aim}},
		}
		path := s.path()
		for i := range path {
			sample.Location = append(sample.Location, locate(path[len(path)-1-i]))
		}
		result.Sample = append(result.Sample, sample)
	}
	return result.Write(out)
}

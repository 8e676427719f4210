package wire

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestParseCommand(t *testing.T) {
	for line, want := range map[string]Command{
		"":                         {Letter: Ignored},
		"#m 1":                     {Letter: Ignored},
		"p \r":                     {Letter: 'p'},
		"m\t1\v\f02 000000000003 ": {Letter: 'm', Args: [4]uint32{1, 2, 3}},
		"B 4294967295 1 1 1":       {Letter: 'B', Args: [4]uint32{4294967295, 1, 1, 1}},
		"B 4294967296 1 1 1":       {Letter: Invalid},
		"B 1 1 1 1 1":              {Letter: Invalid},
		"q 18446744073709551617":   {Letter: Invalid},
		" ":                        {Letter: Invalid},
		" p":                       {Letter: Invalid},
		"q1":                       {Letter: Invalid},
		"q +1":                     {Letter: Invalid},
		"q 1\x00":                  {Letter: Invalid},
		"Q 1":                      {Letter: Invalid},
		"m 1 1":                    {Letter: Invalid},
	} {
		if got := ParseCommand([]byte(line)); got != want {
			t.Errorf("%q: got %+v, want %+v", line, got, want)
		}
	}
}

// FuzzScript stretches one byte of a line, and checks that reading it keeps its meaning.
func FuzzScript(f *testing.F) {
	for _, at := range []uint8{0, 1, 2, 3, 4, 6, 8} {
		f.Add("m 010 0 7", at, true)
		f.Add("# 0", at, false)
	}
	f.Fuzz(func(t *testing.T, text string, at uint8, newline bool) {
		text = strings.ReplaceAll(text, "\n", "") + " "
		i := int(at) % len(text)
		for _, stretch := range []int{0, MaxLine, 70_000} {
			line := text[:i] + strings.Repeat(text[i:i+1], stretch) + text[i:]
			input := bytes.NewBufferString(line)
			if newline {
				input.WriteByte('\n')
			}
			script := NewScript(input)
			got, err := script.Next()
			if err != nil || len(got) > MaxLine || ParseCommand(got) != ParseCommand([]byte(line)) {
				t.Fatalf("stretched by %d, it reads as %.100q, %v", stretch, got, err)
			}
			if _, err := script.Next(); !errors.Is(err, io.EOF) {
				t.Fatalf("after the line: %v", err)
			}
		}
		if line := ParseLine([]byte(text)); line.Count > len(line.Args) {
			t.Fatalf("%d numbers", line.Count)
		}
	})
}

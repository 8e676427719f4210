package exam

import (
	"context"
	"strings"
)

// inGame returns a script for each line. It has that line in a small game, and then asks what it has changed.
func inGame(lines ...string) (scripts []script) {
	for _, line := range lines {
		scripts = append(scripts, script{"B 3 2 2 2\n", line + "\n", "b 1\n"})
	}
	return scripts
}

// beforeGame is like inGame for lines that come first.
func beforeGame(lines ...string) (scripts []script) {
	for _, line := range lines {
		scripts = append(scripts, script{line + "\n", "B 3 2 2 2\n", "b 1\n"})
	}
	return scripts
}

func (e *exam) testLines(ctx context.Context) {
	long := func(text string) string { return strings.Repeat(text, 100_000) }
	for _, c := range []struct {
		rule    string
		scripts [][]script
	}{
		{startOK, [][]script{{{"B 1 1 1 1\n"}, {"B 10 7 3 4\n"}, {"B 2 2 100 100\n"}}}},
		{batchExit, [][]script{{{"B 1 1 1 1\n"}, {"# nothing else\n"}, {"B 1 1 1 1\n", "x\n"}}}},
		{lineIgnored, [][]script{beforeGame("", "#", "# B 1 1 1 1"), inGame("", "#", "#m 1 0 0", "# za\xc5\xbc\xc3\xb3\xc5\x82\xc4\x87")}},
		{startLine, [][]script{
			beforeGame("m 1 0 0", "p", "b 1", "B 0 1 1 1", "B 1 0 1 1", "B 1 1 0 1", "B 1 1 1 0", "I 0 1 1 1", "I 1 1 1 0"),
			inGame("B 1 1 1 1", "I 1 1 1 1"),
		}},
		{lineError, [][]script{
			beforeGame("x", "B", "B 1 1 1", "B 1 1 1 1 1", "I 1 1 1", "b 1 1 1 1"),
			inGame("x", "M 1 0 0", "P", "m", "m 1 0", "m 1 0 0 0", "g 1 0", "g 1 0 0 0", "b", "b 1 1", "f", "f 1 1", "q", "q 1 1", "p 1", "\x00", "\xff"),
		}},
		{lineShape, [][]script{
			beforeGame("B\t3\v2\f2\r2", "B  3  2  2  2  ", "B3 2 2 2", " B 3 2 2 2", "BB 3 2 2 2", " "),
			inGame("f1", "m1 0 0", "q1", " m 1 0 0", "\tp", "mm 1 0 0", "pp", " ", "\r", "m\t1\t0\t0", "m 1 0 0 ", "m 1 0 0\r", "m\v1\f0\r0", "p ", "p\r", " # comment"),
		}},
		{lineNumber, [][]script{
			beforeGame("B -3 2 2 2", "B 3 2 2 x", "B 3 2 2 4294967298"),
			inGame("m -1 0 0", "m +1 0 0", "m 1 -0 0", "m 1 0.0 0", "m 1 0 0x", "m 1 0x0 0", "m 1 0 0\x00", "m 1 0\x00 0", "m a 0 0", "b 1e0",
				"m 4294967297 0 0", "m 1 4294967296 0", "b 18446744073709551617", "b 99999999999999999999999999"),
		}},
		{leadingZeros, [][]script{inGame("m 01 0 0", "m 1 002 01", "b 0000000000001", "b 000000000000000000000000000001")}},
		{noNewline, [][]script{{{"B 1 1 1 1"}, {"B 3 2 2 2\n", "m 1 0 0"}, {"B 3 2 2 2\n", "p"}, {"B 3 2 2 2\n", "b 1x"}}}},
		{lineLong, [][]script{inGame("#"+long("x"), "m 1"+long(" ")+"0 0", "m 1 0 0"+long(" "), "x"+long("y"), "b"+long(" 1"))}},
	} {
		for _, scripts := range c.scripts {
			e.testScripts(ctx, c.rule, scripts)
		}
	}
}

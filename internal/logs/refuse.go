package logs

import (
	"fmt"
	"regexp"

	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
)

// refusef returns the error for a file that is not understood.
func refusef(format string, args ...any) error {
	return fmt.Errorf("%w, or a log that Rewind can read: %w\n"+
		"To record a server, run \"rewind tap\" in front of it, and connect the clients to the tap (see \"rewind tap --help\")",
		record.ErrNotRecording, fmt.Errorf(format, args...))
}

// A signature is a pattern that tells what kind of file something is.
type signature struct {
	pattern *regexp.Regexp
	kind    string
}

const otherPackets = "a packet capture in a rare format; convert it with \"editcap -F pcapng\""

// magics are the first bytes of files that are not text.
var magics = []struct{ start, kind string }{
	{"\x7fELF", "a program"},
	{"PK\x03\x04", "a zip archive or an office document; unpack it, or save it as text"},
	{"\xfd7zXZ", "compressed with xz; unpack it first"},
	{"BZh9", "compressed with bzip2; unpack it first"},
	{"7z\xbc\xaf", "a 7-Zip archive; unpack it first"},
	{"\x1f\x8b", "compressed twice; unpack it first"},
	{"\x28\xb5\x2f\xfd", "compressed twice; unpack it first"},
	{"\x89PNG", "a picture"},
	{"\xff\xd8\xff", "a picture"},
	{"GIF8", "a picture"},
	{"snoop\x00", otherPackets},
	{"\x34\xcd\xb2\xa1", otherPackets},
	{"GMBU", otherPackets},
	{"%PDF", "a PDF document"},
	{`{"format":`, "a recording that is piped or unpacked; give the name of the .rwd file"},
}

// kindOfFile names a file that is surely no log, or returns "".
func kindOfFile(head []byte) string {
	for _, m := range magics {
		if len(head) >= len(m.start) && string(head[:len(m.start)]) == m.start {
			return m.kind
		}
	}
	const tarMark = 257
	switch {
	case len(head) > tarMark+5 && string(head[tarMark:tarMark+5]) == "ustar":
		return "a tar archive; unpack it first"
	case len(head) > 4 && string(head[1:4]) == "\x2a\x4d\x18":
		return "a compressed recording; unpack it first"
	}
	for _, s := range packetTexts {
		if s.pattern.Match(head) {
			return s.kind
		}
	}
	return ""
}

// packetTexts are texts that show some of a game's lines, but not reliably.
var packetTexts = []signature{
	{regexp.MustCompile(`(?m)^[\d:.]+ .*IP6? \S+ > \S+: Flags \[`), "the text that tcpdump prints; save the packets with \"tcpdump -w FILE\" instead"},
	{regexp.MustCompile(`(?m)^\s*\d+\s+[\d.]+\s+\S+ → \S+\s+TCP `), "the text that tshark prints; save the packets with \"tshark -w FILE\" instead"},
	{regexp.MustCompile(`(?m)^Follow: tcp,`), "a stream that tshark has printed; give the packet capture itself"},
	{regexp.MustCompile(`(?m)^(\d+ +|\[pid +\d+\] )?([\d:.]+ )?(execve|read|write|sendto|recvfrom)\(.*\) += -?\d+`), "the output of strace"},
}

// otherTexts are tried on the first line of a text in which no game was found.
var otherTexts = []signature{
	{regexp.MustCompile(`^\s*(\{\s*("|$)|\[\s*(\{|$))`), "JSON"},
	{regexp.MustCompile(`^\s*<[!?a-zA-Z]`), "HTML or XML"},
	{regexp.MustCompile(`^([<>] )?[0-9a-f]{7,8}:? +[0-9a-f]{2}`), "a hex dump"},
	{regexp.MustCompile(`^\d+[,; ]+\d+[,; ]+(open|client|server)\b`), "a transcript that has lost the tabs between its fields"},
}

// refuseText refuses a text in which no game was found.
func refuseText(first []byte) error {
	kind := "a program's own messages or other text"
	for _, s := range otherTexts {
		if s.pattern.Match(first) {
			kind = s.kind
			break
		}
	}
	return refusef("it seems to be %s, not the lines of a game's protocol (it begins with \"%s\")", kind, safetext.Clip(first, 50))
}

package rails_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/record"
)

// An originLine is one request to the course's own server, and its reply.
type originLine struct {
	Conn     int
	Action   wire.Action
	Request  json.RawMessage
	Deferred bool
	Result   uint32
	Reply    json.RawMessage
}

func body(raw json.RawMessage) string {
	if string(raw) == "null" {
		return ""
	}
	return string(raw)
}

func (l originLine) frame(dialect string) []byte {
	if l.Action == wire.ActLogout && dialect != "final" {
		return binary.LittleEndian.AppendUint32(nil, uint32(l.Action))
	}
	return wire.Frame(nil, uint32(l.Action), body(l.Request))
}

// readOrigin returns one of the recordings, and the flags that make our server like its own.
func readOrigin(t *testing.T, dialect string) (args []string, lines []originLine) {
	decoder := json.NewDecoder(bytes.NewReader(must(os.ReadFile(testkit.Path(t, "rails/"+dialect+".jsonl")))))
	var head struct {
		Settings struct {
			Map    string
			Trains int `json:"trains_per_player"`
			Events map[string]struct {
				Chance int
				Power  [2]int
				First  int `json:"first_tick"`
			}
		}
	}
	must(0, decoder.Decode(&head))
	s := head.Settings
	args = []string{"--dialect", dialect, "--map", testkit.Path(t, "rails/maps/"+s.Map+".yaml"), "--trains", strconv.Itoa(s.Trains), "--tick", "0"}
	for name, e := range s.Events {
		args = append(args, "--event", fmt.Sprintf("%s=%d,%d-%d,%d", name, e.Chance, e.Power[0], e.Power[1], e.First))
	}
	for decoder.More() {
		lines = append(lines, originLine{})
		must(0, decoder.Decode(&lines[len(lines)-1]))
	}
	return args, lines
}

var (
	uuid     = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}`)
	wildcard = cmp.FilterValues(func(a, b string) bool { return a == "*" || b == "*" }, cmp.Ignore())
)

func TestOriginRecordingsGetTheSameAnswers(t *testing.T) {
	for _, dialect := range dialects {
		t.Run(dialect, func(t *testing.T) {
			args, lines := readOrigin(t, dialect)
			host := serve(t, args...)
			proxy := tap(t, host.address)
			clients, ids := map[int]client{}, []string{}
			expect := func(n int) {
				code, reply := clients[lines[n].Conn].read()
				reply = uuid.ReplaceAllFunc(reply, func(id []byte) []byte {
					if !slices.Contains(ids, string(id)) {
						ids = append(ids, string(id))
					}
					return fmt.Appendf(nil, "00000000-0000-4000-8000-%012d", slices.Index(ids, string(id))+1)
				})
				var want, got any
				if must(0, json.Unmarshal(lines[n].Reply, &want)); len(reply) > 0 {
					must(0, json.Unmarshal(reply, &got))
				}
				if diff := cmp.Diff(want, got, wildcard); diff != "" || code != lines[n].Result {
					t.Fatalf("line %d, %s %s: result %d, want %d\n%s", n+2, lines[n].Action, lines[n].Request, code, lines[n].Result, diff)
				}
			}
			var owed []int
			for n, line := range lines {
				if _, open := clients[line.Conn]; !open {
					clients[line.Conn] = proxy.dial(t)
				}
				must(clients[line.Conn].Write(line.frame(dialect)))
				if owed = append(owed, n); !line.Deferred {
					for _, n := range owed {
						expect(n)
					}
					owed = nil
				}
			}
			checked := expectClean(t, proxy.recording(t))
			if ticks := map[string]int64{"classic": 110, "contest": 60, "final": 60}[dialect]; checked["tick-order"] != ticks {
				t.Errorf("the tap's check confirmed %d of %d ticks", checked["tick-order"], ticks)
			}
			expectClean(t, host.recording(t))
		})
	}
}

// The origin's own replies are the checker's oracle.
func TestOriginPassesCheck(t *testing.T) {
	for _, dialect := range dialects {
		_, exchanges := readOrigin(t, dialect)
		var lines, owed []record.Line
		for _, x := range exchanges {
			conn := game.Conn(x.Conn)
			lines = append(lines, record.Line{Input: game.Input{Kind: game.Message, Conn: conn, Data: x.frame(dialect)}})
			owed = append(owed, record.Line{Input: game.Input{Kind: game.Reply, Conn: conn, Data: wire.Frame(nil, x.Result, body(x.Reply))}})
			if !x.Deferred {
				lines, owed = append(lines, owed...), nil
			}
		}
		rec := capture(lines)
		if checked := expectClean(t, rec); checked["tick-order"] < 60 || checked["crash-effect"] == 0 || checked["load"] == 0 {
			t.Errorf("%s: too little was judged: %v", dialect, checked)
		}
		if got := judge(rec).Dialect; !slices.Equal(got, []string{dialect + " protocol"}) {
			t.Errorf("%s was taken for %q", dialect, got)
		}
	}
}

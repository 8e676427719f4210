package wire_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
)

func frame(action wire.Action, body string) []byte { return wire.Frame(nil, uint32(action), body) }

const bareLogout = "\x02\x00\x00\x00"

func TestSplit(t *testing.T) {
	turn := string(frame(wire.ActTurn, "{}"))
	for _, c := range []struct {
		name, buf string
		strict    bool
		size      int
		err       string
	}{
		{name: "whole", buf: turn + turn, size: 10},
		{name: "body to come", buf: turn[:9]},
		{name: "length to come", buf: turn[:5]},
		{name: "bare logout", buf: bareLogout, size: 4},
		{name: "bare logout, then a request", buf: bareLogout + turn, size: 4},
		{name: "logout with a length", buf: string(frame(wire.ActLogout, "")) + turn, size: 8},
		{name: "logout with a body", buf: string(frame(wire.ActLogout, "{}")), size: 10},
		{name: "final logout awaits its length", buf: bareLogout, strict: true},
		{name: "four gigabytes", buf: "\x01\x00\x00\x00\xff\xff\xff\xff", err: "LOGIN claims a body of 4294967295 bytes"},
		{name: "one byte over", buf: "\x03\x00\x00\x00\x01\x00\x01\x00", err: "the limit is 65536"},
		{name: "text is not echoed as numbers", buf: `hunter2"}`, err: "the framing is lost"},
	} {
		_, size, err := (&wire.Wire{Strict: c.strict}).Split(game.FromClient, []byte(c.buf))
		if size != c.size || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
			t.Errorf("%s: got size %d and error %v", c.name, size, err)
		}
	}
}

func TestRedact(t *testing.T) {
	var w wire.Wire
	login := func(body string) []byte { return frame(wire.ActLogin, body) }
	for _, c := range [][2][]byte{
		{login(`{"name": "a", "password": "hunter2"}`), login(`{"name": "a", "password": "secret-1"}`)},
		{login(`{"security_key":"other","name":"b"}`), login(`{"security_key":"secret-2","name":"b"}`)},
		{login(`{"pass\u0077ord":"hunter\u0032"}`), login(`{"pass\u0077ord":"secret-1"}`)},
		{login(`{"password":"other","password":"hunter2"}`), login(`{"password":"secret-2","password":"secret-1"}`)},
		{login(` {"me":[{"password":"hunter2"}]} `), login(` {"me":[{"password":"secret-1"}]} `)},
		{login(`{"password":{"pin":123456}}`), login(`{"password":3}`)},
		{login(`{"name":"password","password":null}`), login(`{"name":"password","password":null}`)},
		{login(`{"name":"a","password":"hunter2"`), login("")},
		{login(`["hunter2"]`), login("")},
		{login(`{"password":"hunter2"}`)[:25], login(`{"password":"hunter2"}`)[:8]},
		{[]byte(`ter2"}`), nil},
		{frame(wire.ActMap, `{"layer":1,"password":"hunter2"}`), frame(wire.ActMap, `{"layer":1,"password":"secret-1"}`)},
		{frame(wire.ActMap, `{"password":"hunter2`), frame(wire.ActMap, `?`)},
		{frame(wire.ActMap, `{"layer":`), frame(wire.ActMap, `{"layer":`)},
		{frame(77, `hunter2`), frame(77, "")},
		{[]byte(bareLogout), []byte(bareLogout)},
	} {
		before := bytes.Clone(c[0])
		if got := w.Redact(c[0]); !bytes.Equal(got, c[1]) || !bytes.Equal(c[0], before) {
			t.Errorf("%q became %q, want %q", before, got, c[1])
		}
	}
}

func TestPasswordsBeyondTheTableStayDistinct(t *testing.T) {
	var w wire.Wire
	token := func(n int) string {
		return string(w.Redact(frame(wire.ActLogin, fmt.Sprintf(`{"password":"p%d"}`, n))))
	}
	for n := range 1 << 16 {
		token(n)
	}
	if a, b, again := token(-1), token(-2), token(-1); a == b || a != again {
		t.Errorf("got %q, %q and %q", a, b, again)
	}
}

func TestSame(t *testing.T) {
	recorded := frame(wire.ActLogin, `{"name":"a","password":"secret-2"}`)
	if !wire.Same(recorded, frame(wire.ActLogin, `{ "password": "hunter2", "name": "a" }`)) ||
		!wire.Same(frame(wire.ActTurn, ""), frame(wire.ActTurn, "{}")) {
		t.Error("equal requests differ")
	}
	if wire.Same(recorded, frame(wire.ActLogin, `{"name":"b","password":"secret-2"}`)) || wire.Same(frame(wire.ActTurn, ""), frame(wire.ActMap, "")) {
		t.Error("different requests are the same")
	}
}

func TestParseRequest(t *testing.T) {
	for body, want := range map[string]wire.Flaw{
		`{"train_idx":1,"line_idx":2.0,"speed":-1,"extra":[{}]}`:    wire.Sound,
		`{"train_idx":99999999999999999999,"line_idx":2,"speed":0}`: wire.Sound,
		`{"train_idx":1,"line_idx":2}`:                              wire.MissingKey,
		`{"TRAIN_IDX":1,"line_idx":2,"speed":1}`:                    wire.MissingKey,
		``:                                                          wire.MissingKey,
		`{"train_idx":"1","line_idx":2,"speed":1}`:                  wire.BadValue,
		`{"train_idx":1,"line_idx":2,"speed":0.5}`:                  wire.BadValue,
		`{"train_idx":1,"line_idx":2,"speed":1.0e10}`:               wire.BadValue,
		`{"train_idx":1,"line_idx":2,"speed":true}`:                 wire.BadValue,
		`{"train_idx":1,"line_idx":2,"speed":null}`:                 wire.BadValue,
		`[]`:               wire.BadBody,
		` `:                wire.BadBody,
		`{} {}`:            wire.BadBody,
		"{\"a\":\"\xff\"}": wire.BadBody,
		`{"a":` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + "}": wire.BadBody,
	} {
		if _, flaw, err := wire.Final.ParseRequest(frame(wire.ActMove, body)); flaw != want {
			t.Errorf("%s: got flaw %d (%v), want %d", body, flaw, err, want)
		}
	}
}

func situation(d wire.Dialect) wire.Situation {
	s := wire.Situation{
		MapID: 3,
		Posts: []wire.Post{
			{ID: 1, Point: 4, Name: "Tr\"ø\\ms\n🚂", Kind: wire.Town, Owner: "a", Population: 2, Product: 30, Armor: 7},
			{ID: 2, Point: 5, Name: "m", Kind: wire.Market, Product: 5, ProductCap: 50, Refill: 2},
			{ID: 3, Point: 6, Name: "s", Kind: wire.Storage, Armor: 1, ArmorCap: 20, Refill: 1},
		},
		Trains:  []wire.Train{{ID: 1, Owner: "a", Line: 9, Position: 2, Speed: -1, Goods: 12, Cargo: wire.Storage, Cooldown: 1}},
		Ratings: []wire.Rating{[...]wire.Rating{{Name: "Ada"}, {ID: "a", Name: "Ada"}, {ID: "a", Name: "Ada", Town: "T"}}[d]},
	}
	d.FitTown(&s.Posts[0], 3)
	d.FitTrain(&s.Trains[0], 2)
	for topic := range wire.Topics {
		s.Posts[0].Events = append(s.Posts[0].Events, wire.Event{Topic: topic, Tick: 11, Value: 2})
	}
	return s
}

func encode(d wire.Dialect, s wire.Situation) []byte {
	posts := func(yield func(*wire.Post) bool) { _ = yield(&s.Posts[0]) && yield(&s.Posts[1]) && yield(&s.Posts[2]) }
	return d.AppendSituation(nil, s.MapID, posts, func(yield func(*wire.Train) bool) { yield(&s.Trains[0]) }, s.Ratings)[wire.HeaderSize:]
}

func TestSituationSurvivesTheWire(t *testing.T) {
	for _, d := range []wire.Dialect{wire.Classic, wire.Contest, wire.Final} {
		body, decoder := encode(d, situation(d)), wire.Decoder{Dialect: d}
		var got wire.Situation
		decoder.Situation(body, &got)
		if diff := cmp.Diff(situation(d), got); diff != "" || len(decoder.Defects) > 0 {
			t.Errorf("%s: %v\n%s", d, decoder.Defects, diff)
		}
		if !json.Valid(body) || bytes.ContainsFunc(body, func(r rune) bool { return r > '~' }) {
			t.Errorf("%s: not ASCII JSON: %s", d, body)
		}
	}
}

func FuzzRequest(f *testing.F) {
	f.Add(frame(wire.ActLogin, `{"name":"a","password":"hunter2","x":[{"security_key":1}]}`))
	f.Add(frame(wire.ActUpgrade, `{"posts":[1],"trains":[2,2]}`))
	f.Add([]byte(bareLogout + "\x02\x00\x00\x00{}"))
	f.Fuzz(func(t *testing.T, buf []byte) {
		var w wire.Wire
		msg, size, _ := w.Split(game.FromClient, buf)
		if size == 0 {
			if kept := w.Redact(buf); len(kept) > wire.HeaderSize && len(buf) <= wire.MaxRequest {
				t.Fatalf("a partial request keeps %q", kept)
			}
			return
		}
		redacted := w.Redact(msg)
		wire.Quote(game.FromClient, redacted)
		for _, d := range []wire.Dialect{wire.Contest, wire.Final} {
			before, flaw, _ := d.ParseRequest(msg)
			after, flawAfter, _ := d.ParseRequest(redacted)
			if secret := after.Login.Secret; secret != "" && secret != "=" && !strings.HasPrefix(secret, "=secret-") {
				t.Fatalf("%q keeps its password", redacted)
			}
			before.Login.Secret, after.Login.Secret = "", ""
			if flaw == wire.Sound && (flawAfter != wire.Sound || !cmp.Equal(before, after)) {
				t.Fatalf("%q and %q mean different things", msg, redacted)
			}
		}
	})
}

func FuzzReply(f *testing.F) {
	f.Add(encode(wire.Final, situation(wire.Final)))
	f.Add([]byte(`{"idx":1,"name":"m","points":[{"idx":1,"post_idx":null}],"lines":[{"idx":1,"length":1,"points":[1,1]}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, trusting := range []bool{false, true} {
			d := wire.Decoder{Dialect: wire.Final, Trusting: trusting}
			d.Situation(body, new(wire.Situation))
			if !trusting && !json.Valid(body) && len(d.Defects) == 0 {
				t.Fatal("broken JSON has no defect")
			}
			_ = d.Graph(body).Check()
			d.Coordinates(body)
			d.Player(body)
			d.Games(body)
			d.PastGames(body)
			d.Refusal(body)
			wire.Sniff(body)
		}
	})
}

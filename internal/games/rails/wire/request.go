package wire

import (
	"errors"
	"fmt"
)

// A Request is what a client asked for. Only its action's fields are set.
type Request struct {
	Action  Action
	Login   Login
	Move    Move
	Upgrade Upgrade
	Layer   int // Of MAP.
	Index   int // Of an observer's GAME or TURN.
}

// A Login is the body of LOGIN.
type Login struct {
	Name    string
	Game    string // "" for the player's own game.
	Secret  string // With a "=" in front, so that an empty one is not none.
	Players int
	Turns   int // Below 1 for an endless game.
}

// Room returns the name of the game that the login asks for.
func (l Login) Room() string {
	if l.Game == "" {
		return "Game of " + l.Name
	}
	return l.Game
}

// A Move is the body of MOVE.
type Move struct{ Train, Line, Speed int }

func (m Move) String() string {
	return fmt.Sprintf("train %d, line %d, speed %d", m.Train, m.Line, m.Speed)
}

// An Upgrade is the body of UPGRADE.
type Upgrade struct{ Posts, Trains []int }

// A Flaw is why a request could not be read. Each gets BAD_COMMAND.
type Flaw uint8

// The flaws.
const (
	Sound         Flaw = iota // There is none.
	UnknownAction             // The dialect has no such action.
	BadBody                   // The body is not a JSON object.
	MissingKey
	BadValue // A value has the wrong type or size.
)

// fields reads the members of a request, and keeps the first flaw.
type fields struct {
	object
	flaw Flaw
	err  error
}

func (f *fields) fail(flaw Flaw, format string, args ...any) {
	if f.err == nil {
		f.flaw, f.err = flaw, fmt.Errorf(format, args...)
	}
}

func (f *fields) require(keys ...string) {
	for _, key := range keys {
		if v := f.get(key); v == nil {
			f.fail(MissingKey, "the key %q is missing", key)
		} else if v.null() {
			f.fail(BadValue, "%q is null", key)
		}
	}
}

func (f *fields) int(key string, fallback int) int {
	v := f.get(key)
	if v.null() {
		return fallback
	}
	n, ok := v.integer()
	if !ok {
		f.fail(BadValue, "%q must be an integer", key)
	}
	return n
}

func (f *fields) name(key string) string {
	v := f.get(key)
	text, ok := v.text()
	if !ok && !v.null() || len(text) > MaxName {
		f.fail(BadValue, "%q must be a string of at most %d bytes", key, MaxName)
	}
	return text
}

// maxIDs is the most ids in one list of an UPGRADE.
const maxIDs = 256

func (f *fields) ids(key string) []int {
	v := f.get(key)
	var ids []int
	ok := v.null() || v.starts('[')
	for item := range v.items() {
		id, isInt := item.integer()
		ids, ok = append(ids, id), ok && isInt
	}
	if !ok || len(ids) > maxIDs {
		f.fail(BadValue, "%q must be a list of at most %d integers", key, maxIDs)
		return nil
	}
	return ids
}

// ParseRequest reads one message of a player. The action is set even if there is a flaw.
func (d Dialect) ParseRequest(msg []byte) (Request, Flaw, error) { return d.parse(msg, false) }

// ParseObserverRequest reads one message of an observer, whose TURN names a tick.
func ParseObserverRequest(msg []byte) (Request, Flaw, error) { return Final.parse(msg, true) }

func (d Dialect) parse(msg []byte, observer bool) (Request, Flaw, error) {
	word, body, whole := Cut(msg)
	r := Request{Action: Action(word)}
	switch {
	case !d.Has(r.Action):
		return r, UnknownAction, fmt.Errorf("the %s dialect has no %s", d, r.Action)
	case r.Action == ActLogout && d != Final:
		return r, Sound, nil
	case !whole:
		return r, BadBody, errors.New("the length is not that of the body")
	}
	root, err := parseBody(body)
	if err != nil {
		return r, BadBody, err
	}
	var room [8]member
	f := fields{object: root.members(room[:0])}
	switch k := &spellings[d]; {
	case r.Action == ActLogin:
		r.Login = d.login(&f)
	case r.Action == ActMove:
		f.require("train_idx", "line_idx", "speed")
		r.Move = Move{f.int("train_idx", 0), f.int("line_idx", 0), f.int("speed", 0)}
	case r.Action == ActUpgrade:
		if f.get(k.posts) == nil && f.get(k.trains) == nil {
			f.fail(MissingKey, "the %s dialect needs the key %q or %q", d, k.posts, k.trains)
		}
		r.Upgrade = Upgrade{f.ids(k.posts), f.ids(k.trains)}
	case r.Action == ActMap:
		f.require("layer")
		r.Layer = f.int("layer", 0)
	case observer && (r.Action == ActGame || r.Action == ActTurn):
		f.require("idx")
		r.Index = f.int("idx", 0)
	}
	return r, f.flaw, f.err
}

func (d Dialect) login(f *fields) Login {
	f.require("name")
	l := Login{Name: f.name("name"), Game: f.name("game"), Players: 1, Turns: -1}
	if l.Name == "" {
		f.fail(BadValue, `"name" is empty`)
	}
	if key := spellings[d].secret; !f.get(key).null() {
		l.Secret = "=" + f.name(key)
	}
	if d == Final {
		l.Players, l.Turns = f.int("num_players", 1), f.int("num_turns", -1)
	} else if l.Game != "" {
		f.require("num_players")
		l.Players = f.int("num_players", 1)
	}
	return l
}

// AppendLogin appends a LOGIN that means the same in every dialect, but for
// the length of the game, which only the final dialect reads.
func AppendLogin(dst []byte, name, room, password string, players, turns int) []byte {
	w := begin(dst, uint32(ActLogin)).raw("{").text("name", name)
	if room != "" {
		w = w.text("game", room).int("num_players", players)
	}
	if turns > 0 {
		w = w.int("num_turns", turns)
	}
	if password != "" {
		w = w.text(spellings[Contest].secret, password).text(spellings[Final].secret, password)
	}
	return seal(w.raw("}"), len(dst))
}

// AppendMove appends a MOVE.
func AppendMove(dst []byte, m Move) []byte {
	w := begin(dst, uint32(ActMove)).raw("{").int("train_idx", m.Train).int("line_idx", m.Line).int("speed", m.Speed)
	return seal(w.raw("}"), len(dst))
}

// AppendMapRequest appends a MAP.
func AppendMapRequest(dst []byte, layer int) []byte {
	return seal(begin(dst, uint32(ActMap)).raw("{").int("layer", layer).raw("}"), len(dst))
}

// AppendUpgrade appends an UPGRADE.
func (d Dialect) AppendUpgrade(dst []byte, u Upgrade) []byte {
	list := func(w writer, key string, ids []int) writer {
		w = w.key(key).raw("[")
		for _, id := range ids {
			w = w.comma().number(id)
		}
		return w.raw("]")
	}
	w := list(begin(dst, uint32(ActUpgrade)).raw("{"), spellings[d].posts, u.Posts)
	return seal(list(w, spellings[d].trains, u.Trains).raw("}"), len(dst))
}

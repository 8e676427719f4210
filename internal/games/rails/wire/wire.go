// Package wire is the rails protocol in its three dialects: framing, codes,
// the JSON of requests and replies, the level tables and the map's geometry.
// The server, the observer and the bot share it.
package wire

import (
	"fmt"
	"strconv"
)

// A Dialect is one version of the protocol.
type Dialect uint8

// The dialects, oldest first.
const (
	Classic Dialect = iota // December 2017: singular keys.
	Contest                // The 2017 tournament: singular keys, several players.
	Final                  // 2018 to 2020: plural keys, new codes, the observer.
)

var dialectNames = [...]string{"classic", "contest", "final"}

func (d Dialect) String() string { return dialectNames[d] }

// MarshalText gives the dialect's name.
func (d Dialect) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a dialect's name.
func (d *Dialect) UnmarshalText(text []byte) error {
	for i, name := range dialectNames {
		if name == string(text) {
			*d = Dialect(i)
			return nil
		}
	}
	return fmt.Errorf("unknown dialect %q: the dialects are classic, contest and final", text)
}

// keys are the JSON keys that differ between dialects.
type keys struct {
	points, lines, posts, coordinates, trains, events, ratings string
	postID, pointID, playerID, cargo, penalty, secret          string
}

var spellings = [...]keys{
	Classic: {
		"point", "line", "post", "coordinate", "train", "event", "rating",
		"post_id", "point_id", "player_id", "post_type", "train_cooldown_on_collision", "security_key",
	},
	Contest: {
		"point", "line", "post", "coordinate", "train", "event", "rating",
		"post_id", "point_id", "player_id", "post_type", "train_cooldown", "security_key",
	},
	Final: {
		"points", "lines", "posts", "coordinates", "trains", "events", "ratings",
		"post_idx", "point_idx", "player_idx", "goods_type", "train_cooldown", "password",
	},
}

// An Action is the first word of a request.
type Action uint32

// The actions.
const (
	ActLogin    Action = 1
	ActLogout   Action = 2
	ActMove     Action = 3
	ActUpgrade  Action = 4
	ActTurn     Action = 5
	ActPlayer   Action = 6
	ActGames    Action = 7
	ActMap      Action = 10
	ActObserver Action = 100
	ActGame     Action = 101
)

var actionNames = map[Action]string{
	ActLogin: "LOGIN", ActLogout: "LOGOUT", ActMove: "MOVE", ActUpgrade: "UPGRADE", ActTurn: "TURN",
	ActPlayer: "PLAYER", ActGames: "GAMES", ActMap: "MAP", ActObserver: "OBSERVER", ActGame: "GAME",
}

func (a Action) String() string {
	if name, ok := actionNames[a]; ok {
		return name
	}
	return "action " + strconv.FormatUint(uint64(a), 10)
}

// Has reports whether the dialect knows an action.
func (d Dialect) Has(a Action) bool {
	switch a {
	case ActLogin, ActLogout, ActMove, ActUpgrade, ActTurn, ActMap:
		return true
	case ActPlayer, ActGames, ActObserver, ActGame:
		return d == Final
	}
	return false
}

// A Result is the outcome of a request. Its number depends on the dialect.
type Result uint8

// The results.
const (
	OK Result = iota
	BadCommand
	NotFound
	NoPath
	Denied
	WrongState
	Timeout
	Internal
)

var resultNames = [...]string{
	"OK", "BAD_COMMAND", "NOT_FOUND", "NO_PATH", "DENIED", "WRONG_STATE", "TIMEOUT", "INTERNAL_SERVER_ERROR",
}

func (r Result) String() string { return resultNames[r] }

// A dialect that lacks a result says BAD_COMMAND in its place.
var codes = [...][len(resultNames)]uint32{
	Classic: {0, 1, 2, 3, 5, 1, 1, 1},
	Contest: {0, 1, 2, 1, 5, 21, 258, 500},
	Final:   {0, 1, 2, 1, 3, 4, 5, 500},
}

// Code returns a result's number on the wire.
func (d Dialect) Code(r Result) uint32 { return codes[d][r] }

// Result returns the result that has this number, if the dialect has one.
func (d Dialect) Result(code uint32) (Result, bool) {
	for r, c := range codes[d] {
		if c == code {
			return Result(r), true
		}
	}
	return BadCommand, false
}

// Name spells a result's number for people: "DENIED (5)".
func (d Dialect) Name(code uint32) string {
	if r, ok := d.Result(code); ok {
		return fmt.Sprintf("%s (%d)", r, code)
	}
	return fmt.Sprintf("result %d", code)
}

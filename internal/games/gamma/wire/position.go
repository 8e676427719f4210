package wire

import (
	"strconv"
	"strings"

	"example.com/rewind/internal/games/gamma/engine"
)

// A Position is what a client knows of a game from the server's lines.
type Position struct {
	Board *engine.Board // Nil until the server has greeted.
	Me    engine.Player // 0 until seated.
	Names map[engine.Player]string
	// Current is whose turn it is, or 0; Golden, whether they can make a golden move.
	Current engine.Player
	Golden  bool
	Over    bool
	Winners []engine.Player
}

// Hear applies one line from the server, and returns it parsed.
func (p *Position) Hear(text []byte) Line {
	line := ParseLine(text)
	who, x, y := engine.Player(line.Args[0]), line.Args[1], line.Args[2]
	if line.Word == Welcome {
		board, _ := engine.New(Command{Args: line.Args}.Spec(), engine.CeilingFields) // Nil says enough.
		*p = Position{Board: board, Names: map[engine.Player]string{}}
	}
	if p.Board == nil {
		return line
	}
	switch line.Word {
	case You:
		p.Me = who
	case Seat:
		number, name, _ := strings.Cut(line.Rest, " ")
		if n, err := strconv.ParseUint(number, 10, 32); err == nil && len(p.Names) <= MaxSeats {
			p.Names[engine.Player(n)] = name
		}
	case Left:
		if p.Current == 0 && p.Board.Taken() == 0 {
			delete(p.Names, who)
		}
	case Turn:
		p.Current, p.Golden = who, line.Args[3] == 1
	case Moved, Field:
		p.Board.Put(engine.Field{X: x, Y: y, Owner: who})
	case Took:
		p.Board.Golden(who, x, y)
	case Over:
		p.Current, p.Over, p.Winners = 0, true, nil
		for word := range strings.FieldsSeq(line.Rest) {
			if n, err := strconv.ParseUint(word, 10, 32); err == nil {
				p.Winners = append(p.Winners, engine.Player(n))
			}
		}
	}
	return line
}

// MaxSeats is how many connections can play in one game.
const MaxSeats = 256

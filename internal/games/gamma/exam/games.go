package exam

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/wire"
)

// gamesPerRule is how many seeded games test each rule of the engine.
const gamesPerRule = 40

// A recipe says how to generate the games of one rule. Each uses as few other rules as it can.
type recipe struct {
	rule string
	// letters are the commands to choose from. G is a legal golden move, if there is one, and g is any.
	letters string
	// tight keeps the limit of areas low.
	tight bool
}

var recipes = []recipe{
	{moveNormal, "m", false},
	{areaLimit, "m", true},
	{apiBusy, "mmmmmmbbG", true},
	{apiFree, "mmmmmmfffG", true},
	{moveGolden, "mmmmmmG", true},
	{goldenKept, "mmmmmggg", true},
	{goldenPossible, "mmmmmmqqqG", true},
	{printSmall, "mmmmmmpG", false},
	{moveGolden, "mmmmmmmmggfbqp", true},
}

func (e *exam) testEngine(ctx context.Context) {
	for i, r := range recipes {
		var scripts []script
		for seed := range uint64(gamesPerRule) {
			scripts = append(scripts, r.game(rand.New(rand.NewPCG(seed, uint64(i)))))
		}
		if i < len(recipes)-1 || e.engineIsSound() { // The last games mix all commands.
			e.testScripts(ctx, r.rule, scripts)
		}
	}
	most := fmt.Sprint(uint32(math.MaxUint32))
	e.testScripts(ctx, zeroNotError, inGame("m 0 0 0", "m 3 0 0", "m 1 3 0", "m 1 0 2", "m 1 "+most+" 0", "m 1 0 "+most, "m "+most+" 0 0",
		"g 0 0 0", "g 3 0 0", "g 1 3 0", "g 1 0 2", "g 1 "+most+" "+most, "b 0", "b 3", "b "+most, "f 0", "f 3", "q 0", "q 3", "q "+most))
	e.testScripts(ctx, printWide, []script{{"B 3 2 12 2\n", "m 1 0 0\n", "m 12 2 1\n", "p\n"}})
}

func (e *exam) engineIsSound() bool {
	return !slices.ContainsFunc(recipes, func(r recipe) bool { return len(e.rule(r.rule).Findings) > 0 })
}

// game generates one script. Most moves are legal, so that areas grow,
// join and can be cut.
func (r recipe) game(dice *rand.Rand) script {
	spec := engine.Spec{Width: 1 + dice.Uint32N(8), Height: 1 + dice.Uint32N(8), Players: 1 + dice.Uint32N(9), Areas: 64}
	if r.tight {
		spec.Players, spec.Areas = 2+dice.Uint32N(4), 1+dice.Uint32N(3)
	}
	board, _ := engine.New(spec, engine.DefaultMaxFields) // Its numbers are small and above 0.
	s := script{format(wire.Command{Letter: 'B', Args: [4]uint32{spec.Width, spec.Height, spec.Players, spec.Areas}})}
	for range 20 + 4*spec.Fields() {
		a := answer{Command: r.command(dice, board)}
		if a.Letter != 0 {
			a.run(board)
			s = append(s, format(a.Command))
		}
	}
	return s
}

// command chooses a command, or returns the zero value.
func (r recipe) command(dice *rand.Rand, board *engine.Board) wire.Command {
	const tries = 4
	spec := board.Spec()
	c := wire.Command{Letter: r.letters[dice.IntN(len(r.letters))]}
	player := engine.Player(1 + dice.Uint32N(spec.Players))
	for range tries {
		c.Args = [4]uint32{uint32(player), dice.Uint32N(spec.Width), dice.Uint32N(spec.Height)}
		switch x, y := c.Args[1], c.Args[2]; {
		case c.Letter == 'G' && board.CheckGolden(player, x, y) == engine.Legal:
			c.Letter = 'g'
			return c
		case c.Letter == 'm' && (board.CheckMove(player, x, y) == engine.Legal || dice.IntN(tries) == 0):
			return c
		case c.Letter == 'g' && board.CheckGolden(player, x, y) == engine.VictimLimit:
			return c
		}
	}
	if c.Letter == 'G' {
		return wire.Command{}
	}
	return c
}

package zappy

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// NameCommand implements [profile.CommandNamer]. All stones are counted together.
func (Game) NameCommand(msg []byte) (name string, prepares bool) {
	cmd, _ := wire.ParseCommand(msg)
	switch {
	case cmd.Flaw != wire.NoFlaw:
		return "(not a command)", false
	case cmd.Verb != wire.Take && cmd.Verb != wire.Set:
		return cmd.Verb.String(), isQuestion(cmd.Verb) || cmd.Verb == wire.Forward || cmd.Verb == wire.Left || cmd.Verb == wire.Right
	case cmd.Object == wire.Food:
		return cmd.Verb.String() + " food", false
	}
	return cmd.Verb.String() + " a stone", false
}

// AnswerStale implements [branch.StaleAnswerer].
func (Game) AnswerStale(_ game.Settings, msg []byte) (reply []byte, harmless bool) {
	cmd, _ := wire.ParseCommand(msg)
	return []byte("ko\n"), cmd.Flaw != wire.NoFlaw || isQuestion(cmd.Verb)
}

func isQuestion(v wire.Verb) bool {
	return v == wire.Look || v == wire.Inventory || v == wire.ConnectNbr
}

package zappy

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// Recognize implements [game.Recognizer]. A line that ends in free text or in a
// list is never sure to be whole.
func (Game) Recognize(from game.Side, msg []byte) bool {
	var line wire.GUILine
	if from == game.FromClient {
		cmd, _ := wire.ParseCommand(msg)
		line.ParseRequest(msg)
		return cmd.Flaw == wire.NoFlaw && cmd.Verb != wire.Broadcast || line.Exact()
	}
	if line.Parse(msg); line.Tag != wire.NoTag {
		return line.Exact() && line.Tag != wire.Pic && line.Tag != wire.Pbc && line.Tag != wire.Smg
	}
	switch wire.ParseReply(msg).Kind {
	case wire.ReplyOther, wire.ReplyMessage, wire.ReplyNumber:
		return false
	case wire.ReplyLook, wire.ReplyInventory:
		text := wire.Trim(msg)
		return text[len(text)-1] == ']'
	default:
		return true
	}
}

package zappy

import (
	"context"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/sound"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/replay"
)

// ListPlayers implements [inspect.PlayerLister].
func (Game) ListPlayers(m game.Machine) inspect.PlayerTable {
	w, _ := m.(view.World)
	table := inspect.PlayerTable{Columns: view.PlayerColumns()}
	for p := range w.Players() {
		table.Rows = append(table.Rows, inspect.PlayerRow{Key: strconv.Itoa(int(p.ID)), Player: p.ID, Cells: view.PlayerCells(w, p)})
	}
	return table
}

// Broadcasts implements [inspect.Broadcaster].
func (Game) Broadcasts(ctx context.Context, rec *replay.Recording, from, to int64, yield func(inspect.Broadcast) bool) error {
	return sound.Broadcasts(ctx, rec, from, to, yield)
}

// TextInMessage implements [inspect.Broadcaster].
func (Game) TextInMessage(from game.Side, msg []byte) string {
	if from == game.FromClient {
		_, text := wire.ParseCommand(msg)
		return string(text)
	}
	if word, rest := wire.Word(msg); string(word) == "pbc" {
		_, text := wire.Word(rest)
		return string(wire.Trim(text))
	}
	return string(wire.ParseReply(msg).Text)
}

// TextInEvent implements [inspect.Broadcaster].
func (g Game) TextInEvent(e game.Event) string {
	switch e.Kind {
	case view.Broadcast:
		return e.Text
	case view.CommandReceived, view.CommandStarted, view.CommandDropped:
		return g.TextInMessage(game.FromClient, []byte(e.Text))
	}
	return ""
}

var (
	commandKinds = map[wire.Verb]string{
		wire.Forward: view.Move, wire.Left: view.Turn, wire.Right: view.Turn, wire.Look: view.Look,
		wire.Inventory: view.Inventory, wire.Broadcast: view.Broadcast, wire.ConnectNbr: view.Slots,
		wire.Fork: view.Fork, wire.Eject: view.Eject, wire.Take: view.Take, wire.Set: view.Set,
	}
	replyKinds = map[wire.ReplyKind]string{
		wire.ReplyLook: view.Look, wire.ReplyInventory: view.Inventory,
		wire.ReplyMessage: view.Broadcast, wire.ReplyEject: view.Pushed,
	}
)

// MessageKind implements [inspect.MessageSorter].
func (Game) MessageKind(from game.Side, msg []byte) string {
	if from == game.FromServer {
		return replyKinds[wire.ParseReply(msg).Kind]
	}
	cmd, _ := wire.ParseCommand(msg)
	return commandKinds[cmd.Verb]
}

package rules

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// These are the console's commands that change the game.

func (w *World) startHeld(params) {
	if !w.held {
		w.printf("the game has already started")
		return
	}
	w.printf("started")
	w.start()
}

func (w *World) togglePause(params) {
	if w.paused = !w.paused; w.paused {
		w.printf("paused; /pause again resumes")
		return
	}
	w.printf("resumed")
	for _, p := range w.players {
		w.advance(p)
	}
}

func (w *World) stopRefills(p params) {
	if w.noRefill = p.on; p.on {
		w.timers.cancel(w.refill)
	} else {
		w.armRefill()
	}
}

func (w *World) setTile(p params) {
	by := int32(p.n) - w.tileAt(p.at).stock[p.resource]
	w.change(p.at, p.resource, by)
	w.emit(nobodys(view.TileSet, p.at, args(int(p.resource), p.n, int(by), 0)))
	w.tellGUIs(string(w.bct(nil, p.at)))
}

func (w *World) setInventory(p params) {
	count := &p.player.inventory[p.resource]
	w.report(view.InventorySet, p.player, int(p.resource), p.n, p.n-int(*count), 0)
	*count = int32(p.n)
	w.tellGUIs(string(pin(nil, p.player)))
}

func (w *World) setLevel(p params) {
	w.report(view.Level, p.player, p.n, p.player.level, view.Unknown, 0)
	w.changeLevel(p.player, p.n)
	w.tellGUIs(string(plv(nil, p.player)))
	w.checkWin(p.player)
}

func (w *World) teleport(p params) {
	from := p.player.at
	w.move(p.player, p.at)
	w.report(view.Teleport, p.player, from.X, from.Y, int(p.player.facing), 0)
	w.tellGUIs(string(ppo(nil, p.player)))
}

func (w *World) addSlot(p params) {
	if !w.lay(p.team, game.Nobody, p.at) {
		w.printf("/fork: the map holds the limit of %d eggs", maxEggs)
	}
}

func (w *World) forceRitual(p params) {
	members := w.eligible(p.at, p.n)
	if reason := w.obstacle(p.at, p.n, len(members)); reason != view.NoReason {
		w.printf("/incantate: %v", reason)
		return
	}
	w.startRitual(game.Nobody, members, ritualTime)
}

// makeSound has a temporary player of the team "server" broadcast, as the reference server does.
func (w *World) makeSound(p params) {
	if w.nextPlayer == maxNumber {
		return
	}
	passer := &player{id: game.Player(w.nextPlayer), level: 1, at: p.at, facing: wire.North}
	w.nextPlayer++
	e := nobodys(view.Broadcast, p.at, args(len(w.players), 0, 0, 0))
	e.Text = p.text
	w.emit(e)
	w.tellGUIs(string(wire.AppendIDLine(wire.AppendPbc(pnw(nil, passer, "server"), passer.id, []byte(p.text)), wire.Pdi, int(passer.id))))
	w.sound(passer, []byte(p.text))
}

func (w *World) sendPlayers(p params) {
	for _, player := range w.players {
		w.out.Send(player.conn, p.text+"\n")
	}
}

func (w *World) sendGUIs(p params) {
	e := nobodys(view.Message, view.Nowhere, [4]int32{})
	e.Text = p.text
	w.emit(e)
	w.tellGUIs(string(wire.AppendTextLine(nil, wire.Smg, p.text)))
}

package check

import "example.com/rewind/inspect"

type rule struct {
	id        string
	authority inspect.Authority
	text      string
}

// If the protocol leaves something open, our own server's choice is only a reference, not a rule.
const (
	must      = inspect.Must
	reference = inspect.Reference
)

var serverRules = []rule{
	{"wire-reply", must, "Each request gets exactly one reply: a result, a length and that many bytes."},
	{"wire-codes", must, "Results are those of the dialect."},
	{"wire-accept", must, "A sound LOGOUT, TURN, MAP, PLAYER or GAMES is answered with OK."},
	{"wire-no-body", must, "The OK for LOGOUT, MOVE, UPGRADE and TURN has no body."},
	{"wire-error-body", must, `A refusal has no body in classic, and {"error": text} in the other dialects.`},
	{"wire-bad-json", must, "A body that is no JSON object, or lacks a key, gets BAD_COMMAND."},
	{"wire-bad-input", reference, "An unknown action, or a value of the wrong type or range, gets BAD_COMMAND."},
	{"wire-empty-body", reference, "In the older dialects too, a length of 0 stands for {}."},
	{"wire-refusal-pure", reference, "A refused MOVE leaves the train's queued switch alone."},
	{"wire-order", must, "Points, lines, posts and trains are listed by rising idx."},
	{"wire-logout", must, "After LOGOUT the server closes the connection."},

	{"json-layer-0", must, "Layer 0 has the map's idx, name, points and lines."},
	{"json-layer-1", must, "Layer 1 has the map's idx, every post, every train and the ratings."},
	{"json-layer-10", must, "Layer 10 has the map's idx, size and coordinates."},
	{"json-post", must, "A post has an idx, name, type, point and events."},
	{"json-town", must, "A town has an owner, a level, stores with their capacities, a price and a crash penalty."},
	{"json-market", must, "A market has product, a capacity and a replenishment."},
	{"json-storage", must, "A storage has armor, a capacity and a replenishment."},
	{"json-train", must, "A train has an owner, a place, a speed, a level, goods, a cooldown and events."},
	{"json-player", must, "LOGIN and PLAYER tell the player's id, name, home, town and trains."},
	{"json-rating", must, "The rating table has the dialect's shape, and a row for each player."},
	{"event-shapes", must, "An event has a type, a tick and the one field of its type."},
	{"map-bad-layer", must, "A layer other than 0, 1 and 10 gets NOT_FOUND."},

	{"login-required", must, "Before a login, only LOGIN, GAMES and OBSERVER are accepted; the rest get DENIED."},
	{"login-secret", must, "A name keeps the secret of its first login."},
	{"login-refusals", must, "A full game takes no new player, and in final a connection logs in once."},
	{"login-seat", must, "A new player gets the first free town, and empty trains of level 1."},
	{"login-rejoin", must, "A player who comes back gets the same town."},
	{"game-state-guard", must, "TURN works only while the game runs."},
	{"game-length", must, "A final game ends after its num_turns."},
	{"games-list", must, "GAMES lists the games that wait or run."},

	{"turn-barrier", must, "A tick runs when every player has sent TURN, or when the timer is due."},
	{"turn-reply", must, "The reply to TURN comes after its tick."},
	{"tick-order", must, "Each tick follows from the state and the orders before it."},
	{"post-refill", must, "Markets and storages refill at each tick, up to their capacity."},

	{"move-checks", must, "MOVE needs a train of one's own, and a line that exists."},
	{"move-stop", must, "Speed 0 halts a train: at once, or in classic at the next point."},
	{"move-resume", must, "A standing train sets off on its own line."},
	{"move-reverse", must, "A moving train can turn back, but not in classic."},
	{"move-at-point", must, "A train that stands at a point enters any line that touches it, and no other."},
	{"move-mid-line", must, "A train that stands between points cannot change lines."},
	{"move-queue", must, "A moving train queues a line that leaves the point ahead, and no other."},
	{"move-advance", must, "A train moves by its speed at each tick."},
	{"move-arrive", must, "At a point a train takes its queued line, once, or else halts."},

	{"crash-point", must, "Trains at one point crash, unless it holds a town."},
	{"crash-line", must, "Trains at one position of a line crash."},
	{"crash-swap", must, "Trains that pass through each other crash."},
	{"crash-effect", must, "A crashed train is sent home empty, with a cooldown and an event."},
	{"crash-cooldown", must, "A cooldown falls by 1 at each tick, and MOVE is refused until it is 0."},

	{"load", must, "A train at a market or storage takes what fits, unless it carries the other cargo."},
	{"unload", must, "A train at its own town hands over what the town has room for."},
	{"unload-rest", must, "What does not fit stays aboard in classic, and is lost in the other dialects."},
	{"unload-overflow", must, "A delivery that leaves a store full gives an overflow event."},
	{"fuel-inert", must, "Fuel is never burnt, and is topped up at home."},
	{"town-eat", must, "A town eats one product for each head, and loses one head when it has too little."},
	{"event-roll", must, "A random event hits every owned town alike, and then rests five ticks for each unit of power."},
	{"event-refugees", must, "Refugees raise the population, up to its capacity."},
	{"event-bandits", must, "Hijackers take armor, and lives when there is too little."},
	{"event-parasites", must, "Parasites take product."},
	{"event-clear", must, "Events stay until their owner has read layer 1."},
	{"upgrade-checks", must, "UPGRADE needs one's own town or trains, below level 3, the armor, and the trains at home."},
	{"upgrade-effect", must, "An upgrade raises each item by one level, and the town pays at once."},
	{"upgrade-twice", reference, "An id that is listed twice rises two levels, and both prices count."},
	{"levels-town", must, "A town's capacities, crash penalty and price are those of its level."},
	{"levels-train", must, "A train's capacities and price are those of its level."},
	{"rating-formula", must, "A rating is 1000 for each head, plus product, armor and the armor spent (twice, in final)."},

	{"observer-list", must, "OBSERVER lists the recorded games."},
	{"observer-pick", must, "GAME selects a listed game, and any other gets NOT_FOUND."},
	{"observer-seek", must, "An observer's TURN is accepted for any tick."},
	{"observer-map", must, "An observer may send MAP and TURN after GAME, and nothing else."},
}

var clientRules = []rule{
	{"client-framing", must, "A request is an action, a length and that many bytes."},
	{"client-request", must, "A request has an action of the dialect, and a JSON object with its keys and types."},
	{"client-login", must, "A client logs in before it plays."},
}

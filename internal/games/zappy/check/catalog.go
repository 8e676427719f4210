package check

import "example.com/rewind/inspect"

// A rule indexes the catalog.
type rule uint8

// The rules, in the order of the catalog.
const (
	ruleCLIFlags rule = iota
	ruleStaysUp
	ruleCLIErrors
	ruleCLIExit
	ruleCLIAutoStart
	ruleCLIDisplayEggs
	ruleCLIDuration
	ruleCLIVerbose
	ruleWelcome
	ruleJoinReply
	ruleJoinCount
	ruleJoinRefused
	ruleJoinName
	ruleJoinSpawn
	ruleIDs
	ruleQueueOrder
	ruleQueueLimit
	ruleQueueDrop
	ruleReplyFormat
	ruleCommandCost
	ruleCommandClock
	ruleUnknownCommand
	ruleUnknownCost
	ruleBadArguments
	ruleLineWords
	ruleLineCR
	ruleLineFraming
	ruleMoveForward
	ruleMoveAxes
	ruleMoveTurn
	ruleTake
	ruleSet
	ruleResourceDensity
	ruleResourceRounding
	ruleRefillPeriod
	ruleRefillTopUp
	ruleRefillSilent
	ruleLookOrder
	ruleLookContent
	ruleLookFormat
	ruleInventoryContent
	ruleInventoryFormat
	ruleFoodLife
	ruleFoodCount
	ruleDeath
	ruleDeathClose
	ruleDisconnect
	ruleBroadcastDelivery
	ruleBroadcastSender
	ruleSoundDirection
	ruleSoundSectors
	ruleEjectPush
	ruleEjectDirection
	ruleEjectEggs
	ruleEjectResult
	ruleForkEgg
	ruleForkTiming
	ruleConnectNbr
	ruleSlotNotReturned
	ruleRitualStart
	ruleRitualRefusal
	ruleRitualMembers
	ruleRitualNotice
	ruleRitualNoticeAll
	ruleRitualFrozen
	ruleRitualSuspend
	ruleRitualEnd
	ruleRitualEndMembers
	ruleRitualNoAbort
	ruleRitualStones
	ruleRitualResult
	ruleRitualParallel
	ruleEndWin
	ruleEndAfter
	ruleGUIFormat
	ruleGUIHash
	ruleGUIAnswers
	ruleGUIEvents
	ruleGUIGreeting
	ruleGUIOrder
	ruleGUIStartEggs
	ruleGUIJoin
	ruleGUIRequests
	ruleGUISst
	ruleClientHandshake
	ruleClientCommand
	ruleClientQueue
	ruleClientRequest
	ruleCount

	firstClientRule = ruleClientHandshake
)

const (
	must      = inspect.Must
	reference = inspect.Reference
)

// catalog words every rule. A topic runs on until the next rule that has one.
var catalog = [ruleCount]struct {
	id        string
	authority inspect.Authority
	topic     string
	text      string
}{
	ruleCLIFlags:       {"cli-flags", must, "Command line", "The map, teams, slots and speed are those that the flags ask for, on the port that they name."},
	ruleStaysUp:        {"stays-up", must, "", "No client can crash or stall the server for the others, by what it sends, by not reading or by leaving."},
	ruleCLIErrors:      {"cli-errors", reference, "", "A missing, unknown or bad flag, or a port in use, prints the usage and exits with 84."},
	ruleCLIExit:        {"cli-exit", reference, "", "SIGINT and /quit exit with 0, and a won game leaves the process running."},
	ruleCLIAutoStart:   {"cli-auto-start", reference, "", "With --auto-start off, nobody is welcomed before /start."},
	ruleCLIDisplayEggs: {"cli-display-eggs", reference, "", "Look shows eggs only with --display-eggs true."},
	ruleCLIDuration:    {"cli-duration", reference, "", "--match_duration ends the game after that many seconds."},
	ruleCLIVerbose:     {"cli-verbose", reference, "", "-v prints each new connection."},

	ruleWelcome:     {"welcome", must, "Handshake", "Every connection is first sent WELCOME."},
	ruleJoinReply:   {"join-reply", must, "", "A client that names a team with an egg is sent a slot count and then the map's size; no other client becomes a player."},
	ruleJoinCount:   {"join-count", reference, "", "The slot count leaves out the newcomer's own egg."},
	ruleJoinRefused: {"join-refused", reference, "", "A refused client is sent ko and may try again on the same connection."},
	ruleJoinName:    {"join-name", reference, "", "A team's name is matched by case, with blanks around it ignored and no second word."},
	ruleJoinSpawn:   {"join-spawn", must, "", "A player hatches from an egg of its team: on that tile, at level 1, with no stones."},
	ruleIDs:         {"ids", reference, "", "Players and eggs are numbered from 0 as they appear, and no number is used twice."},

	ruleQueueOrder:     {"queue-order", must, "Lines and the queue", "Each player's commands run one after another, as sent, and hold up no other player."},
	ruleQueueLimit:     {"queue-limit", must, "", "Ten commands may wait for their answers; any more are not run."},
	ruleQueueDrop:      {"queue-drop", reference, "", "The running command counts among the ten, and one too many is dropped without a reply."},
	ruleReplyFormat:    {"reply-format", must, "", "Each accepted command gets one answer of its own form, and a player gets no other lines than the known notices."},
	ruleCommandCost:    {"command-cost", must, "", "A command takes its cost: 7 time units for most, 1 for Inventory, 0 for Connect_nbr, 42 for Fork and 300 for Incantation."},
	ruleCommandClock:   {"command-clock", reference, "", "A command acts when its time is up, and takes as long to fail as to succeed."},
	ruleUnknownCommand: {"unknown-command", must, "", "A line that is no valid command is answered ko."},
	ruleUnknownCost:    {"unknown-cost", reference, "", "An unknown word or an empty line waits its turn and is then refused at no cost."},
	ruleBadArguments:   {"bad-arguments", reference, "", "A known command with the wrong words takes its usual time and is refused."},
	ruleLineWords:      {"line-words", reference, "", "Any run of spaces and tabs separates words or trails them."},
	ruleLineCR:         {"line-cr", reference, "", "A carriage return is part of the line."},
	ruleLineFraming:    {"line-framing", must, "", "Commands end at newlines, however TCP cuts or joins them."},

	ruleMoveForward:      {"move-forward", must, "Map, movement and objects", "Forward moves a player to the tile that it faces, wrapping at every edge."},
	ruleMoveAxes:         {"move-axes", reference, "", "North is towards y-1."},
	ruleMoveTurn:         {"move-turn", must, "", "Right turns a quarter clockwise and Left a quarter back."},
	ruleTake:             {"take", must, "", "Take moves one item from the tile to the inventory, or says ko if the tile has none."},
	ruleSet:              {"set", must, "", "Set moves one item from the inventory to the tile, or says ko if the player has none."},
	ruleResourceDensity:  {"resource-density", must, "", "Each resource covers the map evenly at its density, from 0.5 a tile for food to 0.05 for thystame."},
	ruleResourceRounding: {"resource-rounding", reference, "", "A resource's share of the map is rounded down."},
	ruleRefillPeriod:     {"refill-period", must, "", "Resources appear at the start and again every 20 time units."},
	ruleRefillTopUp:      {"refill-top-up", reference, "", "A refill adds only what the ground lacks of its share."},
	ruleRefillSilent:     {"refill-silent", reference, "", "GUIs are not told of refills."},

	ruleLookOrder:        {"look-order", must, "Look and Inventory", "Look lists (level+1)² tiles: row by row away from the player, each row from left to right."},
	ruleLookContent:      {"look-content", must, "", "Each tile of a Look has one word for every item and player on it, in a bracketed list with commas between tiles."},
	ruleLookFormat:       {"look-format", reference, "", "In a Look each word follows one space, with players first, then resources by number, then eggs."},
	ruleInventoryContent: {"inventory-content", must, "", "Inventory is a bracketed list of what the player carries, as names and counts with commas between them."},
	ruleInventoryFormat:  {"inventory-format", reference, "", "Inventory lists all seven resources by number, with a space inside each bracket."},

	ruleFoodLife:   {"food-life", must, "Hunger and death", "A new player can live 1260 time units, and each food adds 126."},
	ruleFoodCount:  {"food-count", reference, "", "A new player shows 9 food, and eats every 126 time units from its own arrival."},
	ruleDeath:      {"death", must, "", "A player that starves is sent dead, and GUIs are sent pdi."},
	ruleDeathClose: {"death-close", reference, "", "The server hangs up after dead."},
	ruleDisconnect: {"disconnect", reference, "", "A player that hangs up dies at once."},

	ruleBroadcastDelivery: {"broadcast-delivery", must, "Broadcast", "A broadcast reaches every other player as message K, text, and GUIs as pbc, with its whole text."},
	ruleBroadcastSender:   {"broadcast-sender", reference, "", "The sender does not hear its own broadcast."},
	ruleSoundDirection:    {"sound-direction", must, "", "K is the side from which the sound comes by the shortest way: 0 on the same tile, else 1 ahead and on anticlockwise to 8."},
	ruleSoundSectors:      {"sound-sectors", reference, "", "The sectors ahead, behind and to the sides end at a slope of one third."},

	ruleEjectPush:       {"eject-push", must, "Eject, Fork and slots", "Eject moves every other player on the tile one step the way the ejector faces, and tells each of them."},
	ruleEjectDirection:  {"eject-direction", must, "", "K in eject: K is the side from which the pushed player came, numbered like a sound."},
	ruleEjectEggs:       {"eject-eggs", must, "", "Eject destroys every egg on the tile, and its slot with it."},
	ruleEjectResult:     {"eject-result", reference, "", "Eject says ok if it met a player or an egg, and ko if not."},
	ruleForkEgg:         {"fork-egg", must, "", "Fork lays one egg, which gives the player's team one more slot."},
	ruleForkTiming:      {"fork-timing", reference, "", "The egg appears when Fork ends, on the player's tile, and never expires."},
	ruleConnectNbr:      {"connect-nbr", must, "", "Connect_nbr gives the number of the team's free slots."},
	ruleSlotNotReturned: {"slot-not-returned", reference, "", "A player's death gives no slot back."},

	ruleRitualStart:      {"ritual-start", must, "Incantation", "A ritual starts if, and only if, its tile has the stones and the players of the caller's level that the table asks for."},
	ruleRitualRefusal:    {"ritual-refusal", reference, "", "A refused Incantation costs nothing, and only its caller hears of it."},
	ruleRitualMembers:    {"ritual-members", reference, "", "Every free player of that level on the tile takes part."},
	ruleRitualNotice:     {"ritual-notice", must, "", "A ritual's start is told to its caller by Elevation underway, and to GUIs by a true pic."},
	ruleRitualNoticeAll:  {"ritual-notice-all", reference, "", "Every member is told of the start, and pic gives the old level and the members by rising number."},
	ruleRitualFrozen:     {"ritual-frozen", must, "", "Members of a ritual do nothing else until it ends."},
	ruleRitualSuspend:    {"ritual-suspend", reference, "", "A member's running command pauses, and even free commands wait."},
	ruleRitualEnd:        {"ritual-end", must, "", "When a ritual ends it is checked again: the members rise one level and the stones go, or else the caller gets ko. GUIs get pie."},
	ruleRitualEndMembers: {"ritual-end-members", reference, "", "Only members still on the tile count and rise; the other members get ko."},
	ruleRitualNoAbort:    {"ritual-no-abort", reference, "", "A spoiled ritual still runs its time, and can be saved until then."},
	ruleRitualStones:     {"ritual-stones", reference, "", "Success uses up exactly the table's stones, and failure none."},
	ruleRitualResult:     {"ritual-result", reference, "", "pie says 1 for success and 0 for failure."},
	ruleRitualParallel:   {"ritual-parallel", reference, "", "Several rituals may run on one tile."},

	ruleEndWin:   {"end-win", must, "End of the game", "GUIs get seg for the first team that has six players at level 8, and for no other."},
	ruleEndAfter: {"end-after", reference, "", "After seg every player's connection is closed, with no deaths."},

	ruleGUIFormat:    {"gui-format", must, "GUI protocol", "Each line to a GUI has exactly the fields of its kind, and ends in a newline."},
	ruleGUIHash:      {"gui-hash", must, "", "Numbers of players and eggs are written with #."},
	ruleGUIAnswers:   {"gui-answers", must, "", "A GUI's request gets the true answer, or suc if it is unknown and sbp if a parameter is bad."},
	ruleGUIEvents:    {"gui-events", must, "", "Every GUI is told once of each join, death, take, drop, ejection, broadcast, fork, egg, hatching and ritual, and of nothing that did not happen."},
	ruleGUIGreeting:  {"gui-greeting", reference, "", "A new GUI is sent msz, sgt, every tile, the teams, the players and the eggs."},
	ruleGUIOrder:     {"gui-order", reference, "", "Tiles are listed column by column, and teams in the reverse of their order in -n."},
	ruleGUIStartEggs: {"gui-start-eggs", reference, "", "A starting egg has the parent #-1."},
	ruleGUIJoin:      {"gui-join", reference, "", "A join is announced by pnw, pin and ebo; GUIs get only events and their own answers."},
	ruleGUIRequests:  {"gui-requests", reference, "", "A request may leave out the #, and sst takes 1 to 10000."},
	ruleGUISst:       {"gui-sst", reference, "", "After sst, delays already running keep their length in seconds."},

	ruleClientHandshake: {"client-handshake", must, "Clients", "A client waits for WELCOME, names a team or GRAPHIC, and sends commands only if it was let in."},
	ruleClientCommand:   {"client-command", must, "", "A player sends only the twelve commands, with the right words, each ending in a newline alone."},
	ruleClientQueue:     {"client-queue", must, "", "A player has at most ten commands awaiting an answer."},
	ruleClientRequest:   {"client-request", must, "", "A GUI sends only the protocol's requests, with the right parameters."},
}

package scenarios

import "slices"

// A ruleCase is one of the tests that decide a rule.
type ruleCase struct{ rule, name string }

// The cases, rule by rule. Tables of inputs, such as that of the bad commands, add more.
var (
	starts       = ruleCase{"cli-flags", "the standard flags"}
	oblongMap    = ruleCase{"cli-flags", "a map that is wider than it is high"}
	threeTeams   = ruleCase{"cli-flags", "three teams"}
	slotsFlag    = ruleCase{"cli-flags", "-c sets the number of slots"}
	speedFlag    = ruleCase{"cli-flags", "-f sets the speed"}
	defaultSpeed = ruleCase{"cli-flags", "without -f, the speed is 100"}
	badFlags     = ruleCase{"cli-errors", "missing, unknown and bad flags"}
	interrupted  = ruleCase{"cli-exit", "SIGINT"}

	survivesPlay = ruleCase{"stays-up", "ordinary play"}

	welcomes     = ruleCase{"welcome", "the first connection"}
	welcomesMany = ruleCase{"welcome", "several connections that have not answered yet"}

	admits      = ruleCase{"join-reply", "a team's name lets a player in"}
	joinLines   = ruleCase{"join-reply", "the slot count and the map's size"}
	joinWithGUI = ruleCase{"join-reply", "a join while a GUI is connected"}
	fullTeam    = ruleCase{"join-reply", "a team with no egg left"}

	newborn = ruleCase{"join-spawn", "level 1 and no stones"}
	hatches = ruleCase{"join-spawn", "on the tile of a forked egg"}

	queuesOne    = ruleCase{"queue-order", "a command sent while another runs"}
	queuesFive   = ruleCase{"queue-order", "five different commands sent one by one"}
	oneAtATime   = ruleCase{"queue-order", "waiting commands do not run at the same time"}
	othersGoOn   = ruleCase{"queue-order", "another player acts during a Fork"}
	limitOfTen   = ruleCase{"queue-limit", "fifteen commands sent one by one"}
	limitInBurst = ruleCase{"queue-limit", "fifteen commands in one write"}

	cleanLines  = ruleCase{"reply-format", "lines hold no stray byte, and end in a newline"}
	answersPlay = ruleCase{"reply-format", "commands that succeed or fail in play"}
	refusedOnce = ruleCase{"reply-format", "no second answer after a refused Incantation"}

	keepsTime   = ruleCase{"command-cost", "commands end at all, at the speed of the experiments"}
	turnCost    = ruleCase{"command-cost", "Right"}
	shortCosts  = ruleCase{"command-cost", "Forward, Left, Look, Inventory, Broadcast, Connect_nbr, Take and Set"}
	forkCost    = ruleCase{"command-cost", "Fork"}
	ejectCost   = ruleCase{"command-cost", "Eject"}
	ritualCost  = ruleCase{"command-cost", "Incantation"}
	leadingCost = ruleCase{"command-cost", "a command that starts with a space is not free"}

	mergedLines = ruleCase{"line-framing", "two commands in one write"}
	splitLine   = ruleCase{"line-framing", "one command in several writes"}
	splitName   = ruleCase{"line-framing", "a team's name in two writes"}

	stepsAhead = ruleCase{"move-forward", "a step in each facing"}
	wraps      = ruleCase{"move-forward", "across each of the four edges"}
	turnsRight = ruleCase{"move-turn", "Right from each facing"}
	turnsLeft  = ruleCase{"move-turn", "Left from each facing"}

	takeGives   = ruleCase{"take", "each resource reaches the inventory"}
	takeRemoves = ruleCase{"take", "each resource leaves the tile"}
	takePile    = ruleCase{"take", "a Take from a pile"}
	takeAbsent  = ruleCase{"take", "a stone that is not on the tile"}
	setLays     = ruleCase{"set", "each resource reaches the tile"}
	setRemoves  = ruleCase{"set", "each resource leaves the inventory"}
	setAbsent   = ruleCase{"set", "a stone that the player does not carry"}

	shares    = ruleCase{"resource-density", "the amount of each resource at the start"}
	spread    = ruleCase{"resource-density", "the resources are spread over the map"}
	keepsPut  = ruleCase{"refill-period", "items stay where they are"}
	refilling = ruleCase{"refill-period", "the time between refills, while players take items"}

	lookShape   = ruleCase{"look-order", "four tiles at level 1, the player's own first"}
	lookCone    = ruleCase{"look-order", "each facing at level 1, in the middle and in two corners"}
	lookFar     = ruleCase{"look-order", "each facing at a higher level, in two corners"}
	lookItems   = ruleCase{"look-content", "the items on the player's tile"}
	lookEach    = ruleCase{"look-content", "each resource, and a pile"}
	lookPlayers = ruleCase{"look-content", "the viewer and other players, and nobody else"}
	lookNoDead  = ruleCase{"look-content", "a dead player is gone"}

	inventoryForm   = ruleCase{"inventory-content", "names and counts in brackets"}
	inventoryCounts = ruleCase{"inventory-content", "the count of each resource after a Take"}

	mealTime   = ruleCase{"food-life", "the time between two meals"}
	lifeLength = ruleCase{"food-life", "a new player lives for ten meals"}
	extraFood  = ruleCase{"food-life", "one food less gives one meal less"}
	toldDead   = ruleCase{"death", "the player is sent dead"}
	toldPdi    = ruleCase{"death", "GUIs are sent pdi"}

	oneWord     = ruleCase{"broadcast-delivery", "one word reaches both teams, once"}
	manyWords   = ruleCase{"broadcast-delivery", "a text of several words"}
	toldPbc     = ruleCase{"broadcast-delivery", "GUIs are sent pbc with the text"}
	soundNear   = ruleCase{"sound-direction", "from the same tile and from all around, in each facing"}
	soundAcross = ruleCase{"sound-direction", "across the edges of the map"}

	pushesAll  = ruleCase{"eject-push", "several players, in the middle of the map"}
	ownEgg     = ruleCase{"eject-eggs", "an egg of the ejector's team, with no other player on the tile"}
	othersEgg  = ruleCase{"eject-eggs", "an egg of another team, with a player on the tile"}
	distantEgg = ruleCase{"eject-eggs", "eggs in the same row and column stay"}

	forkAdds = ruleCase{"fork-egg", "each Fork lets exactly one more player into a full team"}

	countsJoins = ruleCase{"connect-nbr", "as players of both teams join"}
	countsForks = ruleCase{"connect-nbr", "as eggs are laid and hatch"}

	startsAlone  = ruleCase{"ritual-start", "level 1, with its stone"}
	lacksStone   = ruleCase{"ritual-start", "level 1, without its stone"}
	staysRefused = ruleCase{"ritual-start", "a refused ritual does not run when the stone comes later"}
	startsPair   = ruleCase{"ritual-start", "a ritual of two players of different teams"}
	lacksPartner = ruleCase{"ritual-start", "level 2, beside a player of level 1"}
	tableEnough  = ruleCase{"ritual-start", "each level starts with what the table asks for"}
	tableNeeded  = ruleCase{"ritual-start", "each level is refused when a stone or a player is missing"}

	noticeAlone = ruleCase{"ritual-notice", "Elevation underway and pic, for one player"}
	noticePair  = ruleCase{"ritual-notice", "pic for two players, beside a player of another level"}

	callerFrozen = ruleCase{"ritual-frozen", "the caller"}
	memberFrozen = ruleCase{"ritual-frozen", "another member"}

	risesAlone = ruleCase{"ritual-end", "one player rises to level 2"}
	stonesGo   = ruleCase{"ritual-end", "the stones of the table leave the tile"}
	risesPair  = ruleCase{"ritual-end", "all members rise, and nobody else"}
	checksEnd  = ruleCase{"ritual-end", "a ritual whose stone was taken fails"}
	toldPie    = ruleCase{"ritual-end", "GUIs are sent pie"}

	sixWin    = ruleCase{"end-win", "six players of one team at level 8"}
	fiveDoNot = ruleCase{"end-win", "five of one team and one of another"}

	formOfJoins   = ruleCase{"gui-format", "the greeting, and the lines of a join"}
	formOfAnswers = ruleCase{"gui-format", "the answers to requests"}
	formOfActions = ruleCase{"gui-format", "the lines of players' actions"}
	formOfRituals = ruleCase{"gui-format", "the lines of a ritual"}
	hashOfJoins   = ruleCase{"gui-hash", "in the lines of a join"}
	hashOfActions = ruleCase{"gui-hash", "in the lines of players' actions"}
	hashOfRituals = ruleCase{"gui-hash", "in the lines of a ritual"}

	asksMsz    = ruleCase{"gui-answers", "msz"}
	asksBct    = ruleCase{"gui-answers", "bct 1 2"}
	asksMct    = ruleCase{"gui-answers", "mct"}
	asksTna    = ruleCase{"gui-answers", "tna"}
	asksPpo    = ruleCase{"gui-answers", "ppo #n"}
	asksPlv    = ruleCase{"gui-answers", "plv #n"}
	asksPin    = ruleCase{"gui-answers", "pin #n"}
	asksSgt    = ruleCase{"gui-answers", "sgt"}
	asksSst    = ruleCase{"gui-answers", "sst T"}
	trueTiles  = ruleCase{"gui-answers", "bct and mct give the items that a player finds"}
	tellsJoin  = ruleCase{"gui-events", "a join"}
	tellsDeath = ruleCase{"gui-events", "a death"}
	tellsItems = ruleCase{"gui-events", "a Take and a Set, and none for one that fails"}
	tellsShout = ruleCase{"gui-events", "a broadcast"}
	tellsFork  = ruleCase{"gui-events", "a Fork, its egg, and the hatching"}
	tellsEject = ruleCase{"gui-events", "an ejection"}
	tellsEdi   = ruleCase{"gui-events", "a destroyed egg"}
	tellsRite  = ruleCase{"gui-events", "a ritual that succeeds"}
	tellsFail  = ruleCase{"gui-events", "a ritual that fails"}
)

// of makes a list of cases.
func of(cases ...ruleCase) []ruleCase { return cases }

// What an experiment waits for. Each list includes those before it.
var (
	// canPlay is what any experiment with a player needs.
	canPlay = of(admits, keepsTime)
	// knowsPlayers is known once each command was tried.
	knowsPlayers = slices.Concat(canPlay, replyCases(), of(inventoryForm))
	// knowsGUI is known once each request was tried.
	knowsGUI = slices.Concat(knowsPlayers, of(joinWithGUI, tellsJoin, asksMsz, asksBct, asksMct, asksPpo, asksPlv, asksPin))
	// knowsMap is known once we can say where a player is, and what lies there.
	knowsMap = slices.Concat(knowsGUI, of(stepsAhead, wraps, turnsRight, turnsLeft, lookItems, lookShape, trueTiles, keepsPut))
	// knowsItems is known once we can say whether stones can be carried.
	knowsItems = slices.Concat(knowsMap, of(takeGives, takeRemoves, setLays, inventoryCounts))
	// knowsRituals is known once one ritual has run, and one was refused.
	knowsRituals = slices.Concat(knowsItems, of(startsAlone, risesAlone, lacksStone, refusedOnce))
)

// and returns a list of cases with some more.
func and(cases []ruleCase, more ...ruleCase) []ruleCase { return slices.Concat(cases, more) }

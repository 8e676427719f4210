package check

// A bug is a fault of the reference server. A finding with the same effect carries its id.
type bug string

const (
	bugLevel2Sibur     bug = "bug-level2-sibur"
	bugBroadcastSpaces bug = "bug-broadcast-spaces"
	bugSstReply        bug = "bug-sst-reply"
	bugQueueBurst      bug = "bug-queue-burst"
	bugFreeAction      bug = "bug-free-action"
	bugEggsSurvive     bug = "bug-eggs-survive"
	bugEggChoice       bug = "bug-egg-choice"
	bugLongLine        bug = "bug-long-line"
	bugNul             bug = "bug-nul"
	bugGUINumbers      bug = "bug-gui-numbers"
	bugAfterEnd        bug = "bug-after-end"
	bugStdinEOF        bug = "bug-stdin-eof"
	bugConsole         bug = "bug-console"
	bugUsage           bug = "bug-usage"
)

// noRule stands for the rule of a bug that no traffic can show.
const noRule = ruleCount

var bugs = []struct {
	id   bug
	rule rule
	text string
}{
	{bugLevel2Sibur, ruleRitualEnd, "The ritual from level 2 neither needs nor uses sibur. Starting without it breaks `ritual-start`."},
	{bugBroadcastSpaces, ruleBroadcastDelivery, "A broadcast of several unquoted words, or with an open quote, is refused."},
	{bugSstReply, ruleGUIAnswers, "sst is answered with sgt."},
	{bugQueueBurst, ruleQueueLimit, "More than ten commands run if they come in one write."},
	{bugFreeAction, ruleCommandCost, "A command that starts with a blank takes no time."},
	{bugEggsSurvive, ruleEjectEggs, "Eject leaves the eggs, unless the server was started with --display-eggs true."},
	{bugLongLine, ruleReplyFormat, "A line of over 4,096 bytes gets a second reply, ko."},
	{bugNul, ruleUnknownCommand, "A player that sent a NUL byte is never answered again."},
	{bugGUINumbers, ruleGUIAnswers, "A parameter that is no number is read as 0."},
	{bugAfterEnd, ruleEndWin, "Players can join after seg."},
	{bugEggChoice, noRule, "The oldest egg always hatches."},
	{bugStdinEOF, noRule, "The server spins once its stdin is closed."},
	{bugConsole, noRule, "The console takes values out of range, and /fork adds two slots."},
	{bugUsage, noRule, "The usage names a flag that does not exist."},
}

// Bugs lists the ids that findings may be marked with.
func Bugs() []string {
	ids := make([]string, len(bugs))
	for i, b := range bugs {
		ids[i] = string(b.id)
	}
	return ids
}

// An allowance is a freedom that the specification leaves. Using it is never a failure.
type allowance string

const (
	anySpacing     allowance = "any-spacing"
	anyFoodCount   allowance = "any-food-count"
	anyJoinCount   allowance = "any-join-count"
	anySlotReturn  allowance = "any-slot-return"
	anyAxes        allowance = "any-axes"
	anySound       allowance = "any-sound"
	anyOverflow    allowance = "any-overflow"
	anyErrorCost   allowance = "any-error-cost"
	anyEffectTime  allowance = "any-effect-time"
	anyRitual      allowance = "any-ritual"
	anyEjectResult allowance = "any-eject-result"
	anyResources   allowance = "any-resources"
	anyGUIExtras   allowance = "any-gui-extras"
	anyTiming      allowance = "any-timing"
)

var allowances = []struct {
	id   allowance
	text string
}{
	{anySpacing, "Look and Inventory may be spaced and ordered freely, and Look may hide eggs."},
	{anyFoodCount, "A new player may show 9 or 10 food, and all players may eat on one shared clock."},
	{anyJoinCount, "The slot count may include the newcomer's egg. A refusal may be ko, a hang-up or both."},
	{anySlotReturn, "A death may give a slot back."},
	{anyAxes, "North may be y-1 or y+1, if it is the same for moves, Looks and sounds."},
	{anySound, "Off the axes and diagonals either neighbouring direction will do, and at half the map either way round. The sender may hear itself."},
	{anyOverflow, "A command beyond ten may get ko or nothing, and the running one need not count."},
	{anyErrorCost, "A bad command may be refused at once or after a cost. A carriage return or extra words may be ignored."},
	{anyEffectTime, "A command may act when it starts or when it ends. A refused Incantation may take its 300 units."},
	{anyRitual, "A ritual may take all players or just enough, tell all members or only the caller, let running commands finish and fail early. pic may give either level, and pie any two words."},
	{anyEjectResult, "An Eject that pushes nobody may say ok or ko."},
	{anyResources, "Shares may be rounded up or down, and refills may be announced."},
	{anyGUIExtras, "The greeting, the order of tiles and teams, the ppo, pin, plv and bct around an event, and new kinds of line are free."},
	{anyTiming, "Times may jitter, and be off by one unit on a server with a global tick."},
}

package check

import (
	"bytes"
	"slices"

	"example.com/rewind/inspect"
)

// One fault makes many true lines look false. These are the gists of such
// causes and effects, where the file that finds them does not name them.
const (
	gistOtherTiles    = "a Look shows other tiles than those ahead, or in another order"
	gistEatenFast     = "food is eaten too fast"
	gistStarvesSoon   = "a player starves too soon"
	gistFoodShown     = "the food shown is not what the player has"
	gistNotAdded      = "Take does not add its one item to the inventory"
	gistNotRemoved    = "Set does not remove its one item from the inventory"
	gistFailureSpends = "a ritual that fails uses up stones"
	gistOverspends    = "a ritual uses up more than the table says"
	gistOverdue       = "what was taken is not back after 20 time units"
	gistStrayEgg      = "an egg is not laid on its parent's tile"
	gistOtherEggs     = "Eject destroys an egg on another tile"
	gistSurvives      = "an egg survives an Eject"
	gistWrongEbo      = "ebo names another egg than the one that hatched"
	gistOffEgg        = "a player is not born on its egg's tile"
	gistNoPic         = "a ritual's start is not announced"
	gistFalsePin      = "pin is not what the player carries"
	gistBornRich      = "a player is born with stones"
	gistMisplacedPin  = "pin puts a player where it is not"

	// These follow the tag of a line.
	gistRunsOn      = " lacks its newline, and runs into the next line"
	gistWrongPlayer = " names the wrong player"
)

// consequences lists the findings that a fault brings with it in the same log.
var consequences = map[string][]string{
	gistNoSlot:        {"an egg is not announced"},
	gistSetNothing:    {"a Set is not announced", gistEatenFast, gistStarvesSoon, gistFoodShown},
	gistUntold:        {gistMore, gistLess, gistPlayers},
	gistDropped:       {gistUnanswered},
	gistStays:         {gistLess, gistVanished, gistNotSet},
	gistEatenFast:     {gistFoodShown},
	gistStarvesSoon:   {gistFoodShown},
	gistFailureSpends: {gistOverdue},
	gistOverspends:    {gistOverdue},
	gistBornRich:      {gistFalsePin},
}

// habits lists the findings that a fault explains in any log of the same server,
// though one log alone may not show the cause. They stand if they outnumber it.
var habits = map[string][]string{
	gistOtherTiles:          {gistMore, gistLess, gistPlayers, gistEggs},
	gistNotRemoved:          {gistEatenFast, gistStarvesSoon, gistFoodShown},
	gistMisplacedPin:        {gistNotAdded, gistNotRemoved, gistEatenFast},
	gistWrongEbo:            {gistOffEgg, gistOtherEggs, gistSurvives},
	gistNoSuchEgg:           {gistOffEgg, gistOtherEggs, gistSurvives},
	"enw" + gistWrongPlayer: {gistStrayEgg},
	"pic" + gistRunsOn:      {gistNoPic},
}

// explained returns the gists that others account for, given how often each was found.
func explained(repeats map[string]int) map[string]bool {
	gists := map[string]bool{}
	for cause, effects := range habits {
		for _, effect := range effects {
			gists[effect] = gists[effect] || repeats[cause] > 0 && repeats[effect] <= repeats[cause]
		}
	}
	return gists
}

// Fold drops, from the judgement on several logs of one server, the findings in
// one that a fault found in another explains.
func Fold(j inspect.Judgement) {
	repeats := map[string]int{}
	for _, r := range j.Rules {
		for _, f := range r.Findings {
			repeats[f.Group]++
		}
	}
	gists := explained(repeats)
	for i := range j.Rules {
		r := &j.Rules[i]
		r.Checked -= int64(count(r.Findings, func(f inspect.Finding) bool { return gists[f.Group] }))
		r.Findings = slices.DeleteFunc(r.Findings, func(f inspect.Finding) bool { return gists[f.Group] })
		r.Settle()
	}
}

// foldConsequences drops findings that another, found later, explains.
func (c *checker) foldConsequences() {
	blamed := map[ref]rule{}
	for _, f := range c.findings {
		if catalog[f.rule].authority == must && f.rule != ruleGUIEvents && f.rule != ruleGUIHash && f.rule != ruleGUIFormat {
			blamed[f.at] = f.rule
		}
	}
	c.retract(func(f *finding) bool {
		// A line that is false in itself needs no announcement, and a false bct contradicts much that is true.
		_, twice := blamed[f.at]
		return twice && f.rule == ruleGUIEvents || slices.ContainsFunc(f.context, func(r ref) bool {
			broken, wrong := blamed[r]
			return wrong && broken != f.rule && (broken == ruleTake || broken == ruleRitualEnd) && bytes.HasPrefix(c.text(r), []byte("bct"))
		})
	})
	gists := explained(c.repeats)
	for cause, effects := range consequences {
		for _, effect := range effects {
			gists[effect] = gists[effect] || c.repeats[cause] > 0
		}
	}
	c.retract(func(f *finding) bool { return gists[f.gist] })
}

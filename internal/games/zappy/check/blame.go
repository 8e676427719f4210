package check

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"strings"
)

// Two lines that contradict each other do not say which of them is false. An action between
// them may also have gone wrong. So a contradiction names all the witnesses that it rests
// on. When the log has been read, the witness that is in most contradictions is the culprit,
// and the next reading charges its rule alone.

// A witness is a kind of action, or a kind of line that tells about the world. It is one bit,
// so that a value can also hold several.
type witness uint64

// Where two kinds of line fit the evidence equally well, the earlier one here is blamed.
const (
	byTakeFromTile witness = 1 << iota
	bySetOnTile
	byTakeToPocket
	bySetFromPocket
	byRefusedTake
	byRefusedSet
	byRitualStones
	byEarlyStones // What a ritual does to its tile before it succeeds, or when it fails.
	byMeals
	byRise
	byFork
	byJoin
	byBrokenEgg
	byForward
	byTurn
	byPush
	byUntoldPush

	inLook
	inLookSize
	inInventory
	inTakeAnswer
	inSetAnswer
	inRitualStart
	inConnectNbr
	inHandshake
	inNewLevel
	inPic
	inBct
	inPin
	inPpo
	inPlv
	inBirth
	inFlags

	actions = inLook - 1
	// weak are the actions that can hardly go wrong unless the line about them does, so they lose every tie.
	weak = byRefusedTake | byRefusedSet | byJoin
)

// actionFaults gives the fault of each action that goes wrong.
var actionFaults = map[witness]fault{
	byTakeFromTile: takeSpoilsTile, bySetOnTile: setMissesTile, byTakeToPocket: takeMissesPocket, bySetFromPocket: setStaysInPocket,
	byRefusedTake: takeMissesPocket, byRefusedSet: setStaysInPocket,
	byRitualStones: wrongStonesSpent, byEarlyStones: stonesSpentEarly, byMeals: wrongAppetite, byRise: riseNotKept,
	byFork: forkGivesNoSlot, byJoin: joinKeepsSlot, byBrokenEgg: brokenEggKeepsSlot,
	byForward: forwardAstray, byTurn: turnAstray, byPush: pushAstray, byUntoldPush: pushUntold,
}

// lineRules gives the rule that each kind of line breaks if it is false.
var lineRules = map[witness]rule{
	inLook: ruleLookContent, inLookSize: ruleLookOrder, inInventory: ruleInventoryContent, inTakeAnswer: ruleTake,
	inSetAnswer: ruleSet, inRitualStart: ruleRitualStart, inConnectNbr: ruleConnectNbr, inHandshake: ruleJoinReply, inNewLevel: ruleRitualEnd,
	inPic: ruleRitualNotice, inBct: ruleGUIAnswers, inPin: ruleGUIAnswers, inPpo: ruleGUIAnswers, inPlv: ruleGUIAnswers,
	inBirth: ruleJoinSpawn, inFlags: ruleCLIFlags,
}

func (w witness) each(yield func(witness) bool) {
	for ; w != 0 && yield(w&-w); w &= w - 1 {
	}
}

func (w witness) rule() rule {
	if w&actions != 0 {
		return faultKinds[actionFaults[w]].rule
	}
	return lineRules[w]
}

// A court collects the evidence of one reading. Two maps count by the set of witnesses.
type court struct {
	contradictions map[witness]int // Those that no known culprit explains.
	charged        witness         // The known culprits that explained some contradiction.
	sameTiles      int             // The tiles with items that a Look showed just as a bct did.
	involved       map[fault]int   // How often the lines that each fault is about were contradicted, or contradicted another.
	agreements     map[witness]int // Those with an action between the two lines.
}

// agree notes that some witnesses fit together.
func (l *ledger) agree(all witness) {
	if all&actions != 0 {
		l.court.agreements[all]++
	}
}

// culpritAmong returns the known culprit among the witnesses of a contradiction, or 0.
func (l *ledger) culpritAmong(all witness) witness {
	for _, culprit := range l.given.culprits {
		if all&culprit != 0 {
			return culprit
		}
	}
	return 0
}

// blame is [ledger.culpritAmong]. If there is no culprit, it keeps the contradiction as evidence.
func (l *ledger) blame(all witness) witness {
	culprit := l.culpritAmong(all)
	if culprit == 0 {
		l.court.contradictions[all]++
	}
	l.court.charged |= culprit
	return culprit
}

// blamed reports whether one of these witnesses is a known culprit.
func (l *ledger) blamed(some witness) bool { return l.culpritAmong(some) != 0 }

// findCulprits explains the contradictions by as few witnesses as it can. The rules of those
// that it cannot tell apart do not pass.
func (l *ledger) findCulprits() {
	open := maps.Clone(l.court.contradictions)
	// A culprit that was never charged rested on another fault, which this reading has allowed for.
	l.learned.culprits = slices.DeleteFunc(slices.Clone(l.given.culprits), func(w witness) bool { return (l.court.charged|l.convicted)&w == 0 })
	if l.learned.involved = l.given.involved; len(l.given.culprits) == 0 {
		l.learned.involved = l.court.involved
	}
	for w := range l.convicted.each {
		if !l.blamed(w) {
			// What was blamed without knowing this must be weighed again.
			l.learned.culprits, open = []witness{w}, nil
		}
	}
	for len(open) > 0 {
		var cover [64]int
		for all, n := range open {
			for w := range all.each {
				cover[bits.TrailingZeros64(uint64(w))] += n
			}
		}
		most, suspects := slices.Max(cover[:]), witness(0)
		for i, n := range cover {
			if 10*n >= 9*most {
				suspects |= 1 << i
			}
		}
		if suspects = l.narrow(suspects, most); bits.OnesCount64(uint64(suspects)) == 1 {
			l.learned.culprits = append(l.learned.culprits, suspects)
		}
		l.doubtAll(suspects)
		maps.DeleteFunc(open, func(all witness, _ int) bool { return all&suspects != 0 })
	}
}

// narrow chooses among the witnesses that are all in the same contradictions, of which there are n.
func (l *ledger) narrow(suspects witness, n int) witness {
	if rest := suspects &^ weak; rest != 0 {
		suspects = rest
	}
	for w := range suspects.each {
		// One broken rule is a simpler explanation than two.
		if slices.ContainsFunc(l.learned.culprits, func(culprit witness) bool { return culprit.rule() == w.rule() }) {
			return w
		}
	}
	lines, done := suspects&^actions, witness(0)
	for action := range (suspects & actions).each {
		var elsewhere, here int
		for all, count := range l.court.agreements {
			if all&action != 0 && all&lines == 0 && lines != 0 {
				elsewhere += count
			} else if all&action != 0 {
				here += count
			}
		}
		switch {
		case elsewhere >= n && action != byMeals: // Other kinds of line show that this action works.
		// It may have come between the lines by chance. And a count that leaves out forks is as common as a Fork that gives no slot.
		case lines != 0 && (n == 1 && here > 1 || action == byFork):
			return suspects
		default:
			done |= action
		}
	}
	if done == 0 && lines == inLook|inBct && !l.court.trustsBct(n) {
		return suspects
	}
	return cmp.Or(done, lines&-lines)
}

// trustsBct reports whether something shows that bct is true, although n Looks contradict it.
func (c *court) trustsBct(n int) bool {
	const enough = 3
	return c.agreements[inBct|byTakeFromTile] > 0 || c.sameTiles >= max(enough, n/2)
}

func (l *ledger) doubtAll(suspects witness) {
	var ids []string
	for w := range suspects.each {
		if id := catalog[w.rule()].id; !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	for w := range suspects.each {
		l.doubt(w.rule(), "Some lines contradict each other, but the log does not tell which is false. The fault is in "+strings.Join(ids, " or ")+".")
	}
}

package check

import (
	"cmp"
	"slices"
	"strings"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/traffic"
)

// listRules returns the rules from first to just before limit, untested.
func listRules(first, limit rule, year int) []inspect.Rule {
	var rules []inspect.Rule
	for r := first; r < limit; r++ {
		out := inspect.Rule{ID: catalog[r].id, Authority: catalog[r].authority, Text: catalog[r].text}
		if r == ruleGUIHash && !HashEverywhere(year) {
			out.Text = "The player's number in pnw is written with #."
		}
		out.Settle()
		rules = append(rules, out)
	}
	return rules
}

func (r *reading) judgement() inspect.Judgement {
	first, limit := rule(0), firstClientRule
	if r.options.Clients {
		first, limit, r.dialect = firstClientRule, ruleCount, nil
	} else {
		r.describe()
	}
	rules := listRules(first, limit, r.options.Subject)
	for f, kind := range faultKinds {
		if all := &r.found[f]; all.count > 0 {
			out := &rules[kind.rule-first]
			out.Findings = append(out.Findings, all.kept...)
			if rest := all.count - len(all.kept); rest > 0 {
				out.Omitted = append(out.Omitted, inspect.Omitted{Group: kind.text, Shared: string(kind.bug), Count: rest})
			}
		}
	}
	for i := range rules {
		out, id := &rules[i], first+rule(i)
		slices.SortStableFunc(out.Findings, func(a, b inspect.Finding) int { return cmp.Compare(a.Step, b.Step) })
		if !r.foreign(id) {
			out.Checked = r.tallies[id].checked
		}
		out.Reason, out.BlockedBy = r.whyUntested(id)
		out.Unearned = out.Reason
		out.Settle()
	}
	slices.Sort(r.dialect)
	return inspect.Judgement{Dialect: r.dialect, Remarks: r.remarks, Rules: rules}
}

// whyUntested says why a rule does not pass even if it has no findings. It returns "" if it does.
func (r *reading) whyUntested(id rule) (reason, blockedBy string) {
	t := &r.tallies[id]
	var untried []string
	for i, kind := range trialKinds {
		if kind.rule == id && !r.tried[i] {
			untried = append(untried, kind.text)
		}
	}
	if t.blocker != nil {
		blockedBy = catalog[faultKinds[*t.blocker].rule].id
	}
	switch lack := r.lack(id); {
	case r.unreadable != "":
		return r.unreadable, ""
	case r.foreign(id):
		return "The server speaks " + r.style.Language.String() + ", whose subject has other rules for this.", ""
	case t.doubt != "":
		return t.doubt, blockedBy
	case t.checked > 0 && len(untried) == 0:
		return "", ""
	case t.blocker != nil:
		return "Its cases could not be judged, because of another fault: " + faultKinds[*t.blocker].text + ".", blockedBy
	case lack != "":
		return lack, ""
	case len(untried) > 0:
		return "The log has no clear case of " + strings.Join(untried, ", nor of ") + ".", ""
	}
	return "The log has no case that decides this rule.", ""
}

// These are the rules that need more than any log has.
var (
	needProcess = []rule{ruleCLIErrors, ruleCLIExit, ruleCLIAutoStart, ruleCLIDuration, ruleCLIVerbose}
	needTimes   = []rule{ruleCommandCost, ruleRefillPeriod, ruleFoodLife, ruleRitualFrozen}
	needPlayers = []rule{
		ruleJoinReply, ruleQueueOrder, ruleQueueLimit, ruleReplyFormat, ruleCommandCost, ruleUnknownCommand, ruleLineFraming, ruleMoveForward,
		ruleMoveTurn, ruleTake, ruleSet, ruleLookOrder, ruleLookContent, ruleInventoryContent, ruleDeath, ruleBroadcastDelivery,
		ruleSoundDirection, ruleEjectPush, ruleEjectDirection, ruleForkEgg, ruleConnectNbr, ruleRitualNotice, ruleRitualFrozen, ruleGUIEvents,
	}
	needGUI = []rule{
		ruleJoinSpawn, ruleMoveForward, ruleMoveTurn, ruleTake, ruleSet, ruleResourceDensity, ruleRefillPeriod, ruleLookOrder, ruleLookContent,
		ruleDeath, ruleSoundDirection, ruleEjectPush, ruleEjectDirection, ruleEjectEggs, ruleForkEgg, ruleRitualStart, ruleRitualNotice,
		ruleRitualEnd, ruleEndWin, ruleGUIFormat, ruleGUIHash, ruleGUIAnswers, ruleGUIEvents, ruleClientRequest,
	}
)

// lack says what this kind of log lacks for a rule, if anything.
func (r *reading) lack(id rule) string {
	switch {
	case slices.Contains(needProcess, id):
		return "Traffic does not show this. Only a test of the running program does."
	case id == ruleCLIFlags && r.style.Flags.Size().Area() == 0:
		return "The log does not give the server's flags."
	case !r.style.GUI && slices.Contains(needGUI, id):
		return "No GUI was connected."
	case !r.style.Players && slices.Contains(needPlayers, id):
		return "The log has no player's connection."
	case !r.style.Timed && slices.Contains(needTimes, id):
		return "The log has no times."
	case r.style.Tempos[0].Frequency == 0 && slices.Contains(needTimes, id):
		return "The log does not tell the server's speed."
	}
	return ""
}

// otherSubject lists the must rules that the subjects of the other dialects state differently.
// There, eggs take 600 time units to hatch, players need no egg to join, and resources have no
// fixed densities. Food may be counted in time units, also for GUIs. A Look may leave out its
// viewer, and a ritual may take its stones when it starts.
var otherSubject = []rule{
	ruleJoinSpawn, ruleResourceDensity, ruleRefillPeriod, ruleFoodLife, ruleDeath, ruleEjectEggs, ruleForkEgg, ruleConnectNbr,
	ruleLookContent, ruleInventoryContent, ruleRitualEnd, ruleGUIHash, ruleGUIAnswers, ruleGUIEvents,
}

// foreign reports whether the server's dialect keeps a rule from being judged.
func (r *reading) foreign(id rule) bool {
	return r.style.Language != traffic.English && (catalog[id].authority == reference || slices.Contains(otherSubject, id))
}

// describe names the dialect, and what kept the whole log from being judged in full.
func (r *reading) describe() {
	if r.unreadable != "" {
		r.remark(r.unreadable)
		return
	}
	if r.style.Language != traffic.English {
		r.dialect = append(r.dialect, "the server speaks "+r.style.Language.String())
	}
	switch {
	case r.style.Players && !r.style.GUI:
		r.remark("No GUI was connected, so the map was not modelled. Connect one to have Looks, moves, sounds and rituals judged.")
	case r.style.GUI && r.style.Size.Area() == 0:
		r.remark("No line gives the size of the map, so the world was not modelled.")
	case r.style.GUI && !r.style.Players:
		r.remark("The log holds no player's connection, so only what GUIs were told was judged.")
	}
	if r.style.Moves == traffic.No {
		r.infer(anyGUIExtras, "not every move is announced")
	}
	if len(r.cues) > 0 {
		r.remark("The console changed the world, so the game was judged only in part.")
	}
	if r.survey.Overflowed() > 0 {
		r.remark("So many replies are out of step with their commands that the later ones could not be paired.")
	}
	if r.style.Timed && r.style.Stall > 20*traffic.Millisecond {
		r.infer(anyTiming, "replies jitter by up to "+r.style.Stall.String())
	}
}

// geometryFaults counts the findings that the other choice of north could remove.
func (r *reading) geometryFaults() (n int) {
	for _, f := range []fault{forwardAstray, looksElsewhere, lookFalse, lookMiscounts, soundAstray, pushAstray} {
		n += r.found[f].count
	}
	return n
}

package course

import (
	"cmp"
	"math"
	"slices"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
)

// roundingSlack lets an override give a rule the points that a page shows for it, which are rounded.
const roundingSlack = 0.005

// named returns the rules that a name stands for: one rule, a group or a whole part.
func (c *Course) named(name string) (ids []string) {
	for _, part := range c.Game.parts {
		for _, r := range c.rules[part.Name] {
			if r.ID == name || part.Name == name || slices.ContainsFunc(part.Groups, func(g Group) bool { return g.Name == name && slices.Contains(g.Rules, r.ID) }) {
				ids = append(ids, r.ID)
			}
		}
	}
	return ids
}

// weigh works out what each rule is worth. A rule with its own points has those. The other rules
// of a group share the group's points, so a waiver does not change what the group is worth.
// If the file gives points to a whole part, its rules are scaled to that sum.
func (c *Course) weigh() map[string]float64 {
	worth, given := map[string]float64{}, c.file.Points
	for _, part := range c.parts {
		rules := slices.DeleteFunc(slices.Clone(c.rules[part.Name]), func(r inspect.Rule) bool { return slices.Contains(c.file.Waive, r.ID) })
		for _, g := range part.Groups {
			sharing := slices.DeleteFunc(slices.Clone(rules), func(r inspect.Rule) bool {
				_, own := given[r.ID]
				return own || !slices.Contains(g.Rules, r.ID)
			})
			points, ok := given[g.Name]
			if !ok {
				points = g.Points
			}
			for _, r := range sharing {
				worth[r.ID] = points / float64(len(sharing))
			}
		}
		var sum float64
		for _, r := range rules {
			if points, own := given[r.ID]; own {
				worth[r.ID] = points
			} else if part.Groups == nil && r.Authority == inspect.Must {
				worth[r.ID] = 1
			}
			sum += worth[r.ID]
		}
		if total, ok := given[part.Name]; ok && sum > 0 {
			for _, r := range rules {
				worth[r.ID] *= total / sum
			}
		}
	}
	return worth
}

// judge applies the waivers to a student's saved verdicts and, with a course file, gives the points.
func (c *Course) judge(s *report.Student) {
	for i := range s.Parts {
		s.Parts[i].Waive(c.file.Waive, report.ReferenceBugs(c.Game.Game))
	}
	if !c.HasFile() {
		return
	}
	mark := &report.Mark{Rules: map[string]report.Points{}}
	shares := c.applyOverrides(s.Name, mark)
	for _, part := range s.Parts {
		sum := report.PartMark{Part: part.Part, Graded: part.NotGraded == nil || cmp.Or(c.file.NotGraded, undecided) != undecided}
		for _, like := range c.rules[part.Part] {
			p := report.Points{Total: c.worth[like.ID]}
			if p.Total == 0 {
				continue
			}
			share, decided := shares[like.ID]
			if sum.Graded = sum.Graded || decided; !decided {
				share, decided = c.share(part, like.ID)
			}
			if decided {
				p.Earned, p.Lost = share*p.Total, (1-share)*p.Total
			} else {
				p.Undecided = p.Total
			}
			sum.Add(p)
			mark.Rules[like.ID] = rounded(p)
		}
		mark.Add(sum.Points)
		sum.Points = rounded(sum.Points)
		mark.Parts = append(mark.Parts, sum)
	}
	mark.Points = rounded(mark.Points)
	s.Mark = mark
}

// applyOverrides notes a student's overrides in the mark, and adds those that name no rule.
// It returns the share of its points that each overridden rule earns. A later override wins.
func (c *Course) applyOverrides(student string, mark *report.Mark) map[string]float64 {
	shares := map[string]float64{}
	for _, o := range c.file.Overrides {
		if o.Student != student {
			continue
		}
		mark.Overrides = append(mark.Overrides, report.Override{Rule: o.Rule, Points: *o.Points, Reason: o.Reason})
		if o.Rule == "" {
			mark.Add(report.Points{Earned: *o.Points, Lost: -*o.Points})
		}
		var worth float64
		for _, id := range c.named(o.Rule) {
			worth += c.worth[id]
		}
		for _, id := range c.named(o.Rule) {
			if shares[id] = 1; *o.Points < worth-roundingSlack {
				shares[id] = *o.Points / worth
			}
		}
	}
	return shares
}

// share returns how much of its points a rule earns by its verdict, unless that is undecided.
func (c *Course) share(part report.Part, id string) (share float64, decided bool) {
	verdict, without := inspect.Untested, c.file.Untested
	if at := slices.IndexFunc(part.Rules, func(r inspect.Rule) bool { return r.ID == id }); at >= 0 {
		verdict = part.Rules[at].Verdict
	}
	if part.NotGraded != nil {
		without = c.file.NotGraded
	}
	switch {
	case verdict == inspect.Pass || verdict == inspect.Untested && without == give:
		return 1, true
	case verdict != inspect.Untested || without == lose:
		return 0, true
	}
	return 0, false
}

// rounded drops the tiny errors that come from sharing points.
func rounded(p report.Points) report.Points {
	for _, x := range []*float64{&p.Earned, &p.Lost, &p.Undecided, &p.Total} {
		*x = math.Round(*x*1e4) / 1e4
	}
	return p
}

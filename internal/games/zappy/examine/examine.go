// Package examine tests the AI and the GUI of a student's submission, for package course.
// Package scenarios tests the server.
package examine

import (
	"context"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/replay"
)

// A sheet holds the rules of one program while it is tested.
type sheet []inspect.Rule

// rule returns the rule with that id, which must be on the sheet.
func (s sheet) rule(id string) *inspect.Rule {
	return &s[slices.IndexFunc(s, func(r inspect.Rule) bool { return r.ID == id })]
}

// judge counts a case of a rule. The case is a fault if it has a finding.
func (s sheet) judge(id string, findings ...inspect.Finding) {
	r := s.rule(id)
	r.Checked, r.Findings = r.Checked+1, append(r.Findings, findings...)
}

// excuse says why a rule was not tested.
func (s sheet) excuse(id, reason, blockedBy string) {
	r := s.rule(id)
	r.Reason, r.BlockedBy = reason, blockedBy
}

func (s sheet) judgement() inspect.Judgement {
	for i := range s {
		s[i].Settle()
	}
	return inspect.Judgement{Rules: s}
}

func must(id, text string) inspect.Rule {
	return inspect.Rule{ID: id, Authority: inspect.Must, Text: text}
}

// checkClients judges the clients of a recording. The findings name it as file.
func checkClients(ctx context.Context, rec *replay.Recording, file string, subject int) (sheet, error) {
	const most = 3 // Findings of each kind.
	judgement, err := inspect.Check(ctx, rec, inspect.CheckOptions{Clients: true, Subject: subject, Most: most})
	for _, r := range judgement.Rules {
		for i := range r.Findings {
			r.Findings[i].Recording = file
		}
	}
	return judgement.Rules, err
}

func open(zappy game.Game, path string) (*replay.Recording, error) {
	return replay.Open(path, game.Catalog{zappy})
}

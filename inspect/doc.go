// Package inspect asks questions of a recording: what changed, who changed it,
// when a condition came true, why something failed, and which rules were kept.
//
// [Diff], [Blame] and [Watch] work on state paths and know no game. The rest is
// what a cause and a finding are; a game supplies them by implementing
// [Explainer], [Checker] and the other small interfaces here.
package inspect

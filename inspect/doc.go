// Package inspect answers questions about a recording: what changed, who changed it,
// when a condition became true, why something failed, and which rules were followed.
//
// [Diff], [Blame] and [Watch] use state paths, so they work for any game. For failures
// and rules, this package defines only the types. A game provides the content by
// implementing [Explainer], [Checker] and the other small interfaces here.
package inspect

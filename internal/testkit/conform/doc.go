// Package conform has only tests: those that every game in the catalog must
// pass, with every tool, those that hold the project to its promises, and one that runs the
// commands in docs/debugging.md.
package conform

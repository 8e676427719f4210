// Package conform has only tests: those that every game in the catalog must
// pass, those that hold the project to its promises, and one that runs the
// commands in docs/debugging.md.
package conform

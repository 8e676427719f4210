// Package conform has only tests: those that every game in the catalog must
// pass, and those that hold the project as a whole to its promises.
package conform

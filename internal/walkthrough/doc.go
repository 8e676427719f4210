// Package walkthrough holds the test that runs the commands of docs/debugging.md,
// and the two small AIs whose game that page is about.
package walkthrough

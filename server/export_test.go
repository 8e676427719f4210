package server

import "testing"

// OnEachPoller runs a test with this system's best poller and with the portable one.
func OnEachPoller(t *testing.T, test func(*testing.T)) {
	t.Helper()
	best := newPoller
	defer func() { newPoller = best }()
	t.Run("native", test)
	newPoller = newPortablePoller
	t.Run("portable", test)
}

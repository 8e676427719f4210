//go:build !linux

package process

import (
	"time"

	"example.com/rewind/server"
)

// A Watcher would tell what a program is doing. Only Linux shows that.
type Watcher struct{}

// Watch returns a watcher that sees nothing.
func (*Process) Watch() *Watcher { return nil }

// Activity implements [server.Program].
func (*Watcher) Activity() (server.Activity, time.Duration) { return server.Unseen, 0 }

// CPU returns 0, since it is not known.
func (*Watcher) CPU() time.Duration { return 0 }

// Close frees nothing.
func (*Watcher) Close() {}

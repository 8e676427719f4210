//go:build !linux

package grade

import (
	"net"
	"time"
)

// starved knows nothing: only Linux tells how long a process waited for a processor.
func starved(int, map[string]time.Duration) time.Duration { return 0 }

// acknowledge does nothing: only Linux can turn delayed acknowledgements off.
func acknowledge(*net.TCPConn) {}

//go:build !linux

package client

import "net"

// Acknowledge does nothing on systems that cannot send an acknowledgement early.
func Acknowledge(net.Conn) {}

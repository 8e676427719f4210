//go:build !linux

package ai

import "net"

// acknowledge does nothing where a delayed acknowledgement cannot be hurried.
func acknowledge(net.Conn) {}

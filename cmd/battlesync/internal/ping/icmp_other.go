//go:build !windows

package ping

import (
	"errors"
	"net"
	"syscall"
)

// askForICMPErrors has nothing to do: a connected socket gets them anyway.
func askForICMPErrors(*net.UDPConn) {}

func isClosedPort(err error) bool { return errors.Is(err, syscall.ECONNREFUSED) }

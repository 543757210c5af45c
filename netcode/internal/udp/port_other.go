//go:build !linux || portable

package udp

// accelerate leaves the socket to the portable code. The build tag portable picks that on Linux too, to measure it.
func accelerate(packetConn) Port { return nil }

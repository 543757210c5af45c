//go:build !linux || portable

package netcode

// accelerate leaves the socket to the portable code. The build tag portable picks that on Linux too, to measure it.
func accelerate(Socket) batchSocket { return nil }

//go:build !linux && !darwin && !windows

package udp

import (
	"errors"
	"net/netip"
)

// On these systems a server with several addresses should be bound to one.

func askForDestinations(uintptr, bool) error           { return errors.ErrUnsupported }
func destinationIn([]byte) netip.Addr                  { return netip.Addr{} }
func appendSource(control []byte, _ netip.Addr) []byte { return control }

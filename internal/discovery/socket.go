package discovery

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

// Listen opens a socket for Respond on "host:port". With no host it hears IPv4 broadcasts. With no
// port it takes the first free one of those that a search asks. The host must be an IP address.
func Listen(address string) (*net.UDPConn, error) {
	ip, ports, err := parseLocal(address)
	if err != nil {
		return nil, err
	}
	for _, port := range ports {
		var socket *net.UDPConn
		if socket, err = listenOn(ip, port); err == nil {
			return socket, nil
		}
	}
	if len(ports) > 1 {
		err = fmt.Errorf("none of the ports %d to %d is free: %w", ports[0], ports[len(ports)-1], err)
	}
	return nil, err
}

// CheckAddress returns an error if Listen could not understand the address.
func CheckAddress(address string) error {
	_, _, err := parseLocal(address)
	return err
}

func parseLocal(address string) (netip.Addr, []uint16, error) {
	host, ports, badPort := splitAddress(address)
	ip, err := netip.ParseAddr(cmp.Or(host, "0.0.0.0"))
	if badPort != nil || err != nil {
		return ip, nil, fmt.Errorf("%q should look like IP:PORT, IP or :PORT", address)
	}
	return ip.Unmap(), ports, nil
}

// listenOn keeps an IPv4 socket from being made a dual one, with which not every system broadcasts.
// Go allows broadcasts on it and, on Windows, keeps ICMP errors from failing its reads.
func listenOn(address netip.Addr, port uint16) (*net.UDPConn, error) {
	network := "udp"
	if address.Is4() {
		network = "udp4"
	}
	return net.ListenUDP(network, net.UDPAddrFromAddrPort(netip.AddrPortFrom(address, port)))
}

// splitAddress returns the standard ports for an address that names none.
func splitAddress(address string) (host string, ports []uint16, err error) {
	address = strings.TrimSpace(address)
	if host, digits, err := net.SplitHostPort(address); err == nil {
		port, err := strconv.ParseUint(digits, 10, 16)
		return host, []uint16{uint16(port)}, err
	}
	return strings.Trim(address, "[]"), standardPorts(), nil
}

func standardPorts() (ports []uint16) {
	for i := range uint16(portCount) {
		ports = append(ports, firstPort+i)
	}
	return ports
}

type datagramReader interface {
	ReadFromUDPAddrPort(buffer []byte) (int, netip.AddrPort, error)
}

// readUntilClosed outlasts other errors: Windows reports an oversized datagram as one.
func readUntilClosed(socket datagramReader, handle func(datagram []byte, from netip.AddrPort)) {
	const patientAfter, pause = 100, 10 * time.Millisecond // so that a broken socket takes no core
	buffer := make([]byte, maxDatagramBytes+1)
	for failures := 0; ; {
		size, from, err := socket.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		failures++
		if err == nil {
			failures = 0
			handle(buffer[:size], netip.AddrPortFrom(from.Addr().Unmap(), from.Port()))
		} else if failures > patientAfter {
			time.Sleep(pause)
		}
	}
}

//go:build linux || darwin

package udp

import (
	"iter"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// askForDestinations needs one option, since an IPv6 socket reports IPv4 destinations as mapped addresses.
func askForDestinations(fd uintptr, ipv6 bool) error {
	if ipv6 {
		return unix.SetsockoptInt(int(fd), unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO, 1)
	}
	return unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_PKTINFO, 1)
}

func controlMessages(control []byte) iter.Seq2[unix.Cmsghdr, []byte] {
	return func(yield func(unix.Cmsghdr, []byte) bool) {
		for len(control) >= unix.CmsgLen(0) {
			header, body, rest, err := unix.ParseOneSocketControlMessage(control)
			control = rest
			if err != nil || !yield(header, body) {
				return
			}
		}
	}
}

func destinationIn(control []byte) netip.Addr {
	for header, body := range controlMessages(control) {
		switch {
		case header.Level == unix.IPPROTO_IPV6 && header.Type == unix.IPV6_PKTINFO && len(body) >= unix.SizeofInet6Pktinfo:
			return asSource(netip.AddrFrom16((*unix.Inet6Pktinfo)(unsafe.Pointer(&body[0])).Addr))
		case header.Level == unix.IPPROTO_IP && header.Type == unix.IP_PKTINFO && len(body) >= unix.SizeofInet4Pktinfo:
			return asSource(netip.AddrFrom4((*unix.Inet4Pktinfo)(unsafe.Pointer(&body[0])).Addr))
		}
	}
	return netip.Addr{}
}

// appendSource names no interface, so the routing table still picks one. An IPv4 source takes IPv4's message on either kind of socket.
func appendSource(control []byte, source netip.Addr) []byte {
	if source.Is4() {
		return appendControl(control, unix.IPPROTO_IP, unix.IP_PKTINFO, unix.Inet4Pktinfo{Spec_dst: source.As4()})
	}
	return appendControl(control, unix.IPPROTO_IPV6, unix.IPV6_PKTINFO, unix.Inet6Pktinfo{Addr: source.As16()})
}

func appendControl[Body any](control []byte, level, kind int32, body Body) []byte {
	start, bodyBytes := len(control), int(unsafe.Sizeof(body))
	control = append(control, make([]byte, unix.CmsgSpace(bodyBytes))...)
	header := (*unix.Cmsghdr)(unsafe.Pointer(&control[start]))
	header.Level, header.Type = level, kind
	header.SetLen(unix.CmsgLen(bodyBytes))
	*(*Body)(unsafe.Pointer(&control[start+unix.CmsgLen(0)])) = body
	return control
}
